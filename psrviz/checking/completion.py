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
"""A vector counts as a fixed point of a matrix if the matrix moves it by less than this fraction of
its length."""


def weights_of(psr: Psr) -> Weights:
    """Return a PSR's initial vector, prediction weights and update matrices as dense arrays."""
    parameters = psr.parameters()
    return Weights(*(np.array(parameters[key]) for key in Weights._fields))


def needs_core(given: Parameters) -> bool:
    """Whether the missing arrays can only be solved for from core tests."""
    return given.initial is None or given.update is None


def completed(
    reference: Reference, given: Parameters, core: Callable[[], Core | None]
) -> Weights | None:
    """Return `initial`, `predict` and `update`, filling in any that the user did not give.

    A missing `initial` or `update` is solved for from the core, in the system of `reference`. A
    missing `predict` is `update @ closing` if the user gave `closing`. Otherwise it comes from the
    core if the core was needed, and from the best-fitting closing column if not.

    `core` is called only if a core is needed. The result is then None if there is no core, or if
    its tests are not independent.
    """
    initial, predict, update = given.initial, given.predict, given.update
    if initial is None or update is None:
        if (user_core := core()) is not None and user_core.system is not reference.system:
            user_core = Core(reference.system, user_core.tests, user_core.histories)
        if (
            user_core is None
            or not np.isfinite(user_core.block).all()
            or user_core.rank < len(user_core.tests)
        ):
            return None
        solved = weights_of(user_core.psr())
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
    """Fit, by least squares, the initial vector that gives each test its true probability."""
    system, size = reference.system, reference.system.size
    one_step_pairs = np.hstack(
        [reference.one_step, weights.predict.reshape(len(reference.one_step), -1)]
    )
    # Putting a step in front of a test multiplies its outcome vector by G[a, o].
    # `reference.stacked` holds the transposes of those matrices, so transpose each block back.
    arcs = sparse.coo_array(reference.stacked)
    step, target = np.divmod(arcs.row, size)
    backward = sparse.csr_array((arcs.data, (step * size + arcs.col, target)), shape=arcs.shape)
    outcome_pairs = _spanning_pairs(one_step_pairs, backward, weights.update)
    return _counterpart(system.start, outcome_pairs)


def fitted_closing(reference: Reference, initial: Floats, update: Floats) -> Floats:
    """Fit, by least squares, the closing column that gives each history its true probability."""
    system = reference.system
    start_pair = np.concatenate([system.start, initial])[None]
    state_pairs = _spanning_pairs(start_pair, reference.stacked, update.swapaxes(2, 3))
    return _counterpart(system.closing, state_pairs)


def fixed_closing(initial: Floats, update: Floats) -> Floats:
    """Find the closing column from the update matrices, for use when `initial` may be wrong.

    The probabilities of an action's observations sum to 1, so the closing column is a fixed point
    of the sum of that action's update matrices. `initial` is used to scale the result, so that
    initial · closing = 1.
    """
    sums_minus_identity = (update.sum(axis=1) - np.eye(len(initial))).reshape(-1, len(initial))
    _, singular_values, directions = np.linalg.svd(sums_minus_identity, full_matrices=False)
    fixed = directions[singular_values <= max(FIXED, singular_values[-1])]
    return fixed.T @ np.linalg.pinv((fixed @ initial)[None])[:, 0]


def _counterpart(vector: Floats, pairs: Floats) -> Floats:
    """Fit, by least squares, the PSR's vector that corresponds to the system's `vector`.

    Each row of `pairs` is a vector of the system, followed by the matching vector of the PSR. The
    result's product with the second part should equal the product of `vector` with the first.
    """
    ours, theirs = np.hsplit(pairs, [len(vector)])
    return np.linalg.lstsq(theirs, ours @ vector)[0].astype(float)


def _spanning_pairs(pairs: Floats, stacked: Any, update: Floats) -> Floats:
    """Return rows that span every pair that can be reached from `pairs` by applying steps.

    A pair is a vector of the system followed by the matching vector of the PSR, in one row.
    `stacked` holds the system's matrix for each step, one above the other, and `update` holds the
    PSR's as [a, o, k, k]. Both multiply column vectors. The pair of an unlikely sequence is not
    scaled up, so that its noise has little weight in a least-squares fit.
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
