"""The cutoff as a slider: what each position keeps of the spectrum, and leaves unexplained of Z."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from psrviz.arrays import Floats, rounding_level
from psrviz.discovery.loop import Iteration
from psrviz.errors import counted
from psrviz.figures.close_up import CloseUp
from psrviz.figures.heatmap import Scale, add_colour_bar, heatmap
from psrviz.figures.matrix import spread
from psrviz.figures.spectrum import Extent
from psrviz.figures.theme import Figure
from psrviz.figures.words import number
from psrviz.web.scene import Content, varied
from psrviz.web.text import slider

UNEXPLAINED = "Left unexplained"

MOST_CELLS = 150_000
"""In a Z whose remainder is drawn, which takes a full SVD. The caption gives its size anyway."""


@dataclass(frozen=True)
class CutoffSlider:
    """The variants of one iteration's Cut step. It opens at the cutoff that the run used."""

    at: Iteration
    cutoffs: list[float]
    divergences: Mapping[int, float] = field(default_factory=dict)
    """By rank, for a function: the divergence of a PSR of that size."""
    is_weighted: bool = False
    """Whether the singular values are those of weighted rows, and not of the Z on show."""

    @classmethod
    def of(cls, at: Iteration, extent: Extent, stops: int) -> "CutoffSlider":
        """At most `stops` other cutoffs, each halfway between two singular values."""
        values = at.singular_values[: min(extent.bars, at.rank + 3)]
        above = np.concatenate([[4 * values[0]], values[:-1]])
        halfway = np.sqrt(above * np.maximum(values, 10.0**extent.low))
        distinct = (above > 1.001 * halfway) & (halfway > values)
        ranks = np.setdiff1d(np.flatnonzero(distinct), [at.rank])
        return cls(at, sorted([at.cutoff, *halfway[spread(ranks, stops)].tolist()]))

    def caption(self) -> Content:
        """The rank at each cutoff, and the size of what it drops."""
        return self._varied([self._caption(cutoff) for cutoff in self.cutoffs])

    def spectrum(self, own: Figure, other: Callable[[float], Figure]) -> Content:
        """`own` is drawn at the run's cutoff, and `other` draws any other. Dragging slides it."""
        if len(self.cutoffs) == 1:
            return own
        variants = [own if cutoff == self.at.cutoff else other(cutoff) for cutoff in self.cutoffs]
        stops = [f"rank {self._rank(cutoff)}" for cutoff in self.cutoffs]
        control = slider(self._name, "Cutoff", stops, self._opening)
        return self._varied(variants) | {"controls": control, "heights": self.cutoffs}

    def unexplained(self, close_up: CloseUp) -> Content | None:
        """Z less its best approximation of each rank, on the cells of the close-up."""
        at, whole = self.at, close_up.whole
        if at.rows * at.columns > MOST_CELLS or self.is_weighted:
            return None
        z = whole.entries(at.histories, at.tests, np.arange(at.rows), np.arange(at.columns))
        if np.isnan(z).any():
            return None
        left, values, right = np.linalg.svd(z, full_matrices=False)
        values[values <= rounding_level(values[0], *z.shape)] = 0
        left, right = left[close_up.rows.shown] * values, right[:, close_up.columns.shown]
        labels = close_up.rows.labels("history"), close_up.columns.labels("test")
        variants = []
        for rank in map(self._rank, self.cutoffs):
            rest = left[:, rank:] @ right[rank:]
            sentence = f"At rank {rank}, {{value}} of P({{column}} | {{row}}) is unexplained"
            reach = float(f"{np.abs(rest).max():.2g}") or 1
            scale = replace(Scale.signed(rest, sentence), low=-reach, high=reach)
            drawn = heatmap(rest, *labels, scale)
            add_colour_bar(drawn, scale)
            variants.append(drawn)
        return self._varied(variants)

    @property
    def _name(self) -> str:
        return f"cutoff{self.at.number}"

    @property
    def _opening(self) -> int:
        return self.cutoffs.index(self.at.cutoff)

    def _varied(self, variants: list[str] | list[Figure]) -> dict[str, object]:
        return dict(varied(self._name, variants, self._opening))

    def _rank(self, cutoff: float) -> int:
        return int(np.count_nonzero(self.at.singular_values > cutoff))

    def _caption(self, cutoff: float) -> str:
        rank = self._rank(cutoff)
        left = _unexplained(self.at.singular_values, rank, max(self.at.rows, self.at.columns))
        bits = self.divergences.get(rank)
        cost = (
            ""
            if bits is None
            else f" A PSR of that rank diverges by {number(bits, 2)} bits a step."
        )
        if cutoff != self.at.cutoff:
            return (
                f"A cutoff of {number(cutoff, 2)} would keep {counted(rank, 'singular value')}, "
                f"and leave {left} unexplained.{cost} This run keeps {self.at.rank}."
            )
        invitation = " Slide the cutoff to try another." if len(self.cutoffs) > 1 else ""
        return (
            f"The rank is {rank}: that many singular values are above the cutoff of "
            f"{number(cutoff, 2)}. They leave {left} unexplained.{cost}{invitation}"
        )


def _unexplained(values: Floats, rank: int, side: int) -> str:
    """The norm of the singular values past `rank`, as a share of the norm of all."""
    if not np.any(values[rank:] > rounding_level(values[0], side)):
        return "nothing but rounding errors"
    share = float(np.linalg.norm(values[rank:]) / np.linalg.norm(values))
    return "all of Z" if rank == 0 else f"{number(100 * share, 3)}% of Z's norm"
