"""A Markov model's error against its order."""

from collections.abc import Sequence

import numpy as np

from psrviz.figures.theme import ORANGE, Figure, count_axis, figure, log_axis

SMALLEST = 1e-20
"""Smaller errors are rounding, and are drawn here."""


def errors_by_order(errors: Sequence[float]) -> Figure:
    shown = np.maximum(errors, SMALLEST)
    line = {"y": shown, "line": {"color": ORANGE, "width": 3}, "marker": {"size": 11}}
    return figure(
        [{"type": "scatter", "mode": "lines+markers"} | line],
        (56, 8, 8, 46),
        xaxis=count_axis(0, len(errors) - 1, "order n"),
        yaxis=log_axis(np.log10(min(1e-2, *shown)) - 1, 0.5),
    )
