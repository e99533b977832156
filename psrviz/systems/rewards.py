"""The `R:` statements of a file, reduced to the expected reward of each action in each state."""

from array import array
from collections import defaultdict
from collections.abc import Sequence
from itertools import product

import numpy as np

from psrviz.arrays import Floats
from psrviz.systems.distributions import Tables


class Rewards:
    """R(a, s, s', o), written cell by cell. None stands for `*`, and the last write wins."""

    def __init__(self) -> None:
        self.values = array("d")
        self._cells: dict[tuple[bool, ...], array[int]] = defaultdict(lambda: array("i"))
        """By which fields are given: those fields and an index into `values`, for each write."""

    def write(
        self, fields: Sequence[int | None], shape: Sequence[int | None], values: list[float]
    ) -> None:
        """Set one cell or, where `shape` gives the sizes of the other fields, a row or a matrix."""
        given = [field for field in fields if field is not None]
        cells = self._cells[tuple(field is not None for field in (*fields, *shape))]
        places = product(*(range(size) for size in shape if size is not None))
        for rest, value in zip(places, values, strict=True):
            cells.extend((*given, *rest, len(self.values)))
            self.values.append(value)

    def expected(self, tables: Tables, actions: int, observations: int) -> Floats:
        """r[a, s]. Only the arcs that can happen are looked up, since R itself may be vast."""
        arcs, size = tables.arcs, tables.size
        axes = arcs.action, arcs.source, arcs.target, arcs.observation
        latest = np.full(len(arcs.action), -1)
        for given, flat in self._cells.items():
            *fields, write = np.reshape(flat, (-1, sum(given) + 1))[::-1].T
            written, wanted = np.zeros(len(write), np.int64), np.zeros(len(latest), np.int64)
            for field, i in zip(fields, np.flatnonzero(given), strict=True):
                width = (actions, size, size, observations)[i]
                written, wanted = written * width + field, wanted * width + axes[i]
            keys, last = np.unique(written, return_index=True)
            at = np.searchsorted(keys, wanted).clip(max=len(keys) - 1)
            latest = np.maximum(latest, np.where(keys[at] == wanted, write[last][at], -1))
        by_arc = np.append(self.values, 0)[latest]
        rows = arcs.action * size + arcs.source
        # Averaging the departures from one of a row's rewards leaves a constant row unrounded.
        base = np.zeros(actions * size)
        base[rows] = by_arc
        departures = np.bincount(rows, (by_arc - base[rows]) * tables.weights, len(base))
        return (base + departures).reshape(actions, size)
