"""How much memory a fitted PSR uses: its held-out loss when it knows only the last n steps."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from psrviz.arrays import Floats, Ints
from psrviz.learning.logs.following import followed, states_before
from psrviz.learning.logs.held_out import Fold, HeldOut
from psrviz.learning.logs.losses import Score, units_of
from psrviz.systems.psr import Psr

LENGTHS = 0, 1, 2, 3, 4, 6, 8, 12, 16, 24, 32
"""The memory lengths that are tried, in steps."""

MOST_STEPS, MOST_WORK = 10_000, 3e6
"""Limits on the work for a log that is not cross-validated. Only the first held-out steps are
scored: at most MOST_STEPS, and at most MOST_WORK / rank². For any log, MOST_STEPS also limits the
training steps over which the PSR's average state is taken."""

ENOUGH = 0.95
"""A memory counts as long enough if it achieves this share of the full gain, which is the loss with
no memory minus the loss with the whole past."""


@dataclass(frozen=True)
class Memory:
    """A PSR's held-out loss for each length of memory."""

    by_length: dict[int, Score]
    """For each n in LENGTHS, the score when the PSR knows only the last n steps."""
    whole: Score
    """The score on the same steps when the PSR knows the whole past."""

    @property
    def needed(self) -> int | None:
        """The shortest memory that gives the share ENOUGH of the gain from the whole past.

        It is 0 if the past gives no clear gain, and None if no length that was tried is enough.
        """
        if not self.whole.beats(memoryless := self.by_length[0]):
            return 0
        limit = memoryless.loss - ENOUGH * (memoryless.loss - self.whole.loss)
        return next((n for n, score in self.by_length.items() if score.loss <= limit), None)

    def __str__(self) -> str:
        gain, error = self.by_length[0].difference(self.whole)
        if self.needed == 0:
            return (
                f"Knowing earlier steps gains nothing clear: {gain:.3f} ± {error:.3f} bits a step."
            )
        steps = "step gives" if self.needed == 1 else f"{self.needed} steps give"
        enough = (
            f"the last {steps}" if self.needed else f"{max(self.by_length)} steps give less than"
        )
        return (
            f"Knowing all earlier steps gains {gain:.3f} ± {error:.3f} bits a step, and {enough} "
            f"{ENOUGH:.0%} of that."
        )


def memory_of(psrs: Sequence[Psr], held_out: HeldOut) -> Memory:
    """Score each length of memory on the held-out steps. `psrs` has the PSR of each fold."""
    count = min(MOST_STEPS, int(MOST_WORK / psrs[0].size ** 2))
    count = len(held_out.times) if held_out.is_cross_validation else count
    by_fold = [
        _by_length(psr, fold, in_testing[in_times < count])
        for psr, fold, (in_testing, in_times) in zip(
            psrs, held_out.folds, held_out.places, strict=True
        )
    ]
    units = units_of(np.searchsorted(held_out.log.bounds, held_out.times[:count], side="right"))
    *scores, whole = (
        Score.of(held_out.bits(each)[:count], units) for each in zip(*by_fold, strict=True)
    )
    return Memory(dict(zip(LENGTHS, scores, strict=True)), whole)


def _by_length(psr: Psr, fold: Fold, times: Ints) -> list[Floats]:
    """The probability of each step of `fold.testing`, for each of LENGTHS and for the whole past.

    The memory is limited only for the steps at `times`. With a memory of n steps, the PSR starts n
    steps earlier, in its average state.
    """
    log = fold.testing
    sample = fold.training.first(MOST_STEPS)
    average = states_before(psr, sample, followed(psr, sample, sample.steps).states).mean(axis=0)
    whole, by_length = followed(psr, log).probabilities, []
    elapsed = times - log.bounds[np.searchsorted(log.bounds, times, side="right") - 1]
    for length in LENGTHS:
        # A step within `length` of the start of its episode already has its whole past in memory.
        ends, probabilities = times[elapsed > length], whole.copy()
        if ends.size:
            windows = log.spans(ends - length, ends + 1)
            last_steps = followed(psr, windows, 0, average, log.action_shares).probabilities
            probabilities[ends] = last_steps[length :: length + 1]
        by_length.append(probabilities)
    return [*by_length, whole]
