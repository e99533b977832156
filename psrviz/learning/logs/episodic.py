"""What a fit does differently for a log whose episodes have a first observation or an end."""

from dataclasses import replace

import numpy as np
from scipy.linalg import block_diag
from scipy.special import gammaln

from psrviz.arrays import Floats, Ints
from psrviz.data.episodes import MISSING, Episodes
from psrviz.learning.hidden.model import HiddenModel
from psrviz.learning.hidden.training import Trainer
from psrviz.learning.logs.limits import largest_rank
from psrviz.systems.observations import observed_rewards
from psrviz.systems.system import System

MAX_COPIED_STATES = 64
"""The most states that `remembering_first_observation` may be asked to build. The cost of merging
them again grows about as the cube of their number."""

COPY_ROUNDS = 10
"""The rounds of EM that fit each copy in `remembering_first_observation` to its episodes."""

WEAKENINGS = 1, 10, 100, 1000
"""The factors by which `sharpened` may divide a model's pseudo-counts. It picks one per table."""

ZERO_COUNT = 0.5
"""An expected count below this many steps is treated as 0."""


def is_episodic(log: Episodes) -> bool:
    """Whether the log's episodes begin with a `reset` step, or some observation ends an episode."""
    return log.alphabet.has_reset or bool(log.alphabet.terminal)


def may_be_fully_observable(log: Episodes) -> bool:
    """Whether to try `last_observation_model`.

    The log must be episodic, and that model must have no more states than `largest_rank` allows.
    """
    return is_episodic(log) and len(log.observations) < largest_rank(log)


def last_observation_model(log: Episodes) -> HiddenModel:
    """The model whose state is the last observation, with one more state for the start.

    Many environments show their whole state. Counting then gives the model at once, even for the
    states near a distant goal, which are visited too seldom for a search to find them.
    """
    actions, observations = log.alphabet.shape
    size = observations + 1
    previous = np.where(log.begins, observations, np.roll(log.observation_indices, 1))
    transitions = np.zeros((actions, size, size))
    is_counted = log.observed & (previous != MISSING)
    np.add.at(
        transitions,
        (log.action_indices[is_counted], previous[is_counted], log.observation_indices[is_counted]),
        1,
    )
    counts = np.bincount(log.observation_indices[log.observed], minlength=observations)
    emissions = np.eye(size, observations) * counts
    return HiddenModel.of([np.eye(size)[-1] * len(log), transitions, emissions[None]])


def is_deterministic(log: Episodes) -> bool:
    """Whether the log has no gaps, and each observation is fixed by the one before and the action.

    If so, no search can improve on `last_observation_model`.
    """
    transitions = last_observation_model(log).transitions[: log.alphabet.reset]
    outcomes = np.count_nonzero(transitions, axis=-1)
    return bool(log.observed.all() and outcomes.max() == 1)


def untried_actions(log: Episodes) -> Ints:
    """The pairs (action, observation) where that action was never taken after that observation.

    The result has a row for each pair, leaving out observations after which no action was taken. It
    is empty unless the log passes `may_be_fully_observable` and is deterministic, so that the last
    observation seems to be the state.

    Such pairs make it unsafe to merge or tie states. Suppose that the agent always turned the way a
    cue pointed, and was rewarded. A model that merged the states of the left and right cues would
    fit that log, but would predict a reward for either turn after either cue.
    """
    if not (may_be_fully_observable(log) and is_deterministic(log)):
        return np.empty((0, 2), int)
    tried = last_observation_model(log).transitions[: log.alphabet.reset, :-1].any(axis=-1)
    return np.argwhere(~tried & tried.any(axis=0))


