"""A table from any source, whose columns are read only when they are asked for."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from psrviz.data.tables.cells import text_of
from psrviz.errors import InputError

ROWS_AT_ONCE = 250_000
"""Rows in one chunk. This bounds the memory that cells take while they are Python strings."""


@dataclass(frozen=True)
class Table:
    """A header, and a function that reads the columns on request.

    A column is identified by its *place*, which is its index in the header. Rows are numbered from
    0.
    """

    header: Sequence[str]
    chunks: Callable[[Sequence[int]], Iterable[pd.DataFrame]]
    """Reads the columns at the given places, some rows at a time."""
    line_of: Callable[[int], int] | None = None
    """Maps a row to its line number in the file. None unless it is a text file or a spreadsheet."""
    separator: str = ""
    has_header: bool = True
    """False if psrviz made the table from sequences, so that the user has no columns to choose."""
    notes: tuple[str, ...] = ()

    @classmethod
    def of(cls, frame: pd.DataFrame) -> "Table":
        """The table of a data frame. An index that has a name counts as a column."""
        if any(frame.index.names):
            frame = frame.reset_index(allow_duplicates=True)

        def chunks(places: Sequence[int]) -> Iterable[pd.DataFrame]:
            starts = range(0, len(frame), ROWS_AT_ONCE)
            parts = (frame.iloc[start : start + ROWS_AT_ONCE, list(places)] for start in starts)
            return numbered(parts, places)

        return cls(list(map(text_of, frame.columns)), chunks)

    def cells(self) -> pd.DataFrame:
        """Every cell as text with no space around it, without the rows that are wholly empty."""
        places = range(len(self.header))
        chunks = [chunk.astype(object).map(text_of) for chunk in self.chunks(places)]
        cells = pd.concat(chunks) if chunks else pd.DataFrame(columns=places)
        return cells[(cells != "").any(axis=1)]

    def where(self, row: int) -> str:
        """Describe a row for the user: "line 12" of a file, or "row 11" of a data frame."""
        return f"line {self.line_of(int(row)):,}" if self.line_of else f"row {row + 1:,}"

    def fault(self, reason: str, row: int) -> InputError:
        """The error to raise for something wrong in a row."""
        if self.line_of:
            return InputError(reason, self.line_of(int(row)))
        return InputError(f"Row {row + 1:,}: {reason}")


def numbered(chunks: Iterable[pd.DataFrame], places: Sequence[int]) -> Iterable[pd.DataFrame]:
    """Label the columns of each chunk by `places`, and number the rows from 0 across chunks."""
    first = 0
    for chunk in chunks:
        yield chunk.set_axis(list(places), axis=1).set_axis(np.arange(len(chunk)) + first)
        first += len(chunk)
