"""The plain spectral fit: linear algebra on Z alone, with no hidden states and no search."""

from collections.abc import Iterator
from math import isqrt

import numpy as np

from psrviz.data.episodes import Episodes
from psrviz.data.logs.contexts import frequent
from psrviz.data.logs.counts import LogCounts
from psrviz.discovery.candidates import Candidates
from psrviz.learning.logs.matrix import LogZ
from psrviz.systems.system import System

MAX_SIDE = 200
MAX_SHIFTED = 20_000
"""Columns of the form `a o t`."""


def spectral_models(episodes: Episodes, reset: bool, most: int) -> Iterator[System]:
    """One for each rank up to `most`: regress Z shifted by `a o` on Z's leading directions."""
    alphabet, counts = episodes.alphabet, LogCounts(episodes, reset)
    side = int(np.clip(isqrt(episodes.steps) // 2, 8, MAX_SIDE))
    histories = Candidates.of(alphabet, frequent(episodes, side, reset))
    tests = frequent(episodes, min(side, MAX_SHIFTED // len(alphabet.steps)), False)
    z = LogZ.of(counts, histories, Candidates.of(alphabet, tests))
    longer = Candidates.of(alphabet, [(step, *test) for step in alphabet.steps for test in tests])
    shifted = LogZ.of(counts, histories, longer).filled.reshape(len(z.histories), -1, len(tests))
    rows, columns = z.scales
    left, values, right = np.linalg.svd(z.scaled, full_matrices=False)
    for rank in range(1, min(most, int(np.sum(values > 1e-8 * values[0]))) + 1):
        to_state = columns[:, None] * right[:rank].T
        regression = (rows * left[:, :rank] / values[:rank]).T
        operators = regression @ (shifted.swapaxes(0, 1) @ to_state)
        operators = operators.reshape(*alphabet.shape, rank, rank)
        # The null history is the most frequent, so it is the first row.
        yield System(alphabet, z.filled[0] @ to_state, operators, regression.sum(axis=1))
