"""The discovery loop on a function, with each PSR tested on the function's own walks."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from psrviz.discovery.analytical import Discovery, DiscoveryOptions
from psrviz.discovery.function import rank as ranking
from psrviz.discovery.function import verdicts
from psrviz.discovery.function.fits import Fits
from psrviz.discovery.function.submatrix import FunctionZ
from psrviz.discovery.loop import Iteration, Rules, iterate
from psrviz.discovery.selection import SLACK
from psrviz.discovery.verdict import Verdict
from psrviz.discovery.witness import Witness
from psrviz.errors import InputError, OverBudget
from psrviz.options import Options, whole
from psrviz.systems.divergence import LENGTH, Walks, bits
from psrviz.systems.function import FunctionSystem
from psrviz.systems.psr import LearnedPsr, Psr

ROW_WALKS, TEST_WALKS = 16, 200
"""How many walks give rows to Z, and how many others each PSR is tested on."""

FULL_BUDGET = 20_000
"""Calls. Under a smaller budget there are fewer walks, in proportion."""

DOUBLE_ERROR, SINGLE_ERROR = 1e-6, 1e-3
"""Probabilities. A PSR that is never further than this from the function differs by amplified
rounding alone, for answers in double and in single precision."""

CLIFF = 100.0
"""The singular values have ended if the last is this many times the level of rounding. If it is
less, they may only have sunk out of sight."""

MOST_COMPARED = 24
"""The highest rank whose divergence is worked out for comparison."""

ABOUT_EQUAL = 1.1
"""With no gap, the lowest rank is taken whose divergence is within this factor of the least."""

ROUNDING_BITS = 1e-9
"""Bits a step. No larger PSR is taken to gain less than this."""


@dataclass(frozen=True)
class FunctionOptions(Options):
    """What discovery on a function needs besides AD's options."""

    calls: int = whole(50_000, 100, 10**8, "Calls", "The most histories to ask a function about.")


@dataclass(frozen=True, repr=False)
class FunctionDiscovery(Discovery):
    """A run on a function. It has no `dimension`, and is never `complete`."""

    submatrices: tuple[FunctionZ, ...] = ()
    """One for each iteration."""
    calls: int = 0
    """How many histories the function has been asked about."""


def discover_function(
    system: FunctionSystem, options: DiscoveryOptions, calls: int
) -> FunctionDiscovery:
    """At the budget, or on Ctrl-C, the run ends with the best PSR so far."""
    if options.extend != "front":
        raise InputError("On a function, tests grow at the front. Leave out the option extend.")
    search = _Search(system, options, calls)
    # Threads are not limited here as they are in AD, since the function may be a large network.
    try:
        with system.answers.limited(calls, f"Discovering {system.name}"):
            search.run()
    except OverBudget as reason:
        return search.concluded(str(reason))
    except KeyboardInterrupt:
        return search.concluded("It was interrupted.")
    return search.concluded()


