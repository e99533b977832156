"""The filter for a model whose numbers are estimates, and so may leave their range."""

import numpy as np

from psrviz.arrays import Floats

LEAST_DIVISOR = 1e-6
"""The least probability that a clipped filter gives a step. It keeps every update finite, and
limits the loss on a step that the model rules out to 20 bits."""


def clipped_probabilities(predictions: Floats) -> Floats:
    """Predictions […, observation], each raised to the floor, and scaled to sum to 1."""
    floored = predictions.clip(LEAST_DIVISOR, 1)
    return floored / floored.sum(axis=-1, keepdims=True)


def floored_update(states: Floats, one_step: Floats, operator: Floats) -> Floats:
    """p M / (p · m) for one state, or for states as rows, with the divisor raised to the floor."""
    return (states.dot(operator).T / np.maximum(states.dot(one_step), LEAST_DIVISOR)).T


def clipped_update(
    states: Floats,
    one_step: Floats,
    operator: Floats,
    start: Floats,
    low: Floats | float = 0.0,
    high: Floats | float = 1.0,
) -> Floats:
    """A state, or states as rows, after one step, with each entry kept between `low` and `high`.

    No update leads away from a state of zeros, so from there the filter goes back to `start`.
    """
    return kept_in_range(floored_update(states, one_step, operator), start, low, high)


def kept_in_range(
    states: Floats, start: Floats, low: Floats | float, high: Floats | float
) -> Floats:
    """The second half of `clipped_update`, for states that are already updated."""
    updated = np.minimum(np.maximum(states, low), high)
    if updated.ndim == 1:  # the same as below, but quicker
        return updated if np.count_nonzero(updated) else start
    return np.where(updated.any(axis=-1, keepdims=True), updated, start)
