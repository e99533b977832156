"""How much each logged step surprised a PSR."""

from collections.abc import Sequence

import numpy as np

from psrviz.arrays import Bools, Floats
from psrviz.figures.theme import BLUE, LEGEND, ORANGE, Figure, axis, count_axis, figure, label


def surprise(first: int, names: Sequence[str], chances: Floats, marked: Bools) -> Figure:
    """A bar for each step from `first` on: −log₂ of the chance that it was given."""
    steps, bits = np.arange(first, first + len(names)), -np.log2(chances)
    top = 1.15 * max(2, bits.max())
    return figure(
        [
            {
                "type": "bar",
                "x": steps,
                "y": bits,
                "marker": {"color": [ORANGE if mark else BLUE for mark in marked]},
                "showlegend": False,
                "customdata": [f"{label(n)}: {p:.3g}" for n, p in zip(names, chances, strict=True)],
                "hovertemplate": "step %{x}, %{customdata}<extra></extra>",
            },
            {
                "type": "scatter",
                "mode": "markers",
                "name": "surprising",
                "x": steps[marked],
                "y": bits[marked] + 0.06 * top,
                "marker": {"symbol": "triangle-down", "size": 12, "color": ORANGE},
                "hoverinfo": "skip",
            },
        ],
        (56, 8, 26, 46),
        xaxis=count_axis(int(steps[0]), int(steps[-1]), "step", tickformat=",d"),
        yaxis=axis("surprise, in bits", range=[0, top]),
        legend=LEGEND,
    )
