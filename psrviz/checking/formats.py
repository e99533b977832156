"""Reads a user's work from JSON, .npz, or a table that holds Z. No code in a file is ever run."""

import io
import json
import zipfile
import zlib
from fractions import Fraction
from typing import Any

import numpy as np

from psrviz.errors import InputError, quoted
from psrviz.systems.files import decoded

MAX_MEGABYTES = 256
"""The limit on a file's size. It also applies to the unpacked contents of an .npz."""


def read_fields(data: bytes) -> dict[str, Any]:
    """Parse a file into the dict that `work_from` takes. Its contents decide the format."""
    if data.startswith(b"PK"):
        return _table(data) if b"xl/workbook" in data else _npz(data)
    if data.startswith((b"\x80", b"\x93NUMPY")):
        raise InputError(
            "That is a pickle or a lone array. Save named arrays with np.savez, or write JSON."
        )
    text = decoded(data)
    return _json(text) if text.lstrip().startswith(("{", "[")) else _table(data)


def _json(text: str) -> dict[str, Any]:
    try:
        fields = json.loads(text, object_pairs_hook=_without_repeats)
    except InputError:
        raise
    except json.JSONDecodeError as error:
        raise InputError(f"This is not valid JSON: {error.msg}.", error.lineno) from None
    except (RecursionError, ValueError):
        raise InputError("This JSON is nested too deeply, or has too long a number.") from None
    if not isinstance(fields, dict):
        raise InputError("Expected a JSON object, with keys such as core_tests or initial.")
    return fields


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """Build the dict of a JSON object, refusing a key that is given two different values.

    The JSON parser would keep the last value, and the first would go unchecked.
    """
    fields: dict[str, Any] = {}
    for key, value in pairs:
        if key in fields and fields[key] != value:
            raise InputError(f"The key {quoted(key)} is given twice.")
        fields[key] = value
    return fields


def _npz(data: bytes) -> dict[str, Any]:
    fields = {}
    try:
        with np.load(io.BytesIO(data), allow_pickle=False) as archive:
            if sum(entry.file_size for entry in archive.zip.infolist()) > MAX_MEGABYTES << 20:
                raise InputError(f"The file is past the limit of {MAX_MEGABYTES} MB, unpacked.")
            for key in archive.files:
                array = np.asarray(archive[key])
                fields[key] = array.astype(str).tolist() if array.dtype.kind in "SU" else array
    except InputError:
        raise
    except (
        ValueError,
        OSError,
        EOFError,
        MemoryError,
        RuntimeError,
        zipfile.BadZipFile,
        zlib.error,
    ):
        raise InputError(
            "Cannot read that .npz. It is damaged, or holds Python objects, which are never "
            'loaded. Save numbers, and each sequence as text such as "a o a o".'
        ) from None
    return fields


def _table(data: bytes) -> dict[str, Any]:
    """Read a Z from a table with the tests in its header and the histories in its first column."""
    from psrviz.data.tables.reading import read_table  # imported late, as pandas loads slowly

    if b"xl/worksheets/sheet2" in data:
        raise InputError("This workbook has several sheets. Keep only the one with your Z.")
    table = read_table(data)
    cells, rows = table.cells(), []
    if len(table.header) < 2 or cells.empty:
        raise InputError(
            "Expected JSON, .npz, or a Z as CSV: tests in the first row, histories in the first "
            "column."
        )
    for row, _, *entries in cells.itertuples():
        try:
            rows.append(list(map(_number, entries)))
        except InputError as error:
            raise table.fault(error.reason, row) from None
    return {"Z": rows, "histories": list(cells[0]), "tests": list(table.header[1:])}


def _number(cell: str) -> float:
    """Parse a cell that holds a decimal, a fraction or a percentage.

    A comma is read as a decimal point. An empty cell, or a marker such as N/A, gives NaN.
    """
    try:
        if "/" in cell and cell.upper() not in ("N/A", "#N/A"):
            return float(Fraction(cell))
        if cell.upper() in ("", "NA", "N/A", "#N/A", "NULL", "NONE"):
            return np.nan
        plain = cell.replace(",", ".").replace("−", "-")
        return float(plain[:-1]) / 100 if plain.endswith("%") else float(plain)
    except (ValueError, ArithmeticError):
        raise InputError(f"Expected a probability, not {quoted(cell)}.") from None
