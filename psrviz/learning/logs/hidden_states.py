"""A fitted model's hidden states, named and ordered for a reader."""

from dataclasses import replace
from string import ascii_uppercase

import numpy as np

from psrviz.learning.hidden.model import HiddenModel

NOT_UNIQUE = (
    "These states are one of many descriptions that predict equally well. Only the predictions "
    "can be tested on the log."
)


def state_name(index: int) -> str:
    """Name a state A, B, …, Z, AA, AB, …. Letters are used since symbols are often numbers."""
    prefix, last = divmod(index, len(ascii_uppercase))
    return (state_name(prefix - 1) if prefix else "") + ascii_uppercase[last]


def in_reading_order(model: HiddenModel) -> HiddenModel:
    """The model with its states sorted by the mean index of the observations that they emit.

    The names of the states then do not depend on the seed.
    """
    emitted = model.emissions.sum(axis=0) + model.priors[2]
    means = emitted @ np.arange(emitted.shape[1]) / emitted.sum(axis=1)
    permutation = np.eye(model.size)[:, np.argsort(means, kind="stable")]
    return replace(model.mapped(permutation), converged=model.converged)
