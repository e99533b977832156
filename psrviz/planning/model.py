"""The model that an agent plans on: a linear system with rewards.

G_ao is the operator of action a and observation o, so that the next state is proportional to state
@ G_ao. Most methods work on many states at once, given as the rows of an array.
"""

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
"""The largest probability that rounding errors in a PSR can give to an impossible observation."""

GATHERED_NUMBERS = 100_000
"""The most matrix entries that `advance_all` copies in order to update all states in one product.

That product needs a copy of an operator for each state, but is faster than a loop over the
steps."""

REFINEMENT_ROUNDS = 2
"""The number of rounds of iterative refinement in `discounted_sums`."""


class Branches(NamedTuple):
    """The successors of some states. Each array has one row per branch.

    A branch is an action and an observation that does not end the episode.
    """

    parents: Ints
    """The row number of the state that the branch starts from."""
    observations: Ints
    probabilities: Floats
    """The probability of the observation, given the parent state and the action."""
    states: Floats
    """[branch, entry]: the state after the observation."""


@dataclass(frozen=True, eq=False)
class Model:
    """A PSR with rewards. The subclass `BeliefModel` is a POMDP with rewards.

    An observation that ends the episode has no branch, so nothing is earned after it. In array
    shapes, "entry" indexes the numbers in a state.
    """

    alphabet: Alphabet
    start: Floats
    operators: Any
    """[a, o, from entry, to entry]: the operators G_ao."""
    one_step: Floats
    """[a, o, entry], with P(o | h, a) = state · one_step[a, o]."""
    rewards: Floats
    """[a, entry] for the actions that an agent can choose. r(h, a) = state · rewards[a]."""
    uninformed_state: Floats
    """A state that rules out as little as possible. The filter restarts from this state after an
    observation that it had ruled out."""
    low: Floats | float = 0.0
    high: Floats | float = 1.0
    """The filter keeps each entry of the state between `low` and `high`."""
    is_learned: bool = False
    """Whether the model was estimated from data. If so, its probabilities may be wrong, so the
    filter updates the state even after a step that the model rules out."""

    @classmethod
    def of_psr(cls, psr: Psr, rewards: Floats) -> "Model":
        """Make a model from a PSR and rewards [a, entry].

        Any rewards for the action `reset` are dropped, since an agent cannot choose that action.
        """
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
        """The number of entries in a state."""
        return len(self.start)

    @property
    def action_count(self) -> int:
        """The number of actions that an agent can choose, which excludes `reset`."""
        return len(self.rewards)

    @property
    def floor(self) -> float:
        """The threshold at or below which a probability is treated as 0."""
        return ROUNDING

    @cached_property
    def going_on(self) -> Ints:
        """The indices of the observations that do not end an episode."""
        return np.setdiff1d(np.arange(len(self.alphabet.observations)), self.alphabet.terminal)

    @cached_property
    def first(self) -> Branches:
        """The states in which the agent may choose its first action, with their probabilities.

        If episodes begin with the action `reset`, these are the branches of that action from
        `start`. Otherwise the only branch is `start` itself, and its observation is -1, for none.
        """
        if (reset := self.alphabet.reset) is None:
            return Branches(np.zeros(1, int), np.full(1, -1), np.ones(1), self.start[None])
        return self.branches(self.start[None], np.array([reset]))

    def chances(self, state: Floats, action: int) -> Floats:
        """Return P(o | h, a) for every o, from a single state. `Filter` calls this method."""
        raw = self.one_step[action] @ state
        return clipped_probabilities(raw) if self.is_learned else raw.clip(0, 1)

    def advance(self, state: Floats, step: Step) -> Floats | None:
        """Return a single state after a step, or None if the step cannot happen."""
        probability = state @ self.one_step[step]
        if not (self.is_learned or probability > self.floor):
            return None
        return self._normalised(state @ self.operators[step], probability)

    def probabilities(self, states: Floats, actions: Ints) -> Floats:
        """Return P(o | h, a) as [state, o], given one action for each state.

        A learned model's predictions need not be a distribution, so values up to `floor` are set to
        0 and each row is scaled to sum to 1. A row of zeros becomes uniform.
        """
        raw = np.empty((len(states), len(self.alphabet.observations)))
        for action in np.unique(actions):
            rows = actions == action
            raw[rows] = states[rows] @ self.one_step[action].T
        raw[raw <= self.floor] = 0
        raw[~raw.any(axis=1)] = 1
        return raw / raw.sum(axis=1, keepdims=True)

    def advance_all(self, states: Floats, actions: Ints, observations: Ints) -> Floats:
        """Return the next states, where row i follows `actions[i]` and `observations[i]`.

        Every step must be possible, unless the model is learned.
        """
        is_dense = isinstance(self.operators, np.ndarray)
        if not len(states) or (is_dense and len(states) * self.size**2 <= GATHERED_NUMBERS):
            return self._advance_gathered(states, actions, observations)
        joint = np.empty_like(states)
        for index, rows in groups(actions * len(self.alphabet.observations) + observations):
            joint[rows] = states[rows] @ self.operators[self.alphabet.steps[index]]
        return self._normalised(joint, self.step_probabilities(states, actions, observations))

    def step_probabilities(self, states: Floats, actions: Ints, observations: Ints) -> Floats:
        """Return the unclipped P(o | h, a) for the state, action and observation in each row."""
        return np.einsum("nk,nk->n", states, self.one_step[actions, observations])

    def branches(self, states: Floats, actions: Ints, least: float = 0.0) -> Branches:
        """Return the branches with probability above `least`, given one action for each state."""
        probabilities = self.probabilities(states, actions)
        probabilities[:, self.alphabet.terminal] = 0
        parents, observations = np.nonzero(probabilities > least)
        advanced = self.advance_all(states[parents], actions[parents], observations)
        return Branches(parents, observations, probabilities[parents, observations], advanced)

    def all_branches(self, states: Floats, least: float = 0.0) -> Branches:
        """Return the branches of every action from every state, with probability above `least`.

        In the result, `parents` holds the state's row number × `action_count` + the action.
        """
        actions = np.tile(np.arange(self.action_count), len(states))
        return self.branches(states.repeat(self.action_count, axis=0), actions, least)

    def expected_rewards(self, states: Floats, actions: Ints) -> Floats:
        """Return the expected reward of the state and action in each row."""
        return np.einsum("nk,nk->n", states, self.rewards[actions])

    def pulled_back(self, action: int, vectors: Floats, following: Ints) -> Floats:
        """Return Σ_o G_ao α_o, the future term of a Bellman backup, for each row of `following`.

        `following[row, o]` is the index in `vectors` of the α-vector to use after observation o.
        The sum leaves out the observations that end an episode.
        """
        stacked = self._stacked_operators[action]
        return vectors[following[:, self.going_on]].reshape(len(following), len(stacked)) @ stacked

    def transitions(self, action: int) -> Any:
        """Return Σ_o G_ao as a sparse matrix, leaving out the observations that end an episode."""
        return sparse.csr_array(self.operators[action, self.going_on].sum(axis=0))

    def fingerprints(self, states: Floats, digits: int) -> Fingerprints:
        """Return a key for each state, so that states that agree to about `digits` digits match.

        Each entry is first divided by the largest magnitude that `low` and `high` allow it.
        """
        return fingerprints(states / np.maximum(np.maximum(self.high, -self.low), ROUNDING), digits)

    @cached_property
    def _stacked_operators(self) -> Floats:
        """The transposed operators as [a, (o, to), from], for the non-terminal observations."""
        operators = self.operators[: self.action_count, self.going_on]
        rows = len(self.going_on) * self.size
        return operators.swapaxes(2, 3).reshape(self.action_count, rows, self.size)

    def _advance_gathered(self, states: Floats, actions: Ints, observations: Ints) -> Floats:
        """Do the work of `advance_all` in one product, by copying an operator for each state."""
        if not len(states):
            return states
        joint = (states[:, None] @ self.operators[actions, observations])[:, 0]
        return self._normalised(joint, self.step_probabilities(states, actions, observations))

    def _normalised(self, joint: Floats, probabilities: Floats) -> Floats:
        """Divide each state @ G_ao in `joint` by its step's probability, and clip the result."""
        least_divisor = LEAST_DIVISOR if self.is_learned else self.floor
        states = joint / np.maximum(probabilities, least_divisor)[..., None]
        return kept_in_range(states, self.start, self.low, self.high)


