"""The system-dynamics matrix Z up to a length. The theory paper calls it D (section 2)."""

from collections.abc import Sequence
from itertools import product

import numpy as np

from psrviz.errors import InputError
from psrviz.systems.arithmetic import Arithmetic, Array, Residues, arithmetic_for
from psrviz.systems.sequences import Alphabet, Seq
from psrviz.systems.system import System

MAX_TESTS = 6_000
MAX_LENGTH = 30
MAX_SPAN = 160
"""Ranks by length are followed until the beliefs and the outcome vectors each span this much."""


def longest_length(alphabet: Alphabet, most: int = MAX_TESTS) -> int:
    """The greatest length up to which there are at most `most` tests, and at least 1."""
    counts = np.cumsum([float(len(alphabet.steps)) ** k for k in range(1, MAX_LENGTH + 1)])
    return max(1, int(np.count_nonzero(counts <= most)))


def sequences(system: System, length: int, most: int = MAX_TESTS) -> tuple[list[Seq], list[Seq]]:
    """The possible histories and all the tests, by length and then in lexicographic order."""
    if length > (limit := longest_length(system.alphabet, most)):
        raise InputError(
            f"Length {length} would not fit: the limit is {most:,} tests, "
            f"which in this domain means length {limit}."
        )
    tests = [t for k in range(1, length + 1) for t in product(system.alphabet.steps, repeat=k)]
    possible = np.flatnonzero(system.states_after(tests).any(axis=1))
    return [(), *(tests[i] for i in possible)], tests


def corner(system: System, most: int) -> tuple[list[Seq], list[Seq]]:
    """At most `most` of the shortest histories and tests. Impossible tests are left out first."""
    histories, tests = sequences(system, longest_length(system.alphabet, most))
    if len(tests) > most:
        tests = [t for t, u in zip(tests, system.outcomes(tests), strict=True) if u.any()]
    return histories[:most], tests[:most]


def rank(system: System, histories: Sequence[Seq], tests: Sequence[Seq]) -> int:
    """The rank of a submatrix of Z, without rounding if the model's numbers are exact."""
    arithmetic = arithmetic_for(system)
    if isinstance(arithmetic, Residues):
        beliefs, outcomes = arithmetic.beliefs(tuple(histories)), arithmetic.outcomes(tuple(tests))
        return arithmetic.rank(arithmetic.dot(beliefs, outcomes.T))
    return arithmetic.rank(system.matrix(histories, tests))


def same_actions(alphabet: Alphabet, test: Seq) -> list[Seq]:
    """The tests that share this one's actions. Their predictions sum to 1."""
    seen = product(range(len(alphabet.observations)), repeat=len(test))
    return [tuple((a, o) for (a, _), o in zip(test, outcome, strict=True)) for outcome in seen]


def continuations(alphabet: Alphabet, test: Seq, action: int) -> list[Seq]:
    """t a o for every o. Their predictions sum to that of t."""
    return [(*test, (action, o)) for o in range(len(alphabet.observations))]


def ranks_by_length(system: System, dimension: int) -> list[int]:
    """The rank of Z up to length 1, 2, …, until it is level at `dimension`, or past MAX_SPAN."""
    arithmetic = arithmetic_for(system)
    beliefs, outcomes = (
        arithmetic.extend(vector[None][:0], vector)
        for vector in (arithmetic.start, arithmetic.closing)
    )
    ranks: list[int] = []
    while ranks.count(dimension) < 3 and len(ranks) < system.size + 3:
        if ranks and min(len(beliefs), len(outcomes)) > MAX_SPAN:
            break
        beliefs = _one_longer(arithmetic, beliefs, transposed=True)
        outcomes = _one_longer(arithmetic, outcomes, transposed=False)
        ranks.append(arithmetic.rank(arithmetic.dot(beliefs, outcomes.T)))
    return ranks


def _one_longer(arithmetic: Arithmetic, basis: Array, transposed: bool) -> Array:
    """A basis of the span, together with all that one more step leads to."""
    grown = basis
    for larger in arithmetic.growing(basis, transposed, one_step=True):
        grown = larger
    return grown
