"""What an agent plans on: a linear system with rewards, followed for many states at once."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse.linalg import splu

from psrviz.arrays import Floats, Ints, groups
from psrviz.systems.clipping import LEAST_DIVISOR, clipped_probabilities, kept_in_range
from psrviz.systems.psr import Psr
from psrviz.systems.sequences import Alphabet, Step

Fingerprints = NDArray[np.complex128]

ROUNDING = 1e-12
"""A PSR's rounding can give an impossible observation this much probability."""

GATHERED_NUMBERS = 100_000
"""If each state's operator can be copied within this many numbers in all, one product updates all
the states. That is faster than a loop over the steps."""


class Branches(NamedTuple):
    """The ways in which an episode can go on from some states. Each array has a row per branch."""

    parents: Ints
    """The row of the state that the branch leaves."""
    observations: Ints
    probabilities: Floats
    states: Floats


@dataclass(frozen=True, eq=False)
class Model:
    """A PSR with rewards. `BeliefModel` is the same for a POMDP.

    An observation that ends the episode has no branch, so nothing is earned after it.
    """

    alphabet: Alphabet
    start: Floats
    operators: Any
    """[a, o, from, to]."""
    one_step: Floats
    """[a, o, entry], with P(o | h, a) = state · one_step[a, o]."""
    rewards: Floats
    """[a, entry] for the actions that an agent can choose. An expected reward is state · row."""
    uninformed_state: Floats
    """A state that rules out as little as possible, from which a lost filter starts again."""
    low: Floats | float = 0.0
    high: Floats | float = 1.0
    """The filter keeps each entry of the state between `low` and `high`."""
    is_learned: bool = False
    """Whether the numbers are estimates, so that the filter must follow even an impossible step."""

    @classmethod
    def of_psr(cls, psr: Psr, rewards: Floats) -> "Model":
        matrices = np.array([psr.operators[step] for step in psr.alphabet.steps])
        return cls(
            psr.alphabet,
            psr.start,
            matrices.reshape(*psr.alphabet.shape, psr.size, psr.size),
            psr.one_step,
            rewards[: psr.alphabet.reset],
            psr.uninformed_state,
            is_learned=psr.clipped,
        )

    @property
    def size(self) -> int:
        return len(self.start)

    @property
    def action_count(self) -> int:
        return len(self.rewards)

    @property
    def floor(self) -> float:
        """A probability up to this is taken for 0."""
        return ROUNDING

    @cached_property
    def going_on(self) -> Ints:
        """The observations that do not end an episode."""
        return np.setdiff1d(np.arange(len(self.alphabet.observations)), self.alphabet.terminal)

    @cached_property
    def first(self) -> Branches:
        """The states in which the agent makes its first choice: one for each first observation."""
        if (reset := self.alphabet.reset) is None:
            return Branches(np.zeros(1, int), np.full(1, -1), np.ones(1), self.start[None])
        return self.branches(self.start[None], np.array([reset]))

    def chances(self, state: Floats, action: int) -> Floats:
        """P(o | h, a) for one state, as a `Filter` asks for it."""
        raw = self.one_step[action] @ state
        return clipped_probabilities(raw) if self.is_learned else raw.clip(0, 1)

    def advance(self, state: Floats, step: Step) -> Floats | None:
        """One state after a step, or None if the step cannot happen."""
        probability = state @ self.one_step[step]
        if not (self.is_learned or probability > self.floor):
            return None
        return self._normalised(state @ self.operators[step], probability)

    def probabilities(self, states: Floats, actions: Ints) -> Floats:
        """P(o | h, a) as [state, o]. A learned model's are forced to be a distribution."""
        raw = np.empty((len(states), len(self.alphabet.observations)))
        for action in np.unique(actions):
            rows = actions == action
            raw[rows] = states[rows] @ self.one_step[action].T
        raw[raw <= self.floor] = 0
        raw[~raw.any(axis=1)] = 1
        return raw / raw.sum(axis=1, keepdims=True)

    def advance_all(self, states: Floats, actions: Ints, observations: Ints) -> Floats:
        """Each state after its own step, which must be possible unless the model is learned."""
        is_dense = isinstance(self.operators, np.ndarray)
        if not len(states) or (is_dense and len(states) * self.size**2 <= GATHERED_NUMBERS):
            return self._advance_gathered(states, actions, observations)
        joint = np.empty_like(states)
        for index, rows in groups(actions * len(self.alphabet.observations) + observations):
            joint[rows] = states[rows] @ self.operators[self.alphabet.steps[index]]
        return self._normalised(joint, self.step_probabilities(states, actions, observations))

    def step_probabilities(self, states: Floats, actions: Ints, observations: Ints) -> Floats:
        """The probability of each state's own step, unclipped."""
        return np.einsum("nk,nk->n", states, self.one_step[actions, observations])

    def branches(self, states: Floats, actions: Ints, least: float = 0.0) -> Branches:
        """Every step with a probability above `least` after which the episode goes on."""
        probabilities = self.probabilities(states, actions)
        probabilities[:, self.alphabet.terminal] = 0
        parents, observations = np.nonzero(probabilities > least)
        advanced = self.advance_all(states[parents], actions[parents], observations)
        return Branches(parents, observations, probabilities[parents, observations], advanced)

    def all_branches(self, states: Floats, least: float = 0.0) -> Branches:
        """The branches of every action. A parent is numbered state × actions + action."""
        actions = np.tile(np.arange(self.action_count), len(states))
        return self.branches(states.repeat(self.action_count, axis=0), actions, least)

    def expected_rewards(self, states: Floats, actions: Ints) -> Floats:
        return np.einsum("nk,nk->n", states, self.rewards[actions])

    def pulled_back(self, action: int, vectors: Floats, following: Ints) -> Floats:
        """Σ_o G_ao α_o for each row of `following`, which picks a vector α_o for each o."""
        stacked = self._stacked_operators[action]
        return vectors[following[:, self.going_on]].reshape(len(following), len(stacked)) @ stacked

    def transitions(self, action: int) -> Any:
        """Σ_o G_ao over the observations that go on, as a sparse matrix."""
        return sparse.csr_array(self.operators[action, self.going_on].sum(axis=0))

    def fingerprints(self, states: Floats, digits: int) -> Fingerprints:
        """One number for each state. It is equal for states that agree to about so many digits."""
        return fingerprints(states / np.maximum(np.maximum(self.high, -self.low), ROUNDING), digits)

    @cached_property
    def _stacked_operators(self) -> Floats:
        """[a, (o, to), from] for the observations that go on."""
        operators = self.operators[: self.action_count, self.going_on]
        rows = len(self.going_on) * self.size
        return operators.swapaxes(2, 3).reshape(self.action_count, rows, self.size)

    def _advance_gathered(self, states: Floats, actions: Ints, observations: Ints) -> Floats:
        if not len(states):
            return states
        joint = (states[:, None] @ self.operators[actions, observations])[:, 0]
        return self._normalised(joint, self.step_probabilities(states, actions, observations))

    def _normalised(self, joint: Floats, probabilities: Floats) -> Floats:
        least = LEAST_DIVISOR if self.is_learned else self.floor
        states = joint / np.maximum(probabilities, least)[..., None]
        return kept_in_range(states, self.start, self.low, self.high)


def discounted_sums(transitions: Any, rewards: Floats, discount: float) -> Floats:
    """The solution of v = r + γ P v, for a sparse matrix P.

    Elimination lets the rounding of a huge reward leak into the values of states that never meet
    it. Two rounds of iterative refinement take that out again (Skeel, 1980).
    """
    matrix = sparse.csc_array(sparse.eye_array(len(rewards)) - discount * transitions)
    solver = splu(matrix)
    values = solver.solve(rewards)
    for _ in range(2):
        values += solver.solve(rewards - matrix @ values)
    return values


def draw(probabilities: Floats, uniform: Floats) -> Ints:
    """One column of each row, picked by that row's number from 0 to 1."""
    totals = probabilities.cumsum(axis=1)
    return np.argmax(totals > uniform[:, None] * totals[:, -1:], axis=1)


def fingerprints(vectors: Floats, digits: int) -> Fingerprints:
    """Two fixed projections of each row, rounded, and packed into one number to sort or hash."""
    angles = np.arange(1, vectors.shape[1] + 1) ** 2.0
    return (vectors @ np.cos(angles)).round(digits) + 1j * (vectors @ np.sin(angles)).round(digits)
