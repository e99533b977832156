"""The explorer's figures, as Plotly figures for a notebook."""

from functools import partial

import plotly.graph_objects as go

from psrviz.discovery.analytical import Discovery
from psrviz.discovery.loop import Iteration
from psrviz.errors import InputError
from psrviz.figures import domain, ranks, timeline
from psrviz.figures.matrix import Matrix, edges, exact
from psrviz.figures.spectrum import Extent, spectrum
from psrviz.figures.theme import PAPER, Figure
from psrviz.learning.run import Learning
from psrviz.systems.pomdp import Pomdp
from psrviz.systems.psr import Psr
from psrviz.systems.sequences import Written
from psrviz.systems.system import System
from psrviz.systems.tracking import track


def plot_matrix(run: Discovery | Learning, iteration: int | None = None) -> go.Figure:
    """Z at an iteration, counted from 1; by default the last."""
    at = _iteration(run, iteration)
    if isinstance(run, Learning):
        z = run.submatrices[at.number - 1]
        return _shown(Matrix(lambda _histories, _tests, i, j: z.block(i, j), *edges(at)).drawn)
    return _shown(Matrix(partial(exact, run.system), *edges(at)).drawn)


def plot_spectrum(run: Discovery | Learning, iteration: int | None = None) -> go.Figure:
    at = _iteration(run, iteration)
    return _shown(spectrum(at.singular_values, Extent.of_run(run.iterations), at.cutoff))


def plot_ranks(run: Discovery | Learning) -> go.Figure:
    dimension = run.dimension if isinstance(run, Discovery) else None
    return _shown(ranks.ranks(run.iterations, _iteration(run, None).number, dimension))


def plot_domain(system: System, history: Written = "") -> go.Figure:
    """The map or state graph, shaded by the belief after a history."""
    if not isinstance(system, Pomdp):
        raise InputError(f"{system.name} has no hidden states to draw.")
    picture = domain.maze(system) if system.map else domain.graph(system)
    return _shown(domain.with_belief(picture, system.state_after(system.alphabet.parse(history))))


def plot_tracking(system: System, psr: Psr, history: Written) -> go.Figure:
    """The belief beside the prediction vector, over time."""
    return _shown(timeline.states_over_time(track(system, psr, system.alphabet.parse(history))))


def _iteration(run: Discovery | Learning, number: int | None) -> Iteration:
    number = len(run.iterations) if number is None else number
    if not 1 <= number <= len(run.iterations):
        raise InputError(f"There is no iteration {number}: the run has {len(run.iterations)}.")
    return run.iterations[number - 1]


def _shown(drawn: Figure) -> go.Figure:
    return go.Figure(drawn).update_layout(template="none", paper_bgcolor=PAPER)
