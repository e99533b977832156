"""How much each logged step surprised a PSR, and which hidden state was likely."""

from collections.abc import Sequence

import numpy as np

from psrviz.arrays import Bools, Floats
from psrviz.figures.theme import (
    BLUE,
    GREENS,
    LEGEND,
    MUTED,
    ORANGE,
    Figure,
    axis,
    count_axis,
    figure,
    label,
    named_axis,
)

ROW_HEIGHT, MOST_HEIGHT = 0.08, 0.45
"""The share of the figure that each hidden state takes, and that all of them may take."""


def surprise(
    first: int,
    names: Sequence[str],
    probabilities: Floats,
    marked: Bools,
    beliefs: dict[str, Floats],
) -> Figure:
    """A bar for each step from `first` on, of −log₂ of the probability that it was given.

    A step whose probability is NaN was not observed. `beliefs` has each hidden state's probability
    after each step, and is drawn as a strip below.
    """
    steps, unseen = np.arange(first, first + len(names)), np.isnan(probabilities)
    bits = np.nan_to_num(-np.log2(probabilities))
    top, strip = 1.15 * max(2, bits.max()), min(ROW_HEIGHT * len(beliefs), MOST_HEIGHT)
    dots = {"type": "scatter", "mode": "markers", "hoverinfo": "skip", "cliponaxis": False}
    traces = [
        {
            "type": "bar",
            "x": steps,
            "y": bits,
            "marker": {"color": [ORANGE if mark else BLUE for mark in marked]},
            "showlegend": False,
            "customdata": [
                label(name) + ("" if np.isnan(p) else f": {p:.3g}")
                for name, p in zip(names, probabilities, strict=True)
            ],
            "hovertemplate": "step %{x}, %{customdata}<extra></extra>",
        },
        dots
        | {"name": "surprising", "x": steps[marked], "y": bits[marked] + 0.06 * top}
        | {"marker": {"symbol": "triangle-down", "size": 12, "color": ORANGE}},
        dots
        | {"name": "not observed", "x": steps[unseen], "y": bits[unseen] + 0.03 * top}
        | {"marker": {"symbol": "x", "size": 10, "color": MUTED}},
    ]
    layout = {}
    if beliefs:
        traces.append(
            {
                "type": "heatmap",
                **{"x": steps, "z": np.array([*beliefs.values()]), "yaxis": "y2", "ygap": 2},
                **{"colorscale": GREENS, "zmin": 0, "zmax": 1, "showscale": False},
                "hovertemplate": "after step %{x}: %{z:.2f}<extra></extra>",
            }
        )
        layout["yaxis2"] = named_axis(
            list(beliefs), 10, down=True, domain=[0, strip], title="state"
        )
    under = "y2" if beliefs else "y"
    return figure(
        traces,
        (56, 8, 26, 46),
        xaxis=count_axis(int(steps[0]), int(steps[-1]), "step", tickformat=",d", anchor=under),
        yaxis=axis("surprise, in bits", range=[0, top], domain=[strip and strip + 0.1, 1]),
        legend=LEGEND,
        **layout,
    )
