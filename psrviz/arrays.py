"""Names for the kinds of array in use, and the level of their rounding errors."""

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
