"""The hidden states of a fitted model: what each one shows, and where it leads."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from psrviz.arrays import Floats
from psrviz.figures.theme import (
    BLUES,
    GREENS,
    GREY,
    LEGEND_BELOW,
    MUTED,
    PAPER,
    SERIES,
    TEXT,
    Figure,
    cell_text,
    figure,
    label,
    legend_entry,
    named_axis,
)

MOST_DRAWN = 5
"""States. More are shown as a table, since their arrows would cross too often."""

MOST_WRITTEN = 12
"""The rows of such a table that leave room for numbers in its cells."""

LEAST_ARROW = 0.05
"""A less likely move is not drawn."""

RADIUS, HOLE, LOOP = 0.3, 0.17, 0.17
"""Of a state's ring, of the hole in it, and of a loop. The states lie on a circle of radius 1."""

REACH = 1.85
"""From the centre of a diagram to its edge."""


class Action(NamedTuple):
    title: str
    transitions: Floats
    """[from, to]."""
    emissions: Floats
    """[to, observation]."""


def state_diagram(
    states: Sequence[str], observations: Sequence[str], actions: Sequence[Action]
) -> Figure:
    """A diagram for each action, side by side. A state is a ring, coloured by what it shows."""
    totals = sum(action.emissions.sum(axis=0) for action in actions)
    coloured = np.sort(np.argsort(-np.asarray(totals), kind="stable")[: len(SERIES)])
    traces = [
        legend_entry(label(observations[o], 24), "square", colour)
        for o, colour in zip(coloured, SERIES, strict=False)
    ]
    if len(coloured) < len(observations):
        traces.append(legend_entry("others", "square", GREY))
    # Points are complex numbers. The first state is on the left, and the rest follow clockwise.
    size = len(states)
    turns = (
        np.pi * (0.75 if size == 4 else 1 if size == 2 else 0.5)
        - 2 * np.pi * np.arange(size) / size
    )
    directions, texts = np.exp(1j * turns), []
    half_height = max(np.abs(directions.imag).max() * REACH, 0.8) if size > 1 else 1
    for number, action in enumerate(actions):
        middle = 2 * REACH * number
        centres = middle + directions * (1.15 if size == 4 else size > 1)
        for source, target in np.argwhere(action.transitions >= LEAST_ARROW):
            chance = action.transitions[source, target]
            if source == target:
                path, spot = _loop(centres[source], directions[source])
            else:
                path, spot = _arc(centres[source], centres[target])
            traces += _arrow(path, chance, f"{states[source]} → {states[target]}")
            texts.append(_text(spot, cell_text(round(chance, 2)), 15, bgcolor=PAPER))
        for state, centre, shown in zip(states, centres, action.emissions, strict=True):
            shares = np.append(shown[coloured], max(1 - shown[coloured].sum(), 0))
            traces += _ring(centre, shares, [*SERIES[: len(coloured)], GREY])
            texts.append(_text(centre, f"<b>{state}</b>", 20))
        if action.title:
            texts.append(
                _text(middle + 1j * (half_height + 0.3), f"<b>{label(action.title)}</b>", 18)
            )
    hidden = {"visible": False, "fixedrange": True}
    return figure(
        traces,
        (4, 4, 4, 34),
        xaxis=hidden | {"range": [-REACH, (2 * len(actions) - 1) * REACH]},
        yaxis=hidden | {"range": [-half_height - 0.2, half_height + 0.5], "scaleanchor": "x"},
        annotations=texts,
        legend=LEGEND_BELOW,
    )


