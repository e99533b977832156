"""A submatrix of Z, with marks in the margin for what is new, what was kept and what is core."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from psrviz.arrays import Bools, Floats, Ints
from psrviz.discovery.candidates import Candidates
from psrviz.discovery.loop import Iteration
from psrviz.figures.heatmap import PROBABILITY, Labels, Scale, heatmap
from psrviz.figures.theme import GREEN, MUTED, ORANGE, PURPLE, TEXT, UNCLICKABLE, Figure, axis
from psrviz.systems.sequences import Alphabet, Seq
from psrviz.systems.system import System

MOST_LINES = 320
"""Past this many rows or columns, an overview is drawn in place of the whole."""

CROWDED = 45

Entries = Callable[[Candidates, Candidates, Ints, Ints], Floats]
"""From all the histories and tests, and the rows and columns wanted, to their values."""


@dataclass(frozen=True)
class MatrixAxis:
    """The rows of Z that are on show, or the columns."""

    candidates: Candidates
    shown: Ints
    core: Ints
    kept: Bools | None = None
    """Over all the candidates. None where there is no discovery, and so nothing new or kept."""

    @classmethod
    def of(
        cls, alphabet: Alphabet, sequences: Sequence[Seq], core: Sequence[Seq] = ()
    ) -> "MatrixAxis":
        marked = np.flatnonzero([sequence in core for sequence in sequences])
        return cls(Candidates.of(alphabet, sequences), np.arange(len(sequences)), marked)

    def only(self, wanted: Ints) -> "MatrixAxis":
        return replace(self, shown=wanted)

    def between(self, first: int, last: int) -> "MatrixAxis":
        return self.only(self.shown[(first <= self.shown) & (self.shown <= last)])

    def thinned(self, most: int) -> "MatrixAxis":
        """At most this many lines: the core before all else, and an even spread of the rest."""
        if len(self.shown) <= most:
            return self
        core = _spread(np.intersect1d(self.shown, self.core), most * 4 // 5)
        return self.only(
            np.union1d(core, _spread(np.setdiff1d(self.shown, core), most - len(core)))
        )


def matrix_axes(at: Iteration) -> tuple[MatrixAxis, MatrixAxis]:
    rows, columns = (
        MatrixAxis(lines, np.arange(len(lines)), core, lines.kept & (at.number > 1))
        for lines, core in ((at.histories, at.core_rows), (at.tests, at.core_columns))
    )
    return rows, columns


def exact(system: System, histories: Candidates, tests: Candidates, i: Ints, j: Ints) -> Floats:
    """With `system` bound, the `Entries` of its Z."""
    return system.matrix(histories.subset(i), tests.subset(j))


@dataclass(frozen=True)
class Matrix:
    entries: Entries
    rows: MatrixAxis
    columns: MatrixAxis
    scale: Scale = PROBABILITY
    most: int = MOST_LINES
    room: tuple[int, int] = (20, 46)
    selectable: bool = True

    def window(self, top: int, bottom: int, left: int, right: int) -> "Matrix":
        rows, columns = self.rows.between(top, bottom), self.columns.between(left, right)
        return replace(self, rows=rows, columns=columns, most=MOST_LINES)

    @cached_property
    def drawn(self) -> Figure:
        """Traces: the heatmap, the core's marks on rows and on columns, then the other marks."""
        rows, columns = self.thinned
        drawn = heatmap(
            self.entries(rows.candidates, columns.candidates, rows.shown, columns.shown),
            _lines(rows, self.rows, "history", "histories", "what has happened"),
            _lines(columns, self.columns, "test", "tests", "what might happen next"),
            self.scale,
            self.room,
        )
        bar = {"thickness": 10, "len": 0.6, "outlinewidth": 0, "xpad": 4, "nticks": 3}
        drawn["data"][0] |= {"showscale": True, "colorbar": bar | {"tickfont": {"color": MUTED}}}
        layout = drawn["layout"]
        layout["xaxis"]["fixedrange"] = layout["yaxis"]["fixedrange"] = False
        layout["margin"]["r"], layout["dragmode"] = 64, "zoom"
        if self.selectable:
            layout["meta"]["rows"]["ids"] = rows.shown.tolist()
            layout["meta"]["columns"]["ids"] = columns.shown.tolist()
        if rows.kept is not None or rows.core.size or columns.core.size:
            marks = zip(_marks(rows, across=False), _marks(columns, across=True), strict=True)
            drawn["data"] += [trace for pair in marks for trace in pair]
            _add_lanes(layout)
        return drawn

    @cached_property
    def unselected(self) -> Figure:
        """Before the core is chosen."""
        return self.drawn | {"data": self.drawn["data"][:1] + self.drawn["data"][3:]}

    @cached_property
    def unfilled(self) -> Figure:
        """Before it is filled, when only the last core's block is known."""
        known = np.outer(*(np.asarray(lines.kept)[lines.shown] for lines in self.thinned))
        trace, *marks = self.unselected["data"]
        trace = trace | {"z": np.where(known, trace["z"], np.nan)}
        if "text" in trace:
            trace["text"] = np.where(known, trace["text"], "?").tolist()
        return self.drawn | {"data": [trace, *marks]}

    @cached_property
    def thinned(self) -> tuple[MatrixAxis, MatrixAxis]:
        return self.rows.thinned(self.most), self.columns.thinned(self.most)


