"""What a fit does differently for a log whose episodes have a first observation or an end."""

import numpy as np

from psrviz.data.episodes import MISSING, Episodes
from psrviz.learning.hidden.model import HiddenModel
from psrviz.systems.system import System


def is_episodic(log: Episodes) -> bool:
    return log.alphabet.has_reset or bool(log.alphabet.terminal)


def last_observation_model(log: Episodes) -> HiddenModel:
    """The model whose state is the last observation, with one more state for the start.

    Many environments show their whole state. Counting then gives the model at once, even for the
    states near a distant goal, which are visited too seldom for a search to find them.
    """
    actions, observations = log.alphabet.shape
    size = observations + 1
    before = np.where(log.begins, observations, np.roll(log.seen, 1))
    transitions = np.zeros((actions, size, size))
    known = log.observed & (before != MISSING)
    np.add.at(transitions, (log.taken[known], before[known], log.seen[known]), 1)
    counts = np.bincount(log.seen[log.observed], minlength=observations)
    emissions = np.eye(size, observations) * counts
    return HiddenModel.of([np.eye(size)[-1] * len(log), transitions, emissions[None]])


def with_restarts(model: System, log: Episodes) -> System:
    """The model, made to begin a new episode after an end and on the action `reset`.

    The log never shows either in the middle of an episode, so the fit says nothing about them.
    """
    if not is_episodic(log):
        return model
    operators = np.array(model.operators)
    start = model.start / (model.start @ model.closing)
    if (reset := log.alphabet.reset) is not None:
        first_states = start @ operators[reset]
        operators[reset] = model.closing[:, None] * first_states[:, None]
        # Without its first step, a history begins where the first observation was not seen.
        start = first_states.sum(axis=0)
    # A log that was sampled from a model can go on past an end, and then the fit does know.
    continued = set(np.unique(log.seen[:-1][~log.begins[1:]]).tolist())
    for end in set(log.alphabet.terminal) - continued:
        operators[:, end] = (operators[:, end] @ model.closing)[..., None] * start
    return System(model.alphabet, start, operators, model.closing)
