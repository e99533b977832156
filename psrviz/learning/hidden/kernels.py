"""The compiled passes over a log. Numba is slow to load, so import this only when it is used."""

import numpy as np
from numba import njit

from psrviz.arrays import Bools, Floats, Ints

Steps = tuple[Ints, Ints, Bools]
"""The actions, the observations, and whether each step begins an episode."""

NEGLIGIBLE = 1e-9
"""A state with less belief is skipped, which makes a pass several times as fast on a maze."""


@njit(cache=True, fastmath=True, error_model="numpy", nogil=True)
def forward_backward(
    model: tuple[Floats, ...],
    steps: Steps,
    belief: Floats,
    counts: tuple[Floats, ...],
) -> float:
    """The log-likelihood of some steps. Adds their expected counts, and moves `belief` past them.

    `model` and `counts` are (start, [a, from, to], [a, o, to]).
    """
    start, transitions, emissions = model
    start_counts, transition_counts, emission_counts = counts
    taken, seen, begins = steps
    k, n = len(start), len(taken)
    before, scales = np.empty((n, k)), np.empty(n)
    likelihood = 0.0
    for t in range(n):
        a, o = taken[t], seen[t]
        for i in range(k):
            before[t, i] = start[i] if begins[t] else belief[i]
            belief[i] = 0
        for i in range(k):
            weight = before[t, i]
            if weight > NEGLIGIBLE:
                for j in range(k):
                    belief[j] += weight * transitions[a, i, j]
        chance = 0.0
        for j in range(k):
            chance += belief[j] * emissions[a, o, j]
        scales[t] = scale = 1 / chance
        likelihood += np.log(chance)
        for j in range(k):
            belief[j] *= emissions[a, o, j] * scale

    backward, entering = np.ones(k), np.empty(k)
    gradient = np.zeros_like(transitions)
    for t in range(n - 1, -1, -1):
        a, o = taken[t], seen[t]
        for j in range(k):
            entering[j] = backward[j] * emissions[a, o, j] * scales[t]
        if t + 1 < n and not begins[t + 1]:
            for j in range(k):
                emission_counts[a, o, j] += before[t + 1, j] * backward[j]
        else:
            for i in range(k):
                for j in range(k):
                    emission_counts[a, o, j] += before[t, i] * transitions[a, i, j] * entering[j]
        for i in range(k):
            total = 0.0
            weight = before[t, i]
            if weight > NEGLIGIBLE:
                for j in range(k):
                    total += transitions[a, i, j] * entering[j]
                    gradient[a, i, j] += weight * entering[j]
            backward[i] = total
        if begins[t]:
            for i in range(k):
                start_counts[i] += start[i] * backward[i]
                backward[i] = 1
    transition_counts += gradient * transitions
    return likelihood


@njit(cache=True, fastmath=True, error_model="numpy", nogil=True)
def clipped_filter(
    psr: tuple[Floats, ...],
    steps: Steps,
    floor: float,
) -> tuple[Floats, Floats]:
    """The chance that a learned PSR, as (initial, m, M), gives each step; and its last state.

    The state moves as in `LearnedPsr.advance`. Predictions are at least `floor`, and are then
    scaled to sum to 1.
    """
    initial, m, M = psr
    taken, seen, begins = steps
    k, chances = len(initial), np.empty(len(taken))
    state, following = initial.copy(), initial.copy()
    for t in range(len(taken)):
        a, o = taken[t], seen[t]
        if begins[t]:
            for j in range(k):
                state[j] = initial[j]
        total = own = 0.0
        for other in range(m.shape[1]):
            chance = 0.0
            for j in range(k):
                chance += state[j] * m[a, other, j]
            total += min(max(chance, floor), 1.0)
            own = chance if other == o else own
        chances[t] = min(max(own, floor), 1.0) / total
        for j in range(k):
            following[j] = 0
        for i in range(k):
            weight = state[i] / max(own, floor)
            for j in range(k):
                following[j] += weight * M[a, o, i, j]
        alive = False
        for j in range(k):
            alive |= following[j] > 0
        for j in range(k):
            state[j] = min(max(following[j], 0.0), 1.0) if alive else initial[j]
    return chances, state
