"""The meaning of a .POMDP file. docs/models.md lists the forms that it takes."""

import re
from collections.abc import Callable
from functools import cached_property
from math import prod

import numpy as np

from psrviz.arrays import Floats, Ints
from psrviz.errors import InputError, counted, quoted
from psrviz.systems import comments
from psrviz.systems.distributions import (
    MAX_MEMBERS,
    Distributions,
    Tables,
    as_float,
    check_rows,
    join,
)
from psrviz.systems.pomdp import Pomdp
from psrviz.systems.preamble import read_discount, read_names, read_numbers, read_start
from psrviz.systems.rewards import Rewards
from psrviz.systems.sequences import Alphabet, Names
from psrviz.systems.statements import FIELDS, KEYS, Statement, statements
from psrviz.systems.table import ZERO, Numerals, Table, is_number

Field = int | None
"""A member's index, or None for `*`."""

Rows = Callable[[list[Field]], tuple[Ints, Ints]]
"""From a statement's fields to the table rows that they cover, and each row's last state."""

KEYWORDS = ("uniform", "identity", "reset")

OTHER_FORMATS = {
    "POMDPX, or other XML": r"\A\s*<(\?xml|pomdpx|!--)",
    "JSON": r"\A\s*[{\[]",
    "a PRISM model": r"(?m)\A(\s*//.*$)*\s*(pomdp|mdp|dtmc|ctmc|const|module|observables)\s+[^\s:]",
}
"""How models in other formats begin."""


def read_pomdp(text: str, name: str = "model") -> Pomdp:
    text = re.sub("\r\n?", "\n", text.removeprefix("\ufeff"))
    for kind, pattern in OTHER_FORMATS.items():
        if re.search(pattern, text[:2000]):
            raise InputError(
                f"This is {kind}, which psrviz does not read. It reads Cassandra's .pomdp format; "
                "convert the model, or pass its arrays to psrviz.from_arrays."
            )
    reader = _Reader(on_arcs=re.search(r"\bOO\s*:", text) is not None)
    for statement in statements(text):
        reader.read(statement)
    return reader.finish(text, name)


