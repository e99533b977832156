"""The paper's baseline: the myopic gradient learner of Singh, Littman, Jong, Pardoe and Stone.

It is given the core tests and one unbroken walk, with no reset.
"""

import numpy as np

from psrviz.arrays import Floats, Ints
from psrviz.compiling import compiled
from psrviz.data.episodes import Episodes
from psrviz.systems.clipping import LEAST_DIVISOR
from psrviz.systems.psr import LearnedPsr
from psrviz.systems.sequences import Seq

FIRST_RATE = 0.1
HALVINGS = 12
"""Of the rate, at even intervals along the walk. Fewer leave a floor of noise."""

LEAST_PREDICTION = 1e-4


def myopic(tests: tuple[Seq, ...], walk: Episodes) -> LearnedPsr:
    """Move m_x along the gradient for each `a o` and `a o q` whose actions were taken next."""
    alphabet, k = walk.alphabet, len(tests)
    lengths = np.array([0, *map(len, tests)])
    padded = np.zeros((k + 1, lengths.max(), 2), int)
    for row, test in zip(padded[1:], tests, strict=True):
        row[: len(test)] = test
    # [a, o, x, core test]: m_ao, then each m_aoq. At first every observation is as likely.
    weights = np.full((*alphabet.shape, k + 1, k), 1 / (k * len(alphabet.observations)))
    initial = np.full(k, 0.5)
    _descend(
        weights, initial.copy(), padded, lengths, walk.action_indices, walk.observation_indices
    )
    m, M = weights[:, :, 0].copy(), weights[:, :, 1:].swapaxes(2, 3).copy()
    return LearnedPsr(alphabet, tests, (), initial, m, M)


@compiled(fastmath=True)
def _descend(
    weights: Floats,
    state: Floats,
    tests: Ints,
    lengths: Ints,
    actions: Ints,
    observations: Ints,
) -> None:
    steps, k = len(actions), len(state)
    predictions = np.empty(k + 1)
    for time in range(steps):
        a, o = actions[time], observations[time]
        rate = FIRST_RATE / (1 << time * (HALVINGS + 1) // steps)
        for x in range(k + 1):
            tried = came = time + lengths[x] < steps
            for i in range(lengths[x]):
                tried = tried and actions[time + 1 + i] == tests[x, i, 0]
                came = came and tried and observations[time + 1 + i] == tests[x, i, 1]
            for other in range(weights.shape[1] if tried else 0):
                move = rate * ((came and other == o) - _dot(weights[a, other, x], state))
                for j in range(k):
                    weights[a, other, x, j] += move * state[j]
            predictions[x] = _dot(weights[a, o, x], state)
        divisor = max(predictions[0], LEAST_DIVISOR)
        for j in range(k):
            state[j] = min(max(predictions[j + 1] / divisor, LEAST_PREDICTION), 1.0)


@compiled(fastmath=True, inline="always")
def _dot(x: Floats, y: Floats) -> float:
    """For vectors this short, a call to BLAS costs more than the sum."""
    total = 0.0
    for i in range(len(x)):
        total += x[i] * y[i]
    return total
