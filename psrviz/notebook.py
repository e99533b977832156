"""The explorer's player and figures, for a notebook."""

import html
import warnings
from dataclasses import dataclass, field, replace
from math import log10
from numbers import Integral

import plotly.graph_objects as go

from psrviz.checking.report import Report
from psrviz.discovery.analytical import Discovery, discover
from psrviz.discovery.loop import Iteration
from psrviz.errors import InputError, RoundingWarning, quoted
from psrviz.figures import domain, ranks, timeline
from psrviz.figures.matrix import Matrix, matrix_axes
from psrviz.figures.spectrum import Extent, spectrum
from psrviz.figures.theme import PAPER, Figure
from psrviz.learning.logs.fit import Fit
from psrviz.learning.run import Learning
from psrviz.pages.base.context import Immediate
from psrviz.pages.base.domains import YOURS
from psrviz.pages.base.page import Request
from psrviz.pages.base.reply import Reply
from psrviz.pages.check.page import CHECK
from psrviz.pages.check.report import report_view
from psrviz.pages.data.page import DATA
from psrviz.pages.data.scene import fit_view
from psrviz.pages.discovery.page import DISCOVERY
from psrviz.pages.discovery.scene import discovery_view
from psrviz.pages.learning.page import LEARNING
from psrviz.pages.learning.scene import learning_view
from psrviz.site import documents
from psrviz.site.downloads import export
from psrviz.systems.catalogue import Domain, load
from psrviz.systems.files import FilePath, write_file
from psrviz.systems.pomdp import Pomdp
from psrviz.systems.psr import Psr
from psrviz.systems.sequences import Written
from psrviz.systems.tracking import track

Run = Discovery | Learning | Fit

HEIGHT = 680
NO_TOOLBAR = "<style>.psr-shell .toolbar { display: none }</style>"
"""The run was made in Python, so the page's controls neither describe it nor can change it."""


@dataclass(frozen=True)
class Shown:
    """The player as one page of HTML, which a notebook shows in a frame."""

    title: str
    page: str = field(repr=False)

    def _repr_html_(self) -> str:
        return (
            f'<iframe title="{html.escape(self.title)}" srcdoc="{html.escape(self.page)}" '
            f'style="width: 100%; height: {HEIGHT}px; border: 0" allow="fullscreen"></iframe>'
        )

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


def show(run: Run | Report) -> Shown:
    """The player for a run, inline in a notebook. It needs no server and no network.

    Parameters
    ----------
    run : Discovery, Learning, Fit or Report

    Returns
    -------
    object
        A notebook shows it as the last value of a cell. Its ``save(path)`` writes an HTML file.

    Examples
    --------
    >>> show(discover("tiger"))
    Shown(title='Discovery on tiger')
    """
    if isinstance(run, Report):
        title, view = "Your work", report_view(run, discover(run.system, repair=True))
        reply = Reply(Request(CHECK, CHECK.options(), YOURS, run.system), view)
    elif isinstance(run, Learning):
        title, view = "Learning", learning_view(run)
        reply = Reply(Request(LEARNING, run.options, YOURS, run.truth), view)
    elif isinstance(run, Fit):
        title, reply = "Learning from a log", Reply(Request(DATA, DATA.options()), fit_view(run))
    elif isinstance(run, Discovery):
        title, view = "Discovery", discovery_view(run)
        reply = Reply(Request(DISCOVERY, run.options, YOURS, run.system), view)
    else:
        raise _not_a_run(run)
    request, context = reply.request, Immediate()
    title += f" on {request.model.name}" if request.model else ""
    opening = documents.address(request.page.path, reply.query())
    page = documents.single_file(export(reply, context), context, title, opening)
    return Shown(title, page.replace("</head>", f"{NO_TOOLBAR}</head>", 1))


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
    >>> plot_matrix(discover("tiger"), 1).data[0].z.shape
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
    >>> kept = plot_spectrum(discover("tiger"), 1).data[0]
    >>> kept.y.round(2)
    array([3.24, 0.49])
    """
    at = _iteration(run, iteration)
    extent = Extent.of_run(run.iterations)
    if not isinstance(run, Discovery):  # far below the sampling noise there is nothing to see
        extent = replace(extent, low=max(extent.low, log10(at.cutoff) - 4))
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
    >>> figure = plot_ranks(discover("float-reset"))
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
    >>> figure = plot_tracking("tiger", discover("tiger").psr, "listen hear-left")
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


def _iteration(run: Run, number: int | None) -> Iteration:
    if not isinstance(run, Run):
        raise _not_a_run(run)
    if not (count := len(run.iterations)):
        raise InputError("This run has no iterations, so there is no Z to plot.")
    number = count if number is None else number
    if not (isinstance(number, Integral) and 1 <= number <= count):
        raise InputError(f"There is no iteration {quoted(str(number))}: the run has {count}.")
    return run.iterations[number - 1]


def _not_a_run(given: object) -> InputError:
    return InputError(f"Expected a run, such as discover(system), not {type(given).__name__}.")


def _figure(drawn: Figure) -> go.Figure:
    return go.Figure(drawn).update_layout(template="none", paper_bgcolor=PAPER)
