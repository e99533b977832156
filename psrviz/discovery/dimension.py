"""The linear dimension of a system, found without AD."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from psrviz.errors import OverBudget
from psrviz.systems.arithmetic import NOISE, Arithmetic, Array, Residues, arithmetic_for
from psrviz.systems.spans import Span
from psrviz.systems.system import System

MAX_SPAN = 1_500
MAX_SPAN_NUMBERS = 3_000_000


@dataclass(frozen=True)
class Dimensions:
    states: int
    rank_U: int
    """The span of the outcome vectors."""
    dimension: int
    """The rank of Z: their product with the beliefs that can be reached."""
    exact: bool
    """False if it was found in doubles, because the system has no exact form."""

    def at_least(self, rank: int) -> "Dimensions":
        """A numerical dimension is raised to the rank that a Z has shown above rounding.

        A direction too weak to count among the operators can be plain after a rare history.
        """
        if self.exact or (rank := min(rank, self.states)) <= self.dimension:
            return self
        return replace(self, rank_U=max(self.rank_U, rank), dimension=rank)


@dataclass(frozen=True)
class Spans:
    """Bases, as rows, of the beliefs that can be reached and of the outcome vectors."""

    arithmetic: Arithmetic
    beliefs: Array
    outcomes: Array

    @classmethod
    def of(cls, system: System) -> "Spans":
        arithmetic = arithmetic_for(system)
        closure = _exact_closure if isinstance(arithmetic, Residues) else _numerical_closure
        beliefs = closure(arithmetic, arithmetic.start, transposed=True)
        return cls(arithmetic, beliefs, closure(arithmetic, arithmetic.closing, transposed=False))

    @cached_property
    def dimension(self) -> int:
        if self.arithmetic.system.size in (len(self.beliefs), len(self.outcomes)):
            return min(len(self.beliefs), len(self.outcomes))
        return self.arithmetic.rank(self.arithmetic.dot(self.beliefs, self.outcomes.T))


def dimensions(system: System) -> Dimensions:
    spans = Spans.of(system)
    exact = isinstance(spans.arithmetic, Residues)
    return Dimensions(system.size, len(spans.outcomes), spans.dimension, exact)


def _exact_closure(arithmetic: Arithmetic, vector: Array, transposed: bool) -> Array:
    """The smallest span that holds `vector` and that no operator leads out of."""
    basis = first = arithmetic.extend(vector[None][:0], vector)
    for basis in arithmetic.growing(first, transposed, one_step=False):
        _check(basis)
    return basis


def _numerical_closure(arithmetic: Arithmetic, vector: Array, transposed: bool) -> Array:
    """The same in doubles, where a weak direction would pass its rounding on to all that follow.

    So every operator is tried, and the strongest new direction is taken first.
    """
    system = arithmetic.system
    operators = [system.operators[step] for step in system.alphabet.steps]
    operators = [operator.T if transposed else operator for operator in operators]
    span = Span[None](len(vector), NOISE)
    span.offer([None], vector[None] / np.linalg.norm(vector))
    for _ in span:
        _check(span.basis)
        span.offer([None] * len(operators), np.array([G @ span.basis[-1] for G in operators]))
    return span.basis


def _check(basis: Array) -> None:
    if len(basis) > (limit := min(MAX_SPAN, MAX_SPAN_NUMBERS // basis.shape[1])):
        raise OverBudget(f"Finding the dimension needs a span past the budget of {limit:,}.")
