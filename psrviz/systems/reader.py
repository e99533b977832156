"""The meaning of a .POMDP file. docs/models.md lists the forms that it takes."""

import re
from collections.abc import Callable
from functools import cached_property

import numpy as np

from psrviz.arrays import Ints
from psrviz.errors import InputError, counted, quoted
from psrviz.systems import comments
from psrviz.systems.distributions import (
    Distributions,
    Tables,
    check_rows,
    join,
)
from psrviz.systems.names import Names
from psrviz.systems.pomdp import Pomdp
from psrviz.systems.preamble import Field, Preamble, read_discount, read_numbers, read_start
from psrviz.systems.rewards import Rewards
from psrviz.systems.sequences import Alphabet
from psrviz.systems.statements import FIELDS, KEYS, KEYWORDS, Statement, statements
from psrviz.systems.table import ZERO, Numerals, Table

Rows = Callable[[list[Field]], tuple[Ints, Ints]]
"""From a statement's fields to the table rows that they cover, and each row's last state."""

_CONVERT = (
    "which psrviz does not read. It reads Cassandra's .pomdp format; convert the model, or pass "
    "its arrays to psrviz.from_arrays."
)
OTHER_FORMATS = {
    r'\A\s*{\s*"format"\s*:\s*"psrviz-psr"': (
        "JSON of a saved PSR, and a model is needed here. Open it with psrviz.load_psr, or give it "
        "to psrviz plan after --psr."
    ),
    r"\A\s*<(\?xml|pomdpx|!--)": f"POMDPX, or other XML, {_CONVERT}",
    r"\A\s*[{\[]": f"JSON, {_CONVERT}",
    r"(?m)\A(\s*//.*$)*\s*(pomdp|mdp|dtmc|ctmc|const|module|observables)\s+[^\s:]": (
        f"a PRISM model, {_CONVERT}"
    ),
}
"""How files in other formats begin, with what each is and what to do about it."""


def read_pomdp(text: str, name: str = "model") -> Pomdp:
    text = re.sub("\r\n?", "\n", text.removeprefix("\ufeff"))
    for pattern, advice in OTHER_FORMATS.items():
        if re.search(pattern, text[:2000]):
            raise InputError(f"This is {advice}")
    reader = _Reader(on_arcs=re.search(r"\bOO\s*:", text) is not None)
    for statement in statements(text):
        reader.read(statement)
    return reader.finish(text, name)


