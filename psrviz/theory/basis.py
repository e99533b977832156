"""What a change of basis can and cannot do to a model's parameters."""

import numpy as np

from psrviz.arrays import Floats
from psrviz.systems.sequences import Step
from psrviz.systems.system import System

POWERS = range(1, 13)


def in_another_basis(operator: Floats, seed: int) -> Floats:
    """The operator after a random change of basis."""
    basis = np.eye(len(operator)) + np.random.default_rng(seed).uniform(-1, 1, operator.shape)
    return np.linalg.solve(basis, operator @ basis).astype(float)


def negative_trace(model: System) -> tuple[Step, int, float] | None:
    """A step and a power of its operator whose trace is negative, with that trace.

    A trace is the same in every basis, and cannot be negative if no entry is. So this proves that
    every basis leaves a negative parameter.
    """
    for step in model.alphabet.steps:
        operator = model.operators[step]
        traces, rounding = (
            np.array([np.trace(np.linalg.matrix_power(matrix, power)) for power in POWERS])
            for matrix in (operator, np.abs(operator))
        )
        traces[traces > -1e-6 * np.maximum(1, rounding)] = 0
        if traces.any():
            return step, POWERS[int(traces.argmin())], float(traces.min())
    return None
