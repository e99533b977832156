"""A model's loss on each episode and each group of episodes, and which episodes are outliers."""

from dataclasses import dataclass

import numpy as np

from psrviz.arrays import Bools, Floats, Ints
from psrviz.data.episodes import Episodes
from psrviz.errors import listed
from psrviz.learning.logs.losses import Score

ODD_DEVIATIONS = 3.5
"""An episode is an outlier if its loss is more than this many standard deviations from the median
loss. The standard deviation is estimated from the median absolute deviation, as in Iglewicz and
Hoaglin's modified z-score."""

DEVIATION_OF_NORMAL = 0.6745
"""The median absolute deviation of a normal distribution, in standard deviations."""

LEAST_ODD = 0.01
"""An outlier's loss must also differ from the median by more than this many bits a step. Otherwise,
under a perfect fit, mere rounding errors could make an episode an outlier."""

LEAST_COMPARED = 5
"""The fewest episodes among which outliers are looked for."""

MOST_NAMED = 5
"""The most outliers that a message names."""


@dataclass(frozen=True, eq=False)
class EpisodeLosses:
    """A model's log-loss on each episode of a log. Episodes with no scored step are left out."""

    log: Episodes
    episodes: Ints
    """[episode]: the episode's index in the log."""
    bits: Floats
    """[episode]: the total loss on the episode's scored steps."""
    steps: Ints
    """[episode]: the number of scored steps."""
    step_deviation: float
    """The standard deviation of one step's loss."""

    @classmethod
    def of(cls, log: Episodes, bits: Floats) -> "EpisodeLosses":
        """Sum the losses by episode. `bits` has each step's loss, or NaN if it is not scored."""
        scored = ~np.isnan(bits)
        episode = np.repeat(np.arange(len(log)), log.lengths)[scored]
        steps, totals = np.bincount(episode), np.bincount(episode, bits[scored])
        kept, deviation = np.flatnonzero(steps), bits[scored].std() if scored.any() else 0
        return cls(log, kept, totals[kept].astype(float), steps[kept], float(deviation))

    @property
    def losses(self) -> Floats:
        """[episode]: the mean loss, in bits a step."""
        return self.bits / self.steps

    @property
    def is_odd(self) -> Bools:
        """[episode]: whether the episode's loss is an outlier.

        The distance from the median is compared with the spread between episodes or with the
        episode's standard error, whichever is larger, since a short episode's loss is noisy.
        """
        if len(self.episodes) < LEAST_COMPARED:
            return np.zeros(len(self.episodes), bool)
        distances = np.abs(self.losses - np.median(self.losses))
        between = np.median(distances) / DEVIATION_OF_NORMAL
        deviations = np.maximum(between, self.step_deviation / self.steps**0.5)
        return distances > np.maximum(ODD_DEVIATIONS * deviations, LEAST_ODD)

    @property
    def about_odd_ones(self) -> str:
        """A sentence that names the outliers, starting with the one farthest from the median."""
        if len(self.episodes) < LEAST_COMPARED:
            return "There are too few episodes for one to stand out."
        if not (odd := np.flatnonzero(self.is_odd)).size:
            return "No episode stands out from the rest."
        odd = odd[np.argsort(-np.abs(self.losses[odd] - np.median(self.losses)))]
        names = listed((self.log.label(i) for i in self.episodes[odd]), MOST_NAMED)
        return f"Standing out from the other episodes: {names}."

    @property
    def groups(self) -> dict[str, Score]:
        """The score of each group. Its standard error treats the episodes as independent."""
        if not self.log.groups:
            return {}
        names, group = np.unique(np.array(self.log.groups)[self.episodes], return_inverse=True)
        members = np.split(np.argsort(group, kind="stable"), np.cumsum(np.bincount(group))[:-1])
        return {
            str(name): Score(self.bits[each], self.steps[each])
            for name, each in zip(names, members, strict=False)
        }

    def group_summaries(self) -> dict[str, dict[str, float | int | None]]:
        """Each group's score, for the JSON output. A group of one episode has no standard error."""
        return {
            name: {
                "log_loss": each.loss,
                "standard_error": each.standard_error if len(each.bits) > 1 else None,
                "episodes": len(each.bits),
                "steps": each.steps,
            }
            for name, each in self.groups.items()
        }
