"""The explorer's player and figures, for a notebook."""

import html
import warnings
from collections.abc import Iterable
from dataclasses import dataclass, field
from numbers import Integral

import plotly.graph_objects as go

from psrviz.checking.report import Report
from psrviz.discovery.analytical import Discovery
from psrviz.discovery.function.run import FunctionDiscovery
from psrviz.discovery.loop import Iteration
from psrviz.discovery.run import discover
from psrviz.errors import InputError, RoundingWarning, quoted
from psrviz.figures import domain, ranks, timeline
from psrviz.figures.geometry import POINTS, Geometry
from psrviz.figures.matrix import Matrix, matrix_axes
from psrviz.figures.spectrum import Extent, spectrum
from psrviz.figures.theme import PAPER, Figure
from psrviz.options import Options, whole
from psrviz.site import documents
from psrviz.site.shown import Run, not_a_run, prepare_shown
from psrviz.systems.catalogue import Domain, load
from psrviz.systems.files import FilePath, write_file
from psrviz.systems.pomdp import Pomdp
from psrviz.systems.psr import Psr
from psrviz.systems.sequences import Written
from psrviz.systems.tracking import track

HEIGHT = 680
"""Of the frame that a notebook shows the player in, in pixels."""


@dataclass(frozen=True)
class Shown:
    """The player as one page of HTML, which a notebook shows in a frame."""

    title: str
    page: str = field(repr=False)

    def _repr_html_(self) -> str:
        frame = (
            f'<iframe title="{html.escape(self.title)}" srcdoc="{html.escape(self.page)}" '
            f'style="width: 100%; height: {HEIGHT}px; border: 0" allow="fullscreen"></iframe>'
        )
        # marimo limits an output's size in memory, which one character outside ASCII would double.
        return frame.encode("ascii", "xmlcharrefreplace").decode()

    def save(self, path: FilePath) -> None:
        """Write the page, which plays from disk with no Python and no network.

        Parameters
        ----------
        path : str or path

        Examples
        --------
        >>> import os, psrviz, tempfile
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     psrviz.show(psrviz.discover("tiger")).save(f"{folder}/tiger.html")
        ...     os.listdir(folder)
        ['tiger.html']
        """
        write_file(path, self.page.encode())


def show(
    run: Run | Report,
    *,
    iteration: int | None = None,
    step: str | None = None,
    history: Written = None,
    panels: Iterable[str] | None = None,
) -> Shown:
    """The player for a run, inline in Jupyter or marimo. It needs no server and no network.

    Parameters
    ----------
    run : Discovery, Learning, Fit or Report
    iteration : int, optional
        The iteration to open at, counted from 1. By default the player opens at the run's end.
    step : str, optional
        The step of that iteration: "extend", "fill", "singular", "cut", "select" or "compare".
    history : sequence, optional
        Opens Tracking instead, with the run's PSR at the end of this history.
    panels : list of str, optional
        The only panels to show, by the names on their tabs. "Caption" adds the caption and the
        buttons that step.

    Returns
    -------
    object
        A notebook shows it as the last value of a cell. Its ``save(path)`` writes an HTML file.

    Examples
    --------
    >>> import psrviz
    >>> run = psrviz.discover("tiger")
    >>> show(run, iteration=1, step="cut", panels=["Matrix Z", "Singular values"])
    Shown(title='Discovery on tiger')
    >>> show(run, history="listen hear-left")
    Shown(title='Tracking on tiger')
    """
    title, bundle, _ = prepare_shown(run, iteration, step, history, panels)
    return Shown(title, documents.single_file(bundle, title))


def plot_matrix(run: Run, iteration: int | None = None) -> go.Figure:
    """Z at an iteration, with its core marked.

    Parameters
    ----------
    run : Discovery, Learning or Fit
    iteration : int, optional
        Counted from 1. By default the last.

    Returns
    -------
    plotly.graph_objects.Figure

    Examples
    --------
    >>> import psrviz
    >>> plot_matrix(psrviz.discover("tiger"), 1).data[0].z.shape
    (7, 6)
    """
    at = _iteration(run, iteration)
    return _figure(Matrix(lambda _rows, _columns, i, j: at.entries(i, j), *matrix_axes(at)).drawn)


