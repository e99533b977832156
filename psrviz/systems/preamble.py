"""The part of a .POMDP file that declares names and the start, and so gives fields a meaning."""

from collections import Counter

import numpy as np

from psrviz.arrays import Ints
from psrviz.errors import InputError, counted, quoted
from psrviz.systems.distributions import MAX_MEMBERS, as_float, check_members
from psrviz.systems.names import Names
from psrviz.systems.statements import FIELDS, KEYWORDS, Statement
from psrviz.systems.table import Numerals, Table, is_number

Field = int | None
"""A member's index, or None for `*`."""


class Preamble:
    """What has been declared so far."""

    def __init__(self) -> None:
        self.statements: dict[str, Statement] = {}
        self.names: dict[str, Names] = {}
        """Of the states, the actions and the observations."""

    def declare(self, key: str, statement: Statement) -> None:
        if key in self.statements:
            first = self.statements[key].line
            raise InputError(f"'{key}:' is repeated; it is first on line {first}.", statement.line)
        self.statements[key] = statement
        if key in MAX_MEMBERS:
            self.names[key] = _read_names(statement)

    def space(self, key: str, line: int | None) -> Names:
        """The names under a key, which `line` needs. With no line, the whole file was read."""
        if key not in self.names:
            place = "before this line" if line else "in the model"
            raise InputError(f"There is no '{key}:' {place}.", line)
        return self.names[key]

    def spaces(self, statement: Statement) -> list[Names]:
        """The names that each field of a T, O, OO or R statement may take."""
        key, line = statement.key, statement.line
        states = self.space("states", line)
        # An MDP has no observations, and its states stand in for them.
        ends_in_state = key == "T" or (key == "R" and "observations" not in self.names)
        last = states if ends_in_state else self.space("observations", line)
        return [self.space("actions", line), *[states] * (FIELDS[key] - 2), last]

    def fields(self, statement: Statement) -> tuple[list[Field], int]:
        """The statement's fields, and how many of its words were one."""
        spaces, names, words = self.spaces(statement), statement.fields, statement.words
        # After a colon comes one more field or, in one dialect, the value.
        if len(names) < len(spaces) and words:
            word = words[0]
            is_value = word in KEYWORDS or (is_number(word) and not word.isdecimal())
            if word in spaces[len(names)].indices or not (is_value and names):
                names = [*names, word]
        if not names:
            raise InputError(f"'{statement.key}:' needs an action.", statement.line)
        fields = [
            None if name == "*" else space.index(name, statement.line)
            for name, space in zip(names, spaces, strict=False)
        ]
        return fields, len(names) - len(statement.fields)


def _read_names(statement: Statement) -> Names:
    """A count, or a list of names."""
    key, words, line = statement.key, statement.words, statement.line
    is_count = len(words) == 1 and is_number(words[0])
    if not words or (is_count and not (words[0].isdecimal() and int(words[0]))):
        raise InputError(f"'{key}:' needs a whole number from 1, or a list of names.", line)
    count = int(words[0]) if is_count else len(words)
    check_members(key, count, line)
    for word, times in Counter(words).items():
        if times > 1 or word == "*":
            fault = "stands for every member, so it is no name" if word == "*" else "is repeated"
            last = len(words) - 1 - words[::-1].index(word)
            reason = f"Among the {key}, {quoted(word)} {fault}."
            raise InputError(reason, statement.line_of(last))
    return Names(key[:-1], map(str, range(count)) if is_count else words)


def read_numbers(statement: Statement, skip: int, numerals: Numerals) -> Ints:
    """The statement's words after the first `skip`, as indices of numerals."""
    words = statement.words[skip:]
    try:
        return np.fromiter(map(numerals.__getitem__, words), np.int32, len(words))
    except InputError as error:
        faulty = next(i for i, word in enumerate(words) if word not in numerals)
        raise InputError(error.reason, statement.line_of(skip + faulty)) from None


def read_start(statement: Statement | None, states: Names, numerals: Numerals) -> Table:
    """A vector, `uniform`, or a list of states to include or exclude."""
    members = np.arange(len(states))
    if statement and _is_vector(statement, states):
        numbers = read_numbers(statement, 0, numerals)
        if len(numbers) != len(states):
            raise InputError(
                f"'start:' has {counted(len(numbers), 'number')} and needs "
                f"{len(states)}, one per state. To list states, write 'start include:'.",
                statement.line,
            )
    else:
        if statement and (statement.words not in (["uniform"], ["*"]) or "uniform" in states.names):
            listed = [states.index(word, statement.line) for word in statement.words]
            members = members[np.isin(members, listed) != (statement.key == "start exclude")]
            if not members.size:
                raise InputError("The start leaves no state to start in.", statement.line)
        numbers = np.array(numerals[f"1/{len(members)}"])
    table = Table(1, len(states), numerals)
    table.replace_rows(np.array([0]), members, numbers, statement.line if statement else 0)
    return table


def _is_vector(statement: Statement, states: Names) -> bool:
    words = statement.words
    if statement.key != "start" or not any(map(is_number, words)):
        return False
    if len(words) == 1 and len(states) > 1 and states.find(words[0]) is not None:
        return False
    if not all(word in states.indices for word in words):
        return all(map(is_number, words)) or is_number(words[0])
    # Every word could be a state. Several, all 0 or 1, could as well be probabilities.
    return len(words) > 1 and set(words) <= {"0", "1"}


def read_discount(statement: Statement | None, notes: list[str]) -> float | None:
    if statement is None:
        return None
    word = "".join(statement.words)
    if len(statement.words) == 1 and is_number(word) and 0 <= as_float(word) <= 1:
        return as_float(word)
    notes.append(f"Skipped the discount (line {statement.line}), which is no number from 0 to 1.")
    return None
