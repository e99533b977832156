"""The compiled loop of `sample`. Numba is slow to load, so import this only when needed."""

import numpy as np

from psrviz.arrays import Floats, Ints
from psrviz.compiling import compiled


@compiled()
def walk(
    start: Floats,
    one_step: Floats,
    operators: tuple[Floats, Ints, Ints],
    floor: float,
    policy: Floats,
    rng: np.random.Generator,
    actions: Ints,
    observations: Ints,
) -> None:
    """Simulate episodes, and write them into `actions` and `observations`, both [episode, time].

    `one_step[a, state, o]` is P(o | state, a). `operators` is a CSR matrix with a row for each
    (a, o, state). `policy[o, a]` is P(a | the last observation was o), and an episode's first
    action uses row 0. An observation whose probability is at most `floor` is never drawn.
    """
    values, columns, row_starts = operators
    size, n_observations = one_step.shape[1:]
    state, updated, probabilities = start.copy(), start.copy(), np.empty(n_observations)
    for episode in range(len(actions)):
        state[:], o = start, 0
        for time in range(actions.shape[1]):
            a = _draw(policy[o], 0.0, rng.random())
            probabilities[:] = 0
            for i in range(size):
                if state[i]:
                    for j in range(n_observations):
                        probabilities[j] += state[i] * one_step[a, i, j]
            o = _draw(probabilities, floor, rng.random())
            actions[episode, time], observations[episode, time] = a, o
            updated[:] = 0
            for i in range(size):
                if state[i]:
                    row, weight = (a * n_observations + o) * size + i, state[i] / probabilities[o]
                    for at in range(row_starts[row], row_starts[row + 1]):
                        updated[columns[at]] += weight * values[at]
            state, updated = updated, state


@compiled(inline="always")
def _draw(probabilities: Floats, floor: float, uniform: float) -> int:
    """Draw an index with these probabilities, using the random number `uniform` in [0, 1).

    Probabilities at or below `floor` are skipped. If the others sum to less than 1, the last of
    them gets the remainder.
    """
    drawn = 0
    for i in range(len(probabilities)):
        if probabilities[i] > floor:
            drawn, uniform = i, uniform - probabilities[i]
            if uniform < 0:
                break
    return drawn
