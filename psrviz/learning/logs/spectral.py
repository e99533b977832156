"""The plain spectral fit: linear algebra on Z alone, with no hidden states and no search.

It follows Boots, Siddiqi and Gordon (2011), "Closing the learning-planning loop with predictive
state representations", with Z's rows and columns weighted by their trials.
"""

from collections.abc import Iterator
from math import isqrt

import numpy as np

from psrviz.data.episodes import Episodes
from psrviz.data.logs.contexts import frequent
from psrviz.data.logs.counts import LogCounts
from psrviz.discovery.candidates import Candidates
from psrviz.learning.logs.matrix import LogZ
from psrviz.systems.system import System

LEAST_SIDE, MAX_SIDE = 8, 200
"""Bounds on the number of histories in Z, and of tests. Between the bounds, that number grows as
the square root of the log's length."""

MAX_SHIFTED = 20_000
"""The most columns in the shifted Z, whose tests are a step `a o` followed by a test t of Z."""

NEGLIGIBLE = 1e-8
"""A singular value below this share of the largest is taken for rounding error, and is not used."""


def spectral_models(episodes: Episodes, reset: bool, most: int) -> Iterator[System]:
    """Yield a model of each rank from 1 up to `most`, or up to Z's rank if that is lower.

    The state is a history's coordinates along Z's leading singular vectors. Each operator comes
    from regressing the state after a step on the state before it. With `reset`, Z's histories are
    starts of episodes, and otherwise they are any suffix.
    """
    alphabet, counts = episodes.alphabet, LogCounts(episodes, reset)
    side = int(np.clip(isqrt(episodes.steps) // 2, LEAST_SIDE, MAX_SIDE))
    histories = Candidates.of(alphabet, frequent(episodes, side, reset))
    tests = frequent(episodes, min(side, MAX_SHIFTED // len(alphabet.steps)), False)
    z = LogZ.of(counts, histories, Candidates.of(alphabet, tests))
    longer = Candidates.of(alphabet, [(step, *test) for step in alphabet.steps for test in tests])
    shifted = LogZ.of(counts, histories, longer).filled.reshape(len(z.histories), -1, len(tests))
    rows, columns = z.scales
    left, values, right = np.linalg.svd(z.scaled, full_matrices=False)
    for rank in range(1, min(most, int(np.sum(values > NEGLIGIBLE * values[0]))) + 1):
        to_state = columns[:, None] * right[:rank].T
        regression = (rows * left[:, :rank] / values[:rank]).T
        operators = regression @ (shifted.swapaxes(0, 1) @ to_state)
        operators = operators.reshape(*alphabet.shape, rank, rank)
        # The start state comes from row 0, the null history: `frequent` always lists it first.
        yield System(alphabet, z.filled[0] @ to_state, operators, regression.sum(axis=1))
