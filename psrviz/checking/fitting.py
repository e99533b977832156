"""The initial or closing vector that best suits the rest of a user's PSR."""

from collections import deque
from typing import Any

import numpy as np
from scipy import sparse

from psrviz.arrays import Floats
from psrviz.checking.search import MODEST, Reference, Spanner, Weights


def fitted_initial(reference: Reference, weights: Weights) -> Floats:
    """The vector that best gives each test its probability, with these predict and update."""
    system, size = reference.system, reference.system.size
    ends = np.hstack([reference.one_step, weights.predict.reshape(len(reference.one_step), -1)])
    arcs = sparse.coo_array(reference.stacked)
    step, target = np.divmod(arcs.row, size)
    backward = sparse.csr_array((arcs.data, (step * size + arcs.col, target)), shape=arcs.shape)
    tests = _closure(ends, backward, weights.update)
    return np.linalg.lstsq(tests[:, size:], tests[:, :size] @ system.start)[0].astype(float)


def fitted_closing(reference: Reference, initial: Floats, update: Floats) -> Floats:
    """The column that best gives each history its probability."""
    system, size = reference.system, reference.system.size
    first = np.concatenate([system.start, initial])[None]
    rows = _closure(first, reference.stacked, update.swapaxes(2, 3))
    return np.linalg.lstsq(rows[:, size:], rows[:, :size] @ system.closing)[0].astype(float)


def _closure(pairs: Floats, stacked: Any, update: Floats) -> Floats:
    """Pairs (system's vector, PSR's vector), of which any that steps lead to is a combination.

    Both operators act on columns. Unlikely sequences stay small, so that noise carries no weight.
    """
    size, steps = stacked.shape[1], update.shape[0] * update.shape[1]
    update = update.reshape(-1, update.shape[-1])
    unit = np.abs(pairs[:, size:]).max() or 1.0
    scale = np.repeat([1, unit], [size, pairs.shape[1] - size])
    spanner, kept, queue = Spanner(len(scale)), [np.zeros(len(scale))], deque([pairs / scale])
    while queue:
        batch = np.nan_to_num(queue.popleft(), posinf=0, neginf=0)
        batch /= np.maximum(np.abs(batch).max(axis=1, keepdims=True), 1)
        for pair in batch[spanner.add(batch, MODEST)]:
            kept.append(pair)
            images = stacked @ pair[:size], update @ pair[size:]
            queue.append(np.hstack([image.reshape(steps, -1) for image in images]))
    return np.nan_to_num(np.array(kept) * scale)
