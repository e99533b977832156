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
"""The numbers of steps that are tried."""

MOST_STEPS, MOST_WORK = 10_000, 3e6
"""Of a long log only the first held-out steps are used: at most so many, and at most so many
divided by the square of the rank."""

ENOUGH = 0.95
"""A memory is long enough if it gives this share of all that the past gains."""


@dataclass(frozen=True)
class Memory:
    by_length: dict[int, Score]
    whole: Score
    """On the same steps, with the whole past known."""

    @property
    def needed(self) -> int | None:
        """The fewest steps that give nearly all of the gain, or None if none that were tried do."""
        if not self.whole.beats(none := self.by_length[0]):
            return 0
        limit = none.loss - ENOUGH * (none.loss - self.whole.loss)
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
    """From the PSR that was fitted to each fold."""
    count = min(MOST_STEPS, int(MOST_WORK / psrs[0].size ** 2))
    count = len(held_out.times) if held_out.is_cross_validation else count
    by_fold = [
        _by_length(psr, fold, own[shared < count])
        for psr, fold, (own, shared) in zip(psrs, held_out.folds, held_out.places, strict=True)
    ]
    units = units_of(np.searchsorted(held_out.log.bounds, held_out.times[:count], side="right"))
    *scores, whole = (
        Score.of(held_out.bits(each)[:count], units) for each in zip(*by_fold, strict=True)
    )
    return Memory(dict(zip(LENGTHS, scores, strict=True)), whole)


def _by_length(psr: Psr, fold: Fold, asked: Ints) -> list[Floats]:
    """The probability of the asked steps of `testing`, for each length and for the whole past.

    A PSR that does not know what came earlier begins in its average state.
    """
    log = fold.testing
    sample = fold.training.first(MOST_STEPS)
    average = states_before(psr, sample, followed(psr, sample, sample.steps).states).mean(axis=0)
    whole, found = followed(psr, log).probabilities, []
    elapsed = asked - log.bounds[np.searchsorted(log.bounds, asked, side="right") - 1]
    for length in LENGTHS:
        # Nearer than this to the start of its episode, a step's whole past is known.
        ends, probabilities = asked[elapsed > length], whole.copy()
        if ends.size:
            windows = log.spans(ends - length, ends + 1)
            last_steps = followed(psr, windows, 0, average, log.action_shares).probabilities
            probabilities[ends] = last_steps[length :: length + 1]
        found.append(probabilities)
    return [*found, whole]
