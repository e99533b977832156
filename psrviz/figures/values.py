"""A value function along one coordinate, coloured by the action taken."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from psrviz.arrays import Floats, Ints
from psrviz.figures.theme import LEGEND, SERIES, Figure, axis, figure, label

SYMBOLS = "circle", "square", "diamond", "triangle-up", "x", "star", "cross"


def value_line(
    x: Floats, values: Floats, actions: Ints, names: Sequence[str], title: str
) -> Figure:
    """For `x` in rising order. Each action's region is shaded, and has a marker in its middle."""
    bounds = [0, *np.flatnonzero(np.diff(actions)) + 1, len(x)]
    traces, regions, seen = [], [], set()
    for low, high in pairwise(bounds):
        action, part, middle = int(actions[low]), slice(low, high + 1), [(low + high) // 2]
        colour = SERIES[action % len(SERIES)]
        line = {"x": x[part], "y": values[part], "line": {"color": colour, "width": 4}}
        traces += [
            {"type": "scatter", "mode": "lines", "showlegend": False, "name": ""} | line,
            _points(x[middle], values[middle], action, names, 14)
            | {"showlegend": action not in seen},
        ]
        seen.add(action)
        corners = {"x0": x[low], "x1": x[part][-1], "y0": 0, "y1": 1, "yref": "paper"}
        fill = {"fillcolor": colour, "opacity": 0.13, "line": {"width": 0}, "layer": "below"}
        regions.append({"type": "rect"} | corners | fill)
    return _figure(traces, title, regions)


def value_points(
    x: Floats, values: Floats, actions: Ints, names: Sequence[str], title: str
) -> Figure:
    """For states that one coordinate does not determine."""
    traces = [
        _points(x[actions == action], values[actions == action], action, names, 10)
        for action in np.unique(actions).tolist()
    ]
    return _figure(traces, title, [])


def _points(x: Floats, y: Floats, action: int, names: Sequence[str], size: int) -> Figure:
    style = {"color": SERIES[action % len(SERIES)], "symbol": SYMBOLS[action % len(SYMBOLS)]}
    points = {"x": x, "y": y, "name": label(names[action]), "marker": style | {"size": size}}
    return {"type": "scatter", "mode": "markers", "cliponaxis": False} | points


def _figure(traces: list[Figure], title: str, shapes: list[Figure]) -> Figure:
    across, up = axis(label(title, 60), nticks=6), axis("value", nticks=6)
    return figure(traces, (70, 16, 30, 50), xaxis=across, yaxis=up, shapes=shapes, legend=LEGEND)
