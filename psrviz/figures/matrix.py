"""A submatrix of Z, with marks in the margin for what is new, what was kept and what is core."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from psrviz.arrays import Bools, Floats, Ints
from psrviz.discovery.candidates import Candidates
from psrviz.discovery.loop import Iteration
from psrviz.figures.heatmap import PROBABILITY, Labels, Scale, add_colour_bar, heatmap
from psrviz.figures.theme import (
    GREEN,
    LEGEND_BELOW,
    ORANGE,
    PURPLE,
    TEXT,
    Figure,
    axis,
)
from psrviz.systems.sequences import Alphabet, Seq
from psrviz.systems.system import System

MOST_LINES = 320
"""Past this many rows or columns, an overview is drawn in place of the whole."""

CROWDED = 45
"""Rows or columns, past which their marks are drawn smaller."""

Entries = Callable[[Candidates, Candidates, Ints, Ints], Floats]
"""From all the histories and tests, and the rows and columns wanted, to their values."""


@dataclass(frozen=True)
class MatrixAxis:
    """The rows of Z, or its columns, and which of them are on show."""

    candidates: Candidates
    shown: Ints
    core: Ints
    kept: Bools | None = None
    """For each candidate, whether it was in the last core. None outside a discovery run."""
    essential: tuple[int, ...] = ()
    """Candidates that an overview never leaves out, such as those that hold an error."""

    @classmethod
    def of(
        cls, alphabet: Alphabet, sequences: Sequence[Seq], core: Sequence[Seq] = ()
    ) -> "MatrixAxis":
        """These sequences, all on show."""
        marked = np.flatnonzero([sequence in core for sequence in sequences])
        return cls(Candidates.of(alphabet, sequences), np.arange(len(sequences)), marked)

    def only(self, wanted: Ints) -> "MatrixAxis":
        """Show these, in this order."""
        return replace(self, shown=wanted)

    def between(self, first: int, last: int) -> "MatrixAxis":
        """Show those from `first` to `last`, both included."""
        return self.only(self.shown[(first <= self.shown) & (self.shown <= last)])

    def thinned(self, most: int) -> "MatrixAxis":
        """Show at most this many: the core before all else, and an even spread of the rest."""
        if len(self.shown) <= most:
            return self
        core = spread(np.intersect1d(self.shown, self.core), most * 4 // 5)
        core = np.union1d(core, np.intersect1d(self.shown, np.array(self.essential, int)))
        return self.only(np.union1d(core, spread(np.setdiff1d(self.shown, core), most - len(core))))

    def labels(self, kind: str, title: str = "") -> Labels:
        """The labels of those on show."""
        sequences = list(self.candidates.subset(self.shown))
        return Labels.of(kind, self.candidates.alphabet, sequences, title)


def matrix_axes(at: Iteration) -> tuple[MatrixAxis, MatrixAxis]:
    """The rows and the columns of an iteration's Z."""
    rows, columns = (
        MatrixAxis(candidates, np.arange(len(candidates)), core, candidates.kept & (at.number > 1))
        for candidates, core in ((at.histories, at.core_rows), (at.tests, at.core_columns))
    )
    return rows, columns


def exact(system: System, histories: Candidates, tests: Candidates, i: Ints, j: Ints) -> Floats:
    """With `system` bound, the `Entries` of its Z."""
    return system.matrix(histories.subset(i), tests.subset(j))


def stored(values: Floats, _histories: Candidates, _tests: Candidates, i: Ints, j: Ints) -> Floats:
    """With `values` bound, the `Entries` of a Z that is known whole."""
    return values[np.ix_(i, j)]


def spread(indices: Ints, count: int) -> Ints:
    """At most `count` of the indices, evenly spaced."""
    return indices[np.linspace(0, len(indices) - 1, max(0, min(count, len(indices)))).astype(int)]


