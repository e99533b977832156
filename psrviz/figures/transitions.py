"""What one action does in a POMDP: arrows with their probabilities, and what each state emits."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from psrviz.arrays import Floats
from psrviz.figures.theme import (
    GREY,
    MUTED,
    SHADES,
    TEXT,
    Figure,
    axis,
    cell_text,
    figure,
    label,
    named_axis,
    room_for,
)
from psrviz.systems.pomdp import Pomdp

MOST_STATES = 20
"""More do not fit in one column."""

LIKELY = 0.3
"""An arrow with at least this probability is drawn thicker."""

_ANGLES = np.linspace(0, np.pi, 11)
_APEX, _HEAD = 5, 8


def transitions(pomdp: Pomdp, action: int) -> Figure:
    """The states in a column, with arrows down on their right and arrows up on their left.

    A longer arrow bows further out, so that no two probabilities are written in the same place.
    """
    size, moves = pomdp.size, pomdp.transition_probabilities(action)
    sources, targets = np.nonzero(moves)
    chances, longest = moves[sources, targets], max(1, np.abs(targets - sources).max(initial=0))
    arrows = np.array([_arrow(s, t, longest) for s, t in np.argwhere(moves).tolist()])
    names = [label(name) for name in pomdp.states]
    numbers = {
        "type": "scatter",
        "mode": "text",
        "x": arrows[:, 0, _APEX],
        "y": arrows[:, 1, _APEX],
        "text": [f" {cell_text(chance)} " for chance in chances.tolist()],
        "textposition": np.where(targets < sources, "middle left", "middle right").tolist(),
        "textfont": {"color": TEXT, "size": 16 if size <= 5 else 12},
        "cliponaxis": False,
        "hovertext": [
            f"{names[s]} → {names[t]}: {chance:.4g}"
            for s, t, chance in zip(sources, targets, chances, strict=True)
        ],
        "hoverinfo": "text",
    }
    states = {
        "type": "scatter",
        "mode": "markers",
        "x": np.zeros(size),
        "y": np.arange(size),
        "hoverinfo": "skip",
        "cliponaxis": False,
        "marker": {
            "color": pomdp.start,
            "size": float(np.clip(90 / size, 10, 34)),
            "line": {"color": MUTED, "width": 1.5},
            **{"colorscale": SHADES, "cmin": 0, "cmax": 1},
        },
    }
    emitted = [parts or ["–"] for parts in emissions(pomdp, action)]
    right = named_axis(names, down=True, side="right", overlaying="y", title="seen on arriving")
    right["ticktext"] = [in_brief(parts) for parts in emitted]
    return figure(
        [
            {"type": "scatter", "x": [None], "yaxis": "y2"},  # an axis shows only if it is used
            *_curves(arrows[chances < LIKELY], GREY, 1.2),
            *_curves(arrows[chances >= LIKELY], MUTED, 2.2),
            numbers,
            states,
        ],
        (room_for(pomdp.states), 170, 26, 6),
        xaxis=axis(
            label(f"{pomdp.actions[action]}: where each state leads", 70),
            **{"side": "top", "showticklabels": False, "showgrid": False},
            range=[-1.3 if np.any(targets < sources) else -0.4, 1.3],
        ),
        yaxis=named_axis(pomdp.states, down=True, showgrid=True),
        yaxis2=right,
        meta={
            "rows": {"kind": "state", "names": list(pomdp.states)},
            "longer": {"yaxis2": ["<br>".join(parts[:5]) + _rest(parts, 5) for parts in emitted]},
        },
    )


def _arrow(source: int, target: int, longest: int) -> Floats:
    """[x or y, point]: half an ellipse, or a whole small one for staying put."""
    if source == target:
        return np.array([0.17 * (1 - np.cos(2 * _ANGLES)), source - 0.2 * np.sin(2 * _ANGLES)])
    reach = np.sign(target - source) * (0.5 + 0.5 * abs(target - source) / longest)
    along = source + (target - source) * (1 - np.cos(_ANGLES)) / 2
    return np.array([reach * np.sin(_ANGLES), along])


def _curves(arrows: Floats, colour: str, width: float) -> list[dict[str, Any]]:
    """The lines, and their heads. A head takes its direction from an unseen point before it."""
    broken = np.pad(arrows, ((0, 0), (0, 0), (0, 1)), constant_values=np.nan)
    line = {"mode": "lines", "line": {"color": colour, "width": width, "shape": "spline"}}
    head = {"symbol": "arrow", "angleref": "previous", "size": [0, 7 + 3 * width] * len(arrows)}
    heads = {
        "mode": "markers",
        "marker": head | {"color": colour, "opacity": 1, "line": {"width": 0}},
    }
    return [
        {"type": "scatter", "hoverinfo": "skip", **style}
        | {"x": points[:, 0].ravel().round(3), "y": points[:, 1].ravel().round(3)}
        for style, points in ((line, broken), (heads, arrows[:, :, _HEAD - 1 : _HEAD + 1]))
        if len(arrows)
    ]


def emissions(pomdp: Pomdp, action: int) -> list[list[str]]:
    """For each state, what is seen on entering it by this action, in words and likeliest first."""
    joint = np.stack([pomdp.operators[action, o] for o in range(len(pomdp.observations))], axis=2)
    return [_emitted(pomdp, joint[:, target]) for target in range(pomdp.size)]


def _emitted(pomdp: Pomdp, arrivals: Floats) -> list[str]:
    """`arrivals` is [source, observation]. Sources that emit differently are named."""
    by_words: dict[tuple[str, ...], list[str]] = {}
    for source in np.flatnonzero(arrivals.any(axis=1)):
        chances = arrivals[source] / arrivals[source].sum()
        likeliest = np.argsort(-chances.round(9), kind="stable")[: np.count_nonzero(chances)]
        words = (
            label(pomdp.observations[o], 16)
            + (f": {cell_text(chances[o])}" if len(likeliest) > 1 else "")
            for o in likeliest
        )
        by_words.setdefault(tuple(words), []).append(pomdp.states[source])
    if not by_words:
        return []
    *exceptions, usual = sorted(by_words, key=lambda words: len(by_words[words]))
    if not exceptions:
        return list(usual)
    special = (f"{', '.join(w)} from {label(', '.join(by_words[w]), 20)}" for w in exceptions)
    return [*special, f"else {', '.join(usual)}"]


def in_brief(parts: Sequence[str]) -> str:
    """The likeliest of a state's emissions."""
    return parts[0] + _rest(parts, 1)


def _rest(parts: Sequence[str], shown: int) -> str:
    return ", …" if len(parts) > shown else ""
