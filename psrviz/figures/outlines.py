"""Outlines around cells of Z, which leave their numbers readable."""

from collections.abc import Mapping, Sequence

import numpy as np

from psrviz.figures.matrix import Matrix
from psrviz.figures.theme import ORANGE, Figure, outline, with_shapes
from psrviz.systems.sequences import Seq


def with_outlines(matrix: Matrix, row: int, tests: Mapping[str, Sequence[Seq]]) -> Figure:
    """Outline the cells of one row that are on show. `tests` is keyed by the line's dash."""
    rows, columns = matrix.thinned
    places = {test: x for x, test in enumerate(columns.candidates.subset(columns.shown))}
    outlines = [
        outline((y, y), (places[test], places[test]), ORANGE, dash=dash)
        for y in np.flatnonzero(rows.shown == row).tolist()
        for dash, group in tests.items()
        for test in group
        if test in places
    ]
    return with_shapes(matrix.drawn, outlines)
