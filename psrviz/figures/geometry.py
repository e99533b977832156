"""Beliefs beside their prediction vectors, in the same colours and on equal axes."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
from scipy.spatial import ConvexHull, QhullError

from psrviz.arrays import Floats, Ints
from psrviz.figures.planes import Plane
from psrviz.figures.theme import GREY, LEGEND, MUTED, ORANGE, TEXT, Figure, axis, figure, label
from psrviz.systems.cloud import reachable_cloud
from psrviz.systems.function import FunctionSystem
from psrviz.systems.pomdp import Pomdp
from psrviz.systems.psr import Psr
from psrviz.systems.system import System

POINTS = 20_000

MOST_NUMBERS = 5_000_000
"""In all the states that are drawn. A model with hundreds of states gets fewer points."""

MOST_POINTED = 400
"""Points, up to which pointing at one marks those that share its prediction vector."""

MOST_TWINS = 5

DECIMALS = 4
"""Of a point's place. More would be finer than a pixel, and would only make the scene larger."""

DOT_SIZE_ON_A_LINE = 10
"""Pixels. Points that lie on one line are drawn this large, so that their colours can be seen."""

SHADES = 12
"""Each axis of the prediction vectors' plane is cut into so many steps of colour."""

CORNER_COLOURS = np.array([[(38, 118, 226), (222, 62, 150)], [(8, 178, 160), (226, 170, 0)]])
"""Red, green and blue at the corners of that plane, as [up, across]. All show on light and dark."""


def _palette() -> list[list[Any]]:
    shares = np.linspace(0, 1, SHADES)
    weights = np.column_stack([1 - shares, shares])
    colours = np.einsum("iu,ja,uac->ijc", weights, weights, CORNER_COLOURS).reshape(-1, 3)
    stops = np.linspace(0, 1, len(colours)).tolist()
    names = (f"#{bytes(rgb).hex()}" for rgb in colours.round().astype(np.uint8))
    return [list(pair) for pair in zip(stops, names, strict=True)]


PALETTE = _palette()


