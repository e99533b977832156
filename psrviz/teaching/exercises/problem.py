"""A posed problem: its words, its key, and its numbers as the screen and the sheet print them."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from psrviz.arrays import Floats
from psrviz.figures.theme import Figure, cell_text

Key = Mapping[str, Any]
"""What an answer is marked by, as plain JSON: see web/live/marking.js."""

DIGIT_WIDTH, ROW_HEIGHT = 7, 15
"""The pixels that a character and a row need in the smallest type that the player uses."""

LABELS_WIDTH, LABELS_HEIGHT = 150, 150
"""The pixels that are left for the labels of a matrix."""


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
    solution: str
    """One right answer, as a student would type it."""
    panels: Mapping[str, Figure]
    table: Table
    accepted: str = ""
    """Which other answers are right, for an answer key."""
    shape: Figure | None = None
    """What marks an answer on the first panel. The browser moves it into place."""
    revealed: Mapping[str, Figure] = field(default_factory=dict)
    """Panels that replace or join the others once the problem is solved, or has no hint left."""


def printed(values: Floats, digits: int) -> list[list[str]]:
    """A matrix as a student sees it, on the screen and on paper alike."""
    return [[cell_text(value, digits) for value in row] for row in values.tolist()]


def read_back(cells: list[list[str]]) -> Floats:
    """The numbers that a student would take from printed cells."""
    return np.array([[float(c.replace("−", "-").replace("≈", "")) for c in row] for row in cells])


def with_every_digit(drawn: Figure, cells: list[list[str]]) -> Figure:
    """A heatmap that prints just these cells. It scrolls where it has too little room for them."""
    longest = max(len(cell) for row in cells for cell in row)
    width = LABELS_WIDTH + len(cells[0]) * DIGIT_WIDTH * (longest + 1)
    trace = drawn["data"][0] | {"text": cells}
    return drawn | {"data": [trace], "least_size": [width, LABELS_HEIGHT + len(cells) * ROW_HEIGHT]}
