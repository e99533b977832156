"""Agents at work: where each truly is, and what each has earned."""

from collections.abc import Mapping

import numpy as np

from psrviz.arrays import Bools, Floats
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


def earnings(agents: Mapping[str, tuple[Floats, Bools]], parting: int | None) -> Figure:
    """Total rewards over time: the belief agent's, if there is one, and then the PSR agent's.

    Each agent has its reward at each step, and whether that step ended an episode.
    """
    styles = [(GREEN, "solid"), (BLUE, "dash")][-len(agents) :]
    totals = {name: rewards.cumsum() for name, (rewards, _) in agents.items()}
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
    times = [np.flatnonzero(ends) for _, ends in agents.values()]
    if any(map(len, times)):
        heights = [total[own] for total, own in zip(totals.values(), times, strict=True)]
        points = {"x": np.concatenate(times), "y": np.concatenate(heights), "name": "episode ends"}
        marker = {"symbol": "square", "size": 9, "color": MUTED}
        traces.append(
            {"type": "scatter", "mode": "markers", "marker": marker, "cliponaxis": False} | points
        )
    first = next(iter(totals.values()))
    if parting is not None:
        point = {"x": [parting], "y": [first[parting]], "name": "they part", "cliponaxis": False}
        marker = {"symbol": "star", "size": 18, "color": ORANGE}
        traces.append({"type": "scatter", "mode": "markers", "marker": marker} | point)
    steps = count_axis(0, len(first) - 1, "step")
    return figure(traces, (56, 8, 28, 46), xaxis=steps, yaxis=axis(nticks=4), legend=LEGEND)