@dataclass(frozen=True)
class Geometry:
    """The states that a system can reach, and the PSR's after the same histories."""

    system: System
    psr: Psr
    states: Floats
    predictions: Floats
    counts: list[int]

    @classmethod
    def of(cls, system: System, psr: Psr, points: int = POINTS) -> Self:
        """A function has no states to draw, so its PSR stands alone."""
        source = psr if isinstance(system, FunctionSystem) else system
        points = min(points, MOST_NUMBERS // source.size)
        return cls(source, psr, *reachable_cloud(source, psr, points))

    @cached_property
    def outcomes(self) -> Floats:
        """U(Q), as [state, test]."""
        return self.system.outcomes(self.psr.tests).T

    @cached_property
    def planes(self) -> tuple[Plane, Plane]:
        """Where a state falls on the page, and where a prediction vector does."""
        if isinstance(self.system, Pomdp):
            own = Plane.of_beliefs(self.states)
        else:
            own = Plane.projecting(self.states, "states")
        tests = list(map(self.system.alphabet.spell, self.psr.tests))
        return own, Plane.of_predictions(self.predictions, tests, self.states @ own.matrix)

    @cached_property
    def points(self) -> tuple[Floats, Floats]:
        """[point, 2], in each plane."""
        return self.states @ self.planes[0].matrix, self.predictions @ self.planes[1].matrix

    @property
    def is_faithful(self) -> bool:
        """Whether both planes show most of the variance."""
        return min(plane.share for plane in self.planes) > 0.5

    @cached_property
    def twins(self) -> Floats:
        """[twin, state, 2]: maps from a belief to the places of others that predict the same.

        States with equal rows of U(Q) can pass their probability to any one of them.
        """
        groups = _same_prediction(self.outcomes)
        members = [np.flatnonzero(groups == group) for group in groups]
        most = min(MOST_TWINS, max(map(len, members)))
        count = most if most > 1 and self.planes[0].corners else 0
        takers = np.array([[same[i % len(same)] for same in members] for i in range(count)], int)
        return self.planes[0].matrix[takers.reshape(count, self.system.size)]

    @property
    def growth(self) -> list[dict[str, float]]:
        """By time: the `shown` of a figure that has only the points that can be reached by then."""
        return [{"count": count, "size": _dot_size(count)} for count in self.counts]

    def figure(self, sides: Sequence[int] = (0, 1)) -> Figure:
        """The states (side 0) and the prediction vectors (side 1), or only one of them."""
        sides = (1,) if self.system is self.psr else sides
        images = self.points[1]
        shares = (images - images.min(axis=0)) / np.ptp(images, axis=0).clip(1e-9)
        colours = (shares * SHADES).astype(int).clip(0, SHADES - 1) @ [1, SHADES]
        dots = {"color": colours.tolist(), "colorscale": PALETTE, "cmin": 0, "cmax": SHADES**2 - 1}
        traces, axes = list[dict[str, Any]](), dict[str, Any]()
        named = list(self.planes[0].corners)
        names = [self.system.states[i] for i in named]
        for place, side in enumerate(sides):
            on, (x, y) = _on_axes(place), self.points[side].round(DECIMALS).T
            size = {"size": _dot_size(len(x)) if np.ptp(y) else DOT_SIZE_ON_A_LINE}
            traces.append(on | {"type": "scattergl", "x": x, "y": y, "marker": dots | size})
            corners = (self.planes[0].matrix, self.outcomes @ self.planes[1].matrix)[side][named]
            traces += [on | part for part in _simplex(corners, names)] if named else []
            extent = np.vstack([self.points[side], corners])
            axes |= _axes(self.planes[side], extent, place, len(sides), 0.12 if named else 0.05)
        right = self.planes[sides[-1]]
        margin = 8, 66 if right.up else 8, 8, 50 if right.has_ticks else 28
        return figure(traces, margin, **axes)

    def with_marks(self) -> Figure:
        """The figure with three more traces: for the twins, the state and the prediction vector."""
        drawn, is_alone = self.figure(), self.system is self.psr
        edge = {"color": TEXT, "width": 1.5}
        diamond = {"color": ORANGE, "size": 18, "symbol": "diamond", "line": edge}
        hollow = {"color": ORANGE, "size": 15, "symbol": "diamond-open", "line": {"width": 2.5}}
        name = "other beliefs with the same prediction vector"
        drawn["data"] += [
            _on_axes(0) | {"marker": hollow, "name": name, "showlegend": len(self.twins) > 0},
            _on_axes(0) | {"marker": diamond, "visible": not is_alone},
            _on_axes(0 if is_alone else 1) | {"marker": diamond},
        ]
        drawn["layout"] |= {"legend": LEGEND | {"x": 0, "xanchor": "left"}, "showlegend": True}
        if len(self.states) <= MOST_POINTED and not is_alone:
            drawn["layout"]["meta"] = {
                "points": [each.round(6).tolist() for each in self.points],
                "groups": _same_prediction(self.predictions).tolist(),
            }
        return drawn


def _dot_size(count: int) -> float:
    """In pixels. The more dots there are, the finer each is."""
    return round(float(np.clip(130 / np.sqrt(count), 1.6, 10)), 1)


def _same_prediction(predictions: Floats) -> Ints:
    """A group number for each prediction vector, shared by those that agree to nine decimals."""
    return np.unique(predictions.round(9) + 0.0, axis=0, return_inverse=True)[1].ravel()


def _on_axes(place: int) -> dict[str, Any]:
    """A trace in the first picture, or in the second."""
    suffix = "2" if place else ""
    style = {"type": "scatter", "mode": "markers", "hoverinfo": "skip", "showlegend": False}
    return style | {"xaxis": f"x{suffix}", "yaxis": f"y{suffix}"}


def _axes(plane: Plane, points: Floats, place: int, count: int, padding: float) -> dict[str, Any]:
    """The axes of one of `count` pictures. A unit is as long on one axis as on the other."""
    suffix, reach = "2" if place else "", np.ptp(points, axis=0).max()
    pad = padding * (reach if reach > 1e-6 else 1)

    def along(title: str, values: Floats, **settings: Any) -> dict[str, Any]:
        span, ticks = [values.min() - pad, values.max() + pad], plane.has_ticks and bool(title)
        marks = np.linspace(0, 1, 5 if reach > 0.45 else 11).round(2).tolist()
        shown = {"showticklabels": ticks, "showgrid": ticks, "tickvals": marks}
        return axis(title, range=span, constrain="domain", **shown, **settings)

    domain = [0, 1] if count == 1 else [0.52, 1] if place else [0, 0.48]
    side = "right" if place == count - 1 else "left"
    on = {"anchor": f"x{suffix}", "scaleanchor": f"x{suffix}", "side": side}
    return {
        f"xaxis{suffix}": along(plane.across, points[:, 0], anchor=f"y{suffix}", domain=domain),
        f"yaxis{suffix}": along(plane.up, points[:, 1], **on),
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