def plot_spectrum(run: Run, iteration: int | None = None) -> go.Figure:
    """The singular values of Z at an iteration, with the cutoff.

    Parameters
    ----------
    run : Discovery, Learning or Fit
    iteration : int, optional
        Counted from 1. By default the last.

    Returns
    -------
    plotly.graph_objects.Figure

    Examples
    --------
    >>> import psrviz
    >>> kept = plot_spectrum(psrviz.discover("tiger"), 1).data[0]
    >>> kept.y.round(2)
    array([3.24, 0.49])
    """
    at = _iteration(run, iteration)
    extent = Extent.of_run(run.iterations)
    if isinstance(run, FunctionDiscovery) or not isinstance(run, Discovery):
        extent = extent.around_last_cutoff(at)
    return _figure(spectrum(at.singular_values, extent, at.cutoff))


def plot_ranks(run: Run) -> go.Figure:
    """The rank of Z by iteration.

    Parameters
    ----------
    run : Discovery, Learning or Fit

    Returns
    -------
    plotly.graph_objects.Figure

    Examples
    --------
    >>> import psrviz
    >>> figure = plot_ranks(psrviz.discover("float-reset"))
    >>> print(*figure.data[0].y)
    2 3 4 5 5
    """
    last = _iteration(run, None)
    dimension = run.dimension if isinstance(run, Discovery) else None
    return _figure(ranks.ranks(run.iterations, last.number, dimension))


def plot_domain(system: Domain, history: Written = "") -> go.Figure:
    """A POMDP's grid or state graph, shaded by the belief after a history.

    Parameters
    ----------
    system : System, str or path
    history : sequence

    Returns
    -------
    plotly.graph_objects.Figure

    Examples
    --------
    >>> figure = plot_domain("lake", "down c0")
    """
    system = load(system)
    if not isinstance(system, Pomdp):
        raise InputError(f"{system.name} has no hidden states to draw.")
    picture = domain.maze(system) if system.map else domain.graph(system)
    return _figure(domain.with_belief(picture, system.state_after(system.alphabet.parse(history))))


def plot_tracking(system: Domain, psr: Psr, history: Written) -> go.Figure:
    """The belief beside the prediction vector, over time.

    Parameters
    ----------
    system : System, str or path
    psr : Psr
    history : sequence

    Returns
    -------
    plotly.graph_objects.Figure

    Examples
    --------
    >>> import psrviz
    >>> figure = plot_tracking("tiger", psrviz.discover("tiger").psr, "listen hear-left")
    >>> figure.data[0].z.round(2)
    array([[0.5 , 0.85],
           [0.5 , 0.15]])
    """
    system = load(system)
    if not isinstance(psr, Psr):
        raise InputError(f"Expected a Psr, such as run.psr, not {type(psr).__name__}.")
    followed = track(system, psr, system.alphabet.parse(history))
    if followed.rounded_at is not None:
        warnings.warn(RoundingWarning(followed.rounded_at), stacklevel=2)
    return _figure(timeline.states_over_time(followed))


def plot_geometry(system: Domain, psr: Psr | None = None, *, points: int = POINTS) -> go.Figure:
    """The beliefs that can be reached, beside the prediction vectors after the same histories.

    Each belief has the colour of its prediction vector. A function has no beliefs, so only its
    PSR's prediction vectors are drawn.

    Parameters
    ----------
    system : System, str or path
    psr : Psr, optional
        By default the one that `discover` finds, with repair.
    points : int
        The most points to draw, up to 1,000,000. Many systems reach fewer.

    Returns
    -------
    plotly.graph_objects.Figure

    Examples
    --------
    >>> len(plot_geometry("mess3").data[0].x)
    20000
    """
    system, points = load(system), _GeometryOptions(points).points
    if psr is None and not (psr := (run := discover(system, repair=True)).psr):
        raise InputError(f"There is no PSR to draw. {run.verdict}")
    if not isinstance(psr, Psr):
        raise InputError(f"Expected a Psr, such as run.psr, not {type(psr).__name__}.")
    if psr.alphabet != system.alphabet:
        raise InputError(f"That PSR's actions and observations are not those of {system.name}.")
    return _figure(Geometry.of(system, psr, points).figure())


@dataclass(frozen=True)
class _GeometryOptions(Options):
    points: int = whole(POINTS, 1, 1_000_000, "Points", "The most points to draw.")


def _iteration(run: Run, number: int | None) -> Iteration:
    if not isinstance(run, Run):
        raise not_a_run(run)
    if not (count := len(run.iterations)):
        raise InputError("This run has no iterations, so there is no Z to plot.")
    number = count if number is None else number
    if not (isinstance(number, Integral) and 1 <= number <= count):
        raise InputError(f"There is no iteration {quoted(str(number))}: the run has {count}.")
    return run.iterations[number - 1]


def _figure(drawn: Figure) -> go.Figure:
    return go.Figure(drawn).update_layout(template="none", paper_bgcolor=PAPER)
