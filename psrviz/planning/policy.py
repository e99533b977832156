"""A policy, held as the α-vectors of its value function."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from psrviz.arrays import Floats, Ints
from psrviz.planning.model import Model

TIE = 1e-11
"""The relative difference below which two values count as equal, so that rounding never decides an
action. It is relative to the larger of the two values, and not to the model's largest reward, so
that a huge penalty elsewhere in the model cannot hide a real difference."""

SPARSE_SHARE, SPARSE_SIZE = 0.1, 100
"""States are multiplied as a sparse matrix if each has more than SPARSE_SIZE entries, and at most
the fraction SPARSE_SHARE of all their entries are non-zero."""

PRODUCTS_AT_ONCE = 500_000
"""Products of states and vectors are formed in blocks of this many, which stay in the cache."""


@dataclass(frozen=True, eq=False)
class Policy:
    """A value function and its policy, given by α-vectors.

    V(state) is the largest product state · vector. The policy takes the action of the vector that
    gives this product.
    """

    model: Model
    vectors: Floats
    """[vector, entry]: the α-vectors."""
    actions: Ints
    """The action of each vector."""
    points: Floats
    """[vector, entry]: a representative state for each vector. After a backup, it is a state at
    which that vector is the best."""
    upper_bound: float | None = None
    """An upper bound on the return of every policy in `model`, if a bound is known."""

    @property
    def expected(self) -> float:
        """The return that the value function predicts from the start.

        This is the planner's estimate. `evaluation.py` measures what the policy really earns.
        """
        first = self.model.first
        return float(first.probabilities @ self.values(first.states))

    def values(self, states: Floats) -> Floats:
        """Return V(state) for each row of `states`."""
        return np.einsum("nk,nk->n", states, self.vectors[self.best(states)])

    def best(self, states: Floats) -> Ints:
        """The index of each state's best vector."""
        return best_vectors(states, self.vectors)

    def act(self, states: Floats) -> Ints:
        """Return the policy's action for each row of `states`."""
        return self.actions[self.best(states)]

    def without_ties(self) -> Floats:
        """Return the vectors for a saved policy, each lowered slightly more than its predecessor.

        A program that loads them and takes a plain argmax then breaks ties as `act` does, in favour
        of the first vector, whatever the rounding errors.
        """
        constant = self.model.one_step[0].sum(axis=0)  # Its product with any state is 1.
        magnitudes = np.abs(np.einsum("nk,nk->n", self.vectors, self.points))
        return self.vectors - np.outer(
            TIE * magnitudes.min() * np.arange(len(magnitudes)), constant
        )


def best_vectors(states: Floats, vectors: Floats, first_of_ties: bool = True) -> Ints:
    """Return, for each state, the index of the vector whose product with that state is largest.

    If `first_of_ties` is true, the first of the vectors that tie within TIE is chosen. Otherwise
    rounding may break ties, which is faster.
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
    """Return the index of the first entry along the last axis that ties with the largest."""
    largest = values.max(axis=-1, keepdims=True)
    return np.argmax(values >= largest - TIE * np.abs(largest), axis=-1)
