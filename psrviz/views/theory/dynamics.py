"""The matrix D, and D = B U."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from psrviz.arrays import Floats
from psrviz.discovery.analytical import Discovery
from psrviz.errors import InputError
from psrviz.figures import ranks
from psrviz.figures.heatmap import PROBABILITY, Lines, Scale, heatmap
from psrviz.figures.matrix import MOST_LINES, Edge, Matrix, exact, with_cells_marked
from psrviz.figures.theme import GREENS, PURPLES, Figure
from psrviz.player.scene import Answer, Question
from psrviz.player.text import Node, block, paragraph, strong
from psrviz.systems.pomdp import Pomdp
from psrviz.systems.sequences import Seq
from psrviz.systems.system import System
from psrviz.theory.dynamics import (
    continuations,
    longest_length,
    ranks_by_length,
    same_actions,
    sequences,
)
from psrviz.views.settings import Settings
from psrviz.views.theory.common import Slide, exact_psr, scene
from psrviz.views.view import View, cell_of, window_of
from psrviz.views.words import count, probability

D = "D; its first row is the vector d"


def default_length(system: System, settings: Settings, most: int = 24) -> int:
    """Unless one is asked for, as long as still leaves every column a label."""
    return settings.length or max(1, longest_length(system.alphabet, most))


def matrix_view(run: Discovery, settings: Settings) -> View:
    system, length = run.system, default_length(run.system, settings)
    if not run.dimension:
        raise InputError(str(run.verdict))
    histories, tests = sequences(system, length)
    rows, columns = (Edge.of(system.alphabet, lines) for lines in (histories, tests))
    matrix = Matrix(partial(exact, system), rows, columns)
    found = ranks_by_length(system, run.dimension)
    rank = found[:length][-1]
    caption = (
        "D has a row for every history and a column for every test: it says all there is to say. "
        f"Up to length {length} it is {len(histories):,} × {len(tests):,} with rank {rank}; "
        f"however far it goes, the rank levels off at the linear dimension, {run.dimension}."
    )
    panels = {
        D: matrix.drawn,
        "Rank against length": ranks.ranks_by_length(found, len(found), run.dimension),
        "Sums": block(paragraph("Select a cell to see the entries that sum to it, or to 1.")),
    }
    areas = {"d": [D], "ranks": ["Rank against length"], "sums": ["Sums"]}
    grid = '"d ranks" 1fr "d sums" 1fr / 2.4fr 1fr'
    shown = scene(system, grid, areas, [("The system-dynamics matrix", caption, panels)])
    answer = partial(_sums, system, matrix, length)
    return View.of(
        shown, answer, rank=rank, dimension=run.dimension, rows=len(histories), columns=len(tests)
    )


def _sums(system: System, matrix: Matrix, length: int, question: Question) -> Answer:
    window = window_of(matrix, question)
    if "cell" not in question:
        return {"panels": {D: window.drawn}}
    (row, column), alphabet = cell_of(matrix, question), system.alphabet
    history, test = matrix.rows.candidates[row], matrix.columns.candidates[column]

    def total(tests: list[Seq]) -> list[Node | str]:
        values = system.matrix([history], tests)[0]
        terms = [probability(v, 3) for v in values[:5]] + ["…"] * (len(tests) > 5)
        return [f"{' + '.join(terms)} = ", strong(probability(values.sum()))]

    siblings = same_actions(alphabet, test)
    longer = [continuations(alphabet, test, a) for a in range(len(system.actions))]
    beyond = " (past this length)" * (len(test) == length)
    text = block(
        paragraph(strong("○ Same actions: "), *total(siblings)),
        paragraph(strong(f"△ One step longer{beyond}, "), "each action's sum to this cell:"),
        *(
            paragraph(f"{a}: ", *total(tests))
            for a, tests in zip(system.actions[:12], longer, strict=False)
        ),
    )
    marks = {"circle": siblings, "triangle-up": [t for tests in longer for t in tests]}
    return {"panels": {D: with_cells_marked(window, row, marks), "Sums": text}}


def factors_view(run: Discovery, settings: Settings) -> View:
    system, psr = run.system, exact_psr(run)
    length = default_length(system, settings, 14)
    histories, tests = sequences(system, length, MOST_LINES)
    assert run.dimensions
    k, rank_U = psr.size, run.dimensions.rank_U
    state = "belief" if isinstance(system, Pomdp) else "state"
    slides = [
        _factors(
            system,
            histories,
            tests,
            f"Each row of D is a {state} times U, so D's rank cannot pass the "
            f"{count(system.size, 'state')} (Theorem 2). Point at any cell to see its row and "
            "column in the others.",
        ),
        _factors(system, histories, psr.tests, _why_so_few(system, psr.tests, rank_U)),
        _factors(
            system,
            psr.histories,
            psr.tests,
            f"The {state}s of the {count(k, 'core history', 'core histories')} are independent "
            "(Lemma 2), so this small block has the rank of all of D, and its tests are a PSR "
            "(Lemmas 1 and 3).",
        ),
    ]
    areas = {"d": ["D"], "b": ["= B"], "u": ["× U"]}
    grid = '"d b u" 1fr / 1.25fr 1fr 1.25fr'
    return View.of(scene(system, grid, areas, slides), rank=k, states=system.size, rank_U=rank_U)


def _why_so_few(system: System, core: tuple[Seq, ...], rank_U: int) -> str:
    needs = f"{count(system.size, 'state')} need {count(len(core), 'core test')}"
    alike: dict[tuple[float, ...], list[str]] = {}
    for name, row in zip(system.states, system.outcomes(core).T.round(10), strict=True):
        alike.setdefault(tuple(row), []).append(name)
    twins = max(alike.values(), key=len)
    if len(core) < rank_U:
        return f"{needs}, though U has rank {rank_U}: no history leads to some mixtures of states."
    if len(twins) > 1:
        return (
            f"{needs}: {', '.join(twins[:6])} have the same row in U, so no test tells them apart."
        )
    if len(core) < system.size:
        return f"{needs}: some states' rows of U are combinations of the others'."
    return f"{needs}: their rows of U are independent, so a PSR is no smaller than the POMDP here."


def _factors(system: System, histories: Sequence[Seq], tests: Sequence[Seq], caption: str) -> Slide:
    beliefs, outcomes = system.states_after(histories), system.outcomes(tests).T
    rows, columns = (
        Lines.of("history", system.alphabet, histories),
        Lines.of("test", system.alphabet, tests),
    )
    states = Lines("state", system.states, system.states)

    def drawn(values: Floats, down: Lines, across: Lines, scale: Scale) -> Figure:
        if values.min() < -1e-9:
            scale = Scale.signed(values, scale.sentence)
        return heatmap(values, down, across, scale, (18, 20))

    found = [np.linalg.matrix_rank(m, rtol=1e-12) for m in (beliefs @ outcomes, beliefs, outcomes)]
    panels = {
        "D": drawn(beliefs @ outcomes, rows, columns, PROBABILITY),
        "= B": drawn(
            beliefs, rows, states, Scale(GREENS, sentence="b({column} | {row}) = {value}")
        ),
        "× U": drawn(outcomes, states, columns, Scale(PURPLES)),
    }
    top = max(panel["layout"]["margin"]["t"] for panel in panels.values())
    for panel in panels.values():  # so that the rows of D and B line up
        panel["layout"]["margin"]["t"] = top
    return "Ranks on show: D {}, B {}, U {}".format(*found), caption, panels
