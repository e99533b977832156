"""Reading a log from a text file: as a table if it has a header, or else as lines of symbols.

A line that holds the expected column names is a header. So is a first line of names that never
occur again below it. In a file of one column, however, such a line is more often a step, such as
"login", so it counts as a header only if numbers follow it or the file is named .csv or .tsv.
"""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate

import numpy as np

from psrviz.data.episodes import check_steps
from psrviz.data.logs.columns import Columns, plain
from psrviz.data.logs.sequences import may_be_phrases, table_of_sequences
from psrviz.data.logs.symbols import WORDS_FOR_MISSING
from psrviz.data.tables.delimited import (
    SPACES,
    WHOLE_LINE,
    Layout,
    fields,
    layout_of,
    pieces,
    table_of_text,
)
from psrviz.data.tables.table import Table
from psrviz.errors import InputError, quoted

_BLANK_LINE = re.compile(rb"\S[ \t]*(?:\r?\n[ \t]*){2,}\S")

_FASTA_LETTER_PERCENT, _FASTA_TITLE_BYTES = 90, 100
"""For estimating the steps in a FASTA file, so that a huge one is refused before it is parsed. The
estimate is _FASTA_LETTER_PERCENT percent of its bytes (the rest allows for line ends), less
_FASTA_TITLE_BYTES for each title line."""

_BYTES_PER_SPARE_SEPARATOR = 100
"""A margin for estimating the steps in a file of symbols, so that a huge one is refused before
parsing. The estimate is the number of separators, less the file's size in bytes divided by this.
It is not used if the separator is a space."""


def table_of_log_text(data: bytes, name: str, columns: Columns) -> Table:
    """Parse a text file as a table, as FASTA or as lines of symbols. `name` is the file's name."""
    layout = layout_of(data, columns.is_header)
    if layout.is_named and not _header_is_data(layout, columns):
        return _noting_blank_lines(data, table_of_text(data, layout))
    layout = layout_of(data)
    rows = list(layout.rows.values())
    if re.match(r">.*\n[A-Za-z*-]{2,}\s*$", "\n".join(filter(None, layout.head)), re.MULTILINE):
        return _fasta(data)
    _refuse_counted_lines(rows, columns)
    if _has_header(layout):
        return _noting_blank_lines(data, table_of_text(data, layout))
    is_one_column = all(sum(map(bool, row)) == 1 for row in rows)
    is_spaced = layout.separator == SPACES
    if len(rows) > 1 and not columns.wide:
        if is_one_column or (is_spaced and may_be_phrases(rows)):
            whole_lines = Layout(layout.head, WHOLE_LINE, min(layout.rows))
            if _has_one_column_header(whole_lines, name, columns):
                note = f"The first line, {quoted(whole_lines.names[0])}, is read as a header."
                return _noting_blank_lines(data, table_of_text(data, whole_lines), note)
        if not is_one_column:
            _refuse_ambiguous_lines(rows, is_spaced)
    return _lines_of_symbols(data, layout, is_one_column)


def _header_is_data(layout: Layout, columns: Columns) -> bool:
    """Whether the line that matched a usual column name, such as "obs", is really data.

    In a file of one column, the line is data if a line above it occurs again below it. With several
    columns, it is data if the usual name also occurs in other rows. If the user named any column,
    the line is always taken as the header.
    """
    if columns.names:
        return False
    others = {cell for row in layout.rows.values() if row != layout.names for cell in row}
    if len(layout.names) == 1:
        above = [row for at, row in layout.rows.items() if at < layout.header_line]
        return any(row in layout.below and row != ["```"] for row in above)
    return columns.is_header(sorted(others.intersection(layout.names)))


def _has_header(layout: Layout) -> bool:
    """Whether a table of several columns has a header, judged by comparison with the later rows."""
    names, below = list(filter(None, layout.names)), layout.below
    if layout.has_row_names:
        return _are_names(names, below)
    if len(layout.names) < 2 or not below:
        return False
    if layout.separator == SPACES and any(len(row) != len(names) for row in below):
        return False
    return _are_names(names, [row for row in below if row != layout.names])


def _are_names(names: Sequence[str], below: Sequence[Sequence[str]]) -> bool:
    """Whether `names` could be a header: distinct, not all numbers, and absent from `below`."""
    is_new = set(names).isdisjoint(cell for row in below for cell in row)
    return is_new and bool(below) and len(set(names)) == len(names) and not _are_numbers(names)


def _are_numbers(texts: Sequence[str]) -> bool:
    """Whether every text looks like a number, apart from words for a missing value."""
    known = (text for text in texts if text.lower() not in WORDS_FOR_MISSING)
    return all(re.fullmatch(r"[-+]?[\d.,]+([eE][-+]?\d+)?", text) for text in known)


def _has_one_column_header(layout: Layout, name: str, columns: Columns) -> bool:
    """Whether the first line of a one-column file, called `name`, is a header and not a step.

    A header must not occur again, and must be above numbers or in a .csv or .tsv file.
    """
    if set(map(plain, columns.names)) - {"episode", "observation"}:
        # The user named a column that was not found. With the first line as the header, the error
        # message can suggest the right spelling.
        return True
    is_table = re.search(r"\.[ct]sv(\.gz)?$", name, re.IGNORECASE)
    is_above_numbers = _are_numbers([cell for row in layout.below for cell in row])
    return bool(is_table or is_above_numbers) and _are_names(layout.names, layout.below)


