"""Reading the chosen columns of a table, and leaving out the rows that are not steps."""

import re
from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from psrviz.arrays import Bools, Floats, Ints
from psrviz.data.episodes import MISSING, check_steps
from psrviz.data.logs import symbols
from psrviz.data.logs.columns import Roles
from psrviz.data.logs.symbols import Symbols
from psrviz.data.tables import cells
from psrviz.data.tables.table import Table
from psrviz.errors import InputError, counted, quoted

LEADING_COLUMNS = 4
"""How many of the leftmost columns are checked, besides the chosen ones, to decide whether a row is
empty. A row with a value in one of them is a step, even if its observation is blank."""

_FOOTER = re.compile(r"```|(grand )?(totals?|sum):?", re.IGNORECASE)
"""Matches the first cell of a last row that is not a step: totals, or a closing code fence."""


@dataclass(frozen=True)
class Column:
    """One column: `codes[i]` indexes the distinct `texts`, or is MISSING if cell i is empty."""

    name: str
    texts: pd.Series
    codes: Ints
    table: Table
    rows: Ints
    """The row of the table that each cell came from."""

    def without(self, missing: Collection[str]) -> "Column":
        """Return the column with every cell whose text is in `missing` made MISSING.

        A text such as "-1" also matches "-1.0", which is how pandas may have written it.
        """
        is_kept = ~self.texts.isin([*missing, *(f"{text}.0" for text in missing)]).to_numpy(bool)
        places = np.append(np.where(is_kept, np.cumsum(is_kept) - 1, MISSING), MISSING)
        texts = self.texts[is_kept].reset_index(drop=True)
        return replace(self, texts=texts, codes=places.astype(np.int32)[self.codes])

    def symbols(self) -> Symbols:
        """The column with each distinct text as a symbol."""
        return Symbols(self.texts.tolist(), self.codes)

    def distinct_numbers(self) -> Floats:
        """Each distinct text parsed as a number, or NaN if it is not one."""
        return cells.numbers(self.texts, self.table.separator)

    def numbers(self) -> Floats:
        """Each cell's number, or NaN if the cell is missing. Any other text is refused."""
        values = self.distinct_numbers()
        hint = "If that means that it was not observed, give it as the option missing."
        self.refuse(~np.isfinite(values), "a number", hint)
        return np.append(values, np.nan)[self.codes]

    def flags(self) -> Bools:
        """Each cell as true or false. An empty cell is false, and unknown text is refused."""
        meanings = symbols.FLAGS | {"yes": True, "no": False}
        self.refuse(~self.texts.isin(meanings).to_numpy(bool), "1 or 0")
        return np.array([*map(meanings.get, self.texts), False], bool)[self.codes]

    def refuse(self, is_wrong: Bools, expected: str, hint: str = "") -> None:
        """Raise an error at the first cell whose text is marked in `is_wrong`, if there is one.

        `is_wrong` has a flag for each distinct text. `expected` says what the cell should have
        held, such as "a number".
        """
        if (wrong := np.append(is_wrong, False)[self.codes]).any():
            at = int(wrong.argmax())
            text = quoted(self.texts.iloc[self.codes[at]])
            reason = f"{quoted(self.name)} must be {expected}, not {text}. {hint}"
            raise self.table.fault(reason.strip(), self.rows[at])

    def require(self, role: str) -> "Column":
        """Return the column, or raise "This row has no `role`" at its first empty cell."""
        if (empty := self.codes == MISSING).any():
            reason = f"This row has no {role}: {quoted(self.name)} is empty."
            raise self.table.fault(reason, self.rows[empty.argmax()])
        return self


