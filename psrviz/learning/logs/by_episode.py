"""The loss on each episode and each group of a log, so that an odd one stands out."""

from dataclasses import dataclass

import numpy as np

from psrviz.arrays import Bools, Floats, Ints
from psrviz.data.episodes import Episodes
from psrviz.errors import listed
from psrviz.learning.logs.losses import Score

ODD_DEVIATIONS = 3.5
"""An episode stands out if its loss is so many standard deviations from the median. They are
estimated from the median absolute deviation, as in Iglewicz and Hoaglin's modified z-score."""

DEVIATION_OF_NORMAL = 0.6745
"""The median absolute deviation of a normal distribution, in standard deviations."""

LEAST_ODD = 0.01
"""In bits a step. A perfect fit's losses differ only by rounding, which must not stand out."""

LEAST_COMPARED = 5
"""With fewer episodes, none is said to stand out."""


@dataclass(frozen=True, eq=False)
class EpisodeLosses:
    """It covers only the episodes that have a scored step."""

    log: Episodes
    episodes: Ints
    """Their indices in the log."""
    bits: Floats
    steps: Ints
    step_deviation: float
    """The standard deviation of one step's loss."""

    @classmethod
    def of(cls, log: Episodes, bits: Floats) -> "EpisodeLosses":
        """From the loss at each step, which is NaN where a step is not scored."""
        scored = ~np.isnan(bits)
        episode = np.repeat(np.arange(len(log)), log.lengths)[scored]
        steps, totals = np.bincount(episode), np.bincount(episode, bits[scored])
        kept, deviation = np.flatnonzero(steps), bits[scored].std() if scored.any() else 0
        return cls(log, kept, totals[kept].astype(float), steps[kept], float(deviation))

    @property
    def losses(self) -> Floats:
        return self.bits / self.steps

    @property
    def is_odd(self) -> Bools:
        """Which episodes stand out, by more than their own few steps could explain."""
        if len(self.episodes) < LEAST_COMPARED:
            return np.zeros(len(self.episodes), bool)
        distances = np.abs(self.losses - np.median(self.losses))
        between = np.median(distances) / DEVIATION_OF_NORMAL
        deviations = np.maximum(between, self.step_deviation / self.steps**0.5)
        return distances > np.maximum(ODD_DEVIATIONS * deviations, LEAST_ODD)

    @property
    def about_odd_ones(self) -> str:
        """A sentence on the episodes that stand out, starting with the oddest."""
        if len(self.episodes) < LEAST_COMPARED:
            return "There are too few episodes for one to stand out."
        if not (odd := np.flatnonzero(self.is_odd)).size:
            return "No episode stands out from the rest."
        odd = odd[np.argsort(-np.abs(self.losses[odd] - np.median(self.losses)))]
        names = listed((self.log.label(i) for i in self.episodes[odd]), 5)
        return f"Standing out from the other episodes: {names}."

    @property
    def groups(self) -> dict[str, Score]:
        """The score of each group, with its episodes as the units."""
        if not self.log.groups:
            return {}
        names, group = np.unique(np.array(self.log.groups)[self.episodes], return_inverse=True)
        members = np.split(np.argsort(group, kind="stable"), np.cumsum(np.bincount(group))[:-1])
        return {
            str(name): Score(self.bits[each], self.steps[each])
            for name, each in zip(names, members, strict=False)
        }

    def group_summaries(self) -> dict[str, dict[str, float | int | None]]:
        """As the JSON has them. One episode gives its group no standard error."""
        return {
            name: {
                "log_loss": each.loss,
                "standard_error": each.standard_error if len(each.bits) > 1 else None,
                "episodes": len(each.bits),
                "steps": each.steps,
            }
            for name, each in self.groups.items()
        }
