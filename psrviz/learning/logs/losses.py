"""A model's log-loss on some steps, with its standard error and its difference from another's."""

from dataclasses import dataclass

import numpy as np

from psrviz.arrays import Floats, Ints

MANY_EPISODES = 10
"""A log with at least this many episodes uses them as the independent units of its standard errors.
With fewer, such an error would itself be too uncertain, so blocks of steps are used."""

BLOCKS = 50
"""The number of blocks of consecutive steps that serve as units when episodes are few. Single steps
will not do, since neighbours are not independent."""

MOST_UNITS = 1000
"""The most independent units in a `Score`, which bounds its memory. If there are more episodes than
this, consecutive episodes share a unit."""

LEAST_ERROR = 1.0
"""The lower bound on the standard error of a difference between two scores, in bits summed over all
steps. It applies even if the difference is the same in every unit."""

_CLEAR_ERRORS = 2
"""By default, one score beats another if its loss is lower by more than this many standard errors
of their difference."""


def units_of(episode: Ints) -> Ints:
    """Assign each step to a unit, which the standard error treats as an independent sample.

    `episode` has the episode of each step, in time order. A unit is an episode, several consecutive
    episodes, or a block of steps. Units are numbered from 0.
    """
    numbers = np.cumsum(np.diff(episode, prepend=episode[:1]) != 0)
    if len(numbers) and (count := numbers[-1] + 1) >= MANY_EPISODES:
        return numbers * min(count, MOST_UNITS) // count
    return np.arange(len(episode)) * min(BLOCKS, len(episode)) // max(len(episode), 1)


@dataclass(frozen=True, eq=False)
class Score:
    """A model's log-loss on some steps, and its standard error.

    The loss is stored by *unit*: a group of steps, such as an episode, that counts as one
    independent sample (see `units_of`).
    """

    bits: Floats
    """[unit]: the total loss on the unit's steps."""
    sizes: Ints
    """[unit]: the number of steps."""

    @classmethod
    def of(cls, bits: Floats, units: Ints) -> "Score":
        """Sum the losses by unit. `bits` and `units` have an entry for each step."""
        return cls(np.bincount(units, bits).astype(float), np.bincount(units))

    def __str__(self) -> str:
        return f"{self.loss:.3f} ± {self.standard_error:.3f} bits a step"

    @property
    def steps(self) -> int:
        """The number of steps that were scored."""
        return int(self.sizes.sum())

    @property
    def loss(self) -> float:
        """The mean loss, in bits a step."""
        return float(self.bits.sum() / self.steps)

    @property
    def standard_error(self) -> float:
        """The standard error of `loss`.

        The formula is for a ratio estimate in cluster sampling (Cochran, 1977, Sampling
        Techniques).
        """
        count, residuals = len(self.bits), self.bits - self.sizes * self.loss
        return float(np.sqrt(residuals @ residuals * count / max(count - 1, 1)) / self.steps)

    def difference(self, other: "Score") -> tuple[float, float]:
        """This loss minus the other's, in bits a step, and the standard error of the difference.

        Both must be scored on the same steps. The comparison is then paired, so its error is far
        below that of either loss.
        """
        excess = Score(self.bits - other.bits, self.sizes)
        least = 0 if self is other else LEAST_ERROR / self.steps
        return excess.loss, max(excess.standard_error, least)

    def beats(self, other: "Score", errors: float = _CLEAR_ERRORS) -> bool:
        """Whether this loss is below the other's by more than `errors` standard errors."""
        gain, error = other.difference(self)
        return gain > errors * error