class _Reader:
    """Hands each statement to the preamble or the rewards, or writes it into T or O."""

    def __init__(self, on_arcs: bool) -> None:
        self.on_arcs = on_arcs
        self.numerals = Numerals()
        self.preamble = Preamble()
        self.skipped: dict[str, int] = {}
        self.postponed: list[Statement] = []
        self.rewards = Rewards(self.preamble)
        self.notes: list[str] = []
        self.line: int | None = None

    def read(self, statement: Statement) -> None:
        key, self.line = statement.key, statement.line
        if key == "T":
            self._write(self.transitions, statement, self._state_rows)
        elif key == "O" and not self.on_arcs:
            self._write(self.emissions, statement, self._state_rows)
        elif key in ("O", "OO"):
            self.postponed.append(statement)  # which arcs exist is known only at the end
        elif key == "R":
            self.rewards.read(statement)
        elif (declared := key.split()[0]) in KEYS:
            self.preamble.declare(declared, statement)
            if declared == "start" and "start" in vars(self):  # the property has been used
                raise InputError("'start:' must come before the first use of 'reset'.", self.line)
        else:
            self.skipped.setdefault(key, statement.line)

    def finish(self, text: str, name: str) -> Pomdp:
        self.line = None
        tables = self._tables()
        states, actions, observations = (
            comments.read_renamings(text, space.kind, space.names)
            for space in map(self._space, ("states", "actions", "observations"))
        )
        alphabet = Alphabet(tuple(actions.values()), tuple(observations.values()))
        terminal, reset = comments.read_episodes(text, actions, observations, self.notes)
        alphabet = alphabet.with_episodes(terminal, reset)
        rewards = self.rewards.expected(tables, self.notes)
        if rewards is not None and alphabet.has_reset:
            rewards[-1] = 0  # The file's penalty is only for other tools.
        return Pomdp(
            alphabet,
            tuple(states.values()),
            tables,
            name=name,
            description=comments.read_description(text),
            rewards=rewards,
            discount=read_discount(self.preamble.statements.get("discount"), self.notes),
            map=comments.read_map(text, states),
            notes=tuple(self.notes),
            exact=comments.ROUNDED not in text,
            text=text,
        )

    def _tables(self) -> Tables:
        states, actions = self._space("states"), self._space("actions")
        self.notes += [
            f"Skipped {quoted(key + ':')} (line {line}), which is not part of the format."
            for key, line in list(self.skipped.items())[:20]
        ]
        start, moves = self.start.resolve(), self.transitions.resolve()
        if "observations" not in self.preamble.names and not self.postponed:
            self.notes.append(
                "There is no 'observations:', so this is an MDP: the state is observed."
            )
            self.preamble.names["observations"] = Names("observation", states.names)
            rows, entered = self._state_rows([None, None])
            self.emissions.replace_rows(rows, entered, np.array(self.numerals["1"]), 0)
        seen = self._arc_table(moves) if self.postponed else self.emissions
        tables = Tables(len(states), start, moves, seen.resolve(), bool(self.postponed))
        lines = self.start.lines, self.transitions.lines, seen.lines
        self.notes += tables.check(actions.names, states.names, lines)
        return tables

    @cached_property
    def start(self) -> Table:
        return read_start(
            self.preamble.statements.get("start"), self._space("states"), self.numerals
        )

    @cached_property
    def transitions(self) -> Table:
        return self._table("states")

    @cached_property
    def emissions(self) -> Table:
        return self._table("observations")

    def _table(self, columns: str) -> Table:
        height = len(self._space("states")) * len(self._space("actions"))
        check_rows(height, self.line)
        return Table(height, len(self._space(columns)), self.numerals)

    def _space(self, key: str) -> Names:
        return self.preamble.space(key, self.line)

    def _write(self, table: Table, statement: Statement, rows_of: Rows) -> None:
        fields, skip = self.preamble.fields(statement)
        words, line, size = statement.words[skip:], statement.line, len(self._space("states"))
        missing = FIELDS[statement.key] - len(fields)
        if missing and len(words) == 1 and words[0] in KEYWORDS:
            self._write_keyword(table, statement, *rows_of(fields + [None] * (missing - 1)))
            return
        numbers = read_numbers(statement, skip, self.numerals)
        needed = table.width * size ** (missing - 1) if missing else 1
        if len(numbers) != needed or missing > 2:
            head = f"{statement.key}: {' : '.join(statement.fields + statement.words[:skip])}"
            shape = f" ({size} rows of {table.width})" if missing == 2 else ""
            wanted = "a state after the action" if missing > 2 else f"{needed:,}{shape}"
            count = counted(len(numbers), "number")
            raise InputError(f"{quoted(head)} has {count} and needs {wanted}.", line)
        if not missing and None not in fields and rows_of == self._state_rows:
            a, s, column = (field or 0 for field in fields)  # the usual form, kept quick
            table.set_cell(a * size + s, column, numbers[0], line)
        elif not missing and fields[-1] is not None:
            table.set_cells(rows_of(fields[:-1])[0], np.array(fields[-1]), numbers, line)
        elif not missing:
            columns = np.arange(0 if numbers[0] == ZERO else table.width)
            table.replace_rows(rows_of(fields[:-1])[0][:, None], columns, numbers, line)
        else:
            lines = statement.lines_of(range(skip, skip + needed, table.width))
            for state, row in enumerate(numbers.reshape(-1, table.width)):
                rows, _ = rows_of([*fields, state] if missing == 2 else fields)
                columns = np.flatnonzero(row)
                table.replace_rows(rows[:, None], columns, row[columns], lines[state])

    def _write_keyword(self, table: Table, statement: Statement, rows: Ints, states: Ints) -> None:
        word, line = statement.words[-1], statement.line
        if word == "uniform":
            number = np.array(self.numerals[f"1/{table.width}"])
            table.replace_rows(rows[:, None], np.arange(table.width), number, line)
        elif word == "identity" and table.width == len(self._space("states")):
            table.replace_rows(rows, states, np.array(self.numerals["1"]), line)
        elif word == "reset" and statement.key == "T":
            start = self.start.resolve()
            table.replace_rows(rows[:, None], start.column, start.number, line)
        else:
            needs = "belongs in 'T:'" if word == "reset" else "needs one observation per state"
            raise InputError(f"'{word}' {needs}.", line)

    def _state_rows(self, fields: list[Field]) -> tuple[Ints, Ints]:
        """Rows of a table that has one for each (action, state)."""
        actions, states = (
            np.arange(len(self._space(key))) if field is None else np.array([field])
            for field, key in zip(fields, ("actions", "states"), strict=True)
        )
        rows = actions[:, None] * len(self._space("states")) + states
        return rows.ravel(), np.tile(states, len(actions))

    def _arc_table(self, moves: Distributions) -> Table:
        """Observations with a row for each transition, as `OO:` needs."""
        size = len(self._space("states"))
        entering = moves.row // size * size + moves.column
        table = Table(len(entering), len(self._space("observations")), self.numerals)
        order = np.argsort(entering, kind="stable")
        in_order, source = entering[order], moves.row % size

        def rows_of(fields: list[Field]) -> tuple[Ints, Ints]:
            rows = order[join(self._state_rows([fields[0], fields[-1]])[0], in_order)[1]]
            if len(fields) == 3 and fields[1] is not None:
                rows = rows[source[rows] == fields[1]]
            return rows, moves.column[rows]

        for statement in self.postponed:
            self.line = statement.line
            self._write(table, statement, rows_of)
        return table
