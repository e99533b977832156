"""A maze that is drawn in text, as a POMDP."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from numbers import Real

import numpy as np

from psrviz.arrays import Floats, Ints
from psrviz.errors import InputError, counted, quoted
from psrviz.systems.comments import write_comment
from psrviz.systems.distributions import check_members
from psrviz.systems.pomdp import Pomdp
from psrviz.systems.reader import read_pomdp
from psrviz.systems.system import System

WALL, FLOOR, START, GOAL = "#.SG"
MOVES = {"north": (-1, 0), "south": (1, 0), "east": (0, 1), "west": (0, -1)}
"""The change that each action makes to the row and to the column."""
DISCOUNT = 0.95
MAX_CELLS = 250_000
"""Walls count toward this limit. The floor has the limit on states as well."""
MAX_RESTARTS = 250_000
"""Goals times starts. Each such pair is a transition."""
MAX_DENOMINATOR = 10**9
"""A slip is read as the nearest fraction within this limit, so that 0.1 and 2 / 3 are exact."""

_SLIP = re.compile(r"slips sideways with probability (\d+/[1-9]\d*|[01](?:\.\d+)?)\.")

Cell = tuple[int, int]
"""(row, column), each counted from 0."""


def from_maze(rows: str | Iterable[str], *, slip: float | Fraction = 0) -> Pomdp:
    """Make a POMDP of a maze that is drawn in text.

    The actions are `north`, `south`, `east` and `west`, and a move into a wall stays put. After
    each move the agent sees which of its sides have walls, such as `n-w`, or `open` if none has,
    or `goal`. Arriving at a goal pays 1, and the next action leads back to the start.

    Parameters
    ----------
    rows : str or list of str
        The maze's lines. `#` is a wall and `.` is floor, as are `S` (a start) and `G` (a goal).
        Outside is wall. The start is uniform over the cells marked `S` or, if there are none,
        over all the floor.
    slip : float
        The probability that a move goes to the left or the right of where it was aimed, each
        half of the time.

    Returns
    -------
    Pomdp
        Its states are named by column and row, from `a1` at the top left.

    Examples
    --------
    >>> maze = from_maze(["S..", ".#G"], slip=0.2)
    >>> maze.states
    ('a1', 'b1', 'c1', 'a2', 'c2')
    >>> round(maze.predict("east n-s"), 3)
    0.8
    """
    return Maze.of(rows, slip).pomdp()


@dataclass(frozen=True)
class Maze:
    """A rectangle of the four marks, with the probability that a move slips."""

    rows: tuple[str, ...]
    slip: Fraction

    @classmethod
    def of(cls, rows: str | Iterable[str], slip: float | Fraction) -> "Maze":
        """The maze that `from_maze`'s arguments describe, or an InputError."""
        if not (isinstance(slip, Real) and 0 <= slip <= 1):
            raise InputError(f"slip must be a probability from 0 to 1, not {quoted(repr(slip))}.")
        return cls(_checked(rows), Fraction(float(slip)).limit_denominator(MAX_DENOMINATOR))

    @classmethod
    def behind(cls, system: System) -> "Maze | None":
        """The maze that gives this very model, even after it was saved and read again."""
        stated = _SLIP.search(system.description)
        if not (stated and isinstance(system, Pomdp) and system.map):
            return None
        try:
            maze = cls.of(_rows_of(system), Fraction(stated[1]))
            return maze if _are_alike(maze.pomdp(), system) else None
        except InputError:
            return None

    @cached_property
    def floor(self) -> dict[Cell, str]:
        """The state's name for each cell that is no wall, in reading order."""
        return {cell: _name(cell) for cell in self._marked(FLOOR + START + GOAL)}

    def pomdp(self) -> Pomdp:
        """It goes by way of a model's text, so that the text can be edited like any other."""
        return read_pomdp("\n".join(self._lines()) + "\n", "maze")

    def _lines(self) -> Iterator[str]:
        names = self.floor
        starts, goals = ([names[cell] for cell in self._marked(mark)] for mark in (START, GOAL))
        seen = {name: self._observation(cell) for cell, name in names.items()}
        yield from write_comment(self._description(bool(goals)))
        yield ""
        width = max(map(len, names.values()))
        for y, row in enumerate(self.rows):
            words = (names.get((y, x), ".").ljust(width) for x in range(len(row)))
            yield f"# map: {' '.join(words)}".rstrip()
        if goals:
            yield from (f"discount: {DISCOUNT}", "values: reward")
        yield f"states: {' '.join(names.values())}"
        yield f"actions: {' '.join(MOVES)}"
        yield f"observations: {' '.join(dict.fromkeys(seen.values()))}"
        yield f"start include: {' '.join(starts)}" if starts else "start: uniform"
        yield ""
        for action in MOVES:
            for cell in self._marked(FLOOR + START):
                for target, chance in self._targets(cell, action).items():
                    yield f"T: {action} : {names[cell]} : {names[target]} {_numeral(chance)}"
        yield from (f"T: * : {goal} reset" for goal in goals)
        yield ""
        yield from (f"O: * : {state} : {observation} 1" for state, observation in seen.items())
        if goals:
            yield from ("", "R: * : * : * : goal 1")

    def _description(self, has_goal: bool) -> str:
        goal = " Arriving at a goal pays 1, and the next move leads back to the start."
        return (
            f"An agent in a maze of {counted(len(self.floor), 'cell')} sees only which of its "
            f"sides have walls: n-w means north and west.{goal if has_goal else ''}\n\n"
            f"A move slips sideways with probability {_numeral(self.slip)}."
        )

    def _marked(self, marks: str) -> list[Cell]:
        rows = enumerate(self.rows)
        return [(y, x) for y, row in rows for x, mark in enumerate(row) if mark in marks]

    def _observation(self, cell: Cell) -> str:
        if self.rows[cell[0]][cell[1]] == GOAL:
            return "goal"
        walls = [side[0] for side, move in MOVES.items() if self._moved(cell, move) == cell]
        return "-".join(walls) or "open"

    def _targets(self, cell: Cell, action: str) -> dict[Cell, Fraction]:
        """Where an action leads, with the probability of each cell."""
        down, across = MOVES[action]
        sideways = dict.fromkeys([(across, down), (-across, -down)], self.slip / 2)
        targets: dict[Cell, Fraction] = {}
        for move, chance in ({(down, across): 1 - self.slip} | sideways).items():
            if chance:
                target = self._moved(cell, move)
                targets[target] = targets.get(target, 0) + chance
        return targets

    def _moved(self, cell: Cell, move: Cell) -> Cell:
        target = cell[0] + move[0], cell[1] + move[1]
        return target if target in self.floor else cell


