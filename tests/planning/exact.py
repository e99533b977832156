"""Exact value iteration, written apart from the planner, and models of widely varied numbers."""

import numpy as np

import psrviz


def upper_envelope(lines, tolerance):
    """Of lines over [0, 1], each given by its values at 0 and at 1, those that are ever on top.

    This is Cheng's linear support. A line is left out if its relative gain is below `tolerance`.
    """
    kept = lines[[np.lexsort(lines.T[::-1])[-1], np.lexsort(lines.T)[-1]]]
    left, right = kept[:1], kept[1:]
    while len(left):
        # The beliefs at which neighbours cross, with neither entry found by subtracting from 1.
        crossings = np.column_stack([right[:, 1] - left[:, 1], left[:, 0] - right[:, 0]]).clip(0)
        best = lines[np.argmax(crossings @ lines.T, axis=1)]
        new = ((best - left - tolerance * np.abs(best)) * crossings).sum(axis=1) > 0
        kept = np.vstack([kept, best[new]])
        left, right = np.vstack([left[new], best[new]]), np.vstack([best[new], right[new]])
    return np.unique(kept, axis=0)


def two_state_vectors(system, discount, tolerance=1e-6):
    """The α-vectors of the optimal values of a POMDP with two states, by incremental pruning."""
    sizes = np.abs(system.rewards[system.rewards != 0])
    rounds = np.log(tolerance * sizes.min() / sizes.max()) / np.log(discount)
    vectors = np.zeros((1, 2))
    for _ in range(int(rounds) + 1):
        by_action = []
        for a, rewards in enumerate(system.rewards):
            sums = rewards[None]
            for o in range(len(system.observations)):
                onward = upper_envelope(discount * vectors @ system.operators[a, o].T, tolerance)
                sums = upper_envelope((sums[:, None] + onward).reshape(-1, 2), tolerance)
            by_action.append(sums)
        vectors = upper_envelope(np.vstack(by_action), tolerance)
    return vectors


def fully_observed_value(T, rewards, start, discount):
    values = np.zeros(len(start))
    for _ in range(int(np.log(1e-30) / np.log(discount))):
        q = rewards + discount * T @ values
        values = q.max(axis=0)
    return float(np.max(q @ start))


def wide_distributions(rng, shape, orders):
    """Rows in which some entries are 0, and some are up to so many orders below the rest."""
    rows = rng.random(shape) * 10.0 ** (-orders * rng.random(shape) * (rng.random(shape) < 0.3))
    rows *= rng.random(shape) < 0.7
    np.put_along_axis(rows, rng.integers(shape[-1], size=(*shape[:-1], 1)), 1.0, axis=-1)
    return rows / rows.sum(axis=-1, keepdims=True)


def wide_rewards(rng, shape, orders):
    """Rewards of one random size, among which a few penalties are up to so many orders larger."""
    penalties = -(10.0 ** (orders * rng.random(shape)))
    rewards = np.where(rng.random(shape) < 0.25, penalties, rng.normal(size=shape))
    return rewards * 10.0 ** rng.integers(-9, 9)


def wide_two_state_model(seed, orders=9):
    rng = np.random.default_rng(seed)
    actions = rng.integers(2, 4)
    T, O = (wide_distributions(rng, (actions, 2, 2), orders) for _ in range(2))
    start = wide_distributions(rng, (2,), orders)
    return psrviz.from_arrays(T, O, start, rewards=wide_rewards(rng, (actions, 2), orders))
