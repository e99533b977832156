"""The Learning page: DL(n) step by step, with what is sampled beside what is true."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from psrviz.discovery.dimension import dimensions
from psrviz.discovery.loop import Iteration
from psrviz.errors import OverBudget, counted
from psrviz.figures.heatmap import PROBABILITY, Scale
from psrviz.figures.matrix import Matrix
from psrviz.figures.parameters import parameters
from psrviz.figures.spectrum import Extent, spectrum
from psrviz.figures.theme import Figure
from psrviz.figures.words import number, probability
from psrviz.learning.core.cutoffs import CUTOFFS
from psrviz.learning.dl import Learning
from psrviz.learning.evaluation.error import scored
from psrviz.learning.evaluation.experiments import scientific
from psrviz.learning.evaluation.spectra import Forecast, Spectra, forecast, spectra
from psrviz.learning.options import LearningOptions
from psrviz.learning.run import learning_snapshots
from psrviz.pages.base.view import View, notice
from psrviz.pages.shared.downloads import psr_download
from psrviz.pages.shared.pictures import key_of_codes
from psrviz.pages.shared.snapshots import now_and_then
from psrviz.pages.shared.stepping.cell import track_button
from psrviz.pages.shared.stepping.sampled import ESTIMATE, TRIALS, Sampled
from psrviz.systems.system import System
from psrviz.web.scene import Content, Frame, Scene
from psrviz.web.text import Node, block, button, paragraph, row, span, strong

TRUTH, ERROR = "Truth", "Error"
TABS = ESTIMATE, TRUTH, ERROR, TRIALS

MOST_STATES = 300
"""In a system whose dimension is worked out for the page."""

MOST_PARAMETER_FRAMES = 120

FOLLOW = {"page": "track", "set": {"psr": "learned", "walk": 200}, "place": {"time": 0, "play": 10}}


def learning_views(system: System, options: LearningOptions) -> Iterator[View]:
    """Now and then while the run goes on, and at its end."""
    for run in now_and_then(learning_snapshots(system, options), lambda run: run.finished):
        yield learning_view(scored(run, system))


def learning_view(run: Learning) -> View:
    """Of a run that has been scored."""
    assert run.truth
    source = f"{run.truth.name} · {run.options.describe()}"
    if run.iterations:
        view = _stepping_view(run, run.truth, source)
    elif run.psr:
        view = View.of(_known_core(run, source), **_facts(run))
    else:
        view = View.of(notice(str(run.stopped)))
    if run.psr:
        view = view.offering(psr_download(run.psr, "The learned PSR", "-learned.psr.json"))
    return view if run.finished else replace(view, places={})  # a link's iteration may yet come


def _stepping_view(run: Learning, system: System, source: str) -> View:
    try:
        dimension = dimensions(system).dimension if system.size <= MOST_STATES else None
    except OverBudget:
        dimension = None
    is_short = run.finished and run.ranks[-1] < (dimension or 0)
    more = forecast(run, system) if is_short else None
    ended = run.finished or not run.iterations[-1].grew
    stepping = WithTruth(system, run.iterations, dimension, ended, run.submatrices, run, more)
    return View.of(
        stepping.scene(f"DL {system.digest}", TABS, True, source),
        stepping.answer,
        **_facts(run),
        rank=run.ranks[-1],
        dimension=dimension,
        hidden=max(stepping.spectra[-1].true_rank - run.ranks[-1], 0),
        reveal=f"{more.samples:,}" if more and more.rank > run.ranks[-1] else "no n that was tried",
        cutoff=number(run.iterations[-1].cutoff, 2),
    ).offering(stepping.download("The sampled Z", "-sampled"))


def _facts(run: Learning) -> dict[str, object]:
    return {
        "samples": f"{run.options.samples:,}",
        "error": "not known" if run.error is None else number(run.error, 2),
        "resets": f"{run.resets:,}",
    }


@dataclass(frozen=True)
class WithTruth(Sampled):
    run: Learning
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

    def filling(self, at: Iteration) -> str:
        least, most = self.z(at).trials.min(), self.z(at).trials.max()
        trials = f"{least:,}" if least == most else f"{least:,} to {most:,}"
        return (
            "Estimate Z by resetting and trying: each cell is its successes over its trials, of "
            f"which there are {trials}."
        )

    def foot(self, at: Iteration) -> Node:
        """The run's result is on show at every step, so that a change of options can be judged."""
        return _result(self.run, self._finding(at), is_last=at is self.iterations[-1])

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


def _result(run: Learning, remark: Node | None = None, is_last: bool = True) -> Node:
    if run.psr and run.error is not None:
        ending = f"{counted(run.psr.size, 'core test')}, error {scientific(run.error, 3)}. "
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
        button("Follow this PSR", FOLLOW, "primary") if run.psr else None,
    )


def _known_core(run: Learning, source: str) -> Scene:
    """There is no discovery to step through, so the frames are the learned parameters."""
    assert run.psr
    assert run.truth
    foot = _result(run)
    frames = [
        Frame(
            "The core tests are given, by discovery on the model itself, and only the parameters "
            f"are learned from samples. These are for {run.alphabet.spell((step,))}.",
            {"Learned parameters": parameters(run.psr, step), "_foot": foot},
            heading="Known core",
            place={"frame": i},
        )
        for i, step in enumerate(run.alphabet.steps[:MOST_PARAMETER_FRAMES])
    ]
    areas = {"main": ["Learned parameters"], "foot": ["_foot"]}
    grid, key = '"main" 1fr "foot" auto', key_of_codes(run.truth)
    return Scene("known core", grid, areas, frames, footnote=key, source=source)