class _Reader:
    def __init__(self, on_arcs: bool) -> None:
        self.on_arcs = on_arcs
        self.numerals = Numerals()
        self.preamble: dict[str, Statement] = {}
        self.names: dict[str, Names] = {}
        self.skipped: dict[str, int] = {}
        self.postponed: list[Statement] = []
        self.rewards = Rewards()
        self.reward_fault = ""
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
            self._read_reward(statement)
        elif (declared := key.split()[0]) in KEYS:
            self._declare(declared, statement)
        else:
            self.skipped.setdefault(key, statement.line)

    def finish(self, text: str, name: str) -> Pomdp:
        self.line = None
        tables = self._tables()
        states, actions, observations = (
            comments.read_renamings(text, space.kind, space.names)
            for space in map(self._space, ("states", "actions", "observations"))
        )
        return Pomdp(
            Alphabet(tuple(actions.values()), tuple(observations.values())),
            tuple(states.values()),
            tables,
            name=name,
            description=comments.read_description(text),
            rewards=self._expected_rewards(tables),
            discount=read_discount(self.preamble.get("discount"), self.notes),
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
        if "observations" not in self.names and not self.postponed:
            self.notes.append(
                "There is no 'observations:', so this is an MDP: the state is observed."
            )
            self.names["observations"] = Names("observation", states.names)
            rows, entered = self._state_rows([None, None])
            self.emissions.replace_rows(rows, entered, np.array(self.numerals["1"]), 0)
        seen = self._arc_table(moves) if self.postponed else self.emissions
        tables = Tables(len(states), start, moves, seen.resolve(), bool(self.postponed))
        lines = self.start.lines, self.transitions.lines, seen.lines
        self.notes += tables.check(actions.names, states.names, lines)
        return tables

    def _expected_rewards(self, tables: Tables) -> Floats | None:
        """A fault in the rewards costs only them, since they play no part in Z."""
        values = self.preamble.get("values")
        kind = " ".join(values.words).lower().rstrip("s") if values else "reward"
        if values and kind not in ("reward", "cost"):
            self.reward_fault = f"line {values.line}: 'values:' takes 'reward' or 'cost'"
        if self.reward_fault:
            self.notes.append(f"Skipped the rewards, because of {self.reward_fault}.")
        if self.reward_fault or not self.rewards.values:
            return None
        sizes = len(self.names["actions"]), len(self.names["observations"])
        expected = self.rewards.expected(tables, *sizes)
        return 0.0 - expected if kind == "cost" else expected

    @cached_property
    def start(self) -> Table:
        return read_start(self.preamble.get("start"), self._space("states"), self.numerals)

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
        if key not in self.names:
            place = "before this line" if self.line else "in the model"
            raise InputError(f"There is no '{key}:' {place}.", self.line)
        return self.names[key]

    def _declare(self, key: str, statement: Statement) -> None:
        if key in self.preamble:
            first = self.preamble[key].line
            raise InputError(f"'{key}:' is repeated; it is first on line {first}.", self.line)
        if key == "start" and "start" in vars(self):
            raise InputError("'start:' must come before the first use of 'reset'.", self.line)
        self.preamble[key] = statement
        if key in MAX_MEMBERS:
            self.names[key] = read_names(statement)

    def _spaces(self, key: str) -> list[Names]:
        states = self._space("states")
        if key == "T":
            return [self._space("actions"), states, states]
        seen = self.names.get("observations", states) if key == "R" else self._space("observations")
        return [self._space("actions"), *[states] * (FIELDS[key] - 2), seen]

    def _fields(self, statement: Statement) -> tuple[list[Field], int]:
        """The statement's fields, and how many of its words were one."""
        spaces, names, words = self._spaces(statement.key), statement.fields, statement.words
        # After a colon comes one more field or, in one dialect, the value.
        if len(names) < len(spaces) and words:
            word = words[0]
            is_value = word in KEYWORDS or (is_number(word) and not word.isdecimal())
            if word in spaces[len(names)].indices or not (is_value and names):
                names = [*names, word]
        if not names:
            raise InputError(f"'{statement.key}:' needs an action.", self.line)
        fields = [
            None if name == "*" else space.index(name, self.line)
            for name, space in zip(names, spaces, strict=False)
        ]
        return fields, len(names) - len(statement.fields)

    def _read_reward(self, statement: Statement) -> None:
        spaces, given = self._spaces("R"), len(statement.fields)
        # An index may run into its value, as in `R: 0 : 1 : 1 : 0-1`.
        joined = re.fullmatch(r"(\d+)([-+].*)", "".join(statement.words[:1]))
        if joined and given < len(spaces) and spaces[given].find(joined[0]) is None:
            statement = statement._replace(words=[*joined.groups(), *statement.words[1:]])
        fields, skip = self._fields(statement)
        values, sign = [], ""
        for i, word in enumerate(statement.words[skip:], skip):
            if word in ("+", "-") and not sign:
                sign = word
                continue
            if not is_number(word := sign + word):
                raise InputError(f"Expected a reward, not {quoted(word)}.", statement.line_of(i))
            values.append(as_float(word))
            sign = ""
        if len(fields) == 3 and len(values) == 1:
            fields.append(None)  # as in an MDP, which has no observations
        shape = [len(space) for space in spaces[len(fields) :]]
        if "observations" not in self.names and len(shape) > 1 and len(values) == prod(shape[:-1]):
            self.rewards.write(fields, [*shape[:-1], None], values)
        elif len(values) == prod(shape):
            self.rewards.write(fields, shape, values)
        else:
            count = f"{counted(len(values), 'number')} and needs {prod(shape):,}"
            self.reward_fault = self.reward_fault or f"line {self.line}: 'R:' has {count}"
        if not all(abs(value) < 1e300 for value in values):
            self.reward_fault = self.reward_fault or f"line {self.line}: a reward is too large"

    def _write(self, table: Table, statement: Statement, rows_of: Rows) -> None:
        fields, skip = self._fields(statement)
        words, line, size = statement.words[skip:], statement.line, len(self.names["states"])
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
        elif word == "identity" and table.width == len(self.names["states"]):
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
            np.arange(len(self.names[key])) if field is None else np.array([field])
            for field, key in zip(fields, ("actions", "states"), strict=True)
        )
        rows = actions[:, None] * len(self.names["states"]) + states
        return rows.ravel(), np.tile(states, len(actions))

    def _arc_table(self, moves: Distributions) -> Table:
        """Observations with a row for each transition, as `OO:` needs."""
        size = len(self.names["states"])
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
