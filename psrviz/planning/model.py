"""What an agent plans on: a linear system with rewards, and a filter for many states at once."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from psrviz.arrays import Floats, Ints, groups
from psrviz.errors import InputError
from psrviz.systems.clipping import clipped_update
from psrviz.systems.sequences import Alphabet
from psrviz.systems.system import System

Fingerprints = NDArray[np.complex128]

MAX_NUMBERS, MAX_STEPS = 10_000_000, 1_000
IMPOSSIBLE = 1e-9
"""A PSR's rounding can give an impossible observation this much probability."""


@dataclass(frozen=True, eq=False)
class Model:
    """A belief, a PSR and a reward-predictive PSR differ only in these arrays."""

    alphabet: Alphabet
    start: Floats
    operators: Floats
    """[a, o, from, to]."""
    one_step: Floats
    """[a, o, entry], with P(o | h, a) = state · one_step[a, o]."""
    rewards: Floats
    """[a, entry], with the expected reward of a = state · rewards[a]."""
    low: Floats | float = 0.0
    high: Floats | float = 1.0
    """The filter keeps each entry of the state between `low` and this."""

    @classmethod
    def of(cls, system: System, rewards: Floats) -> "Model":
        """For a system whose state is made of probabilities."""
        check_size(system)
        matrices = (system.operators[step] for step in system.alphabet.steps)
        dense = np.array([each.toarray() if sparse.issparse(each) else each for each in matrices])
        operators = dense.reshape(*system.alphabet.shape, system.size, system.size)
        return cls(system.alphabet, system.start, operators, system.one_step, rewards)

    @property
    def size(self) -> int:
        return len(self.start)

    def probabilities(self, states: Floats, actions: Ints) -> Floats:
        """P(o | h, a) as [state, o]. A learned model's are forced to be a distribution."""
        raw = np.einsum("nk,nok->no", states, self.one_step[actions])
        raw[raw < IMPOSSIBLE] = 0
        raw[~raw.any(axis=1)] = 1
        return raw / raw.sum(axis=1, keepdims=True)

    def advance(self, states: Floats, actions: Ints, observations: Ints) -> Floats:
        """Each state after its own step. Where nothing is left of it, the filter starts again."""
        advanced = np.empty_like(states)
        for index, rows in groups(actions * len(self.alphabet.observations) + observations):
            step = self.alphabet.steps[index]
            weights = self.one_step[step], self.operators[step]
            advanced[rows] = clipped_update(states[rows], *weights, self.start, self.low, self.high)
        return advanced

    def expected_rewards(self, states: Floats, actions: Ints) -> Floats:
        return np.einsum("nk,nk->n", states, self.rewards[actions])


def check_size(system: System) -> None:
    steps = len(system.alphabet.steps)
    if steps > MAX_STEPS or steps * system.size**2 > MAX_NUMBERS:
        raise InputError(
            f"{system.name} is too large to plan on: it has {steps:,} pairs of action and "
            f"observation, and {steps * system.size**2:,} numbers in its operators. The limits "
            f"are {MAX_STEPS:,} and {MAX_NUMBERS:,}."
        )


def draw(probabilities: Floats, uniform: Floats) -> Ints:
    """One column of each row, picked by that row's number from 0 to 1."""
    totals = probabilities.cumsum(axis=1)
    return np.argmax(totals > uniform[:, None] * totals[:, -1:], axis=1)


def fingerprints(states: Floats, digits: int) -> Fingerprints:
    """One number for each state, equal for states that agree to about so many digits."""
    angles = np.arange(1, states.shape[1] + 1) ** 2.0
    return (states @ np.cos(angles)).round(digits) + 1j * (states @ np.sin(angles)).round(digits)
