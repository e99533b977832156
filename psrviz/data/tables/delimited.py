"""Reading a table from delimited text, such as CSV.

The separator is the tab, semicolon, comma or bar that splits the most lines into the same number of
fields, or else spaces. The header is the line that holds the names that the caller expects, or else
the first line that is as wide as the rows. pandas reads everything below it.
"""

import csv
import io
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import chain, islice

import pandas as pd

from psrviz.data.tables.cells import text_of
from psrviz.data.tables.table import ROWS_AT_ONCE, Table, numbered
from psrviz.errors import InputError, counted
from psrviz.systems.files import decoded

SEPARATORS = "\t;,|"
SPACES = " "
WHOLE_LINE = "\x1f"
"""A separator that keeps each line whole, for a table of one column. It is a control character that
ordinary text does not contain."""

HEAD_LINES = 200
"""How many lines are looked at to find the separator and the header."""

PIECE_BYTES = 2_000_000
"""A file is decoded about this many bytes at a time, to avoid holding a second copy of it."""

MAX_LINE_MEGABYTES = 100
"""The longest line that is accepted. Splitting a line takes several copies of it in memory."""

IsHeader = Callable[[Sequence[str]], bool]
"""A function that says whether a line's fields include the column names that are expected."""


@dataclass(frozen=True)
class Layout:
    """How a text file is split, and where its header is."""

    head: Sequence[str]
    """The first lines of the file."""
    separator: str
    header_line: int = 0
    """The index of the header in `head`."""
    is_named: bool = False
    """Whether the header was recognised by its column names, and not guessed from its width."""

    @cached_property
    def rows(self) -> dict[int, list[str]]:
        """The fields of each nonempty line, by its index in `head`, less trailing empty fields."""
        rows = (fields(line, self.separator) for line in self.head)
        return {at: row[: _width(row)] for at, row in enumerate(rows) if any(row)}

    @property
    def names(self) -> list[str]:
        """The column names in the header."""
        return self.rows[self.header_line]

    @property
    def below(self) -> list[list[str]]:
        """The rows of `head` that come after the header."""
        return [row for at, row in self.rows.items() if at > self.header_line]

    @property
    def has_row_names(self) -> bool:
        """Whether the first column holds row names and has no heading, as in R's write.table."""
        lines = [self.head[at] for at in self.rows if at > self.header_line]
        firsts = [row[0] for row in self.below]
        are_counted = firsts == [str(i + 1) for i in range(len(firsts))]
        are_quoted = len(set(firsts)) == len(firsts) and all(line[0] == '"' for line in lines)
        widths = {len(fields(line, self.separator)) for line in lines}
        is_wider = widths == {len(self.names) + 1} == {max(map(len, self.below), default=0)}
        return is_wider and (are_counted or are_quoted)


def layout_of(data: bytes, is_header: IsHeader | None = None) -> Layout:
    """Find a file's separator and header, by the rules in this module's docstring."""
    head = [line[:PIECE_BYTES] for line in next(pieces(data), "").split("\n")[:HEAD_LINES]]
    likely = _regular_separator([line for line in head if line.strip()])
    if not Layout(head, likely).rows:
        raise InputError("The file is empty.")
    for separator in dict.fromkeys((likely, WHOLE_LINE, SPACES, *SEPARATORS) if is_header else ()):
        rows = Layout(head, separator).rows
        if named := [at for at, row in rows.items() if is_header and is_header(row)]:
            # A title line may contain an expected name too, so take the widest matching line.
            layout = Layout(head, separator, max(named, key=lambda at: len(rows[at])), True)
            is_split = len(fields(head[layout.header_line], separator)) > 1
            if is_split or layout.has_row_names:
                return layout
            return Layout(head, WHOLE_LINE, layout.header_line, True)
    rows = Layout(head, likely).rows
    widths = Counter(sorted(map(len, rows.values()), reverse=True))
    width = max(widths.most_common(1)[0][0], min(2, max(widths)) if likely != SPACES else 1)
    layouts = (Layout(head, likely, at) for at in rows)
    return next(each for each in layouts if len(each.names) >= width or each.has_row_names)


def table_of_text(data: bytes, layout: Layout) -> Table:
    """The table in a text file with this layout. Its rows are parsed only when requested."""
    header, notes = layout.names, []
    if title_lines := sum(at < layout.header_line for at in layout.rows):
        notes.append(f"Skipped {counted(title_lines, 'line')} above the header.")
    if layout.has_row_names:
        header = ["", *header]
        notes.append("The header is one field short, so each row's first field is its name.")
    chunks, line_of = partial(_chunks, data, layout, len(header)), partial(_line_of, data, layout)
    return Table(header, chunks, line_of, layout.separator, notes=tuple(notes))


