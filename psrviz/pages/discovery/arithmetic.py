"""Sums and matrices written out, with numbers that point at the cells that they came from."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from psrviz.arrays import Floats
from psrviz.errors import counted
from psrviz.figures.words import number
from psrviz.web.text import Child, Node, node, span

DECIMALS = 4
MOST_TERMS = 5

Region = tuple[str, int, int, int, int]
"""A figure's name, then the top, bottom, left and right of some of its cells."""


@dataclass(frozen=True)
class Sourced:
    """A number, with the cells that it came from and the style that colours it like them."""

    value: float
    regions: Sequence[Region]
    style: str = ""

    @property
    def shown(self) -> float:
        """The value as it is printed."""
        return float(f"{round(self.value, DECIMALS + 2):.{DECIMALS}g}")

    def written(self, tag: str = "span", bracketed: bool = False) -> Node:
        """The number as a node. In a product, a negative one needs brackets."""
        text = number(self.shown, DECIMALS)
        text = f"({text})" if bracketed and self.shown < 0 else text
        return node(tag, f"number {self.style}", text, points={"regions": self.regions})


def table(values: Floats, regions: Callable[[int, int], Sequence[Region]], style: str) -> Node:
    """A matrix in brackets. `regions` gives the source of each entry."""
    rows = (
        node("tr", "", *(Sourced(v, regions(i, j), style).written("td") for j, v in enumerate(row)))
        for i, row in enumerate(values.tolist())
    )
    return node("table", "matrix", *rows)


def row_vector(entries: Sequence[Sourced]) -> Node:
    """The first few entries, in brackets."""
    parts: list[Child] = []
    for entry in entries[: MOST_TERMS + 1]:
        parts += [", " if parts else "", entry.written()]
    return node("span", "", "[", *parts, ", …]" if len(entries) > MOST_TERMS + 1 else "]")


def sum_of_products(left: Sequence[Sourced], right: Sequence[Sourced], total: Sourced) -> Node:
    """A dot product, term by term. A long one is cut to its largest terms."""
    pairs = list(zip(left, right, strict=True))
    if len(pairs) > MOST_TERMS:
        pairs = [(a, b) for a, b in pairs if a.shown and b.shown]
    largest = np.argsort([-abs(a.value * b.value) for a, b in pairs], kind="stable")[:MOST_TERMS]
    shown = [pairs[i] for i in sorted(largest)]
    parts: list[Child] = []
    for a, b in shown:
        parts += [
            " + " if parts else "",
            a.written(bracketed=True),
            " × ",
            b.written(bracketed=True),
        ]
    if len(pairs) > len(shown):
        parts.append(span(f" + {counted(len(pairs) - len(shown), 'smaller term')}", "muted"))
    adds_up = abs(sum(a.shown * b.shown for a, b in pairs) - total.shown) < 1e-9
    return node("span", "", *(parts or ["0"]), " = " if adds_up else " ≈ ", total.written())


def equation(*parts: Child) -> Node:
    """One line of a calculation."""
    return node("div", "formula", *parts)
