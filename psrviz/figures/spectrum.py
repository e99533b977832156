"""Singular values on a log axis, with the cutoff that turns them into a rank."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from psrviz.arrays import Floats
from psrviz.discovery.loop import Iteration
from psrviz.figures.theme import (
    BLUE,
    GREY,
    LEGEND,
    MUTED,
    TEXT,
    Figure,
    count_axis,
    figure,
    log_axis,
    rule,
)


@dataclass(frozen=True)
class Extent:
    """The number of bars and the range in powers of ten, fixed so that spectra can be compared."""

    bars: int
    low: float
    high: float

    @classmethod
    def of_run(cls, iterations: Sequence[Iteration]) -> "Extent":
        return cls.of([at.singular_values for at in iterations], [at.cutoff for at in iterations])

    @classmethod
    def of(cls, spectra: Sequence[Floats], cutoffs: Sequence[float]) -> "Extent":
        cutoffs = [cutoff for cutoff in cutoffs if cutoff > 0]
        # Bars far past the rank are all noise, so only a few of them are drawn.
        lowest = min(cutoffs, default=0)
        bars = max(min(len(s), max(16, int(1.5 * np.sum(s > lowest)) + 4)) for s in spectra)
        top = max([*(s[0] for s in spectra), *cutoffs, 1])
        smallest = min([lowest or 1e-17, *(s[:bars].min(initial=1) for s in spectra)])
        # Exact zeros show as rounding errors near 1e-16; sampled values stop far above those.
        bottom = max(np.log10(max(smallest, 1e-40)) - 1, min(-18, np.log10(lowest or 1) - 1), -40)
        return cls(max(bars, 6), float(bottom), float(np.log10(top)) + 1)

    def around_last_cutoff(self, last: Iteration) -> "Extent":
        """For a Z with a floor of noise, far below which there is nothing to see."""
        bars = min(self.bars, max(16, 2 * last.rank))
        return Extent(bars, max(self.low, float(np.log10(last.cutoff or 1e-40)) - 3), self.high)


def spectrum(
    values: Floats,
    extent: Extent,
    cutoff: float | None = None,
    *,
    cutoff_name: str = "cutoff",
    other: tuple[str, float] | None = None,
    truth: Floats | None = None,
) -> Figure:
    """Singular values as bars, kept or dropped by `cutoff` if there is one.

    A cutoff with no name is not drawn. `other` is a second cutoff, drawn for comparison.
    `truth` has the exact values of a sampled Z.
    """
    shown = values[: extent.bars]
    places = np.arange(1, len(shown) + 1)
    kept = shown > (np.inf if cutoff is None else cutoff)
    floor = 10.0**extent.low
    stub = floor * 10 ** ((extent.high - extent.low) / 60)  # so that an exact 0 is seen to be there
    traces = [
        {
            "type": "bar",
            "name": name,
            "x": places[which],
            "y": np.maximum(shown[which], stub),
            "width": 0.8,
            "marker": {"color": colour, "line": {"width": 0}},
            "customdata": [f"{value:.4g}" for value in shown[which]],
            "hovertemplate": "σ%{x} = %{customdata}<extra></extra>",
        }
        for name, which, colour in (
            ("kept", kept, BLUE),
            ("singular values" if cutoff is None else "dropped", ~kept, GREY),
        )
    ]
    sentences = [f"σ{place} = {value:.4g}" for place, value in zip(places, shown, strict=True)]
    if truth is not None:
        marker = {"color": TEXT, "symbol": "circle-open", "size": 10, "line": {"width": 2}}
        true = truth[: len(shown)]
        points = {"x": places[: len(true)], "y": np.maximum(true, floor / 10), "marker": marker}
        traces.append({"type": "scatter", "mode": "markers", "name": "true", **points})
        for i, value in enumerate(true):
            sentences[i] += f"; the true value is {value:.4g}"
    shapes = []
    if other:
        shapes.append(rule(other[1], other[0], MUTED, "dot", "middle"))
    if cutoff is not None and cutoff_name:
        shapes.append(rule(max(cutoff, floor), f"{cutoff_name} {cutoff:.2g}"))
    title = f"the first {len(shown)} of {len(values)}" if len(shown) < len(values) else ""
    return figure(
        traces,
        (56, 8, 26, 46),
        xaxis=count_axis(1, extent.bars, title or "largest first"),
        yaxis=log_axis(extent.low, extent.high),
        shapes=shapes,
        legend=LEGEND,
        barmode="overlay",
        meta={"singular_values": sentences},  # what the player says of the bar under the pointer
    )
