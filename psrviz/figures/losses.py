"""How well fits to a log predict: by rank, by memory, and by the length of the log."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from psrviz.figures.curve import SMALLEST
from psrviz.figures.theme import (
    BLUE,
    GREEN,
    LEGEND,
    MUTED,
    ORANGE,
    PURPLE,
    Figure,
    axis,
    count_axis,
    figure,
    log_axis,
    named_axis,
    rule,
    with_shapes,
)

LEAST_REACH = 0.004
"""Bits a step. The axis spans at least this, so that mere noise does not look like a gain."""

Points = Mapping[int, tuple[float, float]]
"""From a place on the x-axis to a loss, and the half-width of its error bar."""


def losses(
    by_rank: Points, spectral: Points, markov: Points, tied: tuple[int, int] | None
) -> Figure:
    """Held-out log-loss by rank, and beside it by Markov order, on one scale.

    `tied` is the range of ranks that the data cannot tell apart. A loss that is far above the rest
    would flatten them, so it is drawn as an arrow at the top, with its value.
    """
    shown = by_rank or spectral
    best = min(loss for loss, _ in (shown or markov).values())
    points = np.array([*shown.values(), *markov.values()])
    low = points[:, 0].min()
    reach = max(2 * np.median(points.sum(axis=1) - low), LEAST_REACH)
    inside = points[points[:, 0] <= low + reach]
    highest = max(min(low + reach, inside.sum(axis=1).max()), inside[:, 0].max())
    top = low + 1.12 * max(highest - low, LEAST_REACH)
    bottom = max((inside[:, 0] - inside[:, 1]).min(), low - (top - low) / 2)
    last = max(*shown, 2) if shown else 2
    plain = {rank: (loss, 0.0) for rank, (loss, _) in spectral.items() if rank <= last}
    shapes = [rule(best, "") | {"line": {"color": BLUE, "width": 1.5, "dash": "dot"}}]
    if tied and tied[0] < tied[1]:
        shapes.append(
            {
                "type": "rect",
                **{"yref": "paper", "x0": tied[0] - 0.5, "x1": tied[1] + 0.5, "y0": 0, "y1": 1},
                **{"fillcolor": BLUE, "opacity": 0.1, "line": {"width": 0}, "layer": "below"},
            }
        )
    on_the_right = _with_errors("Markov", markov, top, GREEN, "diamond", "order")
    return figure(
        [
            *_with_errors("PSR", by_rank, top, BLUE, "circle", "rank"),
            *_with_errors(
                "plain spectral fit", plain, top, PURPLE, "square", "rank", bool(by_rank)
            ),
            *(trace | {"xaxis": "x2"} for trace in on_the_right),
        ],
        (70, 8, 56, 46),
        xaxis=count_axis(1, last, "rank of the PSR", domain=[0, 0.64]),
        xaxis2=count_axis(0, len(markov) - 1, "Markov order", domain=[0.7, 1]),
        yaxis=axis("bits a step, held out", range=[bottom - 0.05 * (top - low), top]),
        shapes=shapes,
        legend=LEGEND,
    )


def _with_errors(
    name: str,
    points: Points,
    top: float,
    colour: str,
    symbol: str,
    unit: str,
    is_minor: bool = False,
) -> list[dict[str, Any]]:
    """A line with error bars, and an arrow for each of its points above `top`."""
    values = {at: loss for at, (loss, _) in points.items()}
    line = _line(name, values, colour, symbol, unit, "dot" if is_minor else "solid")
    if is_minor:
        line |= {"opacity": 0.6, "line": line["line"] | {"width": 1.5}}
    else:
        widths = [width for _, width in points.values()]
        line["error_y"] = {"array": widths, "color": colour, "thickness": 2, "width": 5}
    above = {at: loss for at, loss in values.items() if loss > top}
    arrows = {
        "type": "scatter",
        "mode": "markers" if is_minor else "markers+text",
        "x": list(above),
        "y": [top] * len(above),
        # Neighbouring numbers would run into each other, so those are left to the pointer.
        "text": ["" if at - 1 in above else f"{loss:.2f}" for at, loss in above.items()],
        "textposition": "top center",
        "textfont": {"color": colour},
        "marker": {"symbol": "triangle-up", "size": 8 if is_minor else 13, "color": colour},
        "hovertext": [f"{name}, {unit} {at}: {loss:.4f} bits" for at, loss in above.items()],
        **{"hoverinfo": "text", "cliponaxis": False, "showlegend": False},
    }
    return [line, arrows]


def loss_by_memory(points: Points, whole: float, needed: int | None) -> Figure:
    """The loss when only the last n steps are known, against that with the whole past."""
    names = [*map(str, points)]
    line = _line("", dict(enumerate(loss for loss, _ in points.values())), BLUE, "circle", "")
    line |= {
        "error_y": {"array": [w for _, w in points.values()], "color": BLUE, "thickness": 2},
        "customdata": names,
        "hovertemplate": "last %{customdata}: %{y:.4f} bits<extra></extra>",
    }
    base = figure(
        [line],
        (70, 12, 12, 46),
        xaxis=named_axis(names, title="earlier steps that the PSR is told"),
        yaxis=axis("bits a step, held out"),
        shapes=[rule(whole, "with the whole past", GREEN)],
    )
    return base if needed is None else at_rank(base, list(points).index(needed))


def at_rank(base: Figure, rank: int) -> Figure:
    """The figure with one place on its x-axis marked."""
    band = {
        "type": "rect",
        **{"yref": "paper", "x0": rank - 0.4, "x1": rank + 0.4, "y0": 0, "y1": 1},
        "line": {"color": ORANGE, "width": 2},
    }
    return with_shapes(base, [band])


def errors_by_steps(
    steps: Sequence[int], errors: Sequence[float], spectral: Sequence[float], ranks: Sequence[int]
) -> Figure:
    """`steps` has every length that will be drawn, and the others those that are done."""
    ours, plain = (np.maximum(each, SMALLEST) for each in (errors, spectral))
    reach = np.log10([*ours, *plain])
    labelled = {
        "mode": "lines+markers+text",
        "text": [f"rank {rank}" for rank in ranks],
        "textposition": "bottom center",
        "textfont": {"color": MUTED},
    }
    hover = {"hovertemplate": "error %{y:.2e}<extra></extra>"}
    return figure(
        [
            _line("the fit", dict(enumerate(ours)), BLUE, "circle", "") | labelled | hover,
            _line("plain spectral fit", dict(enumerate(plain)), PURPLE, "square", "", "dot")
            | hover,
        ],
        (76, 16, 30, 50),
        xaxis=named_axis([f"{n:,}" for n in steps], title="steps in the log"),
        yaxis=log_axis(np.floor(reach.min() - 0.4), np.ceil(reach.max() + 0.1), "error"),
        legend=LEGEND,
    )


def _line(
    name: str, points: Mapping[int, float], colour: str, symbol: str, unit: str, dash: str = "solid"
) -> dict[str, Any]:
    return {
        "type": "scatter",
        "mode": "lines+markers",
        "name": name,
        "x": list(points),
        "y": list(points.values()),
        "line": {"color": colour, "width": 3, "dash": dash},
        "marker": {"size": 9, "symbol": symbol},
        "hovertemplate": f"{name}, {unit} %{{x}}: %{{y:.4f}} bits<extra></extra>",
    }
