"""Spans of vectors in floating point, and the states that a system can reach.

Closing a span under a set of operators is the basis construction of Tzeng (1992), "A
polynomial-time algorithm for the equivalence of probabilistic automata". `arithmetic.py` does the
same without rounding, for models whose probabilities are known exactly.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Generic, TypeVar

import numpy as np

from psrviz.arrays import Floats
from psrviz.systems.sequences import Seq
from psrviz.systems.system import System

Name = TypeVar("Name")
Named = tuple[Name, Floats]

INDEPENDENT = 1e-8
"""The distance from a span, as a share of a vector's length, past which the vector extends it.
A shorter distance may be the rounding of a long product of operators."""

BALANCED = 10.0
"""A `slack` that prefers short sequences, at the cost of one digit of conditioning for each."""

CANCELLED = 1e-6
"""A squared distance that subtraction has brought below this share of what it was has lost too
many digits, and is worked out afresh."""


class Span(Generic[Name]):
    """An orthonormal basis that grows by Gram–Schmidt with pivoting.

    Offer it named vectors, and iterate over it. Each turn adds one vector to the basis and yields
    its name, and more can be offered before the next turn.

    Parameters
    ----------
    size : int
        The length of a vector.
    tolerance : float
        A vector at most this far from the span is taken to lie in it.
    slack : float
        The earliest vector is taken that is at least 1 / slack as far from the span as the
        farthest. So 1 takes the farthest, and infinity takes them in the order offered.
    """

    def __init__(self, size: int, tolerance: float, slack: float = 1.0) -> None:
        self.basis: Floats = np.empty((0, size))
        self._tolerance, self._slack = tolerance, slack
        self._names: list[Name] = []
        # The part of each waiting vector that lay outside the span when it was last projected, and
        # its squared distance from the span as it is now.
        self._residuals: Floats = np.empty((0, size))
        self._squares: Floats = np.empty(0)

    def offer(self, names: Sequence[Name], vectors: Floats) -> None:
        residuals, waiting = self._outside(vectors), len(self._names)
        self._names += names
        # Growing in place saves a copy of all the waiting vectors at every turn.
        self._residuals.resize((len(self._names), self.basis.shape[1]), refcheck=False)
        self._residuals[waiting:] = residuals
        self._squares = np.append(self._squares, np.vecdot(residuals, residuals))

    def __iter__(self) -> Iterator[Name]:
        while len(self.basis) < self.basis.shape[1]:
            if (best := self._best()) is None or self._has_cancelled(best):
                self._project_again()
                if (best := self._best()) is None:
                    return
            # Near the span, one projection leaves a vector that is not orthogonal to it.
            direction = self._outside(self._outside(self._residuals[best]))
            direction /= np.linalg.norm(direction)
            self.basis = np.vstack([self.basis, direction])
            self._squares -= (self._residuals @ direction) ** 2
            self._squares[best] = 0
            yield self._names[best]

    def _best(self) -> int | None:
        farthest = self._squares.max(initial=0)
        eligible = (self._squares > self._tolerance**2) & (
            self._squares >= farthest / self._slack**2
        )
        return int(eligible.argmax()) if eligible.any() else None

    def _has_cancelled(self, i: int) -> bool:
        return bool(self._squares[i] < CANCELLED * self._residuals[i] @ self._residuals[i])

    def _project_again(self) -> None:
        """Work the distances out afresh, and drop the vectors that now lie in the span."""
        residuals = self._outside(self._residuals)
        squares = np.vecdot(residuals, residuals)
        waiting = np.flatnonzero(squares > self._tolerance**2)
        self._names = [self._names[i] for i in waiting]
        self._residuals, self._squares = residuals[waiting], squares[waiting]

    def _outside(self, vectors: Floats) -> Floats:
        return vectors - vectors @ self.basis.T @ self.basis


def closure(
    given: list[Named[Name]],
    seeds: list[Named[Name]],
    children: Callable[[Name, Floats], Iterable[Named[Name]]],
    view: Floats,
    slack: float = BALANCED,
) -> list[Named[Name]]:
    """`given`, and then independent seeds and descendants, until they span all the descendants.

    Each vector is scaled to length 1, and is then compared by its product with the rows of `view`.
    """
    span = Span[Named[Name]](len(view), INDEPENDENT, slack)
    span.basis = np.linalg.qr(view @ np.reshape([v for _, v in given], (-1, view.shape[1])).T)[0].T

    def offer(candidates: Iterable[Named[Name]]) -> None:
        if named := [(name, vector) for name, vector in candidates if vector.any()]:
            span.offer(named, np.array([v / np.linalg.norm(v) for _, v in named]) @ view.T)

    chosen = list(given)
    offer([*seeds, *(child for each in given for child in children(*each))])
    for each in span:
        chosen.append(each)
        offer(children(*each))
    return chosen


def next_beliefs(system: System, history: Seq, belief: Floats) -> Iterator[Named[Seq]]:
    """The possible one-step extensions of a history, with their beliefs."""
    probabilities = system.one_step @ belief
    for a, o in np.argwhere(probabilities > system.floor).tolist():
        yield (*history, (a, o)), belief @ system.operators[a, o] / probabilities[a, o]


def spanning_beliefs(system: System, slack: float = BALANCED) -> list[Named[Seq]]:
    """Histories whose beliefs span all that can be reached. With infinite slack, the shortest."""
    start: Named[Seq] = (), system.start
    return closure(
        [start], [], lambda *each: next_beliefs(system, *each), np.eye(system.size), slack
    )


def reachable_basis(system: System) -> Floats:
    """Orthonormal rows that span the reachable beliefs."""
    return np.linalg.qr(np.transpose([belief for _, belief in spanning_beliefs(system)]))[0].T


def reachable_states(
    system: System, most: int, digits: int, most_updates: float = np.inf
) -> list[Named[Seq]]:
    """Up to `most` states that differ in so many decimal digits, each with a shortest history.

    The search is breadth first, and also ends when it has tried `most_updates` steps.
    """

    def key(state: Floats) -> bytes:
        return (state.round(digits) + 0.0).tobytes()  # adding 0 turns −0 into 0

    found: list[Named[Seq]] = [((), system.start)]
    seen, updates = {key(system.start)}, 0
    for history, state in found:
        for longer, after in next_beliefs(system, history, state):
            if len(found) == most or (updates := updates + 1) > most_updates:
                return found
            if key(after) not in seen:
                seen.add(key(after))
                found.append((longer, after))
    return found
