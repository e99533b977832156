"""The part of Z that matters, large enough to read: the last core, what joins it, a few others."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from psrviz.arrays import Bools, Ints
from psrviz.figures.matrix import Matrix, MatrixAxis, only_kept_cells, spread
from psrviz.figures.theme import (
    GRID,
    LEGEND_BELOW,
    NOTHING,
    ORANGE,
    TEXT,
    Figure,
    legend_entry,
    outline,
    with_layout,
    with_shapes,
)
from psrviz.systems.sequences import Seq

FEWEST_ROWS, FEWEST_COLUMNS, MOST = 8, 6, 18
"""In a close-up of a matrix that has that many."""

OTHERS = 3
"""How many that are in neither core are shown, as examples of the rest."""


def close_up_order(
    side: MatrixAxis, before: Sequence[Seq], fewest: int, possible: Bools | None = None
) -> Ints:
    """Which rows, or columns, a close-up shows.

    The last core comes first, in the order it had in `before`, so that its block looks the same.
    """
    kept = np.flatnonzero(np.asarray(side.kept))
    place = {sequence: i for i, sequence in enumerate(before)}
    kept = kept[
        np.argsort(
            [place.get(side.candidates[i], len(place)) for i in kept.tolist()], kind="stable"
        )
    ]
    joining = np.setdiff1d(side.core, kept)
    kept = kept[: max(MOST - len(joining), MOST // 2)]
    joining = joining[: MOST - len(kept)]
    needed = len(kept) + len(joining)
    others = side.shown if possible is None else np.flatnonzero(possible)
    others = np.setdiff1d(others[~np.asarray(side.kept)[others]], side.core)
    others = spread(others, min(MOST, max(fewest, needed + OTHERS)) - needed)
    return np.concatenate([kept, np.union1d(joining, others)]).astype(int)


@dataclass(frozen=True)
class CloseUp:
    """A few rows and columns of `whole`, with a figure for each stage of an iteration."""

    whole: Matrix
    rows: MatrixAxis
    columns: MatrixAxis
    impossible: int = 0
    """How many tests cannot succeed after any of the histories."""

    @cached_property
    def unselected(self) -> Figure:
        """Filled, before the core is chosen."""
        kept = [np.asarray(side.kept)[side.shown] for side in (self.rows, self.columns)]
        return _with_block(self._cells(), kept, "the last iteration's core", TEXT)

    @cached_property
    def unfilled(self) -> Figure:
        """Before it is filled, when only the last core's block is known."""
        return only_kept_cells(self.unselected, self.rows, self.columns)

    @cached_property
    def selected(self) -> "CloseUp":
        """The same rows and columns with the core's first, so that the core is one block."""
        rows, columns = (
            side.only(side.shown[np.argsort(~np.isin(side.shown, side.core), kind="stable")])
            for side in (self.rows, self.columns)
        )
        return replace(self, rows=rows, columns=columns)

    @cached_property
    def drawn(self) -> Figure:
        """With the core gathered at the top left, and outlined."""
        sides = self.selected.rows, self.selected.columns
        core = [np.isin(side.shown, side.core) for side in sides]
        return _with_block(self.selected._cells(), core, "core", ORANGE)

    def _cells(self) -> Figure:
        rows, columns = self.rows, self.columns
        height, width = len(rows.shown), len(columns.shown)
        more_rows = len(rows.candidates) - height
        more_columns = len(columns.candidates) - width - self.impossible
        left_out = f" ({self.impossible:,}\N{NBSP}impossible, left out)" if self.impossible else ""
        titles = "histories: the past", f"tests: what might happen next{left_out}"
        drawn = self.whole.cells(rows, columns, titles)
        layout = drawn["layout"]
        if (self.whole.scale.low, self.whole.scale.high) == (0, 1):  # the numbers say it all
            drawn["data"][0]["showscale"], layout["margin"]["r"] = False, 4
        _count_the_rest(layout, "yaxis", more_rows)
        _count_the_rest(layout, "xaxis", more_columns)
        bottom, right = height - (more_rows <= 0), width - (more_columns <= 0)
        layout["shapes"] = [
            _backdrop(bottom, right, GRID),
            _backdrop(height - 1, width - 1, NOTHING),
        ]
        layout["margin"]["b"] = 28
        layout["meta"]["rows"]["parents"] = _parents(rows)
        layout["meta"]["columns"]["parents"] = _parents(columns)
        return with_layout(drawn, showlegend=True, legend=LEGEND_BELOW)


def _with_block(drawn: Figure, members: Sequence[Bools], name: str, colour: str) -> Figure:
    """Outline the block at the top left. `members` are its rows and its columns."""
    height, width = (int(side.sum()) for side in members)
    if not (height and width):
        return drawn
    block = outline((0, height - 1), (0, width - 1), colour, width=4)
    entry = legend_entry(name, "square-open", colour)
    return with_shapes(drawn | {"data": [*drawn["data"], entry]}, [block])


def _parents(side: MatrixAxis) -> list[str]:
    """The name of the member of the last core that each row, or column, extends.

    The player lets a new one slide out of it.
    """
    candidates = side.candidates
    return [candidates.alphabet.spell(candidates.stems[i]) for i in candidates.stem[side.shown]]


def _count_the_rest(layout: dict[str, Any], key: str, more: int) -> None:
    """Give an axis one more cell, which stands for those that are not shown."""
    if more > 0:
        axis, shown = layout[key], len(layout[key]["tickvals"])
        axis["range"] = [-0.5, shown + 0.5] if key == "xaxis" else [shown + 0.5, -0.5]
        axis["tickvals"].append(shown)
        axis["ticktext"].append(f"+{more:,}")
        layout["meta"]["longer"][key].append(f"{more:,} more")


def _backdrop(bottom: int, right: int, colour: str) -> dict[str, Any]:
    return outline((0, bottom), (0, right), colour, width=0) | {
        "fillcolor": colour,
        "layer": "below",
    }
