"""The screens that show a matrix: the user's Z, each of their iterations, and their core."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from psrviz.arrays import Floats, rounding_level
from psrviz.checking.of_core import Choice, CoreCheck
from psrviz.checking.of_matrix import MatrixCheck
from psrviz.checking.work import UserCore, UserZ
from psrviz.discovery.candidates import Candidates
from psrviz.discovery.core import Core, dependence
from psrviz.discovery.factors import ExactZ
from psrviz.figures.heatmap import Scale
from psrviz.figures.matrix import Matrix, MatrixAxis, exact, spread, stored
from psrviz.figures.parameters import parameters
from psrviz.figures.spectrum import Extent, spectrum
from psrviz.figures.theme import ORANGE, Figure, outline, with_layout, with_shapes
from psrviz.figures.words import combination, listing, number
from psrviz.pages.base.view import cell_of, window_of
from psrviz.pages.check import screens
from psrviz.pages.check.screens import LARGEST, Screen, finding_panel, marked
from psrviz.pages.shared.stepping.cell import Part, cell_panels
from psrviz.systems.sequences import Seq
from psrviz.systems.system import System
from psrviz.web.scene import Answer, Content, Question
from psrviz.web.text import Node, paragraph, strong

MOST_LINES = 150
"""The rows or columns that are drawn, so that each is still a few pixels wide."""

MOST_ERRORS = 30
"""The wrong cells that an overview is sure to hold, besides the first and the largest."""

SPECTRUM_LINES = 1_000
"""The spectra of a larger Z are those of an even spread of its rows and columns."""


@dataclass(frozen=True)
class Inspector:
    """Zooms some matrices of one shape together, and explains their cells."""

    system: System
    matrices: Mapping[str, Matrix]
    core: UserCore
    """What rows and columns are explained by."""
    whose: str
    yours: Floats | None = None
    found: MatrixCheck | None = None

    def __call__(self, question: Question) -> Answer:
        if "cell" in question:
            first = next(iter(self.matrices.values()))
            return {"panels": self.cell(first, *cell_of(first, question))}
        return {"panels": self.drawn(question)}

    def drawn(self, question: Question) -> dict[str, Figure]:
        windows = {name: window_of(matrix, question) for name, matrix in self.matrices.items()}
        first = self.found.first if self.found else None
        if first:
            rows, columns = self._errors_in(next(iter(windows.values())))
            windows = {name: replace(m, rows=rows, columns=columns) for name, m in windows.items()}
        drawn = {name: _with_ring(window, first) for name, window in windows.items()}
        return drawn if len(drawn) == 1 else {name: _untitled(each) for name, each in drawn.items()}

    def _errors_in(self, window: Matrix) -> tuple[MatrixAxis, MatrixAxis]:
        """The window's axes, such that an overview of them holds its errors."""
        assert self.found
        assert self.found.first
        assert self.yours is not None
        rows, columns = window.rows.shown, window.columns.shown
        i, j = np.nonzero(self.found.wrong[np.ix_(rows, columns)])
        if not len(i):
            return window.rows, window.columns
        cells = np.column_stack([rows[i], columns[j]])
        largest = np.abs(self.yours[*cells.T] - self.found.truth[*cells.T]).argmax()
        picked = cells[[largest, *spread(np.arange(len(cells)), MOST_ERRORS)]].tolist()
        down, across = zip(self.found.first, *picked, strict=True)
        return replace(window.rows, essential=down), replace(window.columns, essential=across)

    def cell(self, matrix: Matrix, i: int, j: int) -> dict[str, Content]:
        """Rows and columns are explained in the true Z, over those that are drawn."""
        system, alphabet, (tests, histories) = self.system, self.system.alphabet, self.core
        history, test = matrix.rows.candidates[i], matrix.columns.candidates[j]
        belief, outcome = system.states_after([history])[0], system.outcome(test)
        rows, columns = (list(axis.candidates.subset(axis.shown)) for axis in matrix.thinned)
        of_row = self._why(
            "Row", history, histories, system.matrix((*histories, history), columns).T
        )
        of_column = self._why("Column", test, tests, system.matrix(rows, (*tests, test)))
        possible = "" if belief.any() else "That history is impossible, so its row is taken as 0."
        yours = "" if self.yours is None else _beside(self.yours[i, j], belief @ outcome)
        return cell_panels(
            system,
            Part(alphabet.spell(history), belief, paragraph(possible), of_row),
            Part(alphabet.spell(test), outcome, paragraph(yours), of_column),
        )

    def _why(self, kind: str, own: Seq, core: tuple[Seq, ...], lines: Floats) -> Node:
        """The last column of `lines` is that of `own`, and the others are the core's."""
        alphabet, found = self.system.alphabet, dependence(own, lines[:, -1], core, lines[:, :-1])
        return paragraph(
            strong(f"{kind} {alphabet.code(own)}: "),
            f"the nearest from {'the rest of ' if found.in_core else ''}{self.whose} core is "
            f"{combination(alphabet, found.weights)}, "
            f"with a residual of {number(found.residual, 2)}.",
        )


def _beside(value: float, truth: float) -> str:
    if np.isnan(value):
        return "You have no entry."
    return f"You have {number(value, 6)}, which is off by {number(value - truth, 2)}."