@dataclass(frozen=True)
class Matrix:
    """Some rows and columns of Z, with a figure for each stage of an iteration."""

    entries: Entries
    rows: MatrixAxis
    columns: MatrixAxis
    scale: Scale = PROBABILITY
    most: int = MOST_LINES

    def window(self, top: int, bottom: int, left: int, right: int) -> "Matrix":
        """The part that a zoom asks for."""
        rows, columns = self.rows.between(top, bottom), self.columns.between(left, right)
        return replace(self, rows=rows, columns=columns, most=MOST_LINES)

    def cells(self, rows: MatrixAxis, columns: MatrixAxis, titles: Sequence[str]) -> Figure:
        """The heatmap alone, with no marks. Its cells can be selected and zoomed to."""
        drawn = heatmap(
            self.entries(rows.candidates, columns.candidates, rows.shown, columns.shown),
            rows.labels("history", titles[0]),
            columns.labels("test", titles[1]),
            self.scale,
        )
        add_colour_bar(drawn, self.scale)
        layout = drawn["layout"]
        layout["xaxis"]["fixedrange"] = layout["yaxis"]["fixedrange"] = False
        layout["dragmode"] = "zoom"
        layout["meta"]["rows"]["ids"] = rows.shown.tolist()
        layout["meta"]["columns"]["ids"] = columns.shown.tolist()
        return drawn

    @cached_property
    def drawn(self) -> Figure:
        """Traces: the heatmap, the core's marks on rows and on columns, then the other marks."""
        rows, columns = self.thinned
        titles = (
            _title(rows, self.rows, "histories", "what has happened"),
            _title(columns, self.columns, "tests", "what might happen next"),
        )
        drawn = self.cells(rows, columns, titles)
        if rows.kept is not None or rows.core.size or columns.core.size:
            marks = zip(_marks(rows, across=False), _marks(columns, across=True), strict=True)
            drawn["data"] += [trace for pair in marks for trace in pair]
            _add_margins_for_marks(drawn["layout"])
        return drawn

    @cached_property
    def unselected(self) -> Figure:
        """Before the core is chosen."""
        return self.drawn | {"data": self.drawn["data"][:1] + self.drawn["data"][3:]}

    @cached_property
    def unfilled(self) -> Figure:
        """Before it is filled, when only the last core's block is known."""
        return only_kept_cells(self.unselected, *self.thinned)

    @cached_property
    def thinned(self) -> tuple[MatrixAxis, MatrixAxis]:
        """The rows and columns that are drawn."""
        return self.rows.thinned(self.most), self.columns.thinned(self.most)


def only_kept_cells(drawn: Figure, rows: MatrixAxis, columns: MatrixAxis) -> Figure:
    """The figure with a question mark in each cell outside the last core's block."""
    known = np.outer(*(np.asarray(side.kept)[side.shown] for side in (rows, columns)))
    trace, *marks = drawn["data"]
    trace = trace | {"z": np.where(known, trace["z"], np.nan)}
    if "text" in trace:
        trace["text"] = np.where(known, trace["text"], "?").tolist()
    return drawn | {"data": [trace, *marks]}


def _title(drawn: MatrixAxis, whole: MatrixAxis, plural: str, meaning: str) -> str:
    if len(whole.shown) > len(drawn.shown):
        return f"{len(drawn.shown)} of {len(whole.shown):,} {plural}; zoom for the rest"
    return f"{plural}: {meaning}"


def _add_margins_for_marks(layout: dict[str, Any]) -> None:
    """A strip beside the heatmap and one below it, each two marks wide."""
    strip = axis(range=[-0.6, 1.6], visible=False)
    layout["xaxis"]["domain"], layout["yaxis"]["domain"] = [0, 0.94], [0.1, 1]
    layout["margin"]["b"] = 28
    layout["xaxis2"] = strip | {"domain": [0.945, 1]}
    layout["yaxis2"] = strip | {"domain": [0, 0.095], "range": [1.6, -0.6]}
    layout["showlegend"], layout["legend"] = True, LEGEND_BELOW


def _marks(side: MatrixAxis, across: bool) -> list[dict[str, Any]]:
    shrink = 0.65 if len(side.shown) > CROWDED else 1
    kinds = [("core", np.isin(side.shown, side.core), 1, "diamond", ORANGE, 14)]
    if side.kept is not None:
        kept, added = side.kept[side.shown], side.candidates.added[side.shown]
        kinds += [
            ("new", ~kept & ~added, 0, "cross", GREEN, 9),
            ("last core", kept, 0, "square", TEXT, 11),
            ("from the witness", added, 0, "star", PURPLE, 14),
        ]
    along, beside = ("x", "y") if across else ("y", "x")
    traces: list[dict[str, Any]] = [
        {
            "type": "scatter",
            "mode": "markers",
            "name": name,
            along: np.flatnonzero(which).tolist(),
            beside: [lane] * int(which.sum()),
            f"{beside}axis": f"{beside}2",
            "marker": {"symbol": symbol, "color": colour, "size": size * shrink},
            "showlegend": across and bool(which.any()),
            "cliponaxis": False,
            "hoverinfo": "skip",
        }
        for name, which, lane, symbol, colour, size in kinds
    ]
    if side.kept is not None and shrink < 1:  # so many crosses would merge, and be slow to draw
        ends = {along: [0, len(side.shown) - 1], beside: [0, 0]}
        traces[1] |= ends | {"mode": "lines", "line": {"color": GREEN, "width": 2}}
    return traces
