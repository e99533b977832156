"""Names for the kinds of array in use."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.integer[Any]]
Bools = NDArray[np.bool_]

EPSILON = float(np.finfo(np.float64).eps)
