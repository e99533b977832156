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
    """A, B, …, Z, AA, AB, …. They are letters because a log's symbols are often numbers."""
    before, last = divmod(index, len(ascii_uppercase))
    return (state_name(before - 1) if before else "") + ascii_uppercase[last]


def in_reading_order(model: HiddenModel) -> HiddenModel:
    """The states sorted by what they emit, so that their names do not depend on the seed."""
    emitted = model.emissions.sum(axis=0) + model.priors[2]
    means = emitted @ np.arange(emitted.shape[1]) / emitted.sum(axis=1)
    permutation = np.eye(model.size)[:, np.argsort(means, kind="stable")]
    return replace(model.mapped(permutation), converged=model.converged)
