"""What a run found, iteration by iteration: the rank, and how well its core can be inverted."""

from collections.abc import Sequence

import numpy as np

from psrviz.discovery.core import TRUSTED_CONDITION
from psrviz.discovery.loop import Iteration
from psrviz.figures.theme import (
    BLUE,
    GREEN,
    PURPLE,
    Figure,
    axis,
    count_axis,
    figure,
    log_axis,
    rule,
)

MARGIN = 56, 8, 8, 46


def ranks(
    iterations: Sequence[Iteration], known: int, dimension: int | None = None, top: int = 1
) -> Figure:
    """The first `known` ranks, on axes that fit them all."""
    top = max(top, dimension or 1, *(iteration.rank for iteration in iterations))
    shown = [iteration.rank for iteration in iterations[:known]]
    labels = {
        "mode": "lines+markers+text",
        "text": list(map(str, shown)),
        "textposition": "bottom center",
        "cliponaxis": False,
    }
    return figure(
        [_line(iterations[:known], shown) | (labels if len(iterations) <= 16 else {})],
        MARGIN,
        xaxis=count_axis(1, len(iterations), "iteration"),
        yaxis=count_axis(0, 2 * top, "rank", range=[-0.15 * top, 1.25 * top], showgrid=True),
        shapes=[rule(dimension, f"dimension {dimension}", GREEN, at="start")] if dimension else [],
    )


def conditioning(iterations: Sequence[Iteration], known: int) -> Figure:
    """The condition numbers of the first `known` core blocks."""
    numbers = [min(iteration.condition, 1e18) for iteration in iterations[:known]]
    return figure(
        [_line(iterations[:known], numbers)],
        MARGIN,
        xaxis=count_axis(1, len(iterations), "core block's condition number, by iteration"),
        yaxis=log_axis(-1, max(13, np.log10(max(numbers, default=1)) + 1)),
        shapes=[rule(TRUSTED_CONDITION, "not to be trusted above")],
    )


def ranks_by_length(found: Sequence[int], known: int, dimension: int) -> Figure:
    """The first `known` ranks of Z, as longer and longer sequences are let in."""
    points = {"x": np.arange(1, known + 1), "y": found[:known], "marker": {"size": 11}}
    return figure(
        [
            {"type": "scatter", "mode": "lines+markers", "line": {"color": BLUE, "width": 3}}
            | points
        ],
        MARGIN,
        xaxis=count_axis(1, len(found), "longest history and test"),
        yaxis=axis(
            "rank", range=[0, 1.25 * dimension], tickformat="d", nticks=min(5, dimension + 2)
        ),
        shapes=[rule(dimension, f"dimension {dimension}", GREEN, at="start")],
    )


def _line(iterations: Sequence[Iteration], values: Sequence[float]) -> dict[str, object]:
    """A value for each iteration, with those of a repair as stars."""
    return {
        "type": "scatter",
        "mode": "lines+markers",
        "x": [iteration.number for iteration in iterations],
        "y": list(values),
        "line": {"color": BLUE, "width": 3},
        "marker": {
            "opacity": 1,
            "size": [16 if iteration.repairing else 11 for iteration in iterations],
            "symbol": ["star" if iteration.repairing else "circle" for iteration in iterations],
            "color": [PURPLE if iteration.repairing else BLUE for iteration in iterations],
        },
        "hovertemplate": "%{y:.3~g}<extra></extra>",
    }
