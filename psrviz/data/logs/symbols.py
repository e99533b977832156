"""Turning the cells of a column into symbols. A symbol is text, even if it looks like a number."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from unicodedata import normalize

import numpy as np
import pandas as pd

from psrviz.arrays import Floats, Ints
from psrviz.data.episodes import MAX_SYMBOLS, MISSING
from psrviz.errors import InputError, listed, quoted
from psrviz.systems.observations import JOINER

MOST_LEVELS = 20
"""A column with more distinct numbers than this, not all whole, is treated as continuous."""

MIN_NUMERIC_SHARE = 0.9
"""A column is treated as continuous only if more than this share of its distinct texts are numbers.
A few words among the numbers, such as NA, do not make it discrete."""

REWARD_RANGES = 5
"""How many ranges are suggested for continuous rewards."""

_REWARD_PERCENTILES = 1, 99
"""When cuts are suggested for continuous rewards, they are evenly spaced between these two
percentiles of the distinct rewards."""

WORDS_FOR_MISSING = "na", "n/a", "#n/a", "nan", "null", "<na>", "?"
"""Words that often mean a missing value. If one is read as a symbol, a note warns the user."""

FLAGS = {
    spelling: meaning
    for meaning, words in ((True, ("1", "1.0", "true")), (False, ("0", "0.0", "false")))
    for word in words
    for spelling in (word, word.title(), word.upper())
}
"""The accepted spellings of true and false, each mapped to its value."""


@dataclass(frozen=True)
class Symbols:
    """A column of symbols: `codes[row]` indexes `names`, or is MISSING for a missing value."""

    names: Sequence[str]
    codes: Ints

    def renamed(self, names: Sequence[str]) -> "Symbols":
        """Rename symbol i to `names[i]`. Equal names merge, and an empty name means missing."""
        places, distinct = pd.factorize(np.array([name or None for name in names], object))
        return Symbols(list(distinct), np.append(places, MISSING).astype(np.int32)[self.codes])

    def sorted(self) -> "Symbols":
        """Drop the unused names and sort the rest, with numbers in numerical order."""
        used = np.flatnonzero(np.bincount(self.codes - MISSING)[1:]).tolist()
        used.sort(key=lambda i: _natural(self.names[i]))
        places = np.full(len(self.names) + 1, MISSING, np.int32)
        places[used] = np.arange(len(used))
        return Symbols([self.names[i] for i in used], places[self.codes])

    def paired(self, other: "Symbols") -> "Symbols":
        """Join two columns row by row, as in "yes/dim". A row is missing if either part is."""
        known = (self.codes != MISSING) & (other.codes != MISSING)
        codes = np.full(len(known), MISSING, np.int32)
        keys = self.codes[known].astype(int) * len(other.names) + other.codes[known]
        codes[known], pairs = pd.factorize(keys)
        first, second = divmod(pairs, max(len(other.names), 1))
        names = [
            self.names[i] + JOINER + other.names[j] for i, j in zip(first, second, strict=True)
        ]
        if len(set(names)) < len(names):
            raise InputError(f"Joined by {JOINER}, two different rows get the same name.")
        return Symbols(names, codes)


def cut(values: Floats, points: Sequence[float]) -> Symbols:
    """Replace each number by the name of its range, such as "<1", "1..4" or ">=4".

    `points` are the boundaries, in rising order. A number on a boundary belongs to the range above
    it, and NaN is missing.
    """
    marks = [f"{point:.12g}" for point in points]
    names = [f"<{marks[0]}", *map("..".join, pairwise(marks)), f">={marks[-1]}"]
    ranges = np.searchsorted(points, values, side="right")
    return Symbols(names, np.where(np.isnan(values), MISSING, ranges))


def with_means(ranges: Symbols, values: Floats) -> tuple[Symbols, dict[str, str]]:
    """Rename each range from `cut` to the mean of the `values` that fall in it.

    Returns the renamed column, and a map from old names to new. Empty ranges are dropped.
    """
    known = ranges.codes != MISSING
    used, codes = np.unique(ranges.codes[known], return_inverse=True)
    means = _distinct_texts(np.bincount(codes, values[known]) / np.bincount(codes), 4)
    renaming = dict(zip((ranges.names[i] for i in used), means, strict=True))
    return ranges.renamed([renaming.get(name, "") for name in ranges.names]), renaming


def _distinct_texts(values: Floats, min_digits: int) -> list[str]:
    """Format numbers with enough significant digits to tell them apart, `min_digits` or more."""
    attempts = ([f"{value + 0:.{digits}g}" for value in values] for digits in range(min_digits, 18))
    return next(names for names in attempts if len(set(names)) == len(set(values)))


def one_hot(header: Sequence[str], columns: Sequence[Symbols]) -> Symbols | None:
    """Merge one-hot columns into one, whose symbol is the name of the column that is set.

    `header` has the columns' names. Returns None unless there are several columns, all of flags,
    and exactly one flag is set in every row that has no missing value.
    """
    if len(columns) < 2 or not all(set(each.names) <= FLAGS.keys() for each in columns):
        return None
    flags = np.array([np.array([*map(FLAGS.get, each.names), 0])[each.codes] for each in columns])
    known = np.all([each.codes != MISSING for each in columns], axis=0)
    if (flags.sum(axis=0)[known] != 1).any():
        return None
    return Symbols(header, np.where(known, flags.argmax(axis=0), MISSING))


def doubts(names: Sequence[str], kind: str = "symbols") -> Iterator[str]:
    """Notes on likely mistakes: two spellings of one name, or a word such as NA as a symbol."""
    spellings = defaultdict(list)
    for name in names:
        spellings[re.sub(r"\.0*$", "", normalize("NFKC", name).casefold())].append(name)
    if alike := [name for same in spellings.values() if same[1:] for name in same]:
        yield f"These are read as different {kind}: {listed(alike)}."
    missing = [name for word in WORDS_FOR_MISSING for name in spellings[word]]
    if missing and kind == "symbols":
        yield (
            f"Read as a symbol, not as a missing value: {listed(missing)}. The option missing "
            "changes that."
        )


def check_discrete(column: str, values: Floats, is_reward: bool) -> None:
    """Refuse a column that has too many symbols or holds continuous numbers.

    `values` has the number for each distinct text of the column, or NaN if the text is not a
    number. For continuous numbers, the message suggests where to cut them.
    """
    numbers = values[np.isfinite(values)]
    if len(numbers) > max(MOST_LEVELS, MIN_NUMERIC_SHARE * len(values)) and (numbers % 1).any():
        # Suggest one cut at the median, or several cuts for a reward. Rewards need finer ranges,
        # because planning treats all the rewards in one range as equal.
        low, high = np.percentile(numbers, _REWARD_PERCENTILES)
        even = np.linspace(low, high, REWARD_RANGES + 1)[1:-1]
        points = np.unique(even if is_reward else np.median(numbers))
        raise InputError(
            f"The column {quoted(column)} holds continuous numbers, from {numbers.min():g} to "
            f"{numbers.max():g}. Cut them into ranges with the option cuts, such as "
            f"{column}={','.join(_distinct_texts(points, 3))}."
        )
    check_symbols(f"The column {quoted(column)} has", len(values))


def check_symbols(subject: str, count: int) -> None:
    """Refuse a `count` above MAX_SYMBOLS. `subject` opens the message, as in "The column x has"."""
    if count > MAX_SYMBOLS:
        raise InputError(
            f"{subject} more than {MAX_SYMBOLS:,} distinct values, which is past the limit. Group "
            "them, or cut numbers into ranges with the option cuts."
        )


def _natural(name: str) -> tuple[float, list[str], str]:
    """A sort key that puts -1 before 2, 2 before 10, and s2 before s10."""
    number = float(name) if re.fullmatch(r"-?\d+(\.\d+)?", name) else np.inf
    return (
        number,
        [part.zfill(20) if part.isdecimal() else part for part in re.split(r"(\d+)", name)],
        name,
    )
