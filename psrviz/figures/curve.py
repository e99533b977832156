"""The error of DL(n), and the core tests that it finds, against the number of samples."""

from collections.abc import Sequence

import numpy as np

from psrviz.figures.theme import (
    BLUE,
    GREY,
    LEGEND,
    MUTED,
    Figure,
    axis,
    figure,
    log_axis,
    named_axis,
)
from psrviz.learning.evaluation.experiments import CurvePoint

SMALLEST = 1e-32
"""An error of exactly 0 is drawn here."""


def learning_curve(points: Sequence[CurvePoint], places: int, core_given: bool) -> Figure:
    """Figure 2 of the discovery paper, with the spread over seeds."""
    fractions = np.array([point.fractions for point in points])
    errors = np.ma.masked_invalid(np.maximum([point.errors for point in points], SMALLEST))
    middle = np.median(fractions, axis=1)
    low, typical, high = (
        f(errors, axis=1).filled(np.nan) for f in (np.ma.min, np.ma.median, np.ma.max)
    )
    share = f"share of core tests {'given' if core_given else 'found'}"
    whiskers = {
        "array": fractions.max(axis=1) - middle,
        "arrayminus": middle - fractions.min(axis=1),
    }
    band = {
        "type": "scatter",
        "mode": "lines",
        "line": {"width": 0},
        "showlegend": False,
        "hoverinfo": "skip",
        "yaxis": "y2",
    }
    reach = np.log10(errors.compressed() if errors.count() else [1])
    return figure(
        [
            {
                "type": "bar",
                "name": share,
                "hovertemplate": "%{y:.0%} of the core tests<extra></extra>",
                "y": middle,
                "marker": {"color": GREY},
                "error_y": whiskers | {"type": "data", "symmetric": False, "color": MUTED},
            },
            band | {"y": low},
            band | {"y": high, "fill": "tonexty", "fillcolor": "rgba(86,180,233,0.3)"},
            {
                "type": "scatter",
                "mode": "lines+markers",
                "name": "error",
                "y": typical,
                "hovertemplate": "error %{y:.2e}<extra></extra>",
                "yaxis": "y2",
                "line": {"color": BLUE, "width": 4, "dash": "dash"},
                "marker": {"size": 11},
            },
        ],
        (76, 64, 30, 50),
        xaxis=named_axis([f"{points[0].samples << i:,}" for i in range(places)], title="samples n"),
        yaxis=axis(
            share,
            side="right",
            showgrid=False,
            range=[0, 1.05 * max(1, fractions.max())],
        ),
        yaxis2=log_axis(np.floor(reach.min()), np.floor(reach.max()) + 1, "error", overlaying="y"),
        legend=LEGEND,
    )