def pieces(data: bytes) -> Iterator[str]:
    """Decode a file in pieces of whole lines, converting every kind of line end to a newline."""
    start, line_end = 0, b"\n" if b"\n" in data else b"\r"
    while start < len(data):
        stop = data.find(line_end, start + PIECE_BYTES) + 1 or len(data)
        try:
            if stop - start > PIECE_BYTES + (MAX_LINE_MEGABYTES << 20):
                line = data.count(line_end, start, stop - 1) + 1
                raise InputError(f"The line is past the limit of {MAX_LINE_MEGABYTES} MB.", line)
            yield decoded(data[start:stop]).replace("\r\n", "\n").replace("\r", "\n")
        except InputError as error:
            line = data.count(line_end, 0, start) + (error.line or 1)
            raise InputError(error.reason, line) from None
        start = stop


def fields(line: str, separator: str) -> list[str]:
    """One line's fields, without their quotes and the space around them."""
    if separator == SPACES:
        line = line.replace("\t", " ").strip()
    try:
        raw_fields = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
    except csv.Error:  # one field that is as long as a whole log
        raw_fields = [line]
    return [text_of(field) for field in raw_fields]


def _width(row: Sequence[str]) -> int:
    """The number of fields, not counting empty ones at the end."""
    return max((at + 1 for at, field in enumerate(row) if field), default=0)


def _regular_separator(lines: Sequence[str]) -> str:
    """The separator that splits the most lines into equally many fields, or else SPACES."""

    def regularity(separator: str) -> int:
        """How many lines have the commonest width, or 0 if fewer than half the lines are split."""
        widths = Counter(len(fields(line, separator)) for line in lines if separator in line)
        del widths[1]
        return max(widths.values(), default=0) if 2 * widths.total() >= len(lines) else 0

    # A tie goes to the separator that is earlier in SEPARATORS. If tabs or semicolons split the
    # lines as regularly as commas do, the commas are probably decimal marks.
    best = max(SEPARATORS, key=regularity)
    return best if regularity(best) else SPACES


class _Stream(io.TextIOBase):
    """A file-like object that reads from an iterator of texts, for `pd.read_csv`."""

    def __init__(self, texts: Iterator[str]) -> None:
        self._texts, self._current = texts, io.StringIO()

    def read(self, size: int | None = -1, /) -> str:
        while not (text := self._current.read(size)):
            if (following := next(self._texts, None)) is None:
                break
            self._current = io.StringIO(following)
        return text


def _chunks(
    data: bytes, layout: Layout, width: int, places: Sequence[int]
) -> Iterator[pd.DataFrame]:
    """Read the columns at the indices `places`, in chunks, from a table of `width` columns."""
    # With `usecols`, pandas silently accepts a row with too many fields, whose values may then be
    # in the wrong columns. To detect such rows, give pandas a header with one spare column.
    spare, used = width, sorted({*places, width})
    header = layout.separator.join(map(str, range(width + 1))) + "\n"
    texts = pieces(data)
    first_rows = next(texts).split("\n", layout.header_line + 1)[layout.header_line + 1 :]
    try:
        chunks = pd.read_csv(
            _Stream(chain([header], first_rows, texts)),
            sep=r"\s+" if layout.separator == SPACES else layout.separator,
            usecols=used,
            index_col=False,
            dtype=object,
            na_filter=False,
            skipinitialspace=True,
            chunksize=ROWS_AT_ONCE,
        )
        for chunk in numbered(chunks, used):
            extra = chunk[spare][chunk[spare].to_numpy() != ""].str.strip()
            if len(extra := extra[extra != ""]):
                raise InputError(
                    "There are more fields than in the header. Put quotes around a value that has "
                    "the separator in it.",
                    _line_of(data, layout, extra.index[0]),
                )
            yield chunk[list(places)]
    except pd.errors.ParserError as error:
        if "EOF inside string" not in str(error):
            raise InputError(f"This table cannot be read: {str(error).strip()}") from None
        raise InputError("A quote is not closed.", _line_of(data, layout, None)) from None


def _line_of(data: bytes, layout: Layout, row: int | None) -> int:
    """The line number, from 1, on which a row begins. If `row` is None, the last row is meant.

    pandas skips blank lines and lets a quoted field span lines, so the file is scanned again here.
    """
    blank = " \n" if layout.separator == "\t" else " \t\n"
    separator = re.escape(layout.separator)
    closed_quotes = re.compile(rf'(?:^|(?<={separator})) *"(?:[^"]|"")*+"')
    open_quote = re.compile(rf'(?:^|{separator}) *"')
    start_line, rows, in_quotes = layout.header_line + 1, 0, False
    lines = chain.from_iterable(map(io.StringIO, pieces(data)))
    for number, line in islice(enumerate(lines, 1), start_line, None):
        if not in_quotes and line.strip(blank):
            start_line, rows = number, rows + 1
            if row is not None and rows > row:
                break
        if '"' in line:
            rest = closed_quotes.sub("", '"' + line if in_quotes else line)
            in_quotes = bool(open_quote.search(rest))
    return start_line
