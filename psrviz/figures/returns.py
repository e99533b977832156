"""The returns of policies planned on learned PSRs, against their samples or their error."""

from collections.abc import Mapping, Sequence

import numpy as np

from psrviz.figures.theme import BLUE, GREEN, LEGEND, MUTED, ORANGE, Figure, axis, figure, log_axis

STYLES = (GREEN, "solid"), (ORANGE, "dash"), (MUTED, "dot")


def returns_against(
    x: Sequence[float],
    returns: Sequence[float],
    title: str,
    span: tuple[float, float],
    levels: Mapping[str, float],
) -> Figure:
    """One point for each learned PSR. `span` is in powers of ten, and `levels` are named lines."""
    ends = np.power(10.0, span).tolist()
    lines = [
        {
            "type": "scatter",
            "mode": "lines",
            **{"name": name, "x": ends, "y": [level] * 2},
            "line": {"color": colour, "dash": dash, "width": 2.5},
        }
        for (name, level), (colour, dash) in zip(levels.items(), STYLES, strict=False)
    ]
    points = {
        "type": "scatter",
        "mode": "markers",
        **{"name": "learned", "x": list(x), "y": list(returns)},
        "marker": {"color": BLUE, "size": 13, "opacity": 0.7},
    }
    low, high = min(*levels.values(), *returns), max(*levels.values(), *returns)
    room = 0.1 * max(high - low, abs(high))  # so that sampling error does not fill the plot
    across, up = log_axis(*span, title), axis("return", nticks=6, range=[low - room, high + room])
    return figure([*lines, points], (74, 16, 30, 54), xaxis=across, yaxis=up, legend=LEGEND)
