"""What a fit does differently for a log whose episodes have a first observation or an end."""

from dataclasses import replace

import numpy as np
from scipy.linalg import block_diag
from scipy.special import gammaln

from psrviz.arrays import Floats, Ints
from psrviz.data.episodes import MISSING, Episodes
from psrviz.learning.hidden.model import HiddenModel
from psrviz.learning.hidden.training import Trainer
from psrviz.systems.observations import observed_rewards
from psrviz.systems.system import System

MAX_COPIED_STATES = 64
"""The most states in a model with a copy for each first observation. Merging them back costs
about the cube of this."""

COPY_ROUNDS = 10
"""The rounds of EM that adapt each copy to its own episodes."""

WEAKENINGS = 1, 10, 100, 1000
"""The factors by which the prior may be weakened."""


def is_episodic(log: Episodes) -> bool:
    return log.alphabet.has_reset or bool(log.alphabet.terminal)


def last_observation_model(log: Episodes) -> HiddenModel:
    """The model whose state is the last observation, with one more state for the start.

    Many environments show their whole state. Counting then gives the model at once, even for the
    states near a distant goal, which are visited too seldom for a search to find them.
    """
    actions, observations = log.alphabet.shape
    size = observations + 1
    before = np.where(log.begins, observations, np.roll(log.observation_indices, 1))
    transitions = np.zeros((actions, size, size))
    known = log.observed & (before != MISSING)
    np.add.at(
        transitions, (log.action_indices[known], before[known], log.observation_indices[known]), 1
    )
    counts = np.bincount(log.observation_indices[log.observed], minlength=observations)
    emissions = np.eye(size, observations) * counts
    return HiddenModel.of([np.eye(size)[-1] * len(log), transitions, emissions[None]])


def is_deterministic(log: Episodes) -> bool:
    """Whether the last observation and the action always told what was observed next.

    The model of the last observation then leaves nothing for a search to find.
    """
    transitions = last_observation_model(log).transitions[: log.alphabet.reset]
    outcomes = np.count_nonzero(transitions, axis=-1)
    return bool(log.observed.all() and outcomes.max() == 1)


def untried_actions(log: Episodes) -> Ints:
    """[pair, 2]: each action that was never taken after an observation, and that observation.

    They are looked for only where the last observation seems to be the state. A log whose policy
    always follows a cue is such a log: it cannot say what the other action would have paid, and
    merging or tying the states of the two cues would claim that it pays the same.
    """
    if not (
        is_episodic(log) and len(log.observations) < MAX_COPIED_STATES and is_deterministic(log)
    ):
        return np.empty((0, 2), int)
    tried = last_observation_model(log).transitions[: log.alphabet.reset, :-1].any(axis=-1)
    return np.argwhere(~tried & tried.any(axis=0))


def without_wishful_guesses(model: HiddenModel, log: Episodes) -> HiddenModel:
    """The model in which an action that was never tried in a state earns the least known reward.

    The prior alone would send it to any state, the goal included, and a plan would rely on that.
    """
    rewards = observed_rewards(log.alphabet)
    if rewards is None or model.rewards is not None or not len(untried_actions(log)):
        return model
    earned = np.where(
        model.visits > 0.5, rewards[model.emissions.sum(axis=0).argmax(axis=1)], np.inf
    )
    poorest = earned == earned.min()
    untried = model.transitions.sum(axis=-1, keepdims=True) < 0.5
    transitions = np.where(untried, poorest * float(log.steps), model.transitions)
    return replace(model, transitions=transitions)


def used_parameters(model: HiddenModel) -> int:
    """The free parameters that are not 0.

    In a maze nearly all are 0. Charging for them would let a model that takes a rarely reached
    goal for a hole win, since it has fewer states.
    """
    return sum(int(((table > 0.5).sum(axis=-1) - 1).clip(0).sum()) for table in model.tables[1:])


def first_observations(log: Episodes) -> Ints:
    """The distinct ones. There are none unless they vary."""
    return np.unique(log.observation_indices[log.begins & log.observed & log.alphabet.has_reset])


def remembering_first_observation(model: HiddenModel, log: Episodes, cues: Ints) -> HiddenModel:
    """One copy of the model for each first observation, fitted to the episodes that began with it.

    EM seldom learns to carry a cue through many steps that do not show it, because no single
    change to a model gains anything. The copies carry it from the start, and the search then
    merges whichever of their states need not differ.
    """
    starts, stops = log.bounds[:-1], log.bounds[1:]
    # The cue often decides what an action shows, so each action gets emissions of its own.
    emissions = np.broadcast_to(model.emissions, (len(log.actions), *model.emissions.shape[1:]))
    model = replace(model, emissions=emissions)
    copies = []
    for cue in cues:
        own = log.observation_indices[starts] == cue
        trainer = Trainer(log.spans(starts[own], stops[own]) if own.any() else log)
        copies.append(trainer.em(model, rounds=COPY_ROUNDS))
    start, transitions, *outputs = zip(*(copy.tables for copy in copies), strict=True)
    blocks = np.array([block_diag(*matrices) for matrices in zip(*transitions, strict=True)])
    joined = (np.concatenate(tables, axis=1) for tables in outputs)
    return HiddenModel.of([np.concatenate(start), blocks, *joined])


def sharpened(model: HiddenModel) -> HiddenModel:
    """The model with a weaker prior, for each table whose counts call for one.

    A plan adds up what the prior leaks over every step to the goal, and in a deterministic world
    that is all of its error. The weight is chosen by the evidence of a Dirichlet prior, which is
    empirical Bayes (MacKay and Peto, 1995). Scaling the counts up is the same as weakening it.
    """

    def log_evidence(counts: Floats, prior: float) -> float:
        total = prior * counts.shape[-1]
        rows = gammaln(total) - gammaln(total + counts.sum(axis=-1))
        return float(rows.sum() + (gammaln(prior + counts) - gammaln(prior)).sum())

    tables = [model.start]
    for table, prior in zip(model.tables[1:], model.priors[1:], strict=True):
        evidence = [log_evidence(table.round(), prior / factor) for factor in WEAKENINGS]
        tables.append(table * WEAKENINGS[int(np.argmax(evidence))])
    return HiddenModel.of(tables)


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
    continued = set(np.unique(log.observation_indices[:-1][~log.begins[1:]]).tolist())
    for end in set(log.alphabet.terminal) - continued:
        operators[:, end] = (operators[:, end] @ model.closing)[..., None] * start
    return System(model.alphabet, start, operators, model.closing)
