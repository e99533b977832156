"""Holding out a part of a log, and scoring predictions on it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from psrviz.arrays import Bools, Floats
from psrviz.data.episodes import Episodes
from psrviz.errors import counted
from psrviz.systems.clipping import LEAST_DIVISOR
from psrviz.systems.psr import Psr

SHARE = 0.2
MOST_STEPS = 200_000
FEW_EPISODES = 10
"""With fewer, the end of each episode is held out, and otherwise whole episodes."""

LEAD_IN = 1000
"""The steps before a held-out end that a model reads, unscored, to find its state."""

BLOCKS = 50
"""Neighbouring steps are not independent, so standard errors come from sums over blocks."""


@dataclass(frozen=True)
class Score:
    """A model's loss on the held-out steps."""

    bits: Floats
    """[block]."""
    steps: int

    @property
    def loss(self) -> float:
        """In bits a step."""
        return float(self.bits.sum() / self.steps)

    def beats(self, other: "Score", errors: float = 2) -> bool:
        """Whether its loss is lower by more than so many standard errors of the difference."""
        gains = other.bits - self.bits
        # Less than a bit in all is no evidence, however even the gain.
        return bool(gains.sum() > errors * max(gains.std() * np.sqrt(len(gains)), 1))


@dataclass(frozen=True)
class HeldOut:
    training: Episodes
    testing: Episodes
    scored: Bools
    """[time]: the steps of `testing` that are not a lead-in."""
    description: str

    @classmethod
    def of(cls, episodes: Episodes, rng: np.random.Generator) -> "HeldOut":
        share = min(SHARE, MOST_STEPS / episodes.steps)
        starts, stops = episodes.bounds[:-1], episodes.bounds[1:]
        if len(episodes) >= FEW_EPISODES:
            # The shuffle also keeps stepwise EM from meeting one kind of episode after another.
            held, kept = np.split(
                rng.permutation(len(episodes)), [round(share * len(episodes)) or 1]
            )
            testing = episodes.spans(starts[held], stops[held])
            training = episodes.spans(starts[kept], stops[kept])
            description = f"{len(held):,} of the {len(episodes):,} episodes"
            return cls(training, testing, np.ones(testing.steps, bool), description)
        cuts = stops - np.round(share * episodes.lengths).astype(int)
        if (cuts == stops).all():
            cuts[-1] -= 1  # at least one step is held out
        lead_ins = np.minimum(cuts - starts, LEAD_IN)
        testing = episodes.spans(cuts - lead_ins, stops)
        parts = np.stack([lead_ins, stops - cuts], axis=1).ravel()
        scored = np.repeat(np.tile([False, True], len(episodes)), parts)
        length = counted(int(scored.sum()), "step")
        ends = "the last" if len(episodes) == 1 else "the episodes' last"
        return cls(episodes.spans(starts, cuts), testing, scored, f"{ends} {length}")

    @cached_property
    def steps(self) -> int:
        return int(self.scored.sum())

    def score(self, chances: Floats) -> Score:
        """Of a model that gave these chances to what happened in `testing`."""
        blocks = np.array_split(-np.log2(chances[self.scored]), min(BLOCKS, self.steps))
        return Score(np.array([block.sum() for block in blocks]), self.steps)

    def score_psr(self, psr: Psr) -> Score:
        return self.score(filtered(psr, self.testing)[0])


def filtered(psr: Psr, episodes: Episodes) -> tuple[Floats, Floats]:
    """The chance that a learned PSR gives each step's observation, and its state after the last."""
    from psrviz.learning.hidden.kernels import clipped_filter

    parts = tuple(np.ascontiguousarray(part, float) for part in psr.parameters().values())
    steps = episodes.taken, episodes.seen, episodes.begins
    return clipped_filter(parts, steps, LEAST_DIVISOR)
