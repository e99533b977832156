"""States as points in the plane that shows most of their spread."""

import numpy as np

from psrviz.arrays import Floats
from psrviz.figures.theme import ORANGE, TEXT, Figure, axis, figure, restyled


def principal_axes(states: Floats) -> Floats:
    """[entry, 2]: the two directions in which the states vary most."""
    centred = states - states.mean(axis=0)
    # The R of a tall matrix has the same axes, and is far quicker to decompose.
    axes = np.linalg.svd(np.linalg.qr(centred, mode="r"), full_matrices=False)[2][:2]
    axes *= np.sign(axes[np.arange(len(axes)), np.abs(axes).round(9).argmax(axis=1)])[:, None]
    return np.pad(axes.T, ((0, 0), (0, 2 - len(axes))))


def plane(states: Floats) -> Floats:
    """[state, 2], along the two principal axes."""
    return ((states - states.mean(axis=0)) @ principal_axes(states)).round(9)


def cloud(points: Floats, colour: str) -> Figure:
    """All the points. `with_path` draws the way from one to the next."""
    reach = 0.08 * (np.ptp(points) or 1)
    low, high = points.min(axis=0) - reach, points.max(axis=0) + reach
    every = {
        "x": points[:, 0],
        "y": points[:, 1],
        "marker": {"color": colour, "size": 7, "opacity": 0.6},
    }
    scatter = {"type": "scatter", "mode": "markers", "hoverinfo": "skip"}
    ring = {"color": ORANGE, "size": 17, "symbol": "diamond", "line": {"color": TEXT, "width": 1}}
    return figure(
        [
            scatter | {"mode": "lines", "line": {"color": ORANGE, "width": 1.5}},
            scatter | {"marker": ring},
            scatter | every,
        ],
        (66, 8, 8, 48),
        xaxis=axis("first principal axis", range=[low[0], high[0]], nticks=5),
        yaxis=axis("second principal axis", range=[low[1], high[1]], nticks=5, scaleanchor="x"),
    )


def with_path(base: Figure, path: Floats) -> Figure:
    """`base` with a line through these points, and a diamond on the last."""
    return restyled(base, *({"x": part[:, 0], "y": part[:, 1]} for part in (path, path[-1:])))
