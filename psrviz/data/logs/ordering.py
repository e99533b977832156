"""Grouping a table's rows into episodes, and putting each episode in order."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from psrviz.arrays import Bools, Floats, Ints
from psrviz.data.logs.rows import Column
from psrviz.data.tables import cells
from psrviz.errors import listed, quoted

MOST_NAMED = 3
"""The most gaps in the order column that a note lists one by one."""

_SPACING_DECIMALS = 9
"""Spacings between rows count as equal if they agree when rounded to this many decimal places."""


class Key(NamedTuple):
    """A column by which the rows are sorted.

    `values` has a number for each row, which is in microseconds since 1970 if `is_time`.
    """

    column: Column
    values: Floats
    is_time: bool

    @classmethod
    def of(cls, column: Column, dates: str) -> "Key":
        """Parse the column as numbers or as times, whichever fits more of its distinct texts."""
        values, is_time = column.require("place in the order").distinct_numbers(), False
        if np.isnan(values).any():
            times = cells.microseconds(column.texts, dates)
            is_time = bool(np.isfinite(times).sum() > np.isfinite(values).sum())
            values = times if is_time else values
        expected = "a date or a time" if is_time else "a number, a date or a time"
        column.refuse(~np.isfinite(values), expected)
        return cls(column, values[column.codes], is_time)

    def text(self, row: int) -> str:
        """The row's cell as it was written."""
        return str(self.column.texts.iloc[self.column.codes[row]])


def arranged(
    episode: Ints, ended: Bools, keys: Sequence[Key], notes: list[str]
) -> tuple[Ints, Ints]:
    """Sort the rows by episode and then by `keys`, and find where each episode begins.

    `episode` has each row's episode number, and `ended` marks the rows after which a new episode
    begins. Returns `(order, bounds)`: episode i is the rows `order[bounds[i]:bounds[i + 1]]`.
    Messages for the user are appended to `notes`.
    """
    order = np.argsort(episode, kind="stable")
    if (np.diff(episode) < 0).any():
        notes.append("The rows are grouped by episode.")
    if keys:
        by_keys = np.lexsort((*(key.values for key in reversed(keys)), episode))
        if not np.array_equal(by_keys, order):
            order = by_keys
            names = listed(key.column.name for key in keys)
            notes.append(f"Each episode is put in the order of {names}.")
    ends = (np.diff(episode[order]) != 0) | ended[order][:-1]
    if keys:
        # Look for ties and gaps between consecutive rows of an episode that agree on every key
        # except perhaps the last.
        pairs = np.all([~ends, *(np.diff(key.values[order]) == 0 for key in keys[:-1])], axis=0)
        earlier, later = order[:-1][pairs], order[1:][pairs]
        notes += (
            *_notes_on_ties(keys[-1], earlier, later),
            *_notes_on_gaps(keys[-1], earlier, later),
        )
    return order, np.concatenate([[0], np.flatnonzero(ends) + 1, [len(order)]])


def _notes_on_ties(key: Key, earlier: Ints, later: Ints) -> Iterator[str]:
    """Report consecutive rows with equal keys: by a note for times, by an error for step numbers.

    `earlier[i]` and `later[i]` are a pair of consecutive rows.
    """
    if not (tied := later[key.values[earlier] == key.values[later]]).size:
        return
    table, row = key.column.table, key.column.rows[tied[0]]
    if not key.is_time:
        raise table.fault(
            f"Step {key.values[tied[0]]:g} comes twice in one episode. Name every column that "
            "tells episodes apart in the option episode, or give - as the option order.",
            row,
        )
    yield (
        f"Rows of one episode with the same {quoted(key.column.name)} keep the order that they "
        f"came in: {len(tied):,}, starting with {table.where(row)}."
    )


def _notes_on_gaps(key: Key, earlier: Ints, later: Ints) -> Iterator[str]:
    """Yield a note if rows seem to be absent between the consecutive rows `earlier` and `later`.

    If at least half of the pairs have the same spacing, that spacing is the usual one. A spacing
    that rounds to two or more times the usual one is taken to be a gap.
    """
    spacings = key.values[later] - key.values[earlier]
    if not spacings.size:
        return
    counts = pd.Series(spacings).round(_SPACING_DECIMALS).value_counts()
    usual = counts.index[counts == counts.iloc[0]].min()
    if usual == 0 or 2 * counts.iloc[0] < len(spacings):
        return
    # Rounding allows for months of unequal lengths, and for a change of the clocks.
    absent = np.round(spacings / usual).astype(int) - 1
    if not (gaps := np.flatnonzero(absent > 0)).size:
        return

    def spelled(gap: int) -> str:
        low, count = key.values[earlier[gap]], absent[gap]
        if key.is_time:
            return f"{count:,} between {key.text(earlier[gap])} and {key.text(later[gap])}"
        first, last = f"{low + usual:.12g}", f"{low + count * usual:.12g}"
        return first if count == 1 else f"{first} {'and' if count == 2 else 'to'} {last}"

    more = f"; … ({absent[gaps].sum():,} in all)" if len(gaps) > MOST_NAMED else ""
    yield (
        f"Some values of {quoted(key.column.name)} are absent: "
        f"{'; '.join(map(spelled, gaps[:MOST_NAMED]))}{more}. The rows on either side are read as "
        "neighbours. If the system moved meanwhile, add a row with an empty observation for each."
    )
