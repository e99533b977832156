"""The likelihood of episodes in which some observations, or whole steps, are missing."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from psrviz.systems.filtering import Filterable, after_unclear_step
from psrviz.systems.names import Names, as_name


def has_gaps(episode: Any) -> bool:
    """Whether this is a list of [action, observation] pairs, with None in some of them."""
    return isinstance(episode, list | tuple) and any(
        _is_pair(step) and (step[0] is None or step[1] is None) for step in episode
    )


def log_likelihood_of_gaps(model: Filterable, episodes: Sequence[Any]) -> float:
    """The natural log of P(observations | actions), summed over the episodes that have gaps.

    A missing observation adds nothing, but its step still moves the state. A missing action is
    taken to be each action as often as it is in all these episodes.
    """
    if not (with_gaps := list(filter(has_gaps, episodes))):
        return 0.0
    actions = Names("action", model.alphabet.actions)
    observations = Names("observation", model.alphabet.observations)
    steps = (step for each in episodes if isinstance(each, list | tuple) for step in each)
    taken = [actions.index(as_name(s[0])) for s in steps if _is_pair(s) and s[0] is not None]
    count = len(model.alphabet.choices)
    counts = np.bincount(taken, minlength=count)[:count] if taken else np.ones(count)
    frequencies, total = (counts / max(counts.sum(), 1)).tolist(), 0.0
    for episode in with_gaps:
        state = model.start
        for action, observation in episode:
            own = frequencies if action is None else actions.index(as_name(action))
            seen = [] if observation is None else [observations.index(as_name(observation))]
            if seen:
                weights = {own: 1.0} if isinstance(own, int) else dict(enumerate(own))
                chance = sum(w * model.chances(state, a)[seen[0]] for a, w in weights.items())
                if not chance > 0:
                    return -np.inf
                total += float(np.log(chance))
            state = after_unclear_step(model, state, own, seen)
    return total


def _is_pair(step: object) -> bool:
    return isinstance(step, list | tuple) and len(step) == 2
