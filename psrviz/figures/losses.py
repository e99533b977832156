"""How well fits to a log predict: by rank, against Markov models, and by the length of the log."""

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
    with_shapes,
)


def losses(
    by_rank: Mapping[int, float], spectral: Mapping[int, float], markov: Sequence[float]
) -> Figure:
    """Held-out log-loss by rank, and beside it by Markov order, on one scale."""
    best = min([*by_rank.values(), *spectral.values(), *markov])
    # The few models that are far worse than all Markov models would flatten the rest.
    reach = max(min(max(markov) - best, 4 * (sorted(markov)[len(markov) // 2] - best)), 0.004)
    reach = max(reach, markov[min(1, len(markov) - 1)] - best)
    ranks = [*(by_rank or spectral), 1]
    return figure(
        [
            _line("by likelihood", by_rank, BLUE, "circle", "rank"),
            _line("spectral", spectral, PURPLE, "square", "rank", "dot"),
            _line("Markov", dict(enumerate(markov)), GREEN, "diamond", "order") | {"xaxis": "x2"},
        ],
        (70, 8, 28, 46),
        xaxis=count_axis(1, max(*ranks, 2), "rank of the PSR", domain=[0, 0.64]),
        xaxis2=count_axis(0, len(markov) - 1, "Markov order", domain=[0.7, 1]),
        yaxis=axis("bits a step, held out", range=[best - 0.1 * reach, best + 1.15 * reach]),
        shapes=[
            {
                "type": "line",
                **{"xref": "paper", "x0": 0, "x1": 1, "y0": min(markov), "y1": min(markov)},
                "line": {"color": GREEN, "width": 1.5, "dash": "dash"},
            }
        ],
        legend=LEGEND,
    )


def at_rank(base: Figure, rank: int) -> Figure:
    """The figure of `losses` with one rank marked."""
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
