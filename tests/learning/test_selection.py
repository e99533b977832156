from dataclasses import replace

import numpy as np
import pytest

from psrviz.learning.core.selection import best_conditioned, select
from psrviz.learning.run import LearningOptions, learning_snapshots
from psrviz.systems.catalogue import built_in


def literal(matrix, rank, *preferences):
    """The paper's way: an SVD for every candidate at every removal."""
    kept = [list(range(size)) for size in matrix.shape]
    while max(map(len, kept)) > rank:
        side = int(len(kept[1]) > len(kept[0]))
        scores = []
        for line, index in enumerate(kept[side]):
            left = np.delete(matrix[np.ix_(*kept)], line, axis=side)
            scores.append(
                np.linalg.svd(left, compute_uv=False)[rank - 1] / preferences[side][index]
            )
        del kept[side][np.argmax(scores)]
    return kept


def first_z(domain):
    return next(learning_snapshots(built_in(domain), LearningOptions())).submatrices[0]


@pytest.mark.parametrize("seed", range(30))
def test_the_fast_selection_is_the_literal_one(seed):
    rng = np.random.default_rng(seed)
    rank = int(rng.integers(1, 5))
    rows, columns = rng.integers(rank, 13, 2)
    matrix = rng.random((rows, rank)) @ rng.random((rank, columns))
    preferences = 1 + rng.random(rows) * (seed % 2), 1 + rng.random(columns) / 100
    fast = best_conditioned(matrix, rank, *preferences)
    assert [list(side) for side in fast] == literal(matrix, rank, *preferences)


@pytest.mark.parametrize(("domain", "rank"), [("tiger", 2), ("cheese", 8), ("network", 3)])
def test_with_noise_it_is_as_well_conditioned_as_the_literal_one(domain, rank):
    matrix = first_z(domain).values
    preferences = [1 + np.linspace(0.01, 0, size) for size in matrix.shape]
    fast, slow = (
        np.linalg.svd(matrix[np.ix_(*method(matrix, rank, *preferences))], compute_uv=False)[-1]
        for method in (best_conditioned, literal)
    )
    assert fast > 0.9 * slow


def test_a_rare_history_gives_way():
    z = first_z("tiger")
    chosen = select(z, 2)[0][-1]
    chances = np.where(np.arange(len(z.chances)) == chosen, 1e-6, z.chances)
    assert chosen not in select(replace(z, chances=chances), 2)[0]


@pytest.mark.parametrize("column", [0, 3, 5])
def test_between_equals_the_most_sampled_stays(column):
    z = first_z("tiger")
    trials = np.full(z.trials.shape, 100)
    trials[:, column] *= 2
    assert select(replace(z, successes=trials // 2, trials=trials), 1)[1] == [column]
