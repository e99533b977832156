"""The compiled loops over a log. Numba is slow to load, so import this module only when needed."""

import numpy as np

from psrviz.arrays import Bools, Floats, Ints
from psrviz.compiling import compiled

Steps = tuple[Ints, Ints, Bools]
"""Three arrays over time: the action, the observation, and whether the step begins an episode.

A missing action or observation is -1, which as an index selects an array's last entry. So for a log
with missing values, the caller must extend the model's arrays with a last entry for that case.
"""

NEGLIGIBLE = 1e-9
"""A state whose probability in the belief is no more than this is skipped. That makes a pass
several times as fast on a maze, where few states are possible at a time."""


@compiled(fastmath=True, error_model="numpy", nogil=True)
def forward_backward(
    model: tuple[Floats, ...],
    steps: Steps,
    belief: Floats,
    counts: tuple[Floats, ...],
) -> float:
    """The scaled forward–backward algorithm (Rabiner, 1989), with one set of tables per action.

    `model` holds P(s) as [s], P(s' | s, a) as [a, s, s'] and P(o | a, s') as [a, o, s'].
    The log-likelihood of the steps is returned. Two arguments are changed in place: the expected
    counts are added to `counts`, which is laid out like `model`, and `belief`, which starts as the
    belief before the first step, ends as the belief after the last.
    """
    start, transitions, emissions = model
    start_counts, transition_counts, emission_counts = counts
    actions, observations, begins = steps
    k, n = len(start), len(actions)
    prior_beliefs, scales = np.empty((n, k)), np.empty(n)
    likelihood = 0.0
    for t in range(n):
        a, o = actions[t], observations[t]
        for i in range(k):
            prior_beliefs[t, i] = start[i] if begins[t] else belief[i]
            belief[i] = 0
        for i in range(k):
            weight = prior_beliefs[t, i]
            if weight > NEGLIGIBLE:
                for j in range(k):
                    belief[j] += weight * transitions[a, i, j]
        probability = 0.0
        for j in range(k):
            probability += belief[j] * emissions[a, o, j]
        scales[t] = scale = 1 / probability
        likelihood += np.log(probability)
        for j in range(k):
            belief[j] *= emissions[a, o, j] * scale

    # `backward` is Rabiner's scaled beta. `next_weights[j]` is the scaled probability of this
    # step's observation and all later ones, given that the step enters state j.
    backward, next_weights = np.ones(k), np.empty(k)
    gradient = np.zeros_like(transitions)
    for t in range(n - 1, -1, -1):
        a, o = actions[t], observations[t]
        for j in range(k):
            next_weights[j] = backward[j] * emissions[a, o, j] * scales[t]
        if t + 1 < n and not begins[t + 1]:
            for j in range(k):
                emission_counts[a, o, j] += prior_beliefs[t + 1, j] * backward[j]
        else:
            for i in range(k):
                for j in range(k):
                    emission_counts[a, o, j] += (
                        prior_beliefs[t, i] * transitions[a, i, j] * next_weights[j]
                    )
        for i in range(k):
            total = 0.0
            weight = prior_beliefs[t, i]
            if weight > NEGLIGIBLE:
                for j in range(k):
                    total += transitions[a, i, j] * next_weights[j]
                    gradient[a, i, j] += weight * next_weights[j]
            backward[i] = total
        if begins[t]:
            for i in range(k):
                start_counts[i] += start[i] * backward[i]
                backward[i] = 1
    transition_counts += gradient * transitions
    return likelihood


@compiled(fastmath=True, error_model="numpy", nogil=True)
def clipped_filter(
    psr: tuple[Floats, ...],
    steps: Steps,
    floor: float,
    states: Floats,
) -> Floats:
    """The probability that a learned PSR gives each step, or 1 for a step that was not observed.

    This is the filter of `systems.clipping`, compiled for long logs. It clips each predicted
    probability to [floor, 1] before normalising, and each entry of the state to [0, 1].

    `psr` holds five arrays: the initial state, the prediction vectors m as [a, o, k], the update
    matrices M as [a, o, k, k], and then m and M for an unobserved step, as [a, k] and [a, k, k].
    If `states` has n rows, they are filled with the state after each of the last n steps.
    """
    initial, m, M, unobserved_m, unobserved_M = psr
    actions, observations, begins = steps
    first_kept = len(actions) - len(states)
    k, probabilities = len(initial), np.empty(len(actions))
    state, updated = initial.copy(), initial.copy()
    for t in range(len(actions)):
        a, o = actions[t], observations[t]
        if begins[t]:
            for j in range(k):
                state[j] = initial[j]
        total = step_probability = 0.0
        if o < 0:
            operator, probabilities[t] = unobserved_M[a], 1.0
            for j in range(k):
                step_probability += state[j] * unobserved_m[a, j]
        else:
            for other in range(m.shape[1]):
                probability = 0.0
                for j in range(k):
                    probability += state[j] * m[a, other, j]
                total += min(max(probability, floor), 1.0)
                step_probability = probability if other == o else step_probability
            operator, probabilities[t] = M[a, o], min(max(step_probability, floor), 1.0) / total
        for j in range(k):
            updated[j] = 0
        for i in range(k):
            weight = state[i] / max(step_probability, floor)
            for j in range(k):
                updated[j] += weight * operator[i, j]
        any_positive = False
        for j in range(k):
            any_positive |= updated[j] > 0
        for j in range(k):
            state[j] = min(max(updated[j], 0.0), 1.0) if any_positive else initial[j]
        if t >= first_kept:
            for j in range(k):
                states[t - first_kept, j] = state[j]
    return probabilities
