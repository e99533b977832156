"""What a change of basis can and cannot do to a model's parameters."""

import numpy as np

from psrviz.arrays import Floats
from psrviz.systems.sequences import Step
from psrviz.systems.system import System

POWERS = range(1, 13)


def in_another_basis(operator: Floats, seed: int) -> Floats:
    basis = np.eye(len(operator)) + np.random.default_rng(seed).uniform(-1, 1, operator.shape)
    return np.linalg.solve(basis, operator @ basis).astype(float)


def negative_trace(model: System) -> tuple[Step, int, float] | None:
    """A step and a power of its operator whose trace is negative, with that trace.

    A trace is the same in every basis, and cannot be negative if no entry is. So this proves that
    every basis leaves a negative parameter.
    """
    for step in model.alphabet.steps:
        eigenvalues = np.linalg.eigvals(model.operators[step])
        traces = [float(np.sum(eigenvalues**power).real) for power in POWERS]
        if min(traces) < -1e-6:
            return step, POWERS[int(np.argmin(traces))], min(traces)
    return None
