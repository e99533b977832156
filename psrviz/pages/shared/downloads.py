"""The files that several views offer: a PSR, and a Z for a spreadsheet."""

import csv
import io
from collections.abc import Callable, Iterable, Sequence
from functools import partial

import numpy as np

from psrviz.arrays import Floats, Ints
from psrviz.discovery.loop import Iteration
from psrviz.errors import InputError
from psrviz.pages.base.view import Download, Place
from psrviz.systems.psr import Psr
from psrviz.systems.sequences import Alphabet, Seq
from psrviz.systems.system import System

MAX_CELLS = 8_000_000
MAX_PSR_NUMBERS = 10_000_000

Entries = Callable[[Iteration, Ints, Ints], Floats]
"""From an iteration, and some rows and columns of its Z, to their values."""


def psr_download(psr: Psr, label: str, ending: str = ".psr.json") -> Download:
    """`label` says whose PSR it is, such as "The learned PSR"."""
    return Download(f"{label}, as JSON", ending, partial(_psr_json, psr))


def z_download(
    iterations: Sequence[Iteration], entries: Entries, label: str, ending: str = ""
) -> Download:
    """The Z of the iteration on show or, where that is past the limit, its core block."""
    large = any(at.rows * at.columns > MAX_CELLS for at in iterations)
    limit = f" (past {MAX_CELLS:,} cells, its core block)" if large else ""
    return Download(
        f"{label} at this iteration, as CSV{limit}",
        f"{ending}-Z{{iteration}}.csv",
        partial(_iteration_csv, iterations, entries),
    )


def exact_entries(system: System, at: Iteration, rows: Ints, columns: Ints) -> Floats:
    """With `system` bound, the `Entries` of its Z."""
    return system.matrix(at.histories.subset(rows), at.tests.subset(columns))


def z_csv(
    alphabet: Alphabet, histories: Iterable[Seq], tests: Iterable[Seq], values: Floats
) -> bytes:
    """A labelled Z, with an empty cell for a missing entry.

    Every label begins with "h:" or "t:", so that no spreadsheet takes one for a formula or a date.
    """
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(["P(t | h)", *(f"t: {alphabet.write(test)}" for test in tests)])
    for history, row in zip(histories, values, strict=True):
        cells = np.where(np.isnan(row), "", row.astype(object))
        writer.writerow([f"h: {alphabet.write(history) or '(null)'}", *cells])
    return text.getvalue().encode("utf-8-sig")  # the mark tells Excel the encoding


def _psr_json(psr: Psr, _: Place) -> bytes:
    if psr.size**2 * len(psr.alphabet.steps) > MAX_PSR_NUMBERS:
        raise InputError("This PSR is too large to send. Psr.save in the Python API writes it.")
    return psr.to_json()


def _iteration_csv(iterations: Sequence[Iteration], entries: Entries, place: Place) -> bytes:
    at = {str(each.number): each for each in iterations}.get(
        place.get("iteration", ""), iterations[-1]
    )
    whole = at.rows * at.columns <= MAX_CELLS
    rows = np.arange(at.rows) if whole else at.core_rows
    columns = np.arange(at.columns) if whole else at.core_columns
    histories, tests = at.histories.subset(rows), at.tests.subset(columns)
    return z_csv(at.tests.alphabet, histories, tests, entries(at, rows, columns))
