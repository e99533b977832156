"""A PSR's loss on each episode of a log, with the groups side by side."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from psrviz.arrays import Bools, Floats
from psrviz.figures.theme import (
    GREY,
    LEGEND,
    ORANGE,
    SERIES,
    TEXT,
    Figure,
    axis,
    figure,
    label,
    named_axis,
)

MOST_COLOURED = 5
"""Groups. With more, the colours would repeat, so only their lines tell the groups apart."""

MOST_NAMED = 8
"""The odd episodes that get their names beside them."""


def episode_losses(
    names: Sequence[str], losses: Floats, odd: Bools, groups: Sequence[str], means: dict[str, float]
) -> Figure:
    """A dot for each episode, and a line at each group's loss. They come sorted by group."""
    places, of_group = np.arange(len(names)), np.array(groups)
    colours = [colour for colour in SERIES if colour != ORANGE]
    is_coloured = len(means) <= MOST_COLOURED
    size = 13 if len(names) <= 60 else 6
    traces: list[dict[str, Any]] = []
    shapes = []
    for number, (group, mean) in enumerate(means.items()):
        if not (own := places[of_group == group]).size:
            continue
        colour = colours[number if is_coloured else 0]
        suffix = f", {label(group)}" if group else ""
        traces.append(
            {
                **{"type": "scatter", "mode": "markers", "x": own, "y": losses[own]},
                "name": label(group, 20),
                "showlegend": is_coloured and bool(group),
                "marker": {"color": colour, "size": size, "symbol": number if is_coloured else 0},
                "customdata": [label(names[i]) + suffix for i in own],
                "hovertemplate": "%{customdata}: %{y:.3f} bits<extra></extra>",
            }
        )
        ends = {"x0": own[0] - 0.4, "x1": own[-1] + 0.4, "y0": mean, "y1": mean}
        line = {"color": colour if group else GREY, "width": 2.5}
        shapes.append({"type": "line", **ends, "line": line, "layer": "below"})
    traces.append(
        {
            "type": "scatter",
            "mode": "markers+text" if odd.sum() <= MOST_NAMED else "markers",
            **{"name": "stands out", "x": places[odd], "y": losses[odd], "hoverinfo": "skip"},
            "text": [label(names[i], 16) for i in places[odd]],
            **{"textposition": "top center", "textfont": {"color": TEXT}, "cliponaxis": False},
            "marker": {"symbol": "circle-open", "size": size + 11, "color": ORANGE}
            | {"line": {"width": 3}},
        }
    )
    return figure(
        traces,
        (70, 12, 40, 56),
        xaxis=named_axis(names, 24, title="episode"),
        yaxis=axis("bits a step"),
        shapes=shapes,
        legend=LEGEND,
    )
