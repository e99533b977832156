"""A model's log-loss on some steps, with its standard error and its difference from another's."""

from dataclasses import dataclass

import numpy as np

from psrviz.arrays import Floats, Ints

MANY_EPISODES = 10
"""With this many, episodes are the independent units of a log. With fewer, a standard error from
them would itself be too uncertain, so blocks of neighbouring steps are used."""

BLOCKS = 50
"""The number of those blocks. Single steps will not do, since neighbours are not independent."""

MOST_UNITS = 1000
"""More episodes than this are pooled, in their order, so that a `Score` stays small."""

LEAST_ERROR = 1.0
"""Bits in all. No difference is taken to be known better than this, however even it is."""


def units_of(episode: Ints) -> Ints:
    """Each step's unit for the standard error, from the episodes of steps that are in order."""
    numbers = np.cumsum(np.diff(episode, prepend=episode[:1]) != 0)
    if len(numbers) and (count := numbers[-1] + 1) >= MANY_EPISODES:
        return numbers * min(count, MOST_UNITS) // count
    return np.arange(len(episode)) * min(BLOCKS, len(episode)) // max(len(episode), 1)


@dataclass(frozen=True, eq=False)
class Score:
    """The bits that a model lost in each unit of a log, and the steps in each."""

    bits: Floats
    sizes: Ints

    @classmethod
    def of(cls, bits: Floats, units: Ints) -> "Score":
        """From each step's bits and unit."""
        return cls(np.bincount(units, bits).astype(float), np.bincount(units))

    def __str__(self) -> str:
        return f"{self.loss:.3f} ± {self.standard_error:.3f} bits a step"

    @property
    def steps(self) -> int:
        return int(self.sizes.sum())

    @property
    def loss(self) -> float:
        """In bits a step."""
        return float(self.bits.sum() / self.steps)

    @property
    def standard_error(self) -> float:
        """That of a ratio estimate in cluster sampling (Cochran, 1977, Sampling Techniques)."""
        count, residuals = len(self.bits), self.bits - self.sizes * self.loss
        return float(np.sqrt(residuals @ residuals * count / max(count - 1, 1)) / self.steps)

    def difference(self, other: "Score") -> tuple[float, float]:
        """How much more than the other it loses, in bits a step, and the standard error of that.

        Both were scored on the same steps, so this error is far below that of either loss.
        """
        excess = Score(self.bits - other.bits, self.sizes)
        least = 0 if self is other else LEAST_ERROR / self.steps
        return excess.loss, max(excess.standard_error, least)

    def beats(self, other: "Score", errors: float = 2) -> bool:
        """Whether its loss is lower by more than so many standard errors of the difference."""
        gain, error = other.difference(self)
        return gain > errors * error