def state_table(states: Sequence[str], observations: Sequence[str], action: Action) -> Figure:
    """A row for each state: what it shows when it is entered, and where the action takes it."""
    split = float(np.clip(len(observations) / (len(observations) + len(states)), 0.25, 0.6))

    def cells(values: Floats, colours: Any, **more: str) -> dict[str, Any]:
        trace = {"type": "heatmap", "z": values, "colorscale": colours, "zmin": 0, "zmax": 1}
        trace |= {"showscale": False, "xgap": 1, "ygap": 1, **more}
        if max(len(states), len(observations)) <= MOST_WRITTEN:
            text = [[cell_text(round(x, 2)) if x >= 0.005 else "" for x in row] for row in values]
            trace |= {"text": text, "texttemplate": "%{text}", "textfont": {"size": 14}}
        return trace | {"hovertemplate": "%{z:.3f}<extra></extra>"}

    leads = f"{label(action.title)}, it leads to" if action.title else "it leads to"
    return figure(
        [cells(action.emissions, BLUES), cells(action.transitions, GREENS, xaxis="x2")],
        (56, 8, 8, 80),
        xaxis=named_axis(observations, 16, domain=[0, split - 0.02], title="it shows"),
        xaxis2=named_axis(states, 20, domain=[split + 0.02, 1], title=leads),
        yaxis=named_axis(states, 20, down=True, title="state"),
    )


def _arc(source: complex, target: complex) -> tuple[Any, complex]:
    """A curve between two rings, and the place for its number. It bends away from its twin."""
    along = np.linspace(0, 1, 60)
    path = source + (target - source) * along + 0.7j * along * (1 - along) * _unit(target - source)
    path = path[(np.abs(path - source) > RADIUS + 0.02) & (np.abs(path - target) > RADIUS + 0.03)]
    # Long arrows cross at their middles, so the number goes nearer to the source.
    return path, path[int(len(path) * (0.27 if abs(target - source) > 1.8 else 0.42))]


def _loop(centre: complex, outward: complex) -> tuple[Any, complex]:
    middle = centre + outward * (RADIUS + LOOP / 2)
    path = middle - outward * LOOP * np.exp(-2j * np.pi * np.linspace(0, 1, 40))
    return path[np.abs(path - centre) > RADIUS + 0.02], middle + outward * (LOOP + 0.17)


def _unit(vector: complex) -> complex:
    return vector / abs(vector)


def _arrow(path: Any, chance: float, name: str) -> list[dict[str, Any]]:
    colour, length = MUTED if chance >= 0.25 else GREY, 0.09 + 0.06 * chance
    shaft = path[np.arange(len(path)) <= np.flatnonzero(np.abs(path - path[-1]) > length)[-1] + 1]
    back = _unit(shaft[-1] - path[-1]) * length
    head = path[-1] + np.array([0, back * (1 + 0.5j), back * (1 - 0.5j), 0])
    line = {"line": {"color": colour, "width": 1 + 5 * chance}}
    hover = {"hoverinfo": "text", "hovertext": f"{name}: {chance:.3f}"}
    return [_outline(shaft) | line | hover, _filled(head, colour)]


def _ring(centre: complex, shares: Floats, colours: Sequence[str]) -> list[dict[str, Any]]:
    edges, sectors = 2 * np.pi * np.append(0, np.cumsum(shares)), []
    for start, stop, colour in zip(edges, edges[1:], colours, strict=False):
        if stop - start > 0.02:
            rim = 1j * np.exp(-1j * np.linspace(start, stop, 30))
            sectors.append(_filled(centre + np.append(RADIUS * rim, HOLE * rim[::-1]), colour))
    return sectors


def _outline(points: Any) -> dict[str, Any]:
    xy = {"x": points.real.round(3), "y": points.imag.round(3)}
    return {"type": "scatter", "mode": "lines", "showlegend": False, "hoverinfo": "skip"} | xy


def _filled(points: Any, colour: str) -> dict[str, Any]:
    return _outline(points) | {"fill": "toself", "fillcolor": colour, "line": {"width": 0}}


def _text(at: complex, text: str, size: int, **more: str) -> dict[str, Any]:
    place = {"x": float(at.real), "y": float(at.imag), "showarrow": False}
    return place | {"text": text, "font": {"size": size, "color": TEXT}} | more