def read_columns(table: Table, roles: Roles, notes: list[str]) -> dict[int, Column]:
    """Read the columns that have a role, without the rows that are not steps.

    The result is keyed by index in the header. Messages about skipped rows are appended to `notes`.
    """
    used, is_file = roles.used, table.line_of is not None
    places = sorted({*used, *range(min(LEADING_COLUMNS, len(table.header)))})
    parts: dict[int, list[tuple[pd.Series, Ints]]] = {place: [] for place in used}
    empty, repeated, first_cell = [], [], ""
    for chunk in table.chunks(places):
        check_steps(chunk.index[-1] + 1 if len(chunk) else 0)
        for place in used:
            parts[place].append(_factorized(chunk[place]))
        factorized = {place: parts[place][-1] for place in used}
        empty.append(_rows_with(chunk, factorized, dict.fromkeys(places, "")))
        repeated.append(_rows_with(chunk, factorized, {i: table.header[i] for i in places}))
        if not empty[-1].all():
            first_cell = cells.text_of(chunk[0].iloc[np.flatnonzero(~empty[-1])[-1]])
    is_empty = np.concatenate([np.zeros(0, bool), *empty])
    if is_empty.all():
        raise InputError("The log has no steps.")

    is_step = ~_skipped(table, roles, is_empty, notes)
    if is_file and len(places) > 1:
        is_step &= ~np.concatenate(repeated)  # Concatenated files repeat the header.
    if is_file:
        # If the first column holds symbols, "total" may well be one of them.
        is_symbol = table.header[0] in roles.names("action", "observation")
        if _FOOTER.fullmatch(first_cell) and (first_cell == "```" or not is_symbol):
            is_step[last := np.flatnonzero(~is_empty)[-1]] = False
            notes.append(f"Skipped {table.where(last)}, which begins with {quoted(first_cell)}.")
    if not is_step.any():
        raise InputError("The log has no steps.")
    rows = np.flatnonzero(is_step).astype(np.int32)
    return {i: Column(table.header[i], *_merged(parts.pop(i), rows), table, rows) for i in used}


def _factorized(values: pd.Series) -> tuple[pd.Series, Ints]:
    """The distinct values as texts, and the index of each value among them."""
    try:
        codes, distinct = pd.factorize(values, use_na_sentinel=False)
    except (TypeError, NotImplementedError):  # cells that hold lists or arrays
        codes, distinct = pd.factorize(values.map(cells.text_of))
    texts = list(map(cells.text_of, distinct.tolist() if distinct.dtype == object else distinct))
    return pd.Series(texts, dtype=cells.TEXT), codes.astype(np.int32)


def _merged(parts: list[tuple[pd.Series, Ints]], rows: Ints) -> tuple[pd.Series, Ints]:
    """Join the `_factorized` chunks of one column, and keep only the given `rows`.

    Returns the distinct texts in order of first appearance, and each row's index among them, which
    is MISSING for an empty cell.
    """
    texts = pd.concat([texts for texts, _ in parts], ignore_index=True)
    merged_codes, distinct = pd.factorize(texts.mask(texts == ""))
    chunks = np.split(merged_codes.astype(np.int32), np.cumsum([len(texts) for texts, _ in parts]))
    codes = np.concatenate(
        [to_merged[codes] for to_merged, (_, codes) in zip(chunks, parts, strict=False)]
    )
    codes = codes[rows]
    in_use = pd.unique(codes[codes != MISSING])
    renumbered = np.full(len(distinct) + 1, MISSING, np.int32)
    renumbered[in_use] = np.arange(len(in_use))
    return pd.Series(distinct[in_use], dtype=cells.TEXT), renumbered[codes]


def _rows_with(
    chunk: pd.DataFrame, factorized: dict[int, tuple[pd.Series, Ints]], wanted: dict[int, str]
) -> Bools:
    """Whether each row has the text `wanted[place]` in every column that `wanted` lists.

    `factorized` has the distinct texts and codes of some columns, so they are not computed again.
    """
    matches = np.ones(len(chunk), bool)
    for place, (texts, codes) in factorized.items():
        matches &= (texts == wanted[place]).to_numpy(bool)[codes]
    for place in wanted.keys() - factorized.keys():
        if matches.any():
            texts, codes = _factorized(chunk[place][matches])
            matches[matches] = (texts == wanted[place]).to_numpy(bool)[codes]
    return matches


def _skipped(table: Table, roles: Roles, is_empty: Bools, notes: list[str]) -> Bools:
    """Which empty rows to skip. The other empty rows count as steps that were not observed."""
    step_columns = roles.names("action", "observation", "previous", "reward")
    is_inner = np.arange(len(is_empty)) < np.flatnonzero(~is_empty)[-1]
    is_inner[: is_empty.argmin()] = False
    skipped, noted = is_empty, is_empty & is_inner
    if all(name in step_columns for name in table.header if name):
        # If every column is part of the step, an empty row is the only way to write an unobserved
        # step, so it is kept. The exception is the rows of bare separators that spreadsheets leave
        # above and below a table.
        has_separators = table.line_of is not None and len(table.header) > 1
        skipped = noted = is_empty & ~is_inner & has_separators
    if noted.any():
        rows = counted(int(noted.sum()), "empty row")
        notes.append(f"Skipped {rows}, starting with {table.where(int(noted.argmax()))}.")
    return skipped
