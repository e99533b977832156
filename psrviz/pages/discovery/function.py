"""Discovery on a function, step by step. Only `show` and `st_show` lead here, never a URL."""

from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from psrviz.arrays import Bools
from psrviz.discovery.function.run import FunctionDiscovery
from psrviz.discovery.loop import Iteration
from psrviz.discovery.verdict import HEADLINES
from psrviz.errors import counted
from psrviz.figures.divergences import divergences_by_rank
from psrviz.figures.matrix import Matrix, matrix_axes, stored
from psrviz.figures.spectrum import Extent, spectrum
from psrviz.figures.theme import Figure
from psrviz.figures.words import number, probability
from psrviz.pages.base.view import View, notice
from psrviz.pages.shared.stepping.cutoff import CutoffSlider
from psrviz.pages.shared.stepping.frames import DIVERGENCE, Stepping
from psrviz.web.scene import Content
from psrviz.web.text import Node, block, node, paragraph, strong

TABS = ALL, CORE = "Matrix Z", "Core only"


def function_view(run: FunctionDiscovery) -> View:
    """The run's scene, which opens at its end."""
    if not run.iterations:
        return View.of(notice(str(run.verdict)))
    stepping = OfFunction(run.system, run.iterations, None, True, run)
    source = f"{run.system.name} · discovery on a function"
    scene = stepping.scene(f"function {run.system.digest}", TABS, True, source)
    return View.of(scene, stepping.answer)


@dataclass(frozen=True)
class OfFunction(Stepping):
    """Its Z has been asked for already, so drawing it makes no call."""

    run: FunctionDiscovery

    main_tab = ALL

    @cached_property
    def extent(self) -> Extent:
        return Extent.of_run(self.iterations).around_last_cutoff(self.iterations[-1])

    def matrix(self, at: Iteration, tab: str) -> Matrix | None:
        rows, columns = matrix_axes(at)
        if tab == CORE and at.rank:
            rows, columns = rows.only(at.core_rows), columns.only(at.core_columns)
        elif tab != ALL:
            return None
        values = self.run.submatrices[at.number - 1].values
        return Matrix(partial(stored, values), rows, columns, most=self.most_lines)

    def possible(self, at: Iteration) -> Bools:
        return np.asarray(self.run.submatrices[at.number - 1].values.any(axis=0))

    def is_close_up(self, tab: str) -> bool:
        return tab == ALL

    def spectrum(self, at: Iteration, cut: bool) -> Figure:
        return spectrum(at.singular_values, self.extent, at.cutoff if cut else None)

    def slider(self, at: Iteration, stops: int) -> CutoffSlider:
        """In the last iteration, each position says what a PSR of its rank would cost."""
        divergences = self.run.divergences if at is self.iterations[-1] else {}
        return replace(super().slider(at, stops), divergences=divergences, is_weighted=True)

    def extending(self, at: Iteration) -> str:
        walked = counted(at.histories.others, "row")
        return f"{super().extending(at)} Of these, {walked} come from the function's own walks."

    def filling(self, at: Iteration) -> str:
        return (
            f"Fill in the {at.rows:,} × {at.columns:,} matrix Z by asking the function. A cell is "
            "the product of its answers along the test. A row with an unlikely step counts for "
            "less, since a network has seldom seen its history."
        )

    def comparing(self, at: Iteration) -> str:
        """The last Z's rank need not be the PSR's, which is fitted afterwards."""
        psr, verdict = self.run.psr, self.run.verdict
        if at is not self.iterations[-1] or not (psr and verdict) or verdict.ending == "matches":
            return super().comparing(at)
        if verdict.ending == "gap":
            return (
                "Z is now large enough to show a floor of small singular values, with a gap above "
                f"it. So discovery ends with {counted(psr.size, 'core test')}."
            )
        above = counted(at.rank, "singular value is", "singular values are")
        if verdict.ending == "cutoff":
            return f"{above} above your cutoff. Discovery ends with a PSR of rank {psr.size}."
        is_stopped = verdict.ending == "stopped"
        reason = "discovery was stopped" if is_stopped else "no gap says where to stop"
        return (
            f"{above} above the cutoff, and {reason}. So the PSR's rank, "
            f"{psr.size}, is chosen by what each rank buys."
        )

    def outcome(self) -> dict[str, Content]:
        psr, divergences = self.run.psr, self.run.divergences
        return {DIVERGENCE: divergences_by_rank(divergences, psr.size)} if psr else {}

    def foot(self, at: Iteration) -> Node:
        verdict = self.run.verdict
        assert verdict
        style = "good" if verdict.ending in ("matches", "gap") else "warning"
        ending = "" if at is self.iterations[-1] else "In the end: "
        headline = strong(f"{ending}{HEADLINES[verdict.ending]}. ", style)
        return node("div", "row outcome", paragraph(headline, verdict.explanation))

    def cell(self, at: Iteration, row: int, column: int) -> dict[str, Content]:
        z, spell = self.run.submatrices[at.number - 1], self.system.alphabet.spell
        name = f"P({spell(at.tests[column])} | {spell(at.histories[row])}) = "
        weight = f"The row has weight {number(z.weights[row], 2)} in the singular values."
        value = strong(probability(z.values[row, column], 6))
        return {"Cell": block(paragraph(name, value), paragraph(weight, style="muted"))}
