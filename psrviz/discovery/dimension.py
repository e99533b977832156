"""The linear dimension of a system, found without AD."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from psrviz.discovery.arithmetic import NOISE, Arithmetic, Array, Residues, arithmetic_for
from psrviz.errors import OverBudget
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
    """The smallest span that holds `vector` and that no operator leads out of.

    If any operator leads out of a span, then a random mixture of them leads a random member out.
    That is one product per dimension, where trying every operator would be thousands.
    """
    basis = arithmetic.extend(vector[None][:0], vector)
    while len(basis) < len(vector):
        before, mixture = len(basis), arithmetic.mixture()
        mixture = mixture.T if transposed else mixture
        member = arithmetic.dot(basis.T, arithmetic.random(len(basis)))
        while (larger := arithmetic.extend(basis, arithmetic.dot(mixture, member))) is not basis:
            basis, member = larger, larger[-1]
            _check(basis)
        if len(basis) == before:
            break
    return basis


def _numerical_closure(arithmetic: Arithmetic, vector: Array, transposed: bool) -> Array:
    """The same in doubles, where a weak direction would pass its rounding on to all that follow.

    So every operator is tried, and the strongest new directions are taken first.
    """
    system = arithmetic.system
    operators = [system.operators[step] for step in system.alphabet.steps]
    basis = newest = vector[None] / np.linalg.norm(vector)
    outside = basis[:0]
    while len(newest):
        images = [newest @ (operator if transposed else operator.T) for operator in operators]
        outside = np.vstack([outside, *images])
        for _ in range(2):
            outside -= outside @ basis.T @ basis
        _, lengths, directions = np.linalg.svd(outside, full_matrices=False)
        newest = directions[lengths > max(NOISE, lengths[0] / 10)]
        basis, outside = np.vstack([basis, newest]), lengths[:, None] * directions
        _check(basis)
    return basis


def _check(basis: Array) -> None:
    if len(basis) > (limit := min(MAX_SPAN, MAX_SPAN_NUMBERS // basis.shape[1])):
        raise OverBudget(f"Finding the dimension needs a span past the budget of {limit:,}.")
