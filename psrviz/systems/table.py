"""A sparse table of probabilities, written statement by statement. The last write wins."""

import re
from array import array
from fractions import Fraction

import numpy as np

from psrviz.arrays import Ints
from psrviz.errors import InputError, quoted
from psrviz.systems.distributions import ROW_TOLERANCE, Distributions, check_entries

NUMBER = re.compile(r"[+-]?((\d+\.?\d*|\.\d+)([eE][+-]?0*\d{1,3})?|\d+/0*[1-9]\d*)", re.ASCII)
ZERO = 0


def is_number(word: str) -> bool:
    return len(word) < 400 and NUMBER.fullmatch(word) is not None


class Numerals(dict[str, int]):
    """Gives each distinct numeral an index, so that it is checked once and kept as written."""

    def __init__(self) -> None:
        super().__init__()
        self.written = ["0"]

    def __missing__(self, word: str) -> int:
        if not is_number(word):
            hint = " Write decimals with a point, and spaces between numbers."
            reason = f"Expected a probability, not {quoted(word)}."
            raise InputError(reason + hint if "," in word else reason)
        value = Fraction(word) if "/" in word else float(word)
        if not 0 <= value <= 1 + ROW_TOLERANCE:
            fault = "negative" if value < 0 else "above 1"
            raise InputError(f"The probability {quoted(word)} is {fault}.")
        self[word] = len(self.written) if value else ZERO
        if value:
            self.written.append(word)
        return self[word]


class Table:
    """Writes are only recorded and counted, so a model past the limit costs no memory."""

    def __init__(self, height: int, width: int, numerals: Numerals) -> None:
        self.width = width
        self.numerals = numerals
        self.lines = np.zeros(height, int)
        """The line that last wrote to each row."""
        self._replaced = np.zeros(height, np.int32)
        self._cells = array("i")
        self._blocks: list[tuple[Ints, Ints, Ints, int]] = []
        self._writes = 0
        self._entries = 0

    def set_cell(self, row: int, column: int, number: int, line: int) -> None:
        self._writes += 1
        self._cells.extend((row, column, number, self._writes))
        self.lines[row] = line

    def set_cells(self, rows: Ints, columns: Ints, numbers: Ints, line: int) -> None:
        """The three arrays broadcast against each other."""
        self._writes += 1
        self._entries += max(np.broadcast(rows, columns, numbers).size, rows.size)
        check_entries(self._entries, line)
        self._blocks.append((rows, columns, numbers, self._writes))
        self.lines[rows] = line

    def replace_rows(self, rows: Ints, columns: Ints, numbers: Ints, line: int) -> None:
        """As `set_cells`, with the rest of those rows set to 0."""
        self.set_cells(rows, columns, numbers, line)
        self._replaced[rows] = self._writes

    def resolve(self) -> Distributions:
        parts = [np.reshape(self._cells, (-1, 4)).T.astype(np.int32)]
        parts += [np.array(np.broadcast_arrays(*b), np.int32).reshape(4, -1) for b in self._blocks]
        cells = np.hstack(parts)
        row, column, number, write = cells[:, cells[3] >= self._replaced[cells[0]]]
        place = row.astype(np.int64) * self.width + column
        order = np.lexsort((write, place))
        kept = order[(np.diff(place[order], append=-1) != 0) & (number[order] != ZERO)]
        return Distributions(row[kept], column[kept], number[kept], self.numerals.written)
