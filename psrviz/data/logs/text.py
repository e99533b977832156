"""Finding the table, or the lines of symbols, in a text file."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from functools import partial
from itertools import chain

import pandas as pd

from psrviz.data.episodes import check_steps
from psrviz.data.logs.columns import USUAL_NAMES, Columns, plain
from psrviz.data.logs.sequences import table_of_sequences
from psrviz.data.logs.table import ROWS_AT_ONCE, Table
from psrviz.errors import InputError, counted

SEPARATORS = "\t;,|"
SPACE = r"\s+"
HEAD_BYTES, HEAD_LINES = 200_000, 200
"""How much of a file decides its layout."""


def table_of_text(data: bytes, columns: Columns) -> Table:
    check_steps(data.count(b"\n") - HEAD_LINES)
    lines = data[:HEAD_BYTES].splitlines(keepends=True)[:HEAD_LINES]
    texts = [line.decode("utf-8-sig", "ignore").strip("\r\n") for line in lines]
    separator = _separator([text for text in texts if text.strip()])
    rows = [_fields(text, separator) for text in texts]
    filled = {i: row for i, row in enumerate(rows) if any(row)}
    if not filled:
        raise InputError("The log is empty.")
    at = _header(filled, columns.given)
    if at is None:
        return _without_header(data, separator, list(filled.values()), columns)
    # An empty last field is a separator at the end of the line.
    header = rows[at][: max(i + 1 for i, name in enumerate(rows[at]) if name)]
    width = max(map(len, rows[at:]))
    chunks = partial(_chunks, data, sum(map(len, lines[: at + 1])), at + 1, separator, width)
    title = sum(i < at for i in filled)
    notes = (f"Skipped {counted(title, 'line')} above the header.",) if title else ()
    return Table(header, chunks, decimal_comma=separator == ";", notes=notes)


def _separator(lines: list[str]) -> str:
    """The one that splits the most lines into the same number of fields."""

    def regularity(separator: str) -> tuple[int, int]:
        widths = [len(_fields(line, separator)) for line in lines]
        splits = Counter(width for width in widths if width > 1)
        if 2 * splits.total() < len(lines):
            return 0, 0
        return max(((times, width) for width, times in splits.items()), default=(0, 0))

    best = max(SEPARATORS, key=regularity)
    return best if regularity(best)[0] else SPACE


def _fields(line: str, separator: str) -> list[str]:
    delimiter = separator
    if separator == SPACE:
        line, delimiter = line.replace("\t", " ").strip(), " "
    try:
        fields = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
    except csv.Error:  # one field as long as a whole log
        fields = [line]
    return [field.strip() for field in fields]


def _header(rows: dict[int, list[str]], given: set[str]) -> int | None:
    """The line that names the columns, under any title."""
    for i, row in rows.items():
        if given and given <= set(map(plain, row)):
            return i
    known = {name for role in ("episode", "action", "observation") for name in USUAL_NAMES[role]}
    sizes = {i: sum(map(bool, row)) for i, row in rows.items()}
    usual = Counter(reversed(sizes.values())).most_common(1)[0][0]
    named = {i: len(known & _names_among(i, rows)) for i in rows}
    full = [i for i in rows if named[i] > 1 or sizes[i] >= max(usual - 1, min(usual, 2))]
    if usual == 1 and not any(named[i] > 1 for i in rows):
        full = [i for i in rows if sizes[i] == 1]
    first = max(full, key=named.__getitem__)
    if named[first]:
        return first
    # Names that nobody has mentioned make a header only if they are not symbols themselves.
    below = [cell for i, row in rows.items() if i > first for cell in row]
    names = list(filter(None, rows[first]))
    is_header = below and len(set(names)) == len(names) and set(names).isdisjoint(below)
    return first if is_header and not all(map(_is_number, names)) else None


def _names_among(at: int, rows: dict[int, list[str]]) -> set[str]:
    """The fields of a row that are not symbols: those come again, in their row or in another."""
    row = rows[at]
    # A header may be repeated whole, where files were joined.
    others = (other for i, other in rows.items() if i != at and (other != row or len(row) == 1))
    times = Counter(chain(row, *others))
    return {plain(field) for field in row if times[field] == 1}


def _is_number(text: str) -> bool:
    return bool(re.fullmatch(r"[-+]?[\d.]+", text))


def _without_header(data: bytes, separator: str, head: list[list[str]], columns: Columns) -> Table:
    """One line of symbols, one symbol to a line, or one episode to a line."""
    widths = {len(list(filter(None, row))) for row in head}
    is_table = len(head) > 1 and len(widths) == 1 and max(widths) > 1
    if is_table and not columns.wide and (separator != SPACE or max(widths) < 5):
        raise InputError(
            "The table has no header. Add a first line such as episode,action,observation or, if "
            "each row is a whole episode, use the option wide."
        )
    check_steps(data.count(b" " if separator == SPACE else separator.encode()) - HEAD_BYTES)
    lines = data.decode("utf-8-sig").splitlines()
    rows = [row for row in (_fields(line, separator) for line in lines) if any(row)]
    if widths != {1}:
        note = ("Each line is read as one episode.",) if len(rows) > 1 else ()
        return table_of_sequences(rows, note, padded=True)
    if len(rows) == 1:
        return table_of_sequences([list(rows[0][0])], ("Each character is read as one symbol.",))
    if any(len(list(filter(None, row))) > 1 for row in rows):
        raise InputError("Most lines have one symbol, and some have more. Add a header.")
    return table_of_sequences([["".join(row) for row in rows]])


def _chunks(
    data: bytes, offset: int, skipped: int, separator: str, width: int
) -> Iterator[pd.DataFrame]:
    """Every cell as text, with the line numbers as the index."""
    file = io.BytesIO(data)
    file.seek(offset)
    try:
        for chunk in pd.read_csv(
            file,
            sep=separator,
            names=range(width + 1),  # one to spare, in which a field too many will show
            index_col=False,
            dtype=object,
            na_filter=False,
            skip_blank_lines=False,
            skipinitialspace=True,
            chunksize=ROWS_AT_ONCE,
        ):
            yield chunk.set_axis(chunk.index + skipped + 1)
    except pd.errors.EmptyDataError:
        return
    except pd.errors.ParserError as error:
        where = re.search(r"(line|row) (\d+)", str(error))
        line = where and int(where[2]) + skipped + (where[1] == "row")
        reason = "A quote is not closed." if "EOF" in str(error) else "There are too many fields."
        raise InputError(reason, line) from None
