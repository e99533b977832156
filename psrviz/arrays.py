"""Names for the kinds of array in use, the level of their rounding errors, and grouping."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.integer[Any]]
Bools = NDArray[np.bool_]

EPSILON = float(np.finfo(np.float64).eps)


def rounding_level(largest: float, *shape: float) -> float:
    """In a matrix of this shape and largest singular value, a smaller one may be only rounding."""
    return float(largest * max(shape) * EPSILON)


def groups(labels: Ints) -> Iterator[tuple[int, Ints]]:
    """Each distinct label, from the least, with the indices that have it."""
    order = np.argsort(labels, kind="stable")
    for indices in np.split(order, np.flatnonzero(np.diff(labels[order])) + 1):
        yield int(labels[indices[0]]), indices
