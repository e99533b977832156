"""A POMDP as a model to plan on.

An arc is a transition (s, a, o, s') that can happen. A large model is stored as a list of arcs, so
that the cost of planning grows with their number and not with the size of dense operators.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from psrviz.arrays import Floats, Ints
from psrviz.errors import InputError
from psrviz.planning.model import Fingerprints, Model, fingerprints
from psrviz.systems.distributions import Arcs
from psrviz.systems.pomdp import DENSE_STATES, ArcOperators, Pomdp
from psrviz.systems.sequences import Alphabet

MAX_STATES, MAX_PREDICTIONS = 3_000, 40_000_000
"""Limits on a model's number of states, and on its actions × observations × states. Beliefs and
one-step predictions are held as dense arrays, and these limits keep them within about a
gigabyte."""

DENSE_NUMBERS = 2_000_000
"""A model stores its operators as dense arrays if it has at most DENSE_STATES states, and the
operators have at most this many entries in all. Up to this size, dense products are faster than
sparse products."""

FINEST_SCALE = 1e-15
"""The lower limit of `BeliefModel.reward_ratio`."""


@dataclass(frozen=True, eq=False, kw_only=True)
class BeliefModel(Model):
    """A model whose state is a belief, so that every entry of its operators is a probability."""

    arcs: Arcs
    weights: Floats
    """P(s', o | s, a) for each arc."""
    reward_ratio: float
    """The smallest non-zero |reward| divided by the largest, but at least FINEST_SCALE. A hidden
    state with a probability as small as this ratio can still decide which action is best."""

    @classmethod
    def of(cls, pomdp: Pomdp, rewards: Floats) -> "BeliefModel":
        """Make a model from a POMDP and its expected rewards r[a, s]."""
        return cls.of_arcs(pomdp.alphabet, pomdp.start, pomdp.arcs, pomdp.weights, rewards)

    @classmethod
    def of_arcs(
        cls, alphabet: Alphabet, start: Floats, arcs: Arcs, weights: Floats, rewards: Floats
    ) -> "BeliefModel":
        """Make a model from arcs, their probabilities `weights`, and expected rewards r[a, s].

        Raises InputError if the model is too large to plan on.
        """
        size, steps = len(start), int(np.prod(alphabet.shape))
        if size > MAX_STATES or steps * size > MAX_PREDICTIONS:
            raise InputError(
                f"The model is too large to plan on: it has {size:,} states, and actions × "
                f"observations × states is {steps * size:,}. The limits are {MAX_STATES:,} and "
                f"{MAX_PREDICTIONS:,}."
            )
        one_step = np.zeros((*alphabet.shape, size))
        np.add.at(one_step, (arcs.action, arcs.observation, arcs.source), weights)
        operators: Any = ArcOperators(arcs, weights, size)
        if size <= DENSE_STATES and steps * size**2 <= DENSE_NUMBERS:
            operators = np.zeros((*alphabet.shape, size, size))
            operators[arcs.action, arcs.observation, arcs.source, arcs.target] = weights
        rewards = rewards[: alphabet.reset]
        magnitudes = np.abs(rewards[rewards != 0])
        return cls(
            alphabet,
            start,
            operators,
            one_step,
            rewards,
            np.full(size, 1 / size),
            arcs=arcs,
            weights=weights,
            reward_ratio=max(magnitudes.min() / magnitudes.max(), FINEST_SCALE)
            if magnitudes.size
            else 1.0,
        )

    def relabelled(self, alphabet: Alphabet, observations: Ints) -> "BeliefModel":
        """Return a copy of the model in which arc i emits `observations[i]` of `alphabet`."""
        order = np.lexsort((observations, self.arcs.action))
        arcs = replace(self.arcs, observation=observations.astype(np.int32))
        arcs = Arcs(**{name: column[order] for name, column in vars(arcs).items()})
        return self.of_arcs(alphabet, self.start, arcs, self.weights[order], self.rewards)

    @property
    def floor(self) -> float:
        """Zero, because a belief gives an impossible observation exactly 0, even with rounding."""
        return 0.0

    @cached_property
    def continuing(self) -> Ints:
        """The indices of the arcs whose action is not `reset` and which do not end the episode."""
        non_terminal = ~np.isin(self.arcs.observation, self.alphabet.terminal)
        return np.flatnonzero(non_terminal & (self.arcs.action < self.action_count))

    @cached_property
    def is_fully_observed(self) -> bool:
        """Whether the action and observation determine the next state, on every continuing arc."""
        arcs, continuing = self.arcs, self.continuing
        steps = arcs.action[continuing].astype(int) * len(self.alphabet.observations)
        steps += arcs.observation[continuing]
        return len(np.unique(steps)) == len(np.unique(steps * self.size + arcs.target[continuing]))

    def pulled_back(self, action: int, vectors: Floats, following: Ints) -> Floats:
        """Return Σ_o G_ao α_o as `Model.pulled_back` does, from the arcs if the model is sparse."""
        if isinstance(self.operators, np.ndarray):
            return super().pulled_back(action, vectors, following)
        observations, targets, matrix = self._arrivals[action]
        return (matrix @ vectors[following.T[observations], targets[:, None]]).T

    def transitions(self, action: int) -> Any:
        """Return P(s' | s, a) as a sparse matrix [s, s'], without the arcs that end an episode."""
        action_arcs = self.continuing[self.arcs.action[self.continuing] == action]
        cells = self.arcs.source[action_arcs], self.arcs.target[action_arcs]
        return sparse.csr_array((self.weights[action_arcs], cells), shape=(self.size, self.size))

    def fingerprints(self, states: Floats, digits: int) -> Fingerprints:
        """Return a key for each belief, so that nearly equal beliefs match.

        Probabilities are compared on a log scale down to `reward_ratio`, because a small
        probability of a large reward can change the best action.
        """
        return fingerprints(np.log1p(states / self.reward_ratio), digits)

    @cached_property
    def _arrivals(self) -> list[tuple[Ints, Ints, Any]]:
        """For each action, a tuple (observations, next states, matrix) of its continuing arcs.

        The two arrays list the distinct pairs (o, s') that the action can lead to. The sparse
        matrix holds P(o, s' | s, a) as [s, pair].
        """
        arcs, arrivals = self.arcs, []
        for action in range(self.action_count):
            action_arcs = self.continuing[arcs.action[self.continuing] == action]
            codes = arcs.observation[action_arcs].astype(int) * self.size + arcs.target[action_arcs]
            pairs, columns = np.unique(codes, return_inverse=True)
            entries = self.weights[action_arcs], (arcs.source[action_arcs], columns)
            matrix = sparse.csr_array(entries, shape=(self.size, len(pairs)))
            arrivals.append((pairs // self.size, pairs % self.size, matrix))
        return arrivals

    def _normalised(self, joint: Floats, probabilities: Floats) -> Floats:
        return joint / probabilities[..., None]
