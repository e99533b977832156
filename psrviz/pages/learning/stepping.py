"""The frames of DL(n): what is sampled and, where there is a model, what is true."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from psrviz.discovery.loop import Iteration
from psrviz.errors import counted
from psrviz.figures.heatmap import PROBABILITY, Scale
from psrviz.figures.matrix import Matrix
from psrviz.figures.spectrum import Extent, spectrum
from psrviz.figures.theme import Figure
from psrviz.figures.words import probability
from psrviz.learning.core.cutoffs import CUTOFFS
from psrviz.learning.dl import Learning
from psrviz.learning.evaluation.experiments import scientific
from psrviz.learning.evaluation.spectra import Forecast, Spectra, spectra
from psrviz.pages.shared.pictures import pictures
from psrviz.pages.shared.stepping.cell import track_button
from psrviz.pages.shared.stepping.sampled import ESTIMATE, TRIALS, Sampled
from psrviz.web.scene import Content
from psrviz.web.text import Node, block, button, paragraph, row, span, strong

TRUTH, ERROR = "Truth", "Error"
TABS = ESTIMATE, TRUTH, ERROR, TRIALS

FOLLOW = {"page": "track", "set": {"psr": "learned", "walk": 200}, "place": {"time": 0, "play": 10}}


@dataclass(frozen=True)
class WithoutTruth(Sampled):
    run: Learning

    @cached_property
    def extent(self) -> Extent:
        return Extent.of_run(self.iterations).around_last_cutoff(self.iterations[-1])

    def spectrum(self, at: Iteration, cut: bool) -> Figure:
        name, cutoff = CUTOFFS[self.run.options.cutoff].label, at.cutoff if cut else None
        return spectrum(at.singular_values, self.extent, cutoff, cutoff_name=name)

    def about(self) -> dict[str, Content]:
        return {}

    def filling(self, at: Iteration) -> str:
        least, most = self.z(at).trials.min(), self.z(at).trials.max()
        trials = f"{least:,}" if least == most else f"{least:,} to {most:,}"
        return (
            "Estimate Z by resetting and trying: each cell is its successes over its trials, of "
            f"which there are {trials}."
        )

    def foot(self, at: Iteration) -> Node:
        return result_row(self.run, is_last=at is self.iterations[-1])

    def cell(self, at: Iteration, row_: int, column: int) -> dict[str, Content]:
        return {"Cell": block(*self.counted(at, row_, column))}


@dataclass(frozen=True)
class WithTruth(WithoutTruth):
    forecast: Forecast | None

    @cached_property
    def spectra(self) -> list[Spectra]:
        return [spectra(self.run, i, self.system) for i in range(len(self.iterations))]

    @cached_property
    def extent(self) -> Extent:
        # The same for every n, so that the floor is seen to sink.
        largest = max(max(at.singular_values[0], at.cutoff) for at in self.iterations)
        bars = max(12, 4 + max(*self.run.ranks, self.spectra[-1].true_rank))
        return Extent(bars, -5, float(np.ceil(np.log10(2 * max(largest, 1)))))

    def matrix(self, at: Iteration, tab: str) -> Matrix | None:
        exact = self.spectra[at.number - 1].exact
        if tab == TRUTH:
            return self.drawn(at, exact, PROBABILITY)
        if tab != ERROR:
            return super().matrix(at, tab)
        # Three standard errors of the worst entry.
        reach = float(f"{1.5 / np.sqrt(self.run.options.samples):.1g}")
        scale = Scale.signed(np.array([reach]), "P({column} | {row}) is off by {value}", 3)
        return self.drawn(at, self.z(at).values - exact, scale)

    def spectrum(self, at: Iteration, cut: bool) -> Figure:
        found, options, z = self.spectra[at.number - 1], self.run.options, self.z(at)
        name = CUTOFFS[options.cutoff].label
        rival = next(each for key, each in CUTOFFS.items() if key != options.cutoff)
        other = rival.label, rival.rule(z, options.certainty)
        drawn = spectrum(
            at.singular_values,
            self.extent,
            at.cutoff if cut else None,
            cutoff_name=name,
            other=other if cut and other[1] > 10**self.extent.low else None,
            truth=found.true_values[: found.true_rank],
        )
        if len(lines := drawn["layout"]["shapes"]) == 2:  # they are close, so keep the labels apart
            min(lines, key=lambda line: line["y0"])["label"]["yanchor"] = "top"
        return drawn

    def spectrum_at(self, at: Iteration, cutoff: float) -> Figure:
        found = self.spectra[at.number - 1]
        truth = found.true_values[: found.true_rank]
        return spectrum(at.singular_values, self.extent, cutoff, truth=truth)

    def about(self) -> dict[str, Content]:
        return pictures(self.system)

    def foot(self, at: Iteration) -> Node:
        """The run's result is on show at every step, so that a change of options can be judged."""
        return result_row(self.run, self._finding(at), is_last=at is self.iterations[-1])

    def cell(self, at: Iteration, row_: int, column: int) -> dict[str, Content]:
        truth = self.spectra[at.number - 1].exact[row_, column]
        track = track_button("Track this history", self.run.alphabet, at.histories[row_], "learned")
        return {
            "Cell": block(
                *self.counted(at, row_, column),
                paragraph(f"The truth is {probability(truth)}.", style="system"),
                row(track) if self.run.psr else None,
            )
        }

    def _finding(self, at: Iteration) -> Node:
        """How this iteration's rank stands to the truth."""
        true_rank, is_last = self.spectra[at.number - 1].true_rank, at is self.iterations[-1]
        more = self._forecast(at) if is_last else ""
        if at.rank > true_rank:
            return span(f"This Z's true rank is {true_rank}: the cutoff let noise in.", "warning")
        if at.rank < true_rank:
            hidden = (
                f"This Z's true rank is {true_rank}, with {true_rank - at.rank} under the cutoff."
            )
            return span(hidden + more, "warning")
        if is_last and not at.grew and at.rank < (self.dimension or 0):
            early = f"The stopping rule fired early: the dimension is {self.dimension}."
            return span(early + more, "warning")
        return span(f"The cutoff finds this Z's true rank, {true_rank}.", "good")

    def _forecast(self, at: Iteration) -> str:
        if not (more := self.forecast):
            return ""
        if more.rank > at.rank:
            return f" With this seed, n = {more.samples:,} finds {more.rank}."
        return f" With this seed, even n = {more.samples:,} finds no more."


def result_row(run: Learning, remark: Node | None = None, is_last: bool = True) -> Node:
    """What the run found, and what it cost."""
    if run.psr:
        error = "" if run.error is None else f", error {scientific(run.error, 3)}"
        ending = f"{counted(run.psr.size, 'core test')}{error}. "
        ending = ending if is_last else f"In the end: {ending}"
    else:
        ending = "" if run.stopped else "The parameters are not estimated yet. "
    return row(
        paragraph(
            strong(ending, "psr"),
            strong(f"{run.stopped} ", "warning") if run.stopped else None,
            span(f"{run.options.describe()}: {counted(run.resets, 'reset')}. ", "muted"),
            remark,
        ),
        button("Follow this PSR", FOLLOW, "primary") if run.psr and run.truth else None,
    )