def z_screen(system: System, z: UserZ, found: MatrixCheck, core: UserCore, whose: str) -> Screen:
    alphabet, errors = system.alphabet, z.values - found.truth
    axes = MatrixAxis.of(alphabet, z.histories), MatrixAxis.of(alphabet, z.tests)
    finite = errors.clip(-LARGEST, LARGEST)

    def matrix_of(values: Floats, sentence: str) -> Matrix:
        scale = Scale.signed(values, sentence) if values is finite else Scale(sentence=sentence)
        return Matrix(partial(stored, values), *axes, scale, most=MOST_LINES)

    matrices = {
        screens.YOURS: matrix_of(finite + found.truth, "You have P({column} | {row}) = {value}"),
        screens.TRUTH: matrix_of(found.truth, "P({column} | {row}) = {value}"),
        screens.DIFFERENCE: matrix_of(finite, "Your P({column} | {row}) is off by {value}"),
    }
    inspector = Inspector(system, matrices, core, whose, z.values, found)
    sample = tuple(slice(None, None, -(-size // SPECTRUM_LINES)) for size in errors.shape)
    truth = found.truth[sample]
    theirs, true = (
        np.linalg.svd(values, compute_uv=False).astype(float)
        for values in (truth + np.nan_to_num(finite[sample]), truth)
    )
    remarks = [
        paragraph(text, style="muted")
        for text, applies in (
            ("In the spectra, the bars are yours and the circles true.", True),
            ("Missing entries count as right in them.", np.isnan(finite).any()),
            (f"They are of {len(truth):,} × {len(truth.T):,} cells.", truth.size < errors.size),
        )
        if applies
    ]
    extent = Extent.of([theirs, true], [rounding_level(true[0], *truth.shape)])
    panels = {
        **inspector.drawn({}),
        screens.SPECTRA: spectrum(theirs, extent, truth=true),
        screens.FINDING: finding_panel(found.finding, *remarks),
    }
    return Screen("Your Z", marked(found.finding), screens.THREE_ABOVE, panels, inspector)


def choice_screen(system: System, choice: Choice, number_: int, total: int) -> Screen:
    core = choice.core
    rows, columns = _axis(choice.histories, core.histories), _axis(choice.tests, core.tests)
    matrix = Matrix(partial(exact, system), rows, columns, most=MOST_LINES)
    inspector = Inspector(system, {screens.CHOSEN: matrix}, core, "your")
    z = ExactZ(system, choice.histories, choice.tests)
    caption = marked(choice.finding)
    if choice.finding.ok:
        ours = (
            "It is the one that we make." if choice.same_as_ours else "Ours differs; both will do."
        )
        caption = f"✓ This choice is valid, with the rank of its Z, {len(core.tests)}. {ours}"
    panels = {
        **inspector.drawn({}),
        screens.SPECTRUM: _cut(z.singular_values, len(choice.histories), len(choice.tests)),
        screens.FINDING: finding_panel(choice.finding, *_listed(system, core)),
    }
    return Screen(f"Iteration {number_} of {total}", caption, screens.ONE_BESIDE, panels, inspector)


def core_screen(system: System, given: UserCore, ours: UserCore, found: CoreCheck) -> Screen:
    """`ours` stands in for a list that the user left out."""
    alphabet = system.alphabet
    core = Core(system, given.tests or ours.tests, given.histories or ours.histories)
    axes = MatrixAxis.of(alphabet, core.histories), MatrixAxis.of(alphabet, core.tests)
    matrix = Matrix(partial(exact, system), *axes, most=MOST_LINES)
    inspector = Inspector(
        system, {screens.BLOCK: matrix}, UserCore(core.tests, core.histories), "the"
    )
    lent = [kind for kind, listed in given._asdict().items() if not listed]
    remarks = [paragraph(f"You gave no {kind}, so AD's stand in.", style="muted") for kind in lent]
    solved = parameters(core.psr(), alphabet.steps[0]) if core.rank == len(core.tests) else None
    panels = {
        **inspector.drawn({}),
        screens.SPECTRUM: _cut(core.singular_values, *core.block.shape),
        screens.OUR_WEIGHTS: solved,
        screens.FINDING: finding_panel(found.finding, *remarks),
    }
    return Screen("Your core", marked(found.finding), screens.ONE_BESIDE, panels, inspector)


def _axis(candidates: Candidates, core: tuple[Seq, ...]) -> MatrixAxis:
    picked = set(core)
    chosen = np.flatnonzero([each in picked for each in candidates])
    return MatrixAxis(candidates, np.arange(len(candidates)), chosen)


def _listed(system: System, core: UserCore) -> list[Node]:
    return [
        paragraph(f"Your {kind}: {listing(system.alphabet, members, 12)}", style="muted")
        for kind, members in core._asdict().items()
    ]


def _cut(values: Floats, *shape: int) -> Figure:
    cutoff = rounding_level(values[0], *shape)
    return spectrum(values, Extent.of([values], [cutoff]), cutoff)


def _untitled(figure: Figure) -> Figure:
    """Side by side there is no room for an axis title, unless it says that this is an overview."""
    layout = figure["layout"]
    axes = {
        key: layout[key] | {"title": {"text": ""}}
        for key in ("xaxis", "yaxis")
        if not layout[key]["title"]["text"][0].isdigit()
    }
    return with_layout(figure, **axes)


def _with_ring(matrix: Matrix, cell: tuple[int, int] | None) -> Figure:
    """With a ring around one cell, if it is on show."""
    if cell is None or cell[0] not in matrix.rows.shown or cell[1] not in matrix.columns.shown:
        return matrix.drawn
    y, x = (int(np.searchsorted(a.shown, at)) for at, a in zip(cell, matrix.thinned, strict=True))
    pad = max(len(axis.shown) for axis in matrix.thinned) // 40
    return with_shapes(matrix.drawn, [outline((y, y), (x, x), ORANGE, inset=-pad)])
