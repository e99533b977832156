"""A picture of a POMDP, as a graph or as a map, with a belief drawn on it."""

import networkx as nx
import numpy as np

from psrviz.arrays import Floats
from psrviz.figures.theme import GREY, MUTED, SHADES, TEXT, Figure, axis, figure, label, restyled
from psrviz.systems.pomdp import Pomdp

LAID_OUT = 120
"""More states than this are set in rows, without arcs."""


def graph(pomdp: Pomdp) -> Figure:
    """An arrow joins two states if some action can lead from one to the other."""
    arcs, size = pomdp.arcs, pomdp.size
    pairs = np.zeros((0, 2), int)
    if size <= LAID_OUT:
        pairs = np.unique(np.column_stack([arcs.source, arcs.target]), axis=0)
        pairs = pairs[pairs[:, 0] != pairs[:, 1]]
    places = _places(pomdp, pairs)
    tail, head = places[pairs[:, 0]], places[pairs[:, 1]]
    # Each arc bows to its own right, so that the two directions stay apart.
    bow = (tail + head) / 2 + (head - tail) @ np.array([[0, -0.09], [0.09, 0]])
    x, y = np.stack([tail, bow, head, np.full_like(tail, np.nan)], axis=1).reshape(-1, 2).T
    arrow = {"symbol": "arrow", "angleref": "previous", "size": [0, 10, 0, 0] * len(pairs)}
    edges = {
        "type": "scatter",
        "mode": "lines+markers" if len(pairs) <= 30 else "lines",
        "x": x,
        "y": y,
        "line": {"color": GREY, "width": 1.2 if len(pairs) <= 30 else 0.6, "shape": "spline"},
        "marker": arrow | {"color": GREY, "opacity": 1, "line": {"width": 0}},
        "hoverinfo": "skip",
    }
    nodes = {
        "type": "scatter",
        "mode": "markers+text" if size <= 12 else "markers",
        "x": places[:, 0],
        "y": places[:, 1],
        "text": [label(name, 14) for name in pomdp.states],
        "textposition": ["top center" if y > 0.01 else "bottom center" for y in places[:, 1]],
        "hoverinfo": "text",
        "cliponaxis": False,
        "marker": {
            "color": pomdp.start,
            "size": float(np.clip(60 / np.sqrt(size), 4, 32)),
            "line": {"color": MUTED, "width": 1.5 if size <= LAID_OUT else 0.3},
            **{"colorscale": SHADES, "cmin": 0, "cmax": 1},
        },
    }
    hidden = axis(visible=False, range=[-1.1, 1.1])
    return figure([edges, nodes], (36, 36, 32, 32), xaxis=hidden, yaxis=hidden)


def maze(pomdp: Pomdp, side: float = 0.96) -> Figure:
    """The states as the cells of their map. `side` leaves the rest of 1 between cells."""
    places = places_on_map(pomdp)
    rows, columns = np.ptp(places, axis=0)[::-1] + 1
    cells = {
        "type": "bar",
        "x": places[:, 0],
        "base": places[:, 1] - side / 2,
        "y": np.full(pomdp.size, side),
        "width": side,
        "text": [label(name, 8) for name in pomdp.states] if pomdp.size <= 64 else "",
        "textposition": "inside",
        "insidetextanchor": "middle",
        "textangle": 0,
        "constraintext": "none",
        "textfont": {"color": TEXT, "size": 14},
        "hovertext": [label(name) for name in pomdp.states],
        "hoverinfo": "text",
        "marker": {
            "color": pomdp.start,
            "line": {"color": MUTED, "width": 1},
            **{"colorscale": SHADES, "cmin": 0, "cmax": 1},
        },
    }
    return figure(
        [cells],
        (4, 4, 4, 4),
        xaxis=axis(visible=False, range=[-0.5, columns - 0.5], constrain="domain"),
        yaxis=axis(visible=False, range=[0.5 - rows, 0.5], scaleanchor="x", constrain="domain"),
        barmode="overlay",
    )


def with_belief(picture: Figure, belief: Floats) -> Figure:
    """A picture of the states, shaded by this belief."""
    *under, states = picture["data"]
    return restyled(picture, *[{}] * len(under), {"marker": states["marker"] | {"color": belief}})


def places_on_map(pomdp: Pomdp) -> Floats:
    """[state, 2]: each state's column, and its row counted downward from 0."""
    at = {name: (x, -y) for y, row in enumerate(pomdp.map) for x, name in enumerate(row)}
    return np.array([at[name] for name in pomdp.states], float)


def _places(pomdp: Pomdp, pairs: Floats) -> Floats:
    """[state, 2], within -1 and 1."""
    size = pomdp.size
    if pomdp.map:
        places = places_on_map(pomdp)
    elif size > LAID_OUT:
        row, column = np.divmod(np.arange(size), int(np.sqrt(2 * size)))
        places = np.column_stack([column, -row])
    elif size <= 12:
        angles = np.pi - 2 * np.pi * np.arange(size) / size
        places = np.column_stack([np.cos(angles), np.sin(angles)]).round(9)
    else:
        network = nx.empty_graph(size)
        network.add_edges_from(pairs.tolist())
        places = np.array(list(nx.spring_layout(network, seed=0).values()))
    middle, reach = (places.max(axis=0) + places.min(axis=0)) / 2, np.ptp(places, axis=0) / 2
    return (places - middle) / np.where(reach > 0, reach, 1)
