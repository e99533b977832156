"""Beliefs beside their images among the prediction vectors, with the current one marked in both."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.spatial import ConvexHull, QhullError

from psrviz.arrays import Floats, Ints
from psrviz.figures.cloud import principal_axes
from psrviz.figures.theme import (
    BLUE,
    GREEN,
    GREY,
    LEGEND,
    MUTED,
    NOTHING,
    ORANGE,
    PURPLE,
    TEXT,
    Figure,
    axis,
    figure,
    label,
)

MOST_CORNERS = 6
"""States, past which the corners of the simplex are not named."""

TRIANGLE = np.array([[0, 0], [1, 0], [0.5, np.sqrt(3) / 2]])
BY_PREDICTION = [[0, GREEN], [0.5, BLUE], [1, PURPLE]]


@dataclass(frozen=True)
class Plane:
    """A linear map from vectors to the page, with the titles of its axes."""

    matrix: Floats
    """[entry, 2]."""
    across: str
    up: str = ""
    has_ticks: bool = False

    @classmethod
    def of_beliefs(cls, beliefs: Floats) -> "Plane":
        """The simplex itself for two or three states, and otherwise a projection."""
        if beliefs.shape[1] == 2:
            return cls(np.array([[0, 0], [1, 0]]), "beliefs: the whole simplex, a line")
        if beliefs.shape[1] == 3:
            return cls(TRIANGLE, "beliefs: the whole simplex")
        if (size := beliefs.shape[1]) <= MOST_CORNERS:
            angles = np.pi / 2 + np.pi / size - 2 * np.pi * np.arange(size) / size
            polygon = np.column_stack([np.cos(angles), np.sin(angles)])
            return cls(polygon, f"beliefs: the simplex of {size} states, projected flat")
        return cls.projecting(beliefs, "beliefs")

    @classmethod
    def of_predictions(cls, predictions: Floats, tests: Sequence[str]) -> "Plane":
        """The predictions themselves for one or two core tests, and otherwise a projection."""
        if len(tests) > 2:
            return cls.projecting(predictions, "prediction vectors")
        across, *others = (f"P({label(test, 28)})" for test in tests)
        return cls(np.eye(len(tests), 2), f"prediction vectors: {across}", "".join(others), True)

    @classmethod
    def projecting(cls, points: Floats, what: str) -> "Plane":
        """Onto the two principal axes of `points`."""
        matrix, total = principal_axes(points), points.var(axis=0).sum()
        share = (points @ matrix).var(axis=0).sum() / total if total > 1e-20 else 1
        size = points.shape[1]
        return cls(
            matrix, f"{what}: {size} numbers projected to 2, with {share:.0%} of the variance"
        )


def same_prediction(predictions: Floats) -> Ints:
    """A group number for each prediction vector, shared by those that agree to nine decimals."""
    return np.unique(predictions.round(9) + 0.0, axis=0, return_inverse=True)[1].ravel()


def geometry(
    beliefs: Floats,
    outcomes: Floats,
    planes: tuple[Plane, Plane],
    states: Sequence[str],
) -> Figure:
    """Each belief on the left, and in the same colour its image under U(Q) on the right.

    `outcomes` is U(Q), as [state, test]. With `states`, the simplex and its image are outlined.
    """
    predictions = beliefs @ outcomes
    groups = same_prediction(predictions)
    points = beliefs @ planes[0].matrix, predictions @ planes[1].matrix
    corners = planes[0].matrix, outcomes @ planes[1].matrix
    has_twins = len(states) > 0 and len(np.unique(outcomes.round(9), axis=0)) < len(states)
    named = 0 < len(states) <= MOST_CORNERS
    colours = points[1][:, np.ptp(points[1], axis=0).argmax()].round(6)
    dots = {"color": colours, "colorscale": BY_PREDICTION, "size": 8, "opacity": 0.75}
    diamond = {
        "color": ORANGE,
        "size": 18,
        "symbol": "diamond",
        "line": {"color": TEXT, "width": 1.5},
    }
    current, rest = [], []
    axes: dict[str, Any] = {}
    for i, suffix in enumerate(("", "2")):
        on: dict[str, Any] = {"type": "scatter", "xaxis": f"x{suffix}", "yaxis": f"y{suffix}"}
        on |= {"mode": "markers", "hoverinfo": "skip", "showlegend": False}
        current.append(on | {"marker": diamond})
        rest.append(on | {"x": points[i][:, 0], "y": points[i][:, 1], "marker": dots})
        rest += [on | part for part in _simplex(corners[i], states)] if named else []
        extent = np.vstack([points[i], corners[i]]) if named else points[i]
        axes |= _axes(planes[i], extent, suffix, padding=0.2 if named else 0.08)
    hollow = {"color": ORANGE, "size": 15, "symbol": "diamond-open", "line": {"width": 2.5}}
    twins = current[0] | {"marker": hollow, "name": "other beliefs with the same prediction vector"}
    traces = [*rest, twins | {"showlegend": has_twins}, *current]
    meta = {"points": [p.round(6).tolist() for p in points], "groups": groups.tolist()}
    margin = 8, 66 if planes[1].up else 8, 8, 50 if planes[1].has_ticks else 28
    legend = LEGEND | {"x": 0, "xanchor": "left"}
    return figure(traces, margin, meta=meta, legend=legend, plot_bgcolor=NOTHING, **axes)


def _axes(plane: Plane, points: Floats, suffix: str, padding: float) -> dict[str, Any]:
    """The axes of the left picture or, with the suffix 2, of the right one."""

    def along(title: str, values: Floats, **place: Any) -> dict[str, Any]:
        pad = padding * (np.ptp(values) if np.ptp(values) > 1e-6 else 1)
        span, ticks = [values.min() - pad, values.max() + pad], plane.has_ticks and bool(title)
        marks = np.linspace(0, 1, 5 if np.ptp(span) > 0.6 else 11).round(2).tolist()
        return axis(
            title, range=span, showticklabels=ticks, showgrid=ticks, tickvals=marks, **place
        )

    half, side = ([0.52, 1], "right") if suffix else ([0, 0.48], "left")
    return {
        f"xaxis{suffix}": along(plane.across, points[:, 0], anchor=f"y{suffix}", domain=half),
        f"yaxis{suffix}": along(plane.up, points[:, 1], anchor=f"x{suffix}", side=side),
    }


def _simplex(corners: Floats, states: Sequence[str]) -> list[dict[str, Any]]:
    """The outline of the corners, and their names. States that fall together share a label."""
    distinct, which = np.unique(corners.round(6) + 0.0, axis=0, return_inverse=True)
    names = [
        label(", ".join(np.array(states)[which.ravel() == i]), 28) for i in range(len(distinct))
    ]
    try:
        around = distinct[ConvexHull(distinct).vertices]
    except QhullError:  # they lie on one line
        around = distinct
    x, y = np.vstack([around, around[:1]]).T
    above = distinct[:, 1] >= distinct[:, 1].mean()
    return [
        {"mode": "lines", "x": x, "y": y, "line": {"color": GREY, "width": 1.5}},
        {
            "mode": "markers+text",
            **{"x": distinct[:, 0], "y": distinct[:, 1], "text": names},
            "textposition": np.where(above, "top center", "bottom center").tolist(),
            "textfont": {"color": MUTED, "size": 14},
            "marker": {"color": GREY, "size": 7, "symbol": "square"},
            "cliponaxis": False,
        },
    ]
