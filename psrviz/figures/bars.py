"""Vectors as bars: a belief, a prediction vector, the next observation, a cell's two factors."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from psrviz.arrays import Floats
from psrviz.figures.heatmap import Labels
from psrviz.figures.theme import (
    BLUE,
    GREEN,
    LEGEND,
    ORANGE,
    PURPLE,
    TEXT,
    Figure,
    axis,
    cell_text,
    figure,
    label,
    named_axis,
    restyled,
    room_for,
    with_layout,
)
from psrviz.systems.psr import OUT_OF_RANGE, Psr
from psrviz.systems.system import System

LABELLED = 20
"""Bars, past which no screen has room for their numbers."""

MOST_NAMED = 250
"""The most bars whose labels are offered. The player shows those of the tallest that fit."""

MOST_FACTORS = 12
TOP, BOTTOM = 26, 28
"""Margins that a heatmap beside the bars can share, so that their rows line up."""


def vector(
    names: Sequence[str],
    values: Floats,
    colour: str,
    marks: tuple[str, Floats] | None = None,
    span: tuple[float, float] = (0, 1),
) -> Figure:
    """One horizontal bar per entry. `marks` are the name and values of ticks to compare with."""
    traces = [
        {
            "type": "bar",
            "orientation": "h",
            "marker": {"color": colour, "line": {"width": 0}},
            "showlegend": False,
            "textposition": "outside",
            "constraintext": "none",
            "cliponaxis": False,
            "hovertemplate": "%{x:.6g}<extra></extra>",
        }
    ]
    if marks:
        tick = {"symbol": "line-ns", "size": min(22, 200 // len(names) + 3)}
        tick |= {"line": {"color": TEXT, "width": 3}}
        traces.append({"type": "scatter", "mode": "markers", "name": marks[0], "marker": tick})
    base = figure(
        traces,
        (room_for(names), 44, TOP, BOTTOM),
        xaxis=axis(
            range=[span[0] - (0.3 * (span[1] - span[0]) if span[0] < 0 else 0), 1.02 * span[1]],
            nticks=3,
        ),
        yaxis=named_axis(names, MOST_NAMED, down=True),
        **({"legend": LEGEND} if marks else {}),
    )
    return with_values(base, values, *([marks[1]] if marks else []))


def with_probabilities(base: Figure, values: Floats, *marks: Floats) -> Figure:
    """As `with_values`, but a bar that would leave [0, 1] stops at the end and has no number."""
    drawn = with_values(base, values.clip(0, 1), *marks)
    if bars := drawn["data"][0]["text"]:
        for i in np.flatnonzero(np.abs(values - 0.5) > 0.5 + OUT_OF_RANGE):
            bars[i] = " < 0" if values[i] < 0 else " > 1"
    return drawn


def with_names(base: Figure, labels: Labels) -> Figure:
    """`base` with full names for where they fit, and linked to heatmaps with the same labels."""
    across = base["data"][0].get("orientation") == "h"
    key, side = ("yaxis", "rows") if across else ("xaxis", "columns")
    longer = labels.longer
    names = [longer[i] for i in base["layout"][key]["tickvals"]]
    meta = {side: {"kind": labels.kind, "names": list(labels.names)}, "longer": {key: names}}
    return with_layout(base, meta=meta)


def with_values(base: Figure, values: Floats, *marks: Floats) -> Figure:
    """The figure of `vector` with other values."""
    text = [f" {cell_text(v, 3)}" for v in values.tolist()] if len(values) <= LABELLED else ""
    return restyled(base, {"x": values, "text": text}, *({"x": each} for each in marks))


def prediction_bars(psr: Psr, values: Floats) -> Figure:
    """A prediction vector, labelled with the PSR's core tests."""
    tests = Labels.of("core test", psr.alphabet, psr.tests)
    return with_names(vector(tests.codes, values, BLUE), tests)


def paired(names: Sequence[str], colour: str, bars: str, marks: str, most: int = 24) -> Figure:
    """Upright bars from one model, with ticks from another. Fill it in with `restyled`."""
    tick = {"symbol": "line-ew", "size": min(100, 220 // len(names) + 3)}
    upright = sum(len(name) + 2 for name in names) > 55
    return figure(
        [
            {"type": "bar", "name": bars, "marker": {"color": colour, "line": {"width": 0}}},
            {
                "type": "scatter",
                "mode": "markers",
                "name": marks,
                "cliponaxis": False,
                "marker": tick | {"line": {"color": TEXT, "width": 3}},
            },
        ],
        (38, 4, TOP, room_for(names, 70) if upright else 26),
        xaxis=named_axis(names, most, tickangle=-90 if upright else 0),
        yaxis=axis(range=[0, 1.02], dtick=0.5),
        legend=LEGEND,
    )


def product(system: System, belief: Floats, outcome: Floats) -> Figure:
    """A cell of Z as b(h) · u(t), term by term, for the states that add most to it."""
    shown = np.sort(np.argsort(-np.abs(belief * outcome) - 1e-9 * np.abs(belief))[:MOST_FACTORS])
    names = [system.states[i] for i in shown]
    parts = (
        (system.state_noun, belief, GREEN),
        ("× outcome", outcome, PURPLE),
        ("= terms", belief * outcome, ORANGE),
    )
    low = min(0, *(float(values.min()) for _, values, _ in parts))
    high = max(1, *(float(values.max()) for _, values, _ in parts))
    traces, titles, axes = [], [], {}
    for i, (title, values, colour) in enumerate(parts, 1):
        suffix = str(i) if i > 1 else ""
        traces.append(
            {
                "type": "bar",
                "orientation": "h",
                "x": values[shown],
                "xaxis": f"x{suffix}",
                "marker": {"color": colour},
                "text": [cell_text(value, 3) if value else "" for value in values[shown]],
                "cliponaxis": False,
                "textposition": "outside",
                "constraintext": "none",
                "customdata": [label(name) for name in names],
                "hovertemplate": "%{customdata}: %{x:.6g}<extra></extra>",
            }
        )
        place: dict[str, Any] = {"domain": [(i - 1) / 3, i / 3 - 0.02], "range": [low, 1.45 * high]}
        axes[f"xaxis{suffix}"] = axis(showticklabels=False, showgrid=False, **place)
        corner = {"x": (i - 1) / 3, "y": 1, "xanchor": "left", "yanchor": "bottom"}
        paper = {"xref": "paper", "yref": "paper", "showarrow": False}
        titles.append({"text": title, "font": {"color": colour, "size": 14}} | corner | paper)
    margin = room_for(names, 110), 4, TOP, 4
    return figure(traces, margin, yaxis=named_axis(names, down=True), annotations=titles, **axes)
