"""A shortest sequence on which a PSR and its system disagree."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from psrviz.arrays import Floats
from psrviz.systems.arithmetic import Doubles
from psrviz.systems.sequences import Seq
from psrviz.systems.system import System

DISAGREEMENT = 1e-8


@dataclass(frozen=True)
class Witness:
    sequence: Seq
    system: float
    """The probability of the last step, given the others."""
    psr: float
    """The same, by the PSR."""
    before: float
    """The probability of the other steps, on which the two agree."""

    @property
    def probabilities(self) -> tuple[float, float]:
        """Of the whole sequence, by the system and by the PSR."""
        return self.before * self.system, self.before * self.psr

    @property
    def gap(self) -> float:
        return abs(self.system - self.psr)


def find_witness(system: System, psr: System) -> Witness:
    """The first disagreement or, if none is as large as DISAGREEMENT, the largest there is."""
    worst = None
    for witness in _search(system, psr):
        # One that the system can produce is worth the rest of its length's search.
        if worst and worst.gap > DISAGREEMENT and len(witness.sequence) > len(worst.sequence):
            break
        if witness.gap > DISAGREEMENT and witness.system > system.floor:
            return witness
        if not worst or witness.gap > worst.gap:
            worst = witness
    assert worst  # the null history is always searched
    return worst


def _search(system: System, psr: System) -> Iterator[Witness]:
    """Breadth first, the worst next step after each history.

    The disagreement is linear in the joint vector (system's state, PSR's state), so a history
    whose joint vector depends on earlier ones can show nothing new, and nor can its extensions.
    """
    doubles, basis = Doubles(system), np.zeros((0, system.size + psr.size))
    queue: deque[tuple[Seq, float, Floats, Floats]] = deque([((), 1.0, system.start, psr.start)])
    while queue:
        history, before, state, prediction = queue.popleft()
        if history:  # worked out only now, since most of a long queue is never reached
            step = history[-1]
            chance = float(state @ system.one_step[step])
            state = state @ system.operators[step] / chance
            prediction = prediction @ psr.operators[step] / chance
            before *= chance
        larger = doubles.extend(basis, np.concatenate([state, prediction]))
        if larger is basis:
            continue
        basis = larger
        truth, predicted = system.one_step @ state, psr.one_step @ prediction
        gaps, possible = np.abs(truth - predicted), truth > system.floor
        scores = gaps * np.where(possible | ~np.any(possible & (gaps > DISAGREEMENT)), 1, 0)
        a, o = system.alphabet.steps[int(np.argmax(scores >= scores.max() * (1 - 1e-6)))]
        yield Witness((*history, (a, o)), float(truth[a, o]), float(predicted[a, o]), before)
        steps = zip(*(axis.tolist() for axis in np.nonzero(possible)), strict=True)
        queue.extend(((*history, (a, o)), before, state, prediction) for a, o in steps)
