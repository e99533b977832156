"""From a table with one step to a row to episodes."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import reduce
from typing import Any

import numpy as np
import pandas as pd

from psrviz.arrays import Bools, Ints
from psrviz.data.episodes import Episodes, check_pairs, check_steps
from psrviz.data.logs import symbols
from psrviz.data.logs.columns import Columns, Roles
from psrviz.data.logs.symbols import Symbols
from psrviz.errors import InputError, quoted
from psrviz.systems.sequences import TICK, Alphabet

ROWS_AT_ONCE = 250_000


@dataclass(frozen=True)
class Table:
    header: Sequence[str]
    chunks: Callable[[], Iterable[pd.DataFrame]]
    """Some rows at a time, with columns and rows both labelled by number."""
    decimal_comma: bool = False
    is_file: bool = True
    has_header: bool = True
    """Whether the user wrote the header. If not, the table was made from sequences."""
    notes: tuple[str, ...] = ()

    @classmethod
    def of(cls, frame: pd.DataFrame) -> "Table":
        check_steps(len(frame))
        if any(frame.index.names):
            frame = frame.reset_index(allow_duplicates=True)
        header = list(map(symbols.text_of, frame.columns))
        frame = frame.set_axis(range(len(header)), axis=1).set_axis(range(1, len(frame) + 1))
        starts = range(0, len(frame), ROWS_AT_ONCE)
        return cls(
            header, lambda: (frame.iloc[i : i + ROWS_AT_ONCE] for i in starts), is_file=False
        )

    def fault(self, reason: str, row: int) -> InputError:
        return (
            InputError(reason, int(row)) if self.is_file else InputError(f"Row {row:,}: {reason}")
        )


def episodes_of(table: Table, columns: Columns, name: str) -> Episodes:
    roles = Roles.of(table.header, columns)
    readers = {i: _Reader(table, roles, i) for i in roles.used}
    lines = []
    for chunk in table.chunks():
        cells = {i: symbols.texts(chunk[i]) for i in readers}
        rows = _steps_among(table, chunk, cells)
        lines.append(chunk.index.to_numpy(np.int32)[rows])
        for i, reader in readers.items():
            reader.add(cells[i].names, cells[i].codes[rows], lines[-1])
    if not sum(map(len, lines)):
        raise InputError("The log has no steps.")
    read = {role: [readers[i] for i in places] for role, places in roles.places.items()}
    order, bounds, notes = _arranged(table, read, np.concatenate(lines))
    nothing = Symbols([TICK], np.zeros(bounds[-1], np.int32))
    actions = read["action"][0].symbols() if read["action"] else nothing
    observations = _observations(roles, read["observation"], read["reward"], notes)
    notes += [note for each in (actions, observations) for note in symbols.doubts(each.names)]
    check_pairs(alphabet := Alphabet(tuple(actions.names), tuple(observations.names)))
    taken, seen = (part.codes[order].astype(np.int32) for part in (actions, observations))
    notes = [*table.notes, *roles.notes(), *notes]
    return Episodes(alphabet, taken, seen, bounds, name, tuple(notes), bool(read["reward"]))


class _Reader:
    """Gathers one column, some rows at a time: as numbers, as flags or as symbols."""

    def __init__(self, table: Table, roles: Roles, place: int) -> None:
        self.table, self.name, self.cuts = table, table.header[place], roles.cuts.get(place)
        self.role = next(role for role, places in roles.places.items() if place in places)
        self._codes: dict[str, int] = {}
        self._parts: list[Any] = []

    def add(self, names: Sequence[str], codes: Ints, lines: Ints) -> None:
        def refuse(bad: Bools, reason: str) -> None:
            if (wrong := bad[codes]).any():
                value = quoted(names[int(codes[wrong.argmax()])])
                raise self.table.fault(
                    reason.format(value, quoted(self.name)), lines[wrong.argmax()]
                )

        if self.role == "done":
            meanings = symbols.SET | {"": False, "yes": True, "no": False}
            refuse(np.array([n not in meanings for n in names]), "{1} must be 1 or 0, not {0}.")
            self._parts.append(np.array([meanings.get(name, False) for name in names])[codes])
            return
        noun = "step number" if self.role == "order" else self.role
        refuse(np.array([not name for name in names]), f"There is no {noun}: {{1}} is empty.")
        if self.cuts or self.role in ("order", "reward"):
            values = symbols.numbers(names, self.table.decimal_comma)
            refuse(~np.isfinite(values), "{1} must be a number, not {0}.")
            if self.cuts or self.role == "order":
                self._parts.append(values[codes])
                return
            names = [f"{value + 0:.12g}" for value in values]  # so that 1 and 1.0 are one reward
        places = np.zeros(len(names), np.int32)
        for i in pd.unique(codes):
            places[i] = self._codes.setdefault(names[i], len(self._codes))
        if self.role != "episode":
            comma, is_reward = self.table.decimal_comma, self.role == "reward"
            symbols.check_discrete(self.name, list(self._codes), comma, is_reward)
        self._parts.append(places[codes])

    def values(self) -> Any:
        return np.concatenate(self._parts)

    def symbols(self) -> Symbols:
        if self.cuts:
            return symbols.cut(self.values(), self.cuts)
        return Symbols(list(self._codes), self.values()).sorted()


def _steps_among(table: Table, chunk: pd.DataFrame, cells: dict[int, Symbols]) -> Bools:
    """Which rows are neither empty nor the header again, as where files were joined."""

    def where(column: Symbols, text: str) -> Bools:
        return np.array([name == text for name in column.names], bool)[column.codes]

    for i in chunk.columns[len(table.header) :]:
        if (extra := ~where(symbols.texts(chunk[i]), "")).any():
            reason = "There are more fields than in the header. Quote a symbol with a separator."
            raise table.fault(reason, chunk.index[int(extra.argmax())])
    empty = np.all([where(column, "") for column in cells.values()], axis=0)
    for i in chunk.columns:
        empty[empty] = where(symbols.texts(chunk[i][empty]), "")
    repeated = np.all([where(column, table.header[i]) for i, column in cells.items()], axis=0)
    return ~(empty | (repeated & table.is_file & (len(cells) > 1)))


def _arranged(
    table: Table, read: dict[str, list[_Reader]], lines: Ints
) -> tuple[Ints, Ints, list[str]]:
    """The order of the rows, the bounds of the episodes in that order, and notes on both."""
    ended = np.any([np.zeros(len(lines), bool), *(each.values() for each in read["done"])], axis=0)
    episode = read["episode"][0].values() if read["episode"] else np.cumsum(ended) - ended
    order = np.argsort(episode, kind="stable")
    notes = ["The rows are grouped by episode."] if (np.diff(episode) < 0).any() else []
    for reader in read["order"]:
        step = reader.values()
        if not np.array_equal(by_step := np.lexsort((step, episode)), order):
            order = by_step
            notes.append(f"Each episode is put in the order of {quoted(reader.name)}.")
        same = (np.diff(episode[order]) == 0) & (np.diff(step[order]) == 0)
        if same.any():
            raise table.fault(
                f"Step {step[order][same.argmax()]:g} comes twice in one episode. Name the column "
                "that tells episodes apart in the option episode, or give - as the option order.",
                lines[order][same.argmax() + 1],
            )
    ends = (np.diff(episode[order]) != 0) | ended[order][:-1]
    return order, np.concatenate([[0], np.flatnonzero(ends) + 1, [len(lines)]]), notes


def _observations(
    roles: Roles, seen: list[_Reader], rewards: list[_Reader], notes: list[str]
) -> Symbols:
    """What was seen, joined to the reward. Adds to `notes`."""
    parts = [reader.symbols() for reader in seen]
    if named := symbols.one_hot(roles.names("observation"), parts):
        parts = [named]
    for reader in rewards:
        reward = reader.symbols()
        if reader.cuts:  # planning needs a number
            reward, means = symbols.with_means(reward, reader.values())
            each = ", ".join(f"{mean} for {span}" for span, mean in means.items())
            notes.append(f"Each range of {quoted(reader.name)} counts as its mean: {each}.")
        parts.append(Symbols([f"r={name}" for name in reward.names], reward.codes))
    if len(parts) == 1 and not named:
        return parts[0]
    return reduce(Symbols.paired, parts).sorted()
