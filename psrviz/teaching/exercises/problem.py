"""A posed problem: its words, its key, and its panels."""

from collections.abc import Callable
from dataclasses import dataclass

from psrviz.figures.theme import Figure
from psrviz.pages.base.view import Answerer
from psrviz.teaching.exercises.marking import Key
from psrviz.web.scene import Content


@dataclass(frozen=True)
class Picture:
    """The panels of a problem, and what answers a click or a zoom on them."""

    panels: dict[str, Content]
    answerer: Answerer | None = None


@dataclass(frozen=True)
class Table:
    """A problem's numbers, for paper."""

    title: str
    rows: list[str]
    columns: list[str]
    cells: list[list[str]]


@dataclass(frozen=True)
class Problem:
    question: str
    hints: tuple[str, ...]
    key: Key
    """All that `mark` needs, as plain JSON."""
    solution: str
    """One right answer, as a student would type it."""
    draw: Callable[[str, bool], Picture]
    """From the answer so far, and whether to reveal the solution."""
    table: Table
    accepted: str = ""
    """Which other answers are right, for an answer key."""
    shape: Figure | None = None
    """What marks an answer on the first panel. A browser with no Python moves it into place."""
