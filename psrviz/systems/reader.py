"""The meaning of a .POMDP file. docs/models.md lists the forms that it takes."""

import re
from collections.abc import Callable
from functools import cached_property

import numpy as np

from psrviz.arrays import Ints
from psrviz.errors import InputError, quoted
from psrviz.systems.pomdp import Arcs, Distributions, Pomdp, Source
from psrviz.systems.preamble import MAX_MEMBERS, MAX_ROWS, read_names, read_numbers, read_start
from psrviz.systems.sequences import Alphabet, Names
from psrviz.systems.statements import FIELDS, KEYS, Statement, statements
from psrviz.systems.table import ZERO, Numerals, Table, check_entries, is_number

Field = int | None
"""A member's index, or None for `*`."""

Rows = Callable[[list[Field]], tuple[Ints, Ints]]
"""From a statement's fields to the table rows that they cover, and each row's last state."""

KEYWORDS = ("uniform", "identity", "reset")


def read_pomdp(text: str, name: str = "model") -> Pomdp:
    text = re.sub("\r\n?", "\n", text.removeprefix("\ufeff"))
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
            self._check_reward(statement)
        elif (declared := key.split()[0]) in KEYS:
            self._declare(declared, statement)
        else:
            self.skipped.setdefault(key, statement.line)

    def finish(self, text: str, name: str) -> Pomdp:
        self.line = None
        states, actions = self._space("states").names, self._space("actions").names
        notes = [
            f"Skipped {quoted(key + ':')} (line {line}), which is not part of the format."
            for key, line in list(self.skipped.items())[:20]
        ]
        start, moves = self.start.resolve(), self.transitions.resolve()
        notes += self.start.check(start, lambda _: "start probabilities")
        notes += self.transitions.check(moves, lambda row: self._subject("transition", row))
        if "observations" not in self.names and not self.postponed:
            notes.append("There is no 'observations:', so this is an MDP: the state is observed.")
            self.names["observations"] = Names("observation", states)
            rows, entered = self._state_rows([None, None])
            self.emissions.replace_rows(rows, entered, np.array(self.numerals["1"]), 0)
        action, source = np.divmod(moves.row, len(states))
        entering = action * len(states) + moves.column
        if self.postponed:
            emitting = np.arange(len(entering))
            table = self._arc_table(moves, entering)
            emissions = table.resolve()
            notes += table.check(emissions, lambda m: self._subject("observation", entering[m]))
        else:
            emitting, emissions = entering, self.emissions.resolve()
            needed = np.bincount(entering, minlength=len(actions) * len(states)) > 0
            notes += self.emissions.check(
                emissions, lambda row: self._subject("observation", row), needed
            )
        move, emission = _join(emitting, emissions.row)
        order = np.lexsort((emissions.column[emission], action[move]))
        move, emission = move[order], emission[order]
        arcs = Arcs(
            action[move],
            source[move],
            moves.column[move],
            emissions.column[emission],
            move,
            emission,
        )
        return Pomdp(
            Alphabet(actions, self._space("observations").names),
            states,
            arcs,
            Source(text, start, moves, emissions, tuple(notes), _map(text, states)),
            name=name,
            description=_description(text),
        )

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
        if height > MAX_ROWS:
            reason = f"States × actions is {height:,}, past the limit of {MAX_ROWS:,}."
            raise InputError(reason, self.line)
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

    def _check_reward(self, statement: Statement) -> None:
        """Rewards play no part in Z, but a fault among them may have swallowed something."""
        for i in range(self._fields(statement)[1], len(statement.words)):
            if not is_number(word := statement.words[i]):
                raise InputError(f"Expected a reward, not {quoted(word)}.", statement.line_of(i))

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
            count = f"{len(numbers):,} number{'s' * (len(numbers) != 1)}"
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

    def _arc_table(self, moves: Distributions, entering: Ints) -> Table:
        """Observations with a row for each transition, as `OO:` needs."""
        table = Table(len(entering), len(self._space("observations")), self.numerals)
        order = np.argsort(entering, kind="stable")
        in_order, source = entering[order], moves.row % len(self.names["states"])

        def rows_of(fields: list[Field]) -> tuple[Ints, Ints]:
            rows = order[_join(self._state_rows([fields[0], fields[-1]])[0], in_order)[1]]
            if len(fields) == 3 and fields[1] is not None:
                rows = rows[source[rows] == fields[1]]
            return rows, moves.column[rows]

        for statement in self.postponed:
            self.line = statement.line
            self._write(table, statement, rows_of)
        return table

    def _subject(self, kind: str, row: int) -> str:
        action, state = divmod(row, len(self.names["states"]))
        return (
            f"{kind} probabilities for action {quoted(self.names['actions'].names[action])} "
            f"and state {quoted(self.names['states'].names[state])}"
        )


def _join(keys: Ints, in_order: Ints) -> tuple[Ints, Ints]:
    """Every pair (i, j) with keys[i] == in_order[j]."""
    keys = keys.astype(in_order.dtype)
    first = np.searchsorted(in_order, keys)
    counts = np.searchsorted(in_order, keys, side="right") - first
    check_entries(int(counts.sum()), None)
    i = np.repeat(np.arange(len(keys)), counts)
    j = np.arange(len(i)) + np.repeat(first - np.cumsum(counts) + counts, counts)
    return i.astype(np.int32), j.astype(np.int32)


def _description(text: str) -> str:
    """The comment that opens the file, as paragraphs."""
    opening = re.match(r"\s*((?:#.*\n)*)", text[:4000])
    lines = [line.strip("# \t") for line in opening[1].splitlines()] if opening else []
    return re.sub(r"(?<!\n)\n(?!\n)", " ", "\n".join(lines)).strip()


def _map(text: str, states: tuple[str, ...]) -> tuple[tuple[str, ...], ...]:
    """Comments of the form `# map: a b . c`, if they place every state once."""
    rows = tuple(tuple(row.split()) for row in re.findall(r"# map:(.*)", text))
    placed = [name for row in rows for name in row if name != "."]
    return rows if sorted(placed) == sorted(states) else ()
