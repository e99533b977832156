"""Z = B U: why the rank is at most the number of states, and when it is less."""

from collections.abc import Sequence

from psrviz.arrays import Floats
from psrviz.discovery.analytical import Discovery
from psrviz.errors import counted
from psrviz.figures.heatmap import PROBABILITY, Labels, Scale, heatmap
from psrviz.figures.theme import GREENS, PURPLES, Figure
from psrviz.pages.base.view import View
from psrviz.pages.shared.downloads import psr_download
from psrviz.pages.theory.common import Slide, exact_psr, matrix_download, scene
from psrviz.pages.theory.matrix import LengthOptions
from psrviz.systems.pomdp import Pomdp
from psrviz.systems.sequences import Seq
from psrviz.systems.system import System
from psrviz.theory import dynamics

LABELLED_LINES, MOST_LINES = 14, 320


def view(run: Discovery, options: LengthOptions) -> View:
    system, psr = run.system, exact_psr(run)
    if options.length:
        histories, tests = dynamics.sequences(system, options.length, MOST_LINES)
    else:
        histories, tests = dynamics.corner(system, LABELLED_LINES)
    assert run.dimensions
    rank_U, state = run.dimensions.rank_U, system.state_noun
    captions = (
        f"Each row of Z is a {state}, from B, times U, which predicts each test from each state. "
        f"So Z's rank cannot pass the {counted(system.size, 'state')}. Point at a cell to see its "
        "row and column in the others.",
        _why_so_few(system, psr.tests, rank_U),
        f"The {counted(psr.size, 'core history', 'core histories')} give independent rows, so this "
        "small block has the rank of all of Z, and the predictions of its tests are a PSR.",
    )
    parts = (histories, tests), (histories, psr.tests), (psr.histories, psr.tests)
    slides = [_slide(system, *part, text) for part, text in zip(parts, captions, strict=True)]
    areas = {"z": ["Z"], "b": ["= B"], "u": ["× U"]}
    shown = scene(system, '"z b u" 1fr / 1.25fr 1fr 1.25fr', areas, slides)
    return View.of(shown, rank=psr.size, states=system.size, rank_U=rank_U).offering(
        matrix_download(system, histories, tests), psr_download(psr, "The PSR")
    )


def _why_so_few(system: System, core: tuple[Seq, ...], rank_U: int) -> str:
    verb = "needs" if system.size == 1 else "need"
    needs = f"{counted(system.size, 'state')} {verb} {counted(len(core), 'core test')}"
    if len(core) < rank_U:
        return f"{needs}, though U has rank {rank_U}: no history leads to some mixtures of states."
    if len(core) == system.size:
        model = "POMDP" if isinstance(system, Pomdp) else "system's own state"
        return f"{needs}: the rows of U are independent, so a PSR is no smaller than the {model}."
    alike: dict[tuple[float, ...], list[str]] = {}
    for name, row in zip(system.states, system.outcomes(core).T.round(12), strict=True):
        alike.setdefault(tuple(row), []).append(name)
    if len(twins := max(alike.values(), key=len)) > 1:
        names = ", ".join(twins[:6])
        return f"{needs}: {names} have the same row in U, so no test tells them apart."
    return f"{needs}: some states' rows of U are combinations of the others'."


def _slide(system: System, histories: Sequence[Seq], tests: Sequence[Seq], caption: str) -> Slide:
    beliefs, outcomes = system.states_after(histories), system.outcomes(tests).T
    rows = Labels.of("history", system.alphabet, histories)
    columns = Labels.of("test", system.alphabet, tests)
    states = Labels("state", system.states, system.states)

    def drawn(values: Floats, down: Labels, across: Labels, scale: Scale) -> Figure:
        if values.min() < -1e-9:
            scale = Scale.signed(values, scale.sentence)
        return heatmap(values, down, across, scale)

    weight = Scale(GREENS, sentence="After {row}, state {column} has the weight {value}")
    outcome = Scale(PURPLES, sentence="State {row} gives {column} {value}")
    panels = {
        "Z": drawn(beliefs @ outcomes, rows, columns, PROBABILITY),
        "= B": drawn(beliefs, rows, states, weight),
        "× U": drawn(outcomes, states, columns, outcome),
    }
    return f"This part of Z has rank {dynamics.rank(system, histories, tests)}", caption, panels
