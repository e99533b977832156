"""A POMDP to plan on. Its work grows with the arcs that can happen, not with dense operators."""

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
"""The most states, and the most actions × observations × states. Beliefs and one-step
predictions are held as dense arrays, and these limits keep them within about a gigabyte."""

DENSE_NUMBERS = 2_000_000
"""The operators of a model with few states are held densely if they have at most this many
entries, since dense products are then the faster."""

FINEST_SCALE = 1e-15
"""The least ratio between two rewards that is taken into account when beliefs are compared."""


@dataclass(frozen=True, eq=False, kw_only=True)
class BeliefModel(Model):
    """A model whose state is a belief, so that every entry of its operators is a probability."""

    arcs: Arcs
    weights: Floats
    """P(s', o | s, a) for each arc."""
    reward_ratio: float
    """The smallest reward other than 0, as a share of the largest. A state with a belief below
    this can still decide an action."""

    @classmethod
    def of(cls, pomdp: Pomdp, rewards: Floats) -> "BeliefModel":
        return cls.of_arcs(pomdp.alphabet, pomdp.start, pomdp.arcs, pomdp.weights, rewards)

    @classmethod
    def of_arcs(
        cls, alphabet: Alphabet, start: Floats, arcs: Arcs, weights: Floats, rewards: Floats
    ) -> "BeliefModel":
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
        sizes = np.abs(rewards[rewards != 0])
        return cls(
            alphabet,
            start,
            operators,
            one_step,
            rewards,
            np.full(size, 1 / size),
            arcs=arcs,
            weights=weights,
            reward_ratio=max(sizes.min() / sizes.max(), FINEST_SCALE) if sizes.size else 1.0,
        )

    def relabelled(self, alphabet: Alphabet, observations: Ints) -> "BeliefModel":
        """The same model, in which each arc shows one of another alphabet's observations."""
        order = np.lexsort((observations, self.arcs.action))
        arcs = replace(self.arcs, observation=observations.astype(np.int32))
        arcs = Arcs(**{name: column[order] for name, column in vars(arcs).items()})
        return self.of_arcs(alphabet, self.start, arcs, self.weights[order], self.rewards)

    @property
    def floor(self) -> float:
        return 0.0

    @cached_property
    def continuing(self) -> Ints:
        """The arcs of the actions that an agent can choose, without those that end the episode."""
        goes_on = ~np.isin(self.arcs.observation, self.alphabet.terminal)
        return np.flatnonzero(goes_on & (self.arcs.action < self.action_count))

    @cached_property
    def is_fully_observed(self) -> bool:
        """Whether each step's observation tells which state it entered."""
        arcs, own = self.arcs, self.continuing
        steps = arcs.action[own].astype(int) * len(self.alphabet.observations)
        steps += arcs.observation[own]
        return len(np.unique(steps)) == len(np.unique(steps * self.size + arcs.target[own]))

    def pulled_back(self, action: int, vectors: Floats, following: Ints) -> Floats:
        if isinstance(self.operators, np.ndarray):
            return super().pulled_back(action, vectors, following)
        observations, targets, matrix = self._arrivals[action]
        return (matrix @ vectors[following.T[observations], targets[:, None]]).T

    def transitions(self, action: int) -> Any:
        own = self.continuing[self.arcs.action[self.continuing] == action]
        cells = self.arcs.source[own], self.arcs.target[own]
        return sparse.csr_array((self.weights[own], cells), shape=(self.size, self.size))

    def fingerprints(self, states: Floats, digits: int) -> Fingerprints:
        """Small beliefs are compared by their ratio, as far down as a reward could matter."""
        return fingerprints(np.log1p(states / self.reward_ratio), digits)

    @cached_property
    def _arrivals(self) -> list[tuple[Ints, Ints, Any]]:
        """For each action: its pairs (o, s'), and P(o, s' | s) as a sparse matrix [s, pair]."""
        arcs, arrivals = self.arcs, []
        for action in range(self.action_count):
            own = self.continuing[arcs.action[self.continuing] == action]
            codes = arcs.observation[own].astype(int) * self.size + arcs.target[own]
            pairs, columns = np.unique(codes, return_inverse=True)
            entries = self.weights[own], (arcs.source[own], columns)
            matrix = sparse.csr_array(entries, shape=(self.size, len(pairs)))
            arrivals.append((pairs // self.size, pairs % self.size, matrix))
        return arrivals

    def _normalised(self, joint: Floats, probabilities: Floats) -> Floats:
        return joint / probabilities[..., None]
