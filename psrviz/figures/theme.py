"""One look for every figure. Colours are Okabe and Ito's, and never the only cue."""

import html
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

Figure = dict[str, Any]
"""Plotly's `data` and `layout`. See `psrviz.web.scene.Content` for what the player adds."""

DARK: dict[str, str] = {}
"""What the player puts in place of each colour on a dark page."""


def _colour(light: str, dark: str) -> str:
    DARK[light] = dark
    return light


PAPER = _colour("#ffffff", "#0e1117")
TEXT = _colour("#1c2433", "#eef1f6")
MUTED = _colour("#566070", "#a9b2c0")
GREY = _colour("#aab2bf", "#5d6675")
GRID = _colour("#e3e7ee", "#2a303c")
BLUE = _colour("#0068a8", "#56b4e9")
"""Predictions, and the PSR."""
GREEN = _colour("#007a59", "#2fd0a2")
"""Beliefs, and the system itself."""
ORANGE = _colour("#b84e00", "#ffa040")
"""The core, the cutoff, and whatever needs a second look."""
PALE_ORANGE = _colour("#ffcf9e", "#7a4210")
PURPLE = _colour("#a34f84", "#e59ac6")
SERIES = (BLUE, ORANGE, GREEN, PURPLE, MUTED, _colour("#8a6d00", "#f0e442"))
DASHES = ("solid", "dash", "dot", "dashdot", "longdash", "longdashdot")

NOTHING = _colour("#f2f5f9", "#181d27")
BLUES = [
    [0, NOTHING],
    [0.02, _colour("#dcebf7", "#1a3049")],
    [0.5, _colour("#8ec5ea", "#1f6499")],
    [1, _colour("#08427a", "#a8dcff")],
]
GREENS = [[0, NOTHING], [0.4, _colour("#74cbae", "#14795c")], [1, _colour("#00553e", "#7df0cb")]]
SHADES = [[0, NOTHING], [0.25, _colour("#a5e0cb", "#12523f")], [1, _colour("#1fb286", "#0c9a70")]]
"""For a belief drawn on states: pale enough for text on top."""
PURPLES = [[0, NOTHING], [1, PURPLE]]
SIGNED = [[0, ORANGE], [0.5, NOTHING], [1, BLUE]]

UNCLICKABLE = {"itemclick": False, "itemdoubleclick": False}
LEGEND = {
    "orientation": "h",
    "x": 1,
    "xanchor": "right",
    "yref": "container",
    "y": 1,
    "yanchor": "top",
} | UNCLICKABLE
"""Above the plot."""
LEGEND_BELOW = LEGEND | {"x": 0.5, "xanchor": "center", "y": 0, "yanchor": "bottom"}


def figure(traces: Iterable[dict[str, Any]], margin: Sequence[int], **layout: Any) -> Figure:
    """A figure in the common style. `margin` is left, right, top and bottom, in pixels."""
    base = {
        "font": {"family": '"Source Sans", Arial, sans-serif', "size": 16, "color": TEXT},
        "paper_bgcolor": "rgba(0,0,0,0)",
        "plot_bgcolor": "rgba(0,0,0,0)",
        "margin": {**dict(zip("lrtb", margin, strict=True)), "autoexpand": False},
        "showlegend": "legend" in layout,
        "dragmode": False,
    }
    return {"data": list(traces), "layout": base | layout}


def axis(title: str = "", **settings: Any) -> dict[str, Any]:
    """A linear axis that cannot be zoomed."""
    base = {
        "gridcolor": GRID,
        "zeroline": False,
        "fixedrange": True,
        "ticks": "",
        "ticklabelstandoff": 5,
    }
    return (
        base
        | {"title": {"text": title, "standoff": 4, "font": {"color": MUTED, "size": 15}}}
        | settings
    )


def log_axis(low: float, high: float, title: str = "", **settings: Any) -> dict[str, Any]:
    """From 10^low to 10^high, with about five labels."""
    ticks = {"exponentformat": "e", "dtick": max(1, round((high - low) / 3.5))}
    return axis(title, type="log", range=[low, high], **ticks | settings)


