"""Following a model against its system along one history."""

from dataclasses import dataclass

import numpy as np

from psrviz.arrays import Bools, Floats
from psrviz.systems.psr import Psr
from psrviz.systems.sequences import Seq
from psrviz.systems.system import System


@dataclass(frozen=True)
class Track:
    """Every array has one row per time, from the null history on."""

    system: System
    psr: Psr
    history: Seq
    beliefs: Floats
    """b(h), or the system's own state if it has no belief."""
    predictions: Floats
    """p(Q | h); NaN once the PSR has failed."""
    clipped: Bools

    @property
    def failed_at(self) -> int | None:
        """The time of the step that the PSR gave probability 0."""
        failed = np.isnan(self.predictions[:, 0])
        return int(failed.argmax()) if failed.any() else None

    def next_steps(self) -> tuple[Floats, Floats]:
        """P(o | h, a) as [time, a, o], by the system and by the PSR."""
        return self.system.next_step(self.beliefs), self.psr.next_step(self.predictions)


def track(system: System, psr: Psr, history: Seq) -> Track:
    beliefs = np.array(list(system.follow(history)))
    if len(beliefs) <= len(history):
        system.state_after(history)  # says why it is impossible
    followed = np.array(list(psr.follow(history)))
    predictions = np.full((len(beliefs), psr.size), np.nan)
    predictions[: len(followed)] = followed
    clipped = np.zeros(len(beliefs), bool)
    clipped[1 : len(followed)] = list(map(psr.clips, followed[:-1], history))
    return Track(system, psr, history, beliefs, predictions, clipped)