def _refuse_ambiguous_lines(rows: Sequence[Sequence[str]], is_spaced: bool) -> None:
    """Refuse a file with no header if each line could be either one step or a whole episode."""
    widths = {sum(map(bool, row)) for row in rows}
    if is_spaced and may_be_phrases(rows):
        raise InputError(
            "Each line could be one step, or an episode with spaces between its symbols. If it is "
            "a step, give the column's name as the option observation, or add a first line such "
            "as 'observation' or 'action observation'. If it is an episode, use the option wide."
        )
    if len(widths) == 1 and not is_spaced:
        raise InputError(
            "The table has no header. Add a first line such as episode,action,observation or, if "
            "each row is a whole episode, use the option wide."
        )


def _refuse_counted_lines(rows: Sequence[Sequence[str]], columns: Columns) -> None:
    """Refuse a file in the PAutomaC format, whose counts would be misread as symbols.

    In that format the first line has two counts, and each later line begins with its length.
    """
    if columns.wide or len(rows) < 2 or len(rows[0]) != 2 or not "".join(rows[0]).isdecimal():
        return
    if all(row[0] == str(len(row) - 1) for row in rows[1:]) and int(rows[0][0]) >= len(rows) - 1:
        raise InputError(
            "This is the format of PAutomaC, SPiCe and scikit-splearn, in which each line begins "
            "with its length. Remove the first line and the lengths, and use the option wide."
        )


def _fasta(data: bytes) -> Table:
    """Read FASTA: each record is an episode, and each letter is an observation."""
    check_steps(len(data) * _FASTA_LETTER_PERCENT // 100 - _FASTA_TITLE_BYTES * data.count(b">"))
    records = re.split(r"^>", "".join(pieces(data)), flags=re.MULTILINE)[1:]
    titles, _, letters = zip(*(record.partition("\n") for record in records), strict=True)
    sequences = [list("".join(each.split())) for each in letters]
    note = "The file is read as FASTA: each record is an episode, and each letter a symbol."
    return table_of_sequences(sequences, (note,), labels=titles)


def _lines_of_symbols(data: bytes, layout: Layout, is_one_column: bool) -> Table:
    """Read a file that has no header.

    With `is_one_column`, each line is one step, or each character if there is only one line.
    Otherwise each line is one episode.
    """
    _refuse_too_many_symbols(data, layout.separator)
    lines = (line for piece in pieces(data) for line in piece.split("\n") if line.strip())
    if not is_one_column:
        rows = [row for line in lines if any(row := fields(line, layout.separator))]
        note = ("Each line is read as one episode.",) if len(rows) > 1 else ()
        return table_of_sequences(rows, note, padded=True)
    # Most lines are alike, so each distinct one is split only once.
    distinct: dict[str, int] = {}
    codes = np.fromiter((distinct.setdefault(line, len(distinct)) for line in lines), np.int32)
    split = [list(filter(None, fields(line, layout.separator))) for line in distinct]
    if any(len(row) > 1 for row in split):
        raise InputError(
            "Most lines have one symbol, and some have more. If each line is one step, add the "
            "first line 'observation'."
        )
    symbols = np.array(["".join(row) for row in split], object)[codes]
    if len(symbols) == 1:
        check_steps(len(symbols[0]))
        return table_of_sequences([list(symbols[0])], ("Each character is read as one symbol.",))
    notes = []
    if (codes == 0).sum() == 1 and not _are_numbers([symbols[0]]):
        notes.append(
            f"The first line, {quoted(symbols[0])}, is read as a step. If it is a header, give it "
            "as the option observation."
        )
    return _noting_blank_lines(data, table_of_sequences([symbols]), *notes, is_one_column=True)


def _refuse_too_many_symbols(data: bytes, separator: str) -> None:
    """Refuse lines of symbols that are clearly past the limit on steps, before parsing them."""
    if separator == SPACES:
        # Aligned columns have many spaces between two symbols, so the words are counted instead.
        for words in accumulate(len(piece.split()) for piece in pieces(data)):
            check_steps(words)
    else:
        check_steps(data.count(separator.encode()) - len(data) // _BYTES_PER_SPARE_SEPARATOR)


def _noting_blank_lines(
    data: bytes, table: Table, *notes: str, is_one_column: bool = False
) -> Table:
    """Add `notes` to the table, and a warning if a file of one column has blank lines inside it.

    Blank lines are always skipped, but in such a file they may have been meant as missing
    observations.
    """
    if is_one_column or len(table.header) == 1:
        start = 0
        for _ in range(table.line_of(0) - 1 if table.line_of else 0):
            start = data.find(b"\n", start) + 1
        if _BLANK_LINE.search(data, start):
            notes += (
                "Blank lines are skipped. If they are steps that were not observed, write NA on "
                "them and give that as the option missing.",
            )
    return replace(table, notes=(*table.notes, *notes))
