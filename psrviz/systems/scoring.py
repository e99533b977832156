"""The discovery paper's error measure (section 4.2)."""

import numpy as np

from psrviz.arrays import Floats


def squared_error(true: Floats, predicted: Floats) -> float:
    """(1 / L) Σ_t Σ_o [P(o | h_t, a_t) − P̂(o | h_t, a_t)]², from both as [time, observation]."""
    return float(np.sum((true - predicted) ** 2) / len(true))
