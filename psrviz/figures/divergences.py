"""What each rank buys: the divergence from a function to its PSR of that size."""

from collections.abc import Mapping

import numpy as np

from psrviz.figures.theme import BLUE, ORANGE, Figure, count_axis, figure, log_axis

SMALLEST = 1e-12
"""Bits a step. A smaller divergence is drawn here."""


def divergences_by_rank(divergences: Mapping[int, float], chosen: int) -> Figure:
    """The rank of the run's own PSR is marked."""
    ranks, bits = list(divergences), np.maximum(list(divergences.values()), SMALLEST)
    marker = {
        "size": [18 if rank == chosen else 10 for rank in ranks],
        "color": [ORANGE if rank == chosen else BLUE for rank in ranks],
        "symbol": ["diamond" if rank == chosen else "circle" for rank in ranks],
        "opacity": 1,
    }
    line = {
        **{"type": "scatter", "mode": "lines+markers", "x": ranks, "y": bits, "marker": marker},
        "line": {"color": BLUE, "width": 3},
        "hovertemplate": "rank %{x}: %{y:.2g} bits a step<extra></extra>",
    }
    low, high = np.log10([bits.min(), bits.max()]).tolist()
    return figure(
        [line],
        (72, 8, 8, 46),
        xaxis=count_axis(1, max(ranks), "rank of the PSR"),
        yaxis=log_axis(np.floor(low - 0.2), np.ceil(high + 0.2), "bits a step"),
    )
