"""The `R:` statements of a file, reduced to the expected reward of each action in each state."""

import re
from array import array
from collections import defaultdict
from collections.abc import Sequence
from itertools import product
from math import prod

import numpy as np

from psrviz.arrays import Floats
from psrviz.errors import InputError, counted, quoted
from psrviz.systems.distributions import Tables, as_float
from psrviz.systems.preamble import Field, Preamble
from psrviz.systems.statements import Statement
from psrviz.systems.table import is_number


class Rewards:
    """R(a, s, s', o), written cell by cell. None stands for `*`, and the last write wins."""

    def __init__(self, preamble: Preamble) -> None:
        self.preamble = preamble
        self.fault = ""
        """The first reason to skip all the rewards."""
        self.values = array("d")
        self._cells: dict[tuple[bool, ...], array[int]] = defaultdict(lambda: array("i"))
        """By which fields are given: those fields and an index into `values`, for each write."""

    def read(self, statement: Statement) -> None:
        spaces, given, line = self.preamble.spaces(statement), len(statement.fields), statement.line
        # An index may run into its value, as in `R: 0 : 1 : 1 : 0-1`.
        joined = re.fullmatch(r"(\d+)([-+].*)", "".join(statement.words[:1]))
        if joined and given < len(spaces) and spaces[given].find(joined[0]) is None:
            statement = statement._replace(words=[*joined.groups(), *statement.words[1:]])
        fields, skip = self.preamble.fields(statement)
        values = _read_values(statement, skip)
        if len(fields) == 3 and len(values) == 1:
            fields.append(None)  # as in an MDP, which has no observations
        shape = [len(space) for space in spaces[len(fields) :]]
        is_mdp = "observations" not in self.preamble.names
        if is_mdp and len(shape) > 1 and len(values) == prod(shape[:-1]):
            self._write(fields, [*shape[:-1], None], values)
        elif len(values) == prod(shape):
            self._write(fields, shape, values)
        else:
            count = f"{counted(len(values), 'number')} and needs {prod(shape):,}"
            self.fault = self.fault or f"line {line}: 'R:' has {count}"
        if not all(abs(value) < 1e300 for value in values):
            self.fault = self.fault or f"line {line}: a reward is too large"

    def expected(self, tables: Tables, notes: list[str]) -> Floats | None:
        """r[a, s]. A fault costs only the rewards, and a note, since they play no part in Z."""
        declared, fault = self.preamble.statements.get("values"), self.fault
        kind = " ".join(declared.words).lower().rstrip("s") if declared else "reward"
        if declared and kind not in ("reward", "cost"):
            fault = f"line {declared.line}: 'values:' takes 'reward' or 'cost'"
        if fault:
            notes.append(f"Skipped the rewards, because of {fault}.")
        if fault or not self.values:
            return None
        return 0.0 - self._averaged(tables) if kind == "cost" else self._averaged(tables)

    def _write(
        self, fields: Sequence[Field], shape: Sequence[int | None], values: list[float]
    ) -> None:
        """Set one cell or, where `shape` gives the sizes of the other fields, a row or a matrix."""
        given = [field for field in fields if field is not None]
        cells = self._cells[tuple(field is not None for field in (*fields, *shape))]
        places = product(*(range(size) for size in shape if size is not None))
        for rest, value in zip(places, values, strict=True):
            cells.extend((*given, *rest, len(self.values)))
            self.values.append(value)

    def _averaged(self, tables: Tables) -> Floats:
        """Only the arcs that can happen are looked up, since R itself may be vast."""
        actions, observations = (len(self.preamble.names[k]) for k in ("actions", "observations"))
        arcs, size = tables.arcs, tables.size
        axes = arcs.action, arcs.source, arcs.target, arcs.observation
        latest = np.full(len(arcs.action), -1)
        for given, flat in self._cells.items():
            *fields, write = np.reshape(flat, (-1, sum(given) + 1))[::-1].T
            written, wanted = np.zeros(len(write), np.int64), np.zeros(len(latest), np.int64)
            for field, i in zip(fields, np.flatnonzero(given), strict=True):
                width = (actions, size, size, observations)[i]
                written, wanted = written * width + field, wanted * width + axes[i]
            keys, last = np.unique(written, return_index=True)
            at = np.searchsorted(keys, wanted).clip(max=len(keys) - 1)
            latest = np.maximum(latest, np.where(keys[at] == wanted, write[last][at], -1))
        by_arc = np.append(self.values, 0)[latest]
        rows = arcs.action * size + arcs.source
        # Averaging the departures from one of a row's rewards leaves a constant row unrounded.
        base = np.zeros(actions * size)
        base[rows] = by_arc
        departures = np.bincount(rows, (by_arc - base[rows]) * tables.weights, len(base))
        return (base + departures).reshape(actions, size)


def _read_values(statement: Statement, skip: int) -> list[float]:
    """The numbers after the first `skip` words. A sign may stand apart, as in `- 1`."""
    values, sign = [], ""
    for i, word in enumerate(statement.words[skip:], skip):
        if word in ("+", "-") and not sign:
            sign = word
            continue
        if not is_number(word := sign + word):
            raise InputError(f"Expected a reward, not {quoted(word)}.", statement.line_of(i))
        values.append(as_float(word))
        sign = ""
    return values
