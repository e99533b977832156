"""The linear dimension of a system, found without AD."""

from dataclasses import dataclass

from psrviz.discovery.arithmetic import Arithmetic, Array, Residues, arithmetic_for
from psrviz.errors import OverBudget
from psrviz.systems.system import System

MAX_SPAN = 1_500
MAX_SPAN_NUMBERS = 3_000_000


@dataclass(frozen=True)
class Dimensions:
    states: int
    rank_B: int
    """The span of the beliefs that can be reached."""
    rank_U: int
    """The span of the outcome vectors."""
    dimension: int
    """The rank of their product, Z."""
    exact: bool
    """False if it was found in doubles, because the system has no exact form."""


def dimensions(system: System) -> Dimensions:
    arithmetic = arithmetic_for(system)
    beliefs = _closure(arithmetic, arithmetic.start, transposed=True)
    outcomes = _closure(arithmetic, arithmetic.closing, transposed=False)
    if system.size in (len(beliefs), len(outcomes)):
        dimension = min(len(beliefs), len(outcomes))
    else:
        dimension = arithmetic.rank(arithmetic.dot(beliefs, outcomes.T))
    exact = isinstance(arithmetic, Residues)
    return Dimensions(system.size, len(beliefs), len(outcomes), dimension, exact)


def _closure(arithmetic: Arithmetic, vector: Array, transposed: bool) -> Array:
    """The smallest span that holds `vector` and that no operator leads out of.

    If any operator leads out of a span, then a random mixture of them leads a random member out.
    That is one product per dimension, where trying every operator would be thousands.
    """
    basis = arithmetic.extend(vector[None][:0], vector)
    limit = min(MAX_SPAN, MAX_SPAN_NUMBERS // len(vector))
    while len(basis) < len(vector):
        before, mixture = len(basis), arithmetic.mixture()
        mixture = mixture.T if transposed else mixture
        member = arithmetic.dot(basis.T, arithmetic.random(len(basis)))
        while (larger := arithmetic.extend(basis, arithmetic.dot(mixture, member))) is not basis:
            basis, member = larger, larger[-1]
            if len(basis) > limit:
                raise OverBudget(
                    f"Finding the dimension needs a span past the budget of {limit:,}."
                )
        if len(basis) == before:
            break
    return basis