def discounted_sums(transitions: Any, rewards: Floats, discount: float) -> Floats:
    """Solve v = r + γ P v for the values v, where P is the sparse matrix `transitions`.

    In Gaussian elimination, the rounding error of a huge reward spreads to the values of states
    that never reach that reward. Iterative refinement removes this error (Skeel, 1980).
    """
    matrix = sparse.csc_array(sparse.eye_array(len(rewards)) - discount * transitions)
    solver = splu(matrix)
    values = solver.solve(rewards)
    for _ in range(REFINEMENT_ROUNDS):
        values += solver.solve(rewards - matrix @ values)
    return values


def draw(probabilities: Floats, uniform: Floats) -> Ints:
    """Sample a column index from each row of `probabilities`, which need not sum to 1.

    `uniform` holds one random number in [0, 1) for each row.
    """
    totals = probabilities.cumsum(axis=1)
    return np.argmax(totals > uniform[:, None] * totals[:, -1:], axis=1)


def fingerprints(vectors: Floats, digits: int) -> Fingerprints:
    """Return a key for each row, for finding nearly equal rows by sorting or hashing.

    The key is a complex number. Its two parts are projections of the row onto two fixed directions,
    each rounded to `digits` decimal places.
    """
    angles = np.arange(1, vectors.shape[1] + 1) ** 2.0
    return (vectors @ np.cos(angles)).round(digits) + 1j * (vectors @ np.sin(angles)).round(digits)