def with_cells_marked(matrix: Matrix, row: int, marks: Mapping[str, Sequence[Seq]]) -> Figure:
    """A symbol on the cells of one row, for those of its tests that are on show."""
    rows, columns = matrix.thinned
    places = {test: x for x, test in enumerate(columns.candidates.subset(columns.shown))}
    traces = []
    for y in np.flatnonzero(rows.shown == row):
        for symbol, tests in marks.items():
            x = [places[test] for test in tests if test in places]
            marker: dict[str, Any] = {
                "symbol": f"{symbol}-open",
                "color": ORANGE,
                "line": {"width": 3},
            }
            marker["size"] = 26 if len(places) <= 22 else 12
            points = {"x": x, "y": [y] * len(x), "marker": marker, "hoverinfo": "skip"}
            traces.append({"type": "scatter", "mode": "markers", "cliponaxis": False} | points)
    return matrix.drawn | {"data": matrix.drawn["data"] + traces}


def _spread(indices: Ints, count: int) -> Ints:
    return indices[np.linspace(0, len(indices) - 1, min(count, len(indices))).astype(int)]


def _lines(lines: MatrixAxis, whole: MatrixAxis, kind: str, plural: str, meaning: str) -> Labels:
    title = f"{plural}: {meaning}"
    if len(whole.shown) > len(lines.shown):
        title = f"{len(lines.shown)} of {len(whole.shown):,} {plural}; zoom for the rest"
    return Labels.of(
        kind, lines.candidates.alphabet, list(lines.candidates.subset(lines.shown)), title
    )


def _add_lanes(layout: Figure) -> None:
    """Strips beside and below the heatmap, for the marks."""
    lanes = axis(range=[-0.6, 1.6], visible=False)
    layout["xaxis"]["domain"], layout["yaxis"]["domain"] = [0, 0.94], [0.1, 1]
    layout["margin"]["b"] = 28
    layout |= dict[str, Any](
        {
            "xaxis2": lanes | {"domain": [0.945, 1]},
            "yaxis2": lanes | {"domain": [0, 0.095], "range": [1.6, -0.6]},
            "showlegend": True,
            "legend": {"orientation": "h", "x": 0, "y": 0, "yanchor": "top"} | UNCLICKABLE,
        }
    )


def _marks(lines: MatrixAxis, across: bool) -> list[dict[str, Any]]:
    shrink = 0.65 if len(lines.shown) > CROWDED else 1
    kinds = [("core", np.isin(lines.shown, lines.core), 1, "diamond", ORANGE, 14)]
    if lines.kept is not None:
        kept, added = lines.kept[lines.shown], lines.candidates.added[lines.shown]
        kinds += [
            ("new", ~kept & ~added, 0, "cross", GREEN, 9),
            ("kept from the last core", kept, 0, "square", TEXT, 11),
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
            "showlegend": across,
            "cliponaxis": False,
            "hoverinfo": "skip",
        }
        for name, which, lane, symbol, colour, size in kinds
    ]
    if lines.kept is not None and shrink < 1:  # so many crosses would merge, and be slow to draw
        ends = {along: [0, len(lines.shown) - 1], beside: [0, 0]}
        traces[1] |= ends | {"mode": "lines", "line": {"color": GREEN, "width": 2}}
    return traces


Edge, edges = MatrixAxis, matrix_axes
