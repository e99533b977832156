"""Outlines around cells of Z, which leave their numbers readable."""

from collections.abc import Mapping, Sequence

import numpy as np

from psrviz.figures.matrix import Matrix
from psrviz.figures.theme import ORANGE, Figure
from psrviz.systems.sequences import Seq


def with_outlines(matrix: Matrix, row: int, tests: Mapping[str, Sequence[Seq]]) -> Figure:
    """Outline the cells of one row that are on show. `tests` is keyed by the line's dash."""
    rows, columns = matrix.thinned
    places = {test: x for x, test in enumerate(columns.candidates.subset(columns.shown))}
    outlines = [
        _outline(places[test], y, y, dash)
        for y in np.flatnonzero(rows.shown == row).tolist()
        for dash, group in tests.items()
        for test in group
        if test in places
    ]
    return _with_shapes(matrix.drawn, outlines)


def with_columns_outlined(heatmap: Figure, columns: Sequence[int]) -> Figure:
    last = len(heatmap["data"][0]["z"]) - 1
    return _with_shapes(heatmap, [_outline(x, 0, last, "solid") for x in columns])


def _outline(x: int, top: int, bottom: int, dash: str) -> Figure:
    corners = {"x0": x - 0.5, "x1": x + 0.5, "y0": top - 0.5, "y1": bottom + 0.5}
    return {"type": "rect", "line": {"color": ORANGE, "width": 3, "dash": dash}} | corners


def _with_shapes(drawn: Figure, shapes: list[Figure]) -> Figure:
    return drawn | {"layout": drawn["layout"] | {"shapes": [*drawn["layout"]["shapes"], *shapes]}}
