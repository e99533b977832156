"""The matrix Z: the sums among its entries, and its rank."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from psrviz.arrays import Floats
from psrviz.discovery.analytical import Discovery
from psrviz.errors import InputError, counted
from psrviz.figures import ranks
from psrviz.figures.matrix import Matrix, MatrixAxis, exact
from psrviz.figures.outlines import with_outlines
from psrviz.figures.words import probability
from psrviz.options import Options, whole
from psrviz.pages.base.view import View, cell_of, window_of
from psrviz.pages.theory.common import matrix_download, scene
from psrviz.systems.sequences import Seq
from psrviz.systems.system import System
from psrviz.theory import dynamics
from psrviz.web.scene import Answer, Question
from psrviz.web.text import Node, block, paragraph, strong

Z, RANKS, SUMS = "Matrix Z", "Rank against length", "Sums"
LABELLED_TESTS, MOST_TERMS, MOST_ACTIONS = 24, 5, 4


@dataclass(frozen=True)
class LengthOptions(Options):
    length: int = whole(
        0,
        0,
        dynamics.MAX_LENGTH,
        "Length",
        "The longest history and test. With 0, as long as leaves every column a label.",
        {0: "Length: what fits"} | {n: f"Up to length {n}" for n in range(1, 13)},
    )


def view(run: Discovery, options: LengthOptions) -> View:
    system = run.system
    if not run.dimension:
        raise InputError(f"This chapter needs the dimension of {system.name}. {run.verdict}")
    length = options.length or dynamics.longest_length(system.alphabet, LABELLED_TESTS)
    histories, tests = dynamics.sequences(system, length)
    rows, columns = (MatrixAxis.of(system.alphabet, lines) for lines in (histories, tests))
    matrix = Matrix(partial(exact, system), rows, columns)
    found = dynamics.ranks_by_length(system, run.dimension)
    rank = found[:length][-1]
    if run.dimension in found:
        ending = f"It reaches the dimension, {run.dimension}, at length "
        ending += f"{found.index(run.dimension) + 1}, and never passes it."
    else:
        ending = f"It reaches the dimension, {run.dimension}, beyond the lengths plotted."
    caption = (
        "Z holds the probability of every test after every history. Up to length "
        f"{length} it is {len(histories):,} × {len(tests):,} with rank {rank}. {ending}"
    )
    panels = {
        Z: matrix.drawn,
        RANKS: ranks.ranks_by_length(found, len(found), run.dimension),
        SUMS: block(paragraph("Select a cell to see the entries that sum to it, or to 1.")),
    }
    areas = {"z": [Z], "ranks": [RANKS], "sums": [SUMS]}
    grid = '"z ranks" 1fr "z sums" 1.2fr / 2.4fr 1fr'
    shown = scene(system, grid, areas, [("Every prediction", caption, panels)])
    answer = partial(_sums, system, matrix, length)
    return View.of(
        shown, answer, rank=rank, dimension=run.dimension, rows=len(histories), columns=len(tests)
    ).offering(matrix_download(system, histories, tests))


def written_sum(values: Floats) -> tuple[str, str]:
    """The terms that are not 0, up to the sign before their total; and the total."""
    terms = values[values > 1e-15]
    total = probability(terms.sum())
    written = [probability(term) for term in terms[:MOST_TERMS]] or ["0"]
    if len(terms) > MOST_TERMS:
        rest = terms[MOST_TERMS:]
        written.append(probability(rest.sum()))
        ending = f" (from {counted(len(rest), 'more test')})"
    else:
        ending = ""
    adds_up = np.isclose(sum(map(float, written)), float(total), rtol=1e-12, atol=0)
    return f"{' + '.join(written)}{ending} {'=' if adds_up else '≈'} ", total


def _sums(system: System, matrix: Matrix, length: int, question: Question) -> Answer:
    window = window_of(matrix, question)
    if "cell" not in question:
        return {"panels": {Z: window.drawn}}
    (row, column), alphabet = cell_of(matrix, question), system.alphabet
    history, test = matrix.rows.candidates[row], matrix.columns.candidates[column]

    def line(opening: Node | str, tests: list[Seq]) -> Node:
        terms, total = written_sum(system.matrix([history], tests)[0])
        return paragraph(opening, terms, strong(total))

    siblings = dynamics.same_actions(alphabet, test)
    actions = system.actions[:MOST_ACTIONS]
    longer = [dynamics.continuations(alphabet, test, a) for a in range(len(actions))]
    style = "not on show" if len(test) == length else "dotted"
    text = block(
        line(strong("Same actions: "), siblings),
        paragraph(strong("One step longer"), f" ({style}), any action's tests sum to this cell:"),
        *(line(f"{action}: ", tests) for action, tests in zip(actions, longer, strict=True)),
    )
    outlined = {"solid": siblings, "dot": [each for tests in longer for each in tests]}
    return {"panels": {Z: with_outlines(window, row, outlined), SUMS: text}}
