"""The Learning page: DL(n) step by step, with what is sampled beside what is true."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from psrviz.arrays import Floats, Ints
from psrviz.discovery.candidates import Candidates
from psrviz.discovery.dimension import dimensions
from psrviz.discovery.loop import Iteration
from psrviz.errors import OverBudget
from psrviz.figures.heatmap import PROBABILITY, Scale
from psrviz.figures.matrix import Matrix, edges, exact
from psrviz.figures.parameters import parameters
from psrviz.figures.spectrum import Extent, spectrum
from psrviz.figures.theme import PURPLES, Figure
from psrviz.learning.evaluation.error import scored
from psrviz.learning.evaluation.spectra import Spectra, spectra
from psrviz.learning.options import MAX_SAMPLES
from psrviz.learning.run import Learning, LearningOptions, learning_snapshots
from psrviz.player.scene import Content, Frame, Scene
from psrviz.player.text import Node, block, button, paragraph, row, span, strong
from psrviz.systems.system import System
from psrviz.views.discovery import track_button
from psrviz.views.stepping import Stepping
from psrviz.views.view import View, notice
from psrviz.views.words import count, number, probability

TABS = ESTIMATE, TRUTH, ERROR, TRIALS = "Estimate", "Truth", "Error", "Trials"

METHODS = {"As published": ("chebyshev", "inverse"), "Our best": ("noise", "refined")}


def method_of(options: LearningOptions) -> str:
    named = (
        name for name, rules in METHODS.items() if rules == (options.cutoff, options.estimator)
    )
    return next(named, "Custom method")


def learning_views(system: System, options: LearningOptions) -> Iterator[tuple[Learning, View]]:
    """The run and its view: once its core is found, as estimating is slow, and at the end."""
    try:
        dimension: int | None = dimensions(system).dimension if system.size <= 300 else None
    except OverBudget:
        dimension = None
    for run in learning_snapshots(system, options):
        if run.finished or not run.iterations[-1].grew:
            run = scored(run, system)
            yield run, learning_view(system, run, dimension)


def learning_view(system: System, run: Learning, dimension: int | None) -> View:
    if not run.iterations:
        return View.of(_known_core(run) if run.psr else notice(str(run.stopped)))
    stepping = Sampled(system, run.iterations, dimension, True, run)
    last = stepping.spectra[-1]
    return View.of(
        stepping.scene(f"DL {system.digest}", TABS, at_end=True),
        stepping.answer,
        samples=f"{run.options.samples:,}",
        rank=run.ranks[-1],
        dimension=dimension,
        hidden=last.hidden,
        reveal=f"{last.samples_to_reveal or 0:.0e}".replace("e+0", "e"),
        cutoff=number(run.iterations[-1].cutoff, 2),
        error=number(run.error, 2) if run.error is not None else "not known",
        resets=f"{run.resets:,}",
    )


@dataclass(frozen=True)
class Sampled(Stepping):
    run: Learning

    @cached_property
    def spectra(self) -> list[Spectra]:
        return [spectra(self.run, i, self.system) for i in range(len(self.iterations))]

    @cached_property
    def extent(self) -> Extent:
        # The same for every n, so that the floor is seen to sink.
        largest = max(at.singular_values[0] for at in self.iterations)
        bars = max(12, 4 + max(max(self.run.ranks), self.spectra[-1].true_rank))
        return Extent(bars, -6, float(np.ceil(np.log10(2 * max(largest, 1)))))

    def matrix(self, at: Iteration, tab: str) -> Matrix | None:
        if tab not in TABS:
            return None
        # Three standard errors of the worst entry.
        reach = float(f"{1.5 / np.sqrt(self.run.options.samples):.1g}")
        scale = {
            ESTIMATE: replace(PROBABILITY, sentence="P({column} | {row}) is estimated as {value}"),
            TRUTH: PROBABILITY,
            ERROR: Scale.signed(np.array([reach]), "P({column} | {row}) is off by {value}", 3),
            TRIALS: Scale(PURPLES, 1, 12, "{column} after {row} had 10^{value} trials", 1),
        }[tab]
        return Matrix(partial(self._entries, at, tab), *edges(at), scale, self.most_lines)

    def _entries(
        self, at: Iteration, tab: str, histories: Candidates, tests: Candidates, i: Ints, j: Ints
    ) -> Floats:
        z = self.run.submatrices[at.number - 1]
        if tab == TRIALS:
            return np.log10(z.trials[np.ix_(i, j)].astype(float))
        if tab == ESTIMATE:
            return z.block(i, j)
        truth = exact(self.system, histories, tests, i, j)
        return truth if tab == TRUTH else z.block(i, j) - truth

    def spectrum(self, at: Iteration, cut: bool) -> Figure:
        found, rule = self.spectra[at.number - 1], self.run.options.cutoff
        other = ("Chebyshev", found.chebyshev) if rule == "noise" else ("noise", found.noise)
        return spectrum(
            at.singular_values,
            self.extent,
            at.cutoff if cut else None,
            cutoff_name="noise" if rule == "noise" else "Chebyshev",
            other=other if cut else None,
            truth=found.true_values[: found.true_rank],
        )

    def filling(self, at: Iteration) -> str:
        trials = self.run.submatrices[at.number - 1].trials
        return (
            f"Estimate the {at.rows} × {at.columns} matrix Z by resetting and trying: each cell "
            f"is its successes over its trials, of which there are {trials.min():,} to "
            f"{trials.max():,}."
        )

    def foot(self, at: Iteration) -> Node:
        found = self.spectra[at.number - 1]
        hidden = "Every true singular value of this Z is above the cutoff."
        short = at is self.iterations[-1] and at.rank < (self.dimension or 0)
        if short:
            hidden = f"The stopping rule fired early: the dimension is {self.dimension}."
        if found.samples_to_reveal:
            needed = f"{found.samples_to_reveal:.0e}".replace("e+0", "e").replace("e+", "e")
            past = ", past the limit" * (found.samples_to_reveal > MAX_SAMPLES)
            hidden = (
                f"{count(found.hidden, 'true singular value is', 'true singular values are')} "
                f"still hidden under the cutoff; n ≈ {needed}{past} would reveal the next."
            )
        return _result(self.run, span(f" {hidden}", "warning" if found.hidden or short else "good"))

    def cell(self, at: Iteration, row_: int, column: int) -> dict[str, Content]:
        z, alphabet = self.run.submatrices[at.number - 1], self.system.alphabet
        history, test = at.histories[row_], at.tests[column]
        successes, trials = int(z.successes[row_, column]), int(z.trials[row_, column])
        low, high = z.interval(row_, column)
        truth = self.system.matrix([history], [test])[0, 0]
        return {
            "Cell": block(
                paragraph(f"P({alphabet.spell(test)} | {alphabet.spell(history)})"),
                paragraph(
                    f"{count(successes, 'success', 'successes')} in {trials:,} trials: ",
                    strong(number(successes / trials, 5)),
                ),
                paragraph(
                    f"95% interval {number(low, 5)} to {number(high, 5)}. ",
                    span(f"The truth is {probability(truth, 5)}.", "system"),
                ),
                row(track_button("Track this history", alphabet, history, "learned")),
            )
        }


def _result(run: Learning, remark: Node | None = None) -> Node:
    options = run.options
    rules = "known core" if options.known_core else f"{options.cutoff} cutoff"
    if run.psr and run.error is not None:
        ending = f"{count(run.psr.size, 'core test')}, error {number(run.error, 2)}"
    else:
        ending = run.stopped or "Estimating the parameters"
    follow = {
        "page": "track",
        "set": {"psr": "learned", "walk": 200},
        "place": {"time": 0, "play": 10},
    }
    return row(
        paragraph(
            strong(f"{method_of(options)} ", "psr"),
            span(f"({rules}, {options.estimator}). ", "muted"),
            strong(f"{ending.rstrip('.')}. ", "warning" if run.stopped else ""),
            span(f"{run.resets:,} resets, {run.steps:,} steps.", "muted"),
            remark,
        ),
        button("Follow this PSR", follow, "primary") if run.psr else None,
    )


def _known_core(run: Learning) -> Scene:
    """There is no discovery to step through, so the frames are the learned parameters."""
    assert run.psr
    alphabet, foot = run.alphabet, _result(run)
    frames = [
        Frame(
            f"The core tests come from AD, and only the parameters are learned from samples. "
            f"These are for {alphabet.spell((step,))}.",
            {"Learned parameters": parameters(run.psr, step, (20, 40)), "_foot": foot},
            heading="Known core",
            place={"frame": i},
        )
        for i, step in enumerate(alphabet.steps)
    ]
    areas = {"main": ["Learned parameters"], "foot": ["_foot"]}
    return Scene("known core", '"main" 1fr "foot" auto', areas, frames, footnote=alphabet.legend())
