"""A POMDP's probabilities, held sparsely and exactly as they were given."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from psrviz.arrays import Bools, Floats, Ints
from psrviz.errors import InputError, counted, quoted

MAX_MEMBERS = {"states": 20_000, "actions": 1_000, "observations": 20_000}
MAX_ROWS = 2_000_000
"""States × actions."""
MAX_ENTRIES = 20_000_000
ROW_TOLERANCE = 1e-3
"""How far from 1 a row's sum may be, and still be taken for rounded."""

Number = str | int | float | Fraction
"""A probability as it was given. A string is a decimal or a fraction from a file."""


def as_float(number: Number) -> float:
    if isinstance(number, str) and "/" in number:
        number = Fraction(number)
    try:
        return float(number)
    except OverflowError:
        return np.inf


def check_members(kind: str, count: int, line: int | None = None) -> None:
    if count > MAX_MEMBERS[kind]:
        raise InputError(f"{count:,} {kind} are past the limit of {MAX_MEMBERS[kind]:,}.", line)


def check_rows(count: int, line: int | None = None) -> None:
    if count > MAX_ROWS:
        raise InputError(f"States × actions is {count:,}, past the limit of {MAX_ROWS:,}.", line)


def check_entries(count: int, line: int | None = None) -> None:
    if count > MAX_ENTRIES:
        raise InputError(f"The model passes the limit of {MAX_ENTRIES:,} probabilities.", line)


@dataclass(frozen=True)
class Distributions:
    """The non-zero entries of a table whose rows are distributions, sorted by row."""

    row: Ints
    column: Ints
    number: Ints
    """Index into `numbers`, since most tables repeat a few values."""
    numbers: Sequence[Number]

    @cached_property
    def given(self) -> Floats:
        return np.array([as_float(number) for number in self.numbers])[self.number]

    def scaled(self) -> Floats:
        """The entries, with each row scaled to sum to 1."""
        return self.given / np.bincount(self.row, self.given)[self.row]

    def fractions(self) -> NDArray[Any]:
        """`scaled`, in exact arithmetic."""
        entries = np.array([Fraction(self.numbers[n]) for n in self.number.tolist()], object)
        sums = np.zeros(self.row[-1] + 1, object)
        np.add.at(sums, self.row, entries)
        return entries / sums[self.row]

    def take(self, rows: Ints) -> "Distributions":
        """The table whose row i is row rows[i] of this one."""
        row, entry = join(rows, self.row)
        return Distributions(row, self.column[entry], self.number[entry], self.numbers)

    def check(
        self, needed: Bools, subject: Callable[[int], str], lines: Ints | None = None
    ) -> list[str]:
        """Refuse a row that is no distribution, and return a note if some were only rounded.

        A row that is not `needed` may be empty. `lines` has the line of a file that set each row.
        """
        sums = np.bincount(self.row, self.given, len(needed))
        off = np.where(needed | (sums > 0), np.abs(sums - 1), 0)
        for row in np.flatnonzero(off > ROW_TOLERANCE * (1 + 1e-9))[:1]:
            line = None if lines is None else int(lines[row])
            if line == 0:
                raise InputError(f"There are no {subject(row)}.")
            reason = f"The {subject(row)} are wrong: the row sums to {sums[row]:.6g}, not 1."
            raise InputError(reason, line)
        if rounded := int(np.count_nonzero(off > 1e-12)):
            row = int(off.argmax())
            place = "" if lines is None else f" (line {lines[row]})"
            return [
                f"Scaled {counted(rounded, 'rounded row')} to sum to 1. Furthest off, "
                f"by {off[row]:.1g}: the {subject(row)}{place}."
            ]
        return []


@dataclass(frozen=True)
class Arcs:
    """Every (action, source, target, observation) that can happen, sorted by step."""

    action: Ints
    source: Ints
    target: Ints
    observation: Ints
    transition: Ints
    """The entry of the transition table that gives each arc its first factor."""
    emission: Ints
    """The entry of the observation table that gives it its second."""


@dataclass(frozen=True)
class Tables:
    """The start, T and O of a model with `size` states."""

    size: int
    start: Distributions
    transitions: Distributions
    """Row a × size + s holds P(s' | s, a)."""
    emissions: Distributions
    """Row a × size + s' holds P(o | a, s'). With `on_arcs`, row i belongs to transition i."""
    on_arcs: bool = False

    @cached_property
    def entering(self) -> Ints:
        """a × size + s' for each transition."""
        return self.transitions.row // self.size * self.size + self.transitions.column

    def check(
        self,
        actions: Sequence[str],
        states: Sequence[str],
        lines: Sequence[Ints | None] = (None, None, None),
    ) -> list[str]:
        """Check every row of the three tables, and return the notes."""
        rows = len(actions) * self.size
        notes = self.start.check(np.ones(1, bool), lambda _: "start probabilities", lines[0])
        notes += self.transitions.check(
            np.ones(rows, bool),
            lambda row: describe_row("transition", row, actions, states),
            lines[1],
        )
        if self.on_arcs:
            needed, named = np.ones(len(self.entering), bool), self.entering
        else:
            needed, named = np.bincount(self.entering, minlength=rows) > 0, np.arange(rows)
        return notes + self.emissions.check(
            needed,
            lambda row: describe_row("observation", int(named[row]), actions, states),
            lines[2],
        )

    @cached_property
    def arcs(self) -> Arcs:
        moves, emissions = self.transitions, self.emissions
        action, source = np.divmod(moves.row, self.size)
        rows = np.arange(len(moves.row)) if self.on_arcs else self.entering
        move, emission = join(rows, emissions.row)
        order = np.lexsort((emissions.column[emission], action[move]))
        move, emission = move[order], emission[order]
        observation = emissions.column[emission]
        return Arcs(action[move], source[move], moves.column[move], observation, move, emission)

    @cached_property
    def weights(self) -> Floats:
        """P(s', o | s, a) for each arc."""
        arcs = self.arcs
        return self.transitions.scaled()[arcs.transition] * self.emissions.scaled()[arcs.emission]


def describe_row(kind: str, row: int, actions: Sequence[str], states: Sequence[str]) -> str:
    """Row a × size + s of T or O, as a message names it."""
    a, s = divmod(row, len(states))
    return f"{kind} probabilities for action {quoted(actions[a])} and state {quoted(states[s])}"


def join(keys: Ints, in_order: Ints) -> tuple[Ints, Ints]:
    """Every pair (i, j) with keys[i] == in_order[j]."""
    keys = keys.astype(in_order.dtype)
    first = np.searchsorted(in_order, keys)
    counts = np.searchsorted(in_order, keys, side="right") - first
    check_entries(int(counts.sum()))
    i = np.repeat(np.arange(len(keys)), counts)
    j = np.arange(len(i)) + np.repeat(first - np.cumsum(counts) + counts, counts)
    return i.astype(np.int32), j.astype(np.int32)
