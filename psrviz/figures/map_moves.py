"""A grid world's map with what one action does: arrows between cells, and what each cell emits."""

from typing import Any

import numpy as np

from psrviz.arrays import Floats
from psrviz.figures.domain import maze, places_on_map, with_belief
from psrviz.figures.theme import BLUE, MUTED, TEXT, Figure, cell_text
from psrviz.figures.transitions import emissions, in_brief
from psrviz.systems.pomdp import Pomdp

_RIGHT_HAND = np.array([[0, -1], [1, 0]])
_LINE = np.array([0, 0.2])


def map_with_moves(pomdp: Pomdp, action: int) -> Figure:
    """Staying put, and moving further than the next cell, are written in the cell."""
    places, moves = places_on_map(pomdp), pomdp.transition_probabilities(action)
    distances = np.abs(places[:, None] - places[None]).sum(axis=2)
    sources, targets = np.nonzero((moves > 0) & (distances == 1))
    ahead = places[targets] - places[sources]
    # Each arrow keeps to its own right, so that the two directions stay apart.
    middle, aside = places[sources] + ahead / 2, ahead @ _RIGHT_HAND
    ends = (middle + 0.1 * aside + along * ahead for along in (-0.12, 0.12, np.nan))
    x, y = np.stack(list(ends), axis=1).reshape(-1, 2).T
    head = {"symbol": "arrow", "angleref": "previous", "size": [0, 11, 0] * len(sources)}
    arrows = {
        **{"type": "scatter", "mode": "lines+markers", "x": x, "y": y, "hoverinfo": "skip"},
        "line": {"color": TEXT, "width": 2},
        "marker": head | {"color": TEXT, "opacity": 1, "line": {"width": 0}},
    }
    others = list(map(_without_arrow, moves.diagonal(), (moves * (distances > 1)).sum(axis=1)))
    seen = [f"see {in_brief(parts)}" if parts else "" for parts in emissions(pomdp, action)]
    texts = [
        _texts(middle + 0.28 * aside, list(map(cell_text, moves[sources, targets])), TEXT),
        _texts(places - _LINE, seen, BLUE),
        _texts(places + _LINE, others, MUTED),
    ]
    drawn = with_belief(maze(pomdp, side=0.8), pomdp.start / 5)  # pale, under all these words
    drawn["layout"]["yaxis"].pop("scaleanchor")  # the words need all the room that there is
    return drawn | {"data": [arrows, *texts, *drawn["data"]]}


def _without_arrow(stays: float, jumps: float) -> str:
    chances = {"stays": stays, "jumps": jumps}
    return ", ".join(f"{word} {cell_text(chance)}" for word, chance in chances.items() if chance)


def _texts(places: Floats, texts: list[str], colour: str) -> dict[str, Any]:
    return {
        **{"type": "scatter", "mode": "text", "x": places[:, 0], "y": places[:, 1], "text": texts},
        "textfont": {"color": colour, "size": 12},
        "hoverinfo": "skip",
    }
