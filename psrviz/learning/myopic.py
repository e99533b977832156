"""The paper's baseline: the myopic gradient learner of Singh, Littman, Jong, Pardoe and Stone.

It is given the core tests and one unbroken walk, with no reset.
"""

import numpy as np

from psrviz.arrays import Floats
from psrviz.learning.model import LEAST_DIVISOR, LearnedPsr
from psrviz.systems.sequences import Alphabet, Seq

FIRST_RATE = 0.1
HALVINGS = 5
"""Of the rate, at even intervals along the walk."""

LEAST_PREDICTION = 1e-4


def myopic(alphabet: Alphabet, tests: tuple[Seq, ...], walk: Seq) -> LearnedPsr:
    """Move m_x along the gradient for each `a o` and `a o q` whose actions were taken next."""
    k = len(tests)
    taken, came = _what_followed(walk, ((), *tests))
    rates = FIRST_RATE / 2 ** (np.arange(len(walk)) * (HALVINGS + 1) // len(walk))
    taken, came = taken * rates[:, None], came * rates[:, None]
    # [a, o, x, core test]: m_ao, then each m_aoq. At first every observation is as likely.
    weights = np.full((*alphabet.shape, k + 1, k), 1 / (k * len(alphabet.observations)))
    state = initial = np.full(k, 0.5)
    for time, (a, o) in enumerate(walk):
        own = weights[a]
        moves = own.dot(state) * -taken[time]
        moves[o] += came[time]
        own += moves[:, :, None] * state
        predictions = own[o].dot(state)
        state = (predictions[1:] / max(predictions[0], LEAST_DIVISOR)).clip(LEAST_PREDICTION, 1)
    m, M = weights[:, :, 0].copy(), weights[:, :, 1:].swapaxes(2, 3).copy()
    return LearnedPsr(alphabet, tests, (), initial, m, M)


def _what_followed(walk: Seq, tests: tuple[Seq, ...]) -> tuple[Floats, Floats]:
    """[time, test]: 1 if the test's actions came right after that step; 1 if the whole test did."""
    ahead = np.array([*walk[1:], *[(-1, -1)] * max(map(len, tests))])
    taken, came = np.ones((2, len(walk), len(tests)))
    for j, test in enumerate(tests):
        for offset, step in enumerate(test):
            same = ahead[offset : offset + len(walk)] == step
            taken[:, j] *= same[:, 0]
            came[:, j] *= same.all(axis=1)
    return taken, came
