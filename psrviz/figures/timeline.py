"""Quantities over time. They are drawn once; the player moves a cursor across them."""

from typing import Any

import numpy as np

from psrviz.arrays import Bools, Floats
from psrviz.figures.theme import (
    BLUES,
    DASHES,
    GREENS,
    LEGEND,
    ORANGE,
    SERIES,
    Figure,
    axis,
    count_axis,
    figure,
    label,
    log_axis,
    named_axis,
    room_for,
)
from psrviz.systems.tracking import Track

MOST_ROWS = 200


def states_over_time(followed: Track) -> Figure:
    """The system's state beside the PSR's, with one column for each step."""
    beliefs, predictions, clipped = (
        followed.beliefs,
        followed.predictions.clip(0, 1),
        followed.clipped,
    )
    states, tests = (
        followed.system.states,
        list(map(followed.psr.alphabet.code, followed.psr.tests)),
    )
    traces: list[dict[str, Any]] = []
    axes = {}
    for suffix, values, names, colours, place in (
        ("", beliefs, states, GREENS, [0, 0.475]),
        ("2", predictions, tests, BLUES, [0.525, 1]),
    ):
        every = -(-len(names) // MOST_ROWS)
        traces.append(
            {
                "type": "heatmap",
                "z": values.T[::every].round(9),
                **{"xaxis": f"x{suffix}", "yaxis": f"y{suffix}"},
                **{"colorscale": colours, "zmin": 0, "zmax": 1, "showscale": False},
                "hovertemplate": "step %{x}: %{z:.4g}<extra></extra>",
            }
        )
        title = "prediction vector, by step" if suffix else "the system's state, by step"
        axes[f"xaxis{suffix}"] = _time(len(values), title, domain=place, anchor=f"y{suffix}")
        side: dict[str, Any] = {"anchor": f"x{suffix}", "side": "right" if suffix else "left"}
        axes[f"yaxis{suffix}"] = named_axis(names[::every], down=True, **side)
    if clipped.any():
        traces.append(_clips(clipped, -0.5) | {"xaxis": "x2", "yaxis": "y2"})
    return figure(traces, (room_for(states, 120), room_for(tests, 120), 10, 46), **axes)


def difference(gaps: Floats, clipped: Bools, failed_at: int | None) -> Figure:
    """The largest difference between two models' next-observation predictions."""
    low = -18 if np.mean(gaps >= 1e-8) < 0.5 else -8
    line = _line("largest difference", np.maximum(gaps, 10.0 ** (low + 1)), 0)
    traces = [line, _clips(clipped, 3)] if clipped.any() else [line]
    if failed_at is not None:
        cross = {"symbol": "x", "size": 16, "color": ORANGE}
        point = {"x": [failed_at], "y": [1], "marker": cross}
        traces.append({"type": "scatter", "mode": "markers", "name": "the PSR stops"} | point)
    return figure(
        traces, (56, 8, 26, 46), xaxis=_time(len(gaps)), yaxis=log_axis(low, 1), legend=LEGEND
    )


def lines(series: dict[str, Floats], time: str = "step", **y: Any) -> Figure:
    """A few named quantities, each with its own dash so that two that coincide both show."""
    traces = [_line(name, values, i) for i, (name, values) in enumerate(series.items())]
    length = max(map(len, series.values()))
    return figure(
        traces, (48, 8, 28, 46), xaxis=_time(length, time), yaxis=axis(**y), legend=LEGEND
    )


def _time(length: int, title: str = "step", **settings: Any) -> dict[str, Any]:
    return count_axis(0, 2 * length, title, range=[-0.5, length - 0.5], **settings)


def _line(name: str, values: Floats, i: int) -> dict[str, Any]:
    return {
        "type": "scatter",
        "mode": "lines+markers" if len(values) <= 50 else "lines",
        "name": label(name, 40),
        "y": values,
        "line": {"color": SERIES[i % 6], "dash": DASHES[i % 6], "width": 3},
    }


def _clips(clipped: Bools, height: float) -> dict[str, Any]:
    return {
        "type": "scatter",
        "mode": "markers",
        "name": "clipped",
        "x": np.flatnonzero(clipped),
        "y": [height] * int(clipped.sum()),
        "cliponaxis": False,
        "marker": {"symbol": "triangle-down", "size": 11, "color": ORANGE},
        "hovertemplate": "clipped at step %{x}<extra></extra>",
    }
