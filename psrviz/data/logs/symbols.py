"""From the cells of a column to symbols. A symbol is text, even if it looks like a number."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from unicodedata import normalize

import numpy as np
import pandas as pd

from psrviz.arrays import Floats, Ints
from psrviz.data.episodes import MAX_SYMBOLS
from psrviz.errors import InputError, listed, quoted

MOST_LEVELS = 20
"""A column with more distinct numbers, not all of them whole, is continuous."""

REWARD_RANGES = 5
"""Suggested for continuous rewards."""

JOINER = "/"

_GUARDED = re.compile(r"'+[-=+@].*", re.DOTALL)


@dataclass(frozen=True)
class Symbols:
    """A column as indices into its distinct names."""

    names: Sequence[str]
    codes: Ints

    def sorted(self) -> "Symbols":
        """Only the names in use, with numbers in their own order."""
        used = np.flatnonzero(np.bincount(self.codes)).tolist()
        used.sort(key=lambda i: _natural(self.names[i]))
        places = np.zeros(len(self.names), np.int32)
        places[used] = np.arange(len(used))
        return Symbols([self.names[i] for i in used], places[self.codes])

    def paired(self, other: "Symbols") -> "Symbols":
        codes, pairs = pd.factorize(self.codes.astype(int) * len(other.names) + other.codes)
        check_symbols("The chosen columns together have", len(pairs))
        first, second = divmod(pairs, len(other.names))
        names = [
            self.names[i] + JOINER + other.names[j] for i, j in zip(first, second, strict=True)
        ]
        if len(set(names)) < len(names):
            raise InputError(f"Joined by {JOINER}, two different observations get the same name.")
        return Symbols(names, codes)


def texts(cells: pd.Series) -> Symbols:
    """Each cell without the space around it. A missing value is the empty text."""
    try:
        codes, values = pd.factorize(cells, use_na_sentinel=False)
    except TypeError:  # cells that hold lists or arrays
        codes, values = pd.factorize(cells.map(text_of))
    return Symbols([text_of(value) for value in values], codes)


def text_of(value: object) -> str:
    if isinstance(value, str):
        text = value.strip()
        return text[1:] if _GUARDED.fullmatch(text) else text  # as `to_csv` guards a formula
    if isinstance(value, dict):
        return JOINER.join(map(text_of, value.values()))
    if isinstance(value, tuple | list | np.ndarray):
        return JOINER.join(map(text_of, value.ravel() if isinstance(value, np.ndarray) else value))
    if pd.isna(value):
        return ""
    # pandas holds whole numbers as floats as soon as one is missing.
    return str(int(value) if isinstance(value, float | np.floating) and value % 1 == 0 else value)


def numbers(names: Sequence[str], decimal_comma: bool) -> Floats:
    """NaN for a name that is not a number."""
    cells = pd.Series(names, dtype=str)
    cells = cells.str.replace(",", ".") if decimal_comma else cells
    return pd.to_numeric(cells, errors="coerce").to_numpy(float)


def cut(values: Floats, points: Sequence[float]) -> Symbols:
    """A number on a cut belongs to the range above it."""
    marks = [f"{point:.12g}" for point in points]
    names = [f"<{marks[0]}", *map("..".join, pairwise(marks)), f">={marks[-1]}"]
    return Symbols(names, np.searchsorted(points, values, side="right"))


def with_means(ranges: Symbols, values: Floats) -> tuple[Symbols, dict[str, str]]:
    """Each range in use, named by the mean of its numbers; and those names by the ranges'."""
    used, codes = np.unique(ranges.codes, return_inverse=True)
    means = _written(np.bincount(codes, values) / np.bincount(codes), 4)
    return Symbols(means, codes), dict(zip((ranges.names[i] for i in used), means, strict=True))


def _written(values: Floats, fewest: int) -> list[str]:
    """With as many digits as tell them apart."""
    tries = ([f"{value + 0:.{digits}g}" for value in values] for digits in range(fewest, 18))
    return next(names for names in tries if len(set(names)) == len(set(values)))


def one_hot(header: Sequence[str], columns: Sequence[Symbols]) -> Symbols | None:
    """The name of the column that is set, if every row has exactly one."""
    if len(columns) < 2 or not all(set(each.names) <= SET.keys() for each in columns):
        return None
    flags = np.array([np.array([SET[name] for name in each.names])[each.codes] for each in columns])
    return Symbols(header, flags.argmax(axis=0)) if (flags.sum(axis=0) == 1).all() else None


SET = {
    spelling: meaning
    for meaning, words in ((True, ("1", "1.0", "true")), (False, ("0", "0.0", "false")))
    for word in words
    for spelling in (word, word.title(), word.upper())
}
"""How a flag may be written."""


def doubts(names: Sequence[str]) -> Iterator[str]:
    """Notes on symbols that may be slips: two spellings of one, or a word for a missing value."""
    spellings = defaultdict(list)
    for name in names:
        spellings[re.sub(r"\.0*$", "", normalize("NFKC", name).casefold())].append(name)
    if alike := [name for same in spellings.values() if same[1:] for name in same]:
        yield f"These are read as different symbols: {listed(alike)}."
    if missing := [name for word in ("na", "n/a", "nan", "null") for name in spellings[word]]:
        yield f"Read as a symbol, not as a missing value: {listed(missing)}."


def check_discrete(column: str, names: Sequence[str], decimal_comma: bool, is_reward: bool) -> None:
    values = numbers(list(filter(None, names)), decimal_comma)
    if len(values) > MOST_LEVELS and np.isfinite(values).all() and (values % 1).any():
        # A plan takes the rewards of one range for equal, so two ranges would be too coarse.
        low, high = np.percentile(values, [1, 99])
        even = np.linspace(low, high, REWARD_RANGES + 1)[1:-1]
        points = np.unique(even if is_reward else np.median(values))
        raise InputError(
            f"The column {quoted(column)} holds continuous numbers, from {values.min():g} to "
            f"{values.max():g}. Cut them into ranges with the option cuts, such as "
            f"{column}={','.join(_written(points, 3))}."
        )
    check_symbols(f"The column {quoted(column)} has", len(names))


def check_symbols(subject: str, count: int) -> None:
    if count > MAX_SYMBOLS:
        raise InputError(
            f"{subject} more than {MAX_SYMBOLS:,} distinct values, which is past the limit. Group "
            "them, or cut numbers into ranges with the option cuts."
        )


def _natural(name: str) -> tuple[float, list[str], str]:
    """So that -1 comes before 2, 2 before 10, and s2 before s10."""
    number = float(name) if re.fullmatch(r"-?\d+(\.\d+)?", name) else np.inf
    return (
        number,
        [part.zfill(20) if part.isdecimal() else part for part in re.split(r"(\d+)", name)],
        name,
    )
