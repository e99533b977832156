"""The compiled loop behind `sample`. Numba is slow to load, so import this only when it is used."""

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
    taken: Ints,
    seen: Ints,
) -> None:
    """Fill `taken` and `seen`, both [episode, time].

    `one_step` is [a, state, o]. `operators` is a CSR matrix with a row for each (a, o, state).
    `policy` is P(a | the last observation), which at an episode's start is taken as the first.
    """
    values, columns, rows = operators
    size, n_observations = one_step.shape[1:]
    state, following, chances = start.copy(), start.copy(), np.empty(n_observations)
    for episode in range(len(taken)):
        state[:], o = start, 0
        for time in range(taken.shape[1]):
            a = _draw(policy[o], 0.0, rng.random())
            chances[:] = 0
            for i in range(size):
                if state[i]:
                    for j in range(n_observations):
                        chances[j] += state[i] * one_step[a, i, j]
            o = _draw(chances, floor, rng.random())
            taken[episode, time], seen[episode, time] = a, o
            following[:] = 0
            for i in range(size):
                if state[i]:
                    row, weight = (a * n_observations + o) * size + i, state[i] / chances[o]
                    for at in range(rows[row], rows[row + 1]):
                        following[columns[at]] += weight * values[at]
            state, following = following, state


@compiled(inline="always")
def _draw(chances: Floats, floor: float, uniform: float) -> int:
    """An index drawn by its chance. What rounding leaves over goes to the last possible one."""
    drawn = 0
    for i in range(len(chances)):
        if chances[i] > floor:
            drawn, uniform = i, uniform - chances[i]
            if uniform < 0:
                break
    return drawn