class _Search:
    def __init__(self, system: FunctionSystem, options: DiscoveryOptions, calls: int) -> None:
        self.system, self.options = system, options
        self.share = min(1, calls / FULL_BUDGET)
        self.found: list[tuple[Iteration, FunctionZ]] = []

    def run(self) -> None:
        """Iterate. While a PSR that should be exact is wrong on a walk, feed that walk back."""
        system, rng = self.system, np.random.default_rng(0)
        for_rows, self.walks = (
            Walks.of(system, max(1, round(count * self.share)), rng)
            for count in (ROW_WALKS, TEST_WALKS)
        )
        fill = partial(FunctionZ.of, system, for_rows.histories(), SLACK[self.options.select])
        rules = Rules(fill, self._cutoff, FunctionZ.select, lambda z: z.block)
        loop = iterate(system.alphabet, rules)
        while True:
            for each in loop:
                self.found.append(each)
            last, z = self.found[-1]
            is_stuck = last.fed_back and not last.grew
            if is_stuck or not self._has_ended(last, z) or not (wrong := self._wrong(last, z)):
                return
            loop = iterate(system.alphabet, rules, last, wrong.sequence)

    def concluded(self, stop: str = "") -> FunctionDiscovery:
        """The run with its PSR and its verdict. This asks the function nothing more."""
        iterations = tuple(at for at, _ in self.found)
        run = FunctionDiscovery(self.system, self.options, iterations)
        run = replace(run, submatrices=tuple(z for _, z in self.found))
        run = replace(run, calls=len(self.system.answers))
        if not iterations:
            return replace(run, verdict=Verdict("stopped", f"{stop} No iteration was finished."))
        last, z = self.found[-1]
        if not last.rank:
            return replace(run, verdict=Verdict("cutoff", "Nothing is above it. There is no PSR."))
        ranks = range(1, min(z.highest_rank, MOST_COMPARED) + 1)
        fits = Fits(z, self.walks)
        table = {rank: fits.best(rank).divergence for rank in ranks}
        run = replace(run, divergences=table)
        tested = verdicts.Tested(len(self.walks.sequences), LENGTH, run.calls, table)
        if not stop and self._has_ended(last, z) and not self._wrong(last, z):
            return self._exact(run, fits.psr(last.rank), tested)
        if not stop and last.rank < z.visible:
            rank = min(last.rank, z.highest_rank)
            describe = verdicts.at_gap if self.options.tolerance is None else verdicts.at_cutoff
        elif not stop and (gap := ranking.confirmed_gap(fits, ranking.SHORT_FLOOR)):
            rank, describe = gap, verdicts.at_gap
        else:
            enough = ABOUT_EQUAL * min(table.values()) + ROUNDING_BITS
            rank = next(rank for rank in ranks if table[rank] <= enough)
            describe = partial(verdicts.growing, stop=stop)
        psr, divergence = fits.best(rank)
        verdict = describe(iterations, psr.size, divergence, tested)
        return replace(
            run, psr=psr, verdict=verdict, divergence=divergence, witness=self._witness(psr)
        )

    def _exact(
        self, run: FunctionDiscovery, fit: LearnedPsr, tested: verdicts.Tested
    ) -> FunctionDiscovery:
        """A PSR that is right to within rounding has no need to clip."""
        truth, predicted = self.walks.predictions, self.walks.predictions_of(fit)
        psr = Psr(fit.alphabet, fit.tests, fit.histories, fit.start, fit.one_step, fit.operators)
        verdict = verdicts.matching(psr.size, float(np.abs(truth - predicted).max()), tested)
        divergence = float(bits(truth, predicted).mean())
        table = run.divergences | {psr.size: divergence}
        return replace(run, psr=psr, verdict=verdict, divergence=divergence, divergences=table)

    def _cutoff(self, z: FunctionZ) -> float:
        if self.options.tolerance is None:
            return ranking.cutoff(Fits(z, self.walks))
        return self.options.tolerance * float(z.singular_values[0])

    def _has_ended(self, last: Iteration, z: FunctionZ) -> bool:
        """Whether the singular values that were kept are all there are, as in an exact Z."""
        is_whole = 0 < last.rank == z.visible == z.highest_rank
        return is_whole and z.singular_values[last.rank - 1] > CLIFF * z.rounding

    def _wrong(self, last: Iteration, z: FunctionZ) -> Witness | None:
        allowed = SINGLE_ERROR if self.system.answers.is_single else DOUBLE_ERROR
        return self._witness(Fits(z, self.walks).psr(last.rank), allowed)

    def _witness(self, psr: LearnedPsr, allowed: float | None = None) -> Witness | None:
        """The earliest step of the walks on which the PSR errs by more than is allowed.

        With no allowance, it is the step on which the PSR errs most.
        """
        walks, steps = self.walks, self.system.alphabet.steps
        truth = walks.predictions.reshape(*walks.steps.shape, -1)
        predicted = walks.predictions_of(psr).reshape(truth.shape)
        gaps = np.abs(truth - predicted)
        if not (times := np.flatnonzero(gaps.max(axis=(1, 2)) > (allowed or 0))).size:
            return None
        gaps = gaps if allowed is None else gaps[: times[0] + 1]
        time, walk, step = map(int, np.unravel_index(gaps.argmax(), gaps.shape))
        before = truth[np.arange(time), walk, walks.steps[:time, walk]].prod()
        sequence = (*walks.sequences[walk][:time], steps[step])
        found = truth[time, walk, step], predicted[time, walk, step], before
        return Witness(sequence, *map(float, found))
