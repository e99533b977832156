"""Filling in the arrays that a user left out, so that the ones they gave can be run as a PSR."""

from collections import deque
from collections.abc import Callable
from typing import Any

import numpy as np
from scipy import sparse

from psrviz.arrays import Floats
from psrviz.checking.search import MAX_COEFFICIENT, ApproximateBasis, Reference, Weights
from psrviz.checking.work import Parameters
from psrviz.discovery.core import Core
from psrviz.systems.psr import Psr

FIXED = 1e-6
"""A vector that the updates move by less than this share of its length is their fixed point."""


def weights_of(psr: Psr) -> Weights:
    parameters = psr.parameters()
    return Weights(*(np.array(parameters[key]) for key in Weights._fields))


def needs_core(given: Parameters) -> bool:
    """Whether the missing arrays can only be solved for from core tests."""
    return given.initial is None or given.update is None


def completed(
    reference: Reference, given: Parameters, core: Callable[[], Core | None]
) -> Weights | None:
    """All three arrays, or None if those that are missing need a core and it is dependent.

    Without `predict`, it is `update @ closing`. If `closing` is missing too, the one that fits best
    is used. Any other missing array is solved for from the core, in the system of `reference`.
    """
    initial, predict, update = given.initial, given.predict, given.update
    if initial is None or update is None:
        if (own := core()) is not None and own.system is not reference.system:
            own = Core(reference.system, own.tests, own.histories)
        if own is None or not np.isfinite(own.block).all() or own.rank < len(own.tests):
            return None
        solved = weights_of(own.psr())
        initial = solved.initial if initial is None else initial
        update = solved.update if update is None else update
        predict = solved.predict if predict is None and given.closing is None else predict
    if predict is None:
        closing = given.closing
        predict = update @ (
            fitted_closing(reference, initial, update) if closing is None else closing
        )
    return Weights(initial, predict, update)


def fitted_initial(reference: Reference, weights: Weights) -> Floats:
    """The initial vector that best gives each test its probability, by least squares."""
    system, size = reference.system, reference.system.size
    ends = np.hstack([reference.one_step, weights.predict.reshape(len(reference.one_step), -1)])
    arcs = sparse.coo_array(reference.stacked)
    step, target = np.divmod(arcs.row, size)
    backward = sparse.csr_array((arcs.data, (step * size + arcs.col, target)), shape=arcs.shape)
    tests = _spanning_pairs(ends, backward, weights.update)
    return np.linalg.lstsq(tests[:, size:], tests[:, :size] @ system.start)[0].astype(float)


def fitted_closing(reference: Reference, initial: Floats, update: Floats) -> Floats:
    """The closing column that best gives each history its probability, by least squares."""
    system, size = reference.system, reference.system.size
    first = np.concatenate([system.start, initial])[None]
    rows = _spanning_pairs(first, reference.stacked, update.swapaxes(2, 3))
    return np.linalg.lstsq(rows[:, size:], rows[:, :size] @ system.closing)[0].astype(float)


def fixed_closing(initial: Floats, update: Floats) -> Floats:
    """The closing column as the updates alone determine it, for when `initial` may be wrong.

    An action's outcomes sum to 1, so the sum of its updates leaves the closing column unchanged.
    `initial` gives only the scale.
    """
    moved = (update.sum(axis=1) - np.eye(len(initial))).reshape(-1, len(initial))
    _, sizes, directions = np.linalg.svd(moved, full_matrices=False)
    fixed = directions[sizes <= max(FIXED, sizes[-1])]
    return fixed.T @ np.linalg.pinv((fixed @ initial)[None])[:, 0]


def _spanning_pairs(pairs: Floats, stacked: Any, update: Floats) -> Floats:
    """Rows (system's vector, PSR's vector) that span all the pairs that steps lead to from these.

    `stacked` and `update` both act on columns. The pair of an unlikely sequence is left small, so
    that its noise has little weight in a fit.
    """
    size, steps = stacked.shape[1], update.shape[0] * update.shape[1]
    update = update.reshape(-1, update.shape[-1])
    unit = np.abs(pairs[:, size:]).max() or 1.0
    scale = np.repeat([1, unit], [size, pairs.shape[1] - size])
    basis, kept = ApproximateBasis(len(scale)), [np.zeros(len(scale))]
    queue = deque([pairs / scale])
    while queue:
        batch = np.nan_to_num(queue.popleft(), posinf=0, neginf=0)
        batch /= np.maximum(np.abs(batch).max(axis=1, keepdims=True), 1)
        for pair in batch[basis.add(batch, MAX_COEFFICIENT)]:
            kept.append(pair)
            images = stacked @ pair[:size], update @ pair[size:]
            queue.append(np.hstack([image.reshape(steps, -1) for image in images]))
    return np.nan_to_num(np.array(kept) * scale)