def count_axis(first: int, last: int, title: str = "", **settings: Any) -> dict[str, Any]:
    """Whole numbers, labelled at a round spacing."""
    spacing = next(s * 10**k for k in range(9) for s in (1, 2, 5) if last - first <= 8 * s * 10**k)
    base = {"range": [first - 0.6, last + 0.6], "dtick": spacing, "tick0": 0, "showgrid": False}
    return axis(title, **base | settings)


def named_axis(
    names: Sequence[str], most: int = 32, down: bool = False, **settings: Any
) -> dict[str, Any]:
    """An axis of whole numbers, with at most `most` of them labelled by name.

    Names cannot be the coordinates, since one may repeat or look like a number.
    """
    places = list(range(0, len(names), -(-len(names) // most)))
    span = [-0.5, len(names) - 0.5]
    ticks: dict[str, Any] = {
        "tickvals": places,
        "ticktext": [label(names[i]) for i in places],
        "showgrid": False,
    }
    ticks["range"] = span[::-1] if down else span
    return axis(**ticks | settings)


def label(name: str, width: int = 40) -> str:
    """A user's name, made safe for Plotly, which reads HTML, %{templates} and $TeX$."""
    short = name if len(name) <= width else name[: width - 1] + "…"
    return html.escape(short, quote=False).replace("%", "&#37;").replace("$", "&#36;")


def room_for(names: Iterable[str], most: int = 170) -> int:
    """An estimate of the margin that these labels need. The player measures it instead."""
    return min(most, 16 + 8 * min(24, max(map(len, names))))


def cell_text(value: float, digits: int = 2) -> str:
    """A number in as few characters as a cell can show it."""
    if np.isnan(value):
        return ""
    if abs(value) >= 1000:
        return f"{value:.0e}".replace("e+0", "e").replace("e+", "e").replace("-", "−")
    if abs(value - round(value)) < 1e-9 or abs(value) >= 100:
        return f"{round(value)}".replace("-", "−")
    text = f"{round(value, 12):.{digits}f}"  # so that equal values round the same way
    if float(text) == 0:
        return "≈0"
    text = text.rstrip("0") if abs(float(text) - value) < 1e-9 else text
    return (text.replace("0.", ".") if abs(float(text)) < 1 else text).replace("-", "−")


def rule(
    y: float, text: str, colour: str = ORANGE, dash: str = "dash", at: str = "end"
) -> dict[str, Any]:
    """A labelled line across a plot."""
    return {
        "type": "line",
        "xref": "paper",
        **{"x0": 0, "x1": 1, "y0": y, "y1": y},
        "line": {"color": colour, "width": 2.5, "dash": dash},
        "label": {"text": text, "textposition": at, "yanchor": "bottom", "font": {"color": colour}},
    }


def restyled(base: Figure, *changes: dict[str, Any]) -> Figure:
    """`base` with its first traces changed. All else is shared, so it is sent only once."""
    changed = [trace | change for trace, change in zip(base["data"], changes, strict=False)]
    return base | {"data": changed + base["data"][len(changed) :]}


def outline(
    rows: tuple[int, int], columns: tuple[int, int], colour: str, inset: float = 0, **line: Any
) -> dict[str, Any]:
    """A rectangle around a heatmap's cells, from the first row and column given to the last."""
    half = 0.5 - inset
    return {
        "type": "rect",
        **{"y0": rows[0] - half, "y1": rows[1] + half},
        **{"x0": columns[0] - half, "x1": columns[1] + half},
        "line": {"color": colour, "width": 3} | line,
    }


def legend_entry(name: str, symbol: str, colour: str) -> dict[str, Any]:
    """A trace that draws nothing, but explains a shape in the legend."""
    marker = {"symbol": symbol, "color": colour, "size": 13, "line": {"width": 2.5}}
    return {"type": "scatter", "mode": "markers", "name": name, "x": [None], "marker": marker}


def with_layout(base: Figure, **changes: Any) -> Figure:
    """`base` with some keys of its layout replaced."""
    return base | {"layout": base["layout"] | changes}


def with_shapes(base: Figure, shapes: Iterable[dict[str, Any]]) -> Figure:
    """`base` with more shapes."""
    return with_layout(base, shapes=[*base["layout"].get("shapes", ()), *shapes])
