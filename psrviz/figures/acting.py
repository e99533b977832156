"""Agents at work: where each truly is, and what each has earned."""

from collections.abc import Mapping

import numpy as np

from psrviz.arrays import Floats
from psrviz.figures.theme import (
    BLUE,
    GREEN,
    LEGEND,
    MUTED,
    ORANGE,
    Figure,
    axis,
    count_axis,
    figure,
    restyled,
)


def with_agent(picture: Figure, shading: Floats, hidden: int) -> Figure:
    """A picture of a domain's states, shaded, with the true state outlined."""
    *under, states = picture["data"]
    here = np.arange(len(shading)) == hidden
    line = {"color": np.where(here, ORANGE, MUTED).tolist(), "width": np.where(here, 5, 1).tolist()}
    marker = states["marker"] | {"color": shading, "line": line}
    return restyled(picture, *[{}] * len(under), {"marker": marker})


def earnings(rewards: Mapping[str, Floats], parting: int | None) -> Figure:
    """Total rewards over time: the belief agent's, if there is one, and then the PSR agent's."""
    styles = [(GREEN, "solid"), (BLUE, "dash")][-len(rewards) :]
    totals = {name: each.cumsum() for name, each in rewards.items()}
    traces: list[Figure] = [
        {
            "type": "scatter",
            "mode": "lines",
            "name": name,
            "y": total,
            "line": {"color": colour, "dash": dash, "width": 3, "shape": "hv"},
        }
        for (name, total), (colour, dash) in zip(totals.items(), styles, strict=True)
    ]
    first = next(iter(totals.values()))
    if parting is not None:
        point = {"x": [parting], "y": [first[parting]], "name": "they part", "cliponaxis": False}
        marker = {"symbol": "star", "size": 18, "color": ORANGE}
        traces.append({"type": "scatter", "mode": "markers", "marker": marker} | point)
    steps = count_axis(0, len(first) - 1, "step")
    return figure(traces, (56, 8, 28, 46), xaxis=steps, yaxis=axis(nticks=4), legend=LEGEND)
