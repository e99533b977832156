"""The discovery loop of section 3.1. AD and DL(n) differ only in the three rules handed to it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Generic, Protocol, TypeVar

import numpy as np

from psrviz.arrays import Floats, Ints, rounding_level
from psrviz.discovery.candidates import Candidates, Side
from psrviz.systems.sequences import Alphabet, Seq


class Submatrix(Protocol):
    """A filled Z. It has no row for a history that is impossible, or has not been seen."""

    @property
    def histories(self) -> Candidates: ...

    @property
    def tests(self) -> Candidates: ...

    @property
    def singular_values(self) -> Floats: ...

    def block(self, rows: Ints, columns: Ints) -> Floats: ...


Z = TypeVar("Z", bound=Submatrix)


@dataclass(frozen=True)
class Rules(Generic[Z]):
    fill: Callable[[Candidates, Candidates], Z]
    cutoff: Callable[[Z], float]
    select: Callable[[Z, int], tuple[Ints, Ints]]
    """From Z and its rank to the core's rows and columns."""
    extend: Side = "front"
    """Where tests grow. Histories always grow at the back."""


@dataclass(frozen=True)
class Iteration:
    number: int
    histories: Candidates
    tests: Candidates
    singular_values: Floats
    cutoff: float
    core_rows: Ints
    core_columns: Ints
    condition: float
    """Of the core block P(Q_T | Q_H)."""
    previous_rank: int | None
    fed_back: Seq
    """The witness whose prefixes and suffixes were added, if this iteration begins a repair."""
    repairing: bool

    @property
    def rows(self) -> int:
        return len(self.histories)

    @property
    def columns(self) -> int:
        return len(self.tests)

    @property
    def rank(self) -> int:
        return len(self.core_rows)

    @property
    def core_histories(self) -> tuple[Seq, ...]:
        return tuple(self.histories.subset(self.core_rows))

    @property
    def core_tests(self) -> tuple[Seq, ...]:
        return tuple(self.tests.subset(self.core_columns))

    @property
    def invertible(self) -> bool:
        return self.rank > 0 and rounding_level(self.condition, self.rank) < 1

    @property
    def grew(self) -> bool:
        return self.rank > (self.previous_rank or 0)

    def summary(self) -> dict[str, object]:
        """An element of `iterations` in JSON."""
        keys = "rows", "columns", "rank", "cutoff", "singular_values"
        return {key: getattr(self, key) for key in keys}


def iterate(
    alphabet: Alphabet, rules: Rules[Z], last: Iteration | None = None, witness: Seq = ()
) -> Iterator[tuple[Iteration, Z]]:
    """Run until the rank fails to grow: from Z1, or on from `last` with a witness fed back."""
    repairing = last is not None
    while True:
        z = rules.fill(*_extend(alphabet, rules.extend, last, witness))
        cutoff = rules.cutoff(z)
        rank = int(np.count_nonzero(z.singular_values > cutoff))
        rows, columns = map(np.sort, rules.select(z, rank)) if rank else np.zeros((2, 0), int)
        last = Iteration(
            number=last.number + 1 if last else 1,
            histories=z.histories,
            tests=z.tests,
            singular_values=z.singular_values,
            cutoff=cutoff,
            core_rows=rows,
            core_columns=columns,
            condition=float(np.linalg.cond(z.block(rows, columns))) if rank else np.inf,
            previous_rank=last.rank if last else None,
            fed_back=witness,
            repairing=repairing,
        )
        yield last, z
        if not (last.grew and last.invertible):
            return
        del z  # the next one is as large
        witness = ()


def rounding_cutoff(z: Submatrix | Iteration, states: int = 0) -> float:
    """AD's default cutoff: a singular value below this may be nothing but rounding.

    An exact entry is a sum over the states, which can be off by `states` / 4 roundings.
    """
    return rounding_level(z.singular_values[0], len(z.histories), len(z.tests), states / 4)


def first_candidates(alphabet: Alphabet) -> tuple[Candidates, Candidates]:
    """The histories and the tests of Z1."""
    short = Candidates.around(alphabet, "back", [()])
    return short, short.subset(short.lengths > 0)


def _extend(
    alphabet: Alphabet, side: Side, last: Iteration | None, witness: Seq
) -> tuple[Candidates, Candidates]:
    if last is None:
        return first_candidates(alphabet)
    cuts = range(len(witness))
    return (
        Candidates.around(alphabet, "back", last.core_histories, (witness[:i] for i in cuts)),
        Candidates.around(alphabet, side, last.core_tests, (witness[i:] for i in cuts)),
    )
