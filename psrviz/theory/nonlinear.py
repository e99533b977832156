"""Nonlinear PSRs (section 5). Their state is a few predictions, with a nonlinear update."""

from abc import ABC, abstractmethod

import numpy as np

from psrviz.arrays import Floats
from psrviz.systems.catalogue import built_in
from psrviz.systems.sequences import Seq, Step


class NonlinearPsr(ABC):
    """A model whose state is p(N | h), the predictions of its tests N."""

    tests: list[str]
    start: Floats

    @abstractmethod
    def probability(self, state: Floats, step: Step) -> float:
        """P(o | h, a), given the state after h."""

    @abstractmethod
    def advance(self, state: Floats, step: Step) -> Floats:
        """The state after one more step."""

    def follow(self, history: Seq) -> Floats:
        """The state at each time, as [time, test]."""
        states = [self.start]
        for step in history:
            states.append(self.advance(states[-1], step))
        return np.array(states)

    def predict(self, state: Floats, test: Seq) -> float:
        """P(t | h), by the chain rule."""
        probability = 1.0
        for step in test:
            probability *= self.probability(state, step)
            state = self.advance(state, step)
        return probability


class TwoTestFloatReset(NonlinearPsr):
    """The predictions of R1 and F0 R1 together say how many floats have passed since a reset."""

    FLOAT = 0
    SETTLED = 200
    """Floats after which, in doubles, the predictions no longer change."""

    def __init__(self) -> None:
        system = built_in("float-reset")
        floats = [system.alphabet.parse("float 0") * n for n in range(self.SETTLED)]
        tests = [system.alphabet.parse(test) for test in ("reset 1", "float 0 reset 1")]
        self.series = system.matrix(floats, tests)
        self.tests = [system.alphabet.code(test) for test in tests]
        self.start = self.series[0]

    def probability(self, state: Floats, step: Step) -> float:
        action, observation = step
        of_one = 0.0 if action == self.FLOAT else float(state[0])
        return of_one if observation else 1 - of_one

    def advance(self, state: Floats, step: Step) -> Floats:
        if step[0] != self.FLOAT:
            return self.start
        floats = int(np.abs(self.series - state).sum(axis=1).argmin())
        return self.series[min(floats + 1, self.SETTLED - 1)]


class CompactRegister(NonlinearPsr):
    """For i from 1 to k, the probability that i left turns end in a 1; and a constant 1."""

    def __init__(self, k: int) -> None:
        self.tests = [*(f"L×{i} shows 1" for i in range(1, k + 1)), "anything"]
        self.start = np.append(np.zeros(k), 1)

    def probability(self, state: Floats, step: Step) -> float:
        shown = self._moved(state, step[0])[-2]
        return float(shown if step[1] else state[-1] - shown)

    def advance(self, state: Floats, step: Step) -> Floats:
        moved = self._moved(state, step[0])
        moved[-2] = step[1]  # now it has been seen
        return moved

    def _moved(self, state: Floats, action: int) -> Floats:
        """The state after the action, before its observation. The last bit is the visible one."""
        bits, sure = state[:-1], state[-1]
        left, right, flip = (
            np.roll(bits, -1),
            np.roll(bits, 1),
            np.append(bits[:-1], sure - bits[-1]),
        )
        return np.append((left, right, flip)[action], sure)