def _checked(given: str | Iterable[str]) -> tuple[str, ...]:
    """The rows without their indentation, and without blank lines above and below them."""
    lines = given.splitlines() if isinstance(given, str) else given
    if not isinstance(lines, Iterable) or isinstance(lines, bytes):
        raise InputError(f"A maze is a text or a list of lines, not {type(given).__name__}.")
    rows: list[str] = []
    gap = None
    for number, line in enumerate(lines, 1):
        if not isinstance(line, str):
            raise InputError(f"A row is a text such as 'S.#', not {type(line).__name__}.", number)
        if not (row := line.removeprefix("\ufeff").strip()):
            gap = gap or (number if rows else None)
            continue
        if gap:
            raise InputError("There is a blank line inside the maze. Write a wall as #.", gap)
        if stray := re.search(r"[^#.SG]", row):
            raise InputError(
                f"Cell {stray.start() + 1} is {quoted(stray[0])}. Write # for a wall, . for floor, "
                "S for a start or G for a goal.",
                number,
            )
        if rows and len(row) != len(rows[0]):
            reason = (
                f"This row has {counted(len(row), 'cell')}, and the first has {len(rows[0]):,}."
            )
            raise InputError(reason, number)
        rows.append(row)
        if len(rows) * len(row) > MAX_CELLS:
            raise InputError(f"The maze is past the limit of {MAX_CELLS:,} cells.", number)
    _check_floor("".join(rows).replace(WALL, ""))
    return tuple(rows)


def _check_floor(floor: str) -> None:
    if not floor:
        raise InputError("The maze has no floor.")
    check_members("states", len(floor))
    goals, starts = floor.count(GOAL), floor.count(START) or len(floor)
    if goals * starts > MAX_RESTARTS:
        raise InputError(
            f"{goals:,} goals times {starts:,} starts is past the limit of {MAX_RESTARTS:,}. "
            "Mark fewer goals, or a few starts."
        )


def _name(cell: Cell) -> str:
    """As in a spreadsheet: a1 is at the top left, and column aa follows z."""
    letters, column = "", cell[1] + 1
    while column:
        column, letter = divmod(column - 1, 26)
        letters = chr(ord("a") + letter) + letters
    return f"{letters}{cell[0] + 1}"


def _numeral(chance: Fraction) -> str:
    decimal = f"{float(chance):.10f}".rstrip("0").rstrip(".")
    return decimal if Fraction(decimal) == chance else str(chance)


def _rows_of(pomdp: Pomdp) -> list[str]:
    """The marks that a model's map, start and observations stand for."""
    marks = np.full(pomdp.size, FLOOR)
    if not pomdp.start.all():
        marks[pomdp.start > 0] = START
    if "goal" in pomdp.observations:
        marks[pomdp.arcs.target[pomdp.arcs.observation == pomdp.observations.index("goal")]] = GOAL
    by_state = dict(zip(pomdp.states, marks.tolist(), strict=True))
    return ["".join(by_state.get(name, WALL) for name in row) for row in pomdp.map]


def _are_alike(one: Pomdp, other: Pomdp) -> bool:
    """Whether two models differ by no more than the rounding of a saved file."""

    def numbers(pomdp: Pomdp) -> list[Floats | Ints]:
        arcs = pomdp.arcs
        rewards = (
            np.zeros((len(pomdp.actions), pomdp.size)) if pomdp.rewards is None else pomdp.rewards
        )
        places = [arcs.action, arcs.observation, arcs.source, arcs.target]
        return [pomdp.start, *places, pomdp.weights, rewards]

    return (one.alphabet, one.states) == (other.alphabet, other.states) and all(
        a.shape == b.shape and np.allclose(a, b, rtol=0, atol=1e-12)
        for a, b in zip(numbers(one), numbers(other), strict=True)
    )
