"""`read_table`: reads a table from a file, whose format is recognised by its first bytes."""

import io
import re
import warnings
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

import pandas as pd

from psrviz.data.tables.cells import text_of
from psrviz.data.tables.delimited import HEAD_LINES, IsHeader, layout_of, pieces, table_of_text
from psrviz.data.tables.table import ROWS_AT_ONCE, Table, numbered
from psrviz.errors import InputError, quoted

MAX_WORKBOOK_MEGABYTES = 200
"""The largest unzipped size of a workbook. A sheet is read whole, at a few megabytes a second."""


def read_table(data: bytes, is_header: IsHeader | None = None) -> Table:
    """The table in delimited text, an Excel workbook, Parquet or JSON Lines."""
    return table_of_format(data, is_header) or table_of_text(data, layout_of(data, is_header))


def table_of_format(data: bytes, is_header: IsHeader | None = None) -> Table | None:
    """The table in a workbook, Parquet or JSON Lines, or None if the file is none of those."""
    if data.startswith(b"PAR1"):
        return _parquet(data)
    if data.startswith(b"PK\x03\x04"):
        return _workbook(data, is_header)
    if data.startswith(b"\xd0\xcf\x11\xe0"):
        raise InputError("This is an old .xls workbook. Save it as .xlsx or as CSV.")
    if re.match(rb'(\xef\xbb\xbf)?\s*\{\s*"', data):
        return _json_lines(data)
    if re.match(rb'(\xef\xbb\xbf)?\s*\[\s*[\[{"]', data):
        raise InputError("This is a JSON array. Save it as JSON Lines, with one object to a line.")
    if re.match(rb'.*\n\s*\{\s*"[^"\n]*":.*\}\s*\n', data):
        raise InputError("In JSON Lines, every line must be an object. Remove this one.", 1)
    return None


@contextmanager
def _reading(kind: str) -> Iterator[None]:
    """Turn any error in reading the format `kind` into an InputError.

    The libraries raise errors of many types on a damaged file.
    """
    try:
        yield
    except InputError:
        raise
    except Exception as error:
        raise InputError(f"This cannot be read as {kind}: {quoted(str(error))}.") from None


def _parquet(data: bytes) -> Table:
    from pyarrow import BufferReader
    from pyarrow.parquet import ParquetFile

    with _reading("Parquet"):
        names = ParquetFile(BufferReader(data)).schema_arrow.names

    def chunks(places: Sequence[int]) -> Iterator[pd.DataFrame]:
        wanted = [names[place] for place in places]
        with _reading("Parquet"):
            batches = ParquetFile(BufferReader(data)).iter_batches(ROWS_AT_ONCE, columns=wanted)
            frames = (
                batch.to_pandas(ignore_metadata=True, integer_object_nulls=True)[wanted]
                for batch in batches
            )
            yield from numbered(frames, places)

    return Table(list(map(text_of, names)), chunks)


def _workbook(data: bytes, is_header: IsHeader | None) -> Table:
    """Read a sheet by converting it to text, so that its header is found as in a text file."""
    text, notes = workbook_text(data, is_header)
    table = table_of_text(text, layout_of(text, is_header))
    return replace(table, notes=(*notes, *table.notes))


def workbook_text(data: bytes, is_header: IsHeader | None) -> tuple[bytes, list[str]]:
    """One sheet of a workbook as tab-separated text, and notes for the user on which was chosen.

    The sheet is the first that has the expected header, or else the first of all.
    """
    with _reading("an Excel workbook"), warnings.catch_warnings(action="ignore"):
        unzipped = sum(entry.file_size for entry in zipfile.ZipFile(io.BytesIO(data)).infolist())
        if unzipped > MAX_WORKBOOK_MEGABYTES << 20:
            raise InputError(
                f"The workbook is past the limit of {MAX_WORKBOOK_MEGABYTES} MB, unzipped. Save "
                "its sheet as CSV."
            )
        book = pd.ExcelFile(io.BytesIO(data), engine="openpyxl")

        def text_of_sheet(name: str, rows: int | None = None) -> bytes:
            sheet = book.parse(name, header=None, dtype=object, na_filter=False, nrows=rows)
            return str(sheet.map(text_of).to_csv(sep="\t", header=False, index=False)).encode()

        names = book.sheet_names
        heads = ((name, text_of_sheet(name, HEAD_LINES)) for name in names if names[1:])
        named = (name for name, head in heads if head and layout_of(head, is_header).is_named)
        text = text_of_sheet(chosen := next(named, names[0]))
    note = f"Only one of the {len(names)} sheets is read: {quoted(chosen)}."
    return text, [note] if names[1:] else []


def _json_lines(data: bytes) -> Table:
    def frames() -> Iterator[pd.DataFrame]:
        as_written = {"dtype": False, "convert_axes": False, "precise_float": True}
        with _reading("JSON Lines, with one object to a line"):
            for text in pieces(data):
                yield pd.read_json(io.StringIO(text), lines=True, **as_written)

    names = list(next(frames()).columns)

    def chunks(places: Sequence[int]) -> Iterable[pd.DataFrame]:
        wanted = [names[place] for place in places]
        return numbered((frame.reindex(columns=wanted) for frame in frames()), places)

    return Table(list(map(text_of, names)), chunks)
