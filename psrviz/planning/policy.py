"""A policy, held as the α-vectors of its value function."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from psrviz.arrays import Floats, Ints
from psrviz.planning.model import Model

TIE = 1e-11
"""Two values are equal if they differ by less than this share of the larger, so that rounding
never picks an action. It is a share of those values, and not of the model's largest reward, so
that a huge penalty elsewhere hides no real difference."""

SPARSE_SHARE, SPARSE_SIZE = 0.1, 100
"""States with more than SPARSE_SIZE entries are multiplied as a sparse matrix, if at most this
share of their entries are not 0."""

PRODUCTS_AT_ONCE = 500_000
"""Products of states and vectors are formed in blocks of this many, which stay in the cache."""


@dataclass(frozen=True, eq=False)
class Policy:
    """V(state) is the largest of state · vector, and the policy takes that vector's action."""

    model: Model
    vectors: Floats
    actions: Ints
    points: Floats
    """[vector, entry]: a state at which each vector is the best."""
    upper_bound: float | None = None
    """What no policy can pass in `model`, if that is known."""

    @property
    def expected(self) -> float:
        """The value of the start: what the planner expects, which is no evidence."""
        first = self.model.first
        return float(first.probabilities @ self.values(first.states))

    def values(self, states: Floats) -> Floats:
        return np.einsum("nk,nk->n", states, self.vectors[self.best(states)])

    def best(self, states: Floats) -> Ints:
        """The index of each state's best vector."""
        return best_vectors(states, self.vectors)

    def act(self, states: Floats) -> Ints:
        return self.actions[self.best(states)]

    def without_ties(self) -> Floats:
        """The vectors, each lowered by a trace more than the one before, for a saved policy.

        A reader's plain argmax then breaks ties as `act` does, and not by rounding.
        """
        constant = self.model.one_step[0].sum(axis=0)  # Its product with any state is 1.
        sizes = np.abs(np.einsum("nk,nk->n", self.vectors, self.points))
        return self.vectors - np.outer(TIE * sizes.min() * np.arange(len(sizes)), constant)


def best_vectors(states: Floats, vectors: Floats, first_of_ties: bool = True) -> Ints:
    """For each state, the vector whose product with it is the largest.

    Where it does not matter which of several tied vectors is taken, it is faster not to ask.
    """
    is_sparse = states.shape[1] > SPARSE_SIZE and np.mean(states != 0) <= SPARSE_SHARE
    rows = sparse.csr_array(states) if is_sparse and len(states) > 1 else states
    columns, block = np.ascontiguousarray(vectors.T), max(1, PRODUCTS_AT_ONCE // len(vectors))
    best = np.empty(len(states), int)
    for first in range(0, len(states), block):
        values = rows[first : first + block] @ columns
        best[first : first + block] = first_best(values) if first_of_ties else values.argmax(axis=1)
    return best


def first_best(values: Floats) -> Ints:
    """The first entry along the last axis that ties with the largest."""
    largest = values.max(axis=-1, keepdims=True)
    return np.argmax(values >= largest - TIE * np.abs(largest), axis=-1)
