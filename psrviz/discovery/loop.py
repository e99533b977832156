"""The discovery loop of section 3.1. AD and DL(n) differ only in the three rules handed to it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Generic, Protocol, TypeVar

import numpy as np

from psrviz.arrays import Floats, Ints, rounding_level
from psrviz.discovery.candidates import Candidates, Side
from psrviz.errors import InputError
from psrviz.systems.sequences import NULL, Alphabet, Seq

if TYPE_CHECKING:
    import pandas as pd

MAX_FRAME_CELLS = 100_000_000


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
    entries: Callable[[Z], Callable[[Ints, Ints], Floats]]
    """From Z to what its iteration keeps as `entries`."""
    extend: Side = "front"
    """Where tests grow. Histories always grow at the back."""


@dataclass(frozen=True)
class Iteration:
    """One round of the loop: the Z that was filled, its spectrum, and the core picked from it."""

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
    entries: Callable[[Ints, Ints], Floats] = field(repr=False, compare=False)
    """Z's values at some rows and columns, with NaN for a missing one."""

    def __repr__(self) -> str:
        return f"<Iteration {self.number}: Z is {self.rows} x {self.columns}, of rank {self.rank}>"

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

    def to_frame(self) -> "pd.DataFrame":
        """This iteration's Z, with a row for each history and a column for each test.

        Returns
        -------
        pandas.DataFrame
            Labels are written as `predict` and `check` read them. A missing entry is NaN.

        Examples
        --------
        >>> import psrviz
        >>> Z = psrviz.discover("tiger").iterations[0].to_frame()
        >>> print(Z.loc["listen hear-left", "listen hear-left"].round(3))
        0.745
        """
        import pandas as pd  # slow to import

        if self.rows * self.columns > MAX_FRAME_CELLS:
            raise InputError(f"This Z has more than {MAX_FRAME_CELLS:,} cells.")
        write = self.tests.alphabet.write
        return pd.DataFrame(
            self.entries(np.arange(self.rows), np.arange(self.columns)),
            pd.Index([write(history) or NULL for history in self.histories], name="history"),
            pd.Index(list(map(write, self.tests)), name="test"),
        )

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
            entries=rules.entries(z),
        )
        yield last, z
        if not (last.grew and last.invertible):
            return
        del z  # frees it before the next one is filled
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