def without_wishful_guesses(model: HiddenModel, log: Episodes) -> HiddenModel:
    """The model in which an action that was never tried in a state earns the lowest known reward.

    Such an action is made to lead to the visited states with the lowest reward. The prior alone
    would let it lead to any state, the goal included, and a planner would exploit that. The model
    is changed only if the log has rewards and `untried_actions`, and the model has no separate
    table of rewards.
    """
    rewards = observed_rewards(log.alphabet)
    if rewards is None or model.rewards is not None or not len(untried_actions(log)):
        return model
    state_rewards = np.where(
        model.visits > ZERO_COUNT, rewards[model.emissions.sum(axis=0).argmax(axis=1)], np.inf
    )
    is_lowest = state_rewards == state_rewards.min()
    untried = model.transitions.sum(axis=-1, keepdims=True) < ZERO_COUNT
    transitions = np.where(untried, is_lowest * float(log.steps), model.transitions)
    return replace(model, transitions=transitions)


def used_parameters(model: HiddenModel) -> int:
    """The number of free parameters that are not 0, leaving out the start.

    In a maze nearly all parameters are 0. If those were penalised too, each state would be so
    costly that the choice would favour a model which merges a rarely reached goal with another
    terminal state, such as a hole in FrozenLake.
    """
    return sum(
        int(((table > ZERO_COUNT).sum(axis=-1) - 1).clip(0).sum()) for table in model.tables[1:]
    )


def first_observations(log: Episodes) -> Ints:
    """The distinct observations with which episodes begin, as indices.

    The result is empty if the log has no `reset` action, as when all episodes begin alike.
    """
    return np.unique(log.observation_indices[log.begins & log.observed & log.alphabet.has_reset])


def remembering_first_observation(model: HiddenModel, log: Episodes, cues: Ints) -> HiddenModel:
    """One copy of the model for each first observation, fitted to the episodes that began with it.

    `cues` are the first observations, and the copies are joined into one block-diagonal model. EM
    seldom learns to remember a cue through many steps that do not show it, because no single change
    to a model gains anything. The joined model remembers the cue by construction, and the search
    then merges whichever of its states need not differ.
    """
    starts, stops = log.bounds[:-1], log.bounds[1:]
    # The cue often decides what an action shows, so each action gets emissions of its own.
    emissions = np.broadcast_to(model.emissions, (len(log.actions), *model.emissions.shape[1:]))
    model = replace(model, emissions=emissions)
    copies = []
    for cue in cues:
        has_cue = log.observation_indices[starts] == cue
        trainer = Trainer(log.spans(starts[has_cue], stops[has_cue]) if has_cue.any() else log)
        copies.append(trainer.em(model, rounds=COPY_ROUNDS))
    start, transitions, *outputs = zip(*(copy.tables for copy in copies), strict=True)
    blocks = np.array([block_diag(*matrices) for matrices in zip(*transitions, strict=True)])
    joined = (np.concatenate(tables, axis=1) for tables in outputs)
    return HiddenModel.of([np.concatenate(start), blocks, *joined])


def sharpened(model: HiddenModel) -> HiddenModel:
    """The model with a weaker prior on each table whose counts support that.

    The prior gives a little probability to steps that cannot happen. That error adds up over every
    step of a plan, and in a deterministic world it is the plan's only error. The weight of the
    Dirichlet prior is chosen to maximise the marginal likelihood, which is empirical Bayes (MacKay
    and Peto, 1995). The prior is weakened by scaling up the counts, which has the same effect.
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
    """The model, made to begin a new episode after a terminal observation and on `reset`.

    The fit cannot learn either behaviour, because a recorded log has no step after a terminal
    observation, and no `reset` in the middle of an episode.
    """
    if not is_episodic(log):
        return model
    operators = np.array(model.operators)
    start = model.start / (model.start @ model.closing)
    if (reset := log.alphabet.reset) is not None:
        first_states = start @ operators[reset]
        operators[reset] = model.closing[:, None] * first_states[:, None]
        # Start in the state after `reset`, averaged over the first observations, so that the model
        # also predicts from a history that omits the `reset` step.
        start = first_states.sum(axis=0)
    # A log that was sampled from a model can continue after a terminal observation. The fit has
    # then learned what follows that observation, so its operators are left alone.
    continued = set(np.unique(log.observation_indices[:-1][~log.begins[1:]]).tolist())
    for end in set(log.alphabet.terminal) - continued:
        operators[:, end] = (operators[:, end] @ model.closing)[..., None] * start
    return System(model.alphabet, start, operators, model.closing)
