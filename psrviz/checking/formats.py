"""A user's work from a file: JSON, .npz, or a labelled Z as CSV. Nothing in one is ever run."""

import csv
import io
import json
import zipfile
import zlib
from fractions import Fraction
from typing import Any

import numpy as np

from psrviz.errors import InputError, counted, quoted
from psrviz.systems.files import decoded

MAX_MEGABYTES = 256
"""The largest file, and the largest .npz once it is unpacked."""


def read_fields(data: bytes) -> dict[str, Any]:
    """The file's contents by key, for `work_from`. Its first bytes tell its format."""
    if data.startswith(b"PK"):
        return _npz(data)
    if data.startswith((b"\x80", b"\x93NUMPY")):
        raise InputError(
            "That is a pickle or a lone array. Save named arrays with np.savez, or write JSON."
        )
    text = decoded(data)
    return _json(text) if text.lstrip().startswith(("{", "[")) else _csv(text)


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
    """Of two values under one key, JSON keeps the last, and the first would go unchecked."""
    fields: dict[str, Any] = {}
    for key, value in pairs:
        if fields.setdefault(key, value) != value:
            raise InputError(f"The key {quoted(key)} is given twice.")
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


def _csv(text: str) -> dict[str, Any]:
    """Tests head the columns, and a history begins each row. Lines above the tests are titles."""
    rows = _rows(text, max(",;\t", key=lambda mark: len(_rows(text[:20_000], mark, 20))))
    if len(rows) < 2:
        raise InputError(
            "Expected JSON, .npz, or a Z as CSV: tests in the first row, histories in the first "
            "column."
        )
    (_, (_, *tests)), *body = rows
    while not tests[-1]:
        tests.pop()
    values = []
    for line, (_, *cells) in body:
        if len(cells) < len(tests) or any(cells[len(tests) :]):
            found = counted(len(cells), "entry", "entries")
            raise InputError(f"This row has {found}, for {counted(len(tests), 'test')}.", line)
        values.append([_number(cell, line) for cell in cells[: len(tests)]])
    return {"Z": values, "histories": [cells[0] for _, cells in body], "tests": tests}


def _rows(text: str, delimiter: str, most: int | None = None) -> list[tuple[int, list[str]]]:
    """The table's rows with their lines, from the first that has more than a title."""
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter)
    rows: list[tuple[int, list[str]]] = []
    try:
        for cells in reader:
            cells = [cell.strip() for cell in cells]
            if any(cells[1:]) or (rows and len(cells) > 1 and cells[0]):
                rows.append((reader.line_num, cells))
            if len(rows) == most:
                break
    except csv.Error as error:
        raise InputError(f"This is not valid CSV: {error}.", reader.line_num) from None
    return rows


def _number(cell: str, line: int) -> float:
    """No probability has a thousands separator, so a comma can only be a decimal one."""
    try:
        if "/" in cell and cell.upper() not in ("N/A", "#N/A"):
            return float(Fraction(cell))
        if cell.upper() in ("", "NA", "N/A", "#N/A", "NULL", "NONE"):
            return np.nan
        plain = cell.replace(",", ".").replace("−", "-")
        return float(plain[:-1]) / 100 if plain.endswith("%") else float(plain)
    except (ValueError, ArithmeticError):
        raise InputError(f"Expected a probability, not {quoted(cell)}.", line) from None
