"""How the episodes of a log begin and end, in Gymnasium's terms.

An episode is *terminated* if it has reached an end, after which nothing is earned. It is
*truncated* if only the recording stopped. Its first observation is the one that `reset` shows.
Terminations and first observations are encoded in the log's steps and alphabet, so that learners
need no separate handling for them.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from psrviz.arrays import Bools, Ints
from psrviz.data.episodes import MISSING, Episodes, check_pairs
from psrviz.errors import counted, listed
from psrviz.systems.observations import as_ending, observed_rewards, with_reward
from psrviz.systems.sequences import RESET

ENOUGH_ENDINGS = 5
"""In a log that does not mark how its episodes end, an observation is assumed to be terminal if it
comes last in at least this many episodes and occurs nowhere else. With fewer episodes, that could
well be chance."""


def with_boundaries(
    log: Episodes,
    *,
    first: Sequence[str] | None = None,
    terminated: Bools | None = None,
    truncated: Bools | None = None,
    done: Bools | None = None,
) -> Episodes:
    """Return the log with its first observations added and its terminal observations marked.

    First observations are added only if they differ between episodes. Each keyword argument has one
    item per episode.

    Parameters
    ----------
    log : Episodes
        The steps that the agent took.
    first : list of str, optional
        The observation that each episode showed before its first action, such as `left`. If the
        log's observation names include a reward, as in `left/r=1`, this function adds `/r=0`.
    terminated, truncated, done : array of bool, optional
        The flags of each episode's last step. `done` means terminated or truncated.
    """
    assumption = ""
    if terminated is None:
        terminated, assumption = _assumed_ends(log, truncated, done)
    if assumption:
        alphabet = replace(log.alphabet, assumption=assumption)
        log = replace(log, alphabet=alphabet, notes=(*log.notes, assumption))
    if _begins_with_reset(log):
        log = _with_reset_last(log)
    elif first is not None and len(set(first)) > 1:
        log = _with_first_steps(log, first)
    return _with_ends(log, terminated)


def _last_observations(log: Episodes) -> Ints:
    return log.observation_indices[log.bounds[1:] - 1]


def _times_continued(log: Episodes) -> Ints:
    """[observation]: how often it was followed by another step of the same episode."""
    return _occurrences(log, log.observation_indices) - _occurrences(log, _last_observations(log))


def _occurrences(log: Episodes, observations: Ints) -> Ints:
    """[observation]: how often it occurs in `observations`. MISSING is not counted."""
    return np.bincount(observations[observations != MISSING], minlength=len(log.observations))


def _assumed_ends(log: Episodes, truncated: Bools | None, done: Bools | None) -> tuple[Bools, str]:
    """Infer which episodes terminated, for a log that has no `terminated` flags.

    Returns a flag for each episode, and a note that tells the user what was assumed. The note is
    empty if there is nothing to tell.
    """
    if done is not None and truncated is not None:
        return done & ~truncated, ""
    last, continued = _last_observations(log), _times_continued(log)
    is_observed = last != MISSING
    advice = "Columns named terminated and truncated would settle it."
    if done is not None:
        # An episode was probably stopped by a time limit if it has the greatest length and its last
        # observation also occurs in the middle of an episode. A time limit is assumed only if there
        # are at least two such episodes.
        timed_out = done & (log.lengths == log.lengths.max()) & is_observed & (continued[last] > 0)
        exception = ""
        if timed_out.sum() > 1:
            done = done & ~timed_out
            exception = (
                f", except for {counted(int(timed_out.sum()), 'episode')} that a time limit seems "
                f"to have truncated at {counted(int(log.lengths.max()), 'step')}"
            )
        return done, (
            "It is assumed that an episode marked done was terminated, so that nothing is earned "
            f"after it{exception}. {advice}"
        )
    if len(log) == 1 or observed_rewards(log.alphabet) is None:
        return np.zeros(len(log), bool), ""
    if truncated is not None:
        ended = ~truncated
        # The recording may have stopped in the middle of the last episode. So that episode counts
        # as terminated only if no step in the log ever follows its last observation.
        ended[-1] &= continued[last[-1]] == 0
        return ended, f"It is assumed that an episode not marked truncated was terminated. {advice}"
    is_terminal = (_occurrences(log, last) >= ENOUGH_ENDINGS) & (continued == 0)
    if not is_terminal.any():
        return is_terminal[last] & is_observed, (
            "The log does not say how its episodes stopped. It is assumed that they were "
            f"truncated, so that rewards would have gone on. {advice}"
        )
    names = listed(log.observations[o] for o in np.flatnonzero(is_terminal))
    return is_terminal[last] & is_observed, (
        "The log does not say how its episodes stopped. It is assumed that an episode is "
        f"terminated by {names}, which nothing ever follows, and is otherwise truncated. {advice}"
    )


def _with_ends(log: Episodes, terminated: Bools) -> Episodes:
    """Mark in the alphabet the observations that terminate an episode.

    An observation that terminates only sometimes is split in two, with a new name for the terminal
    occurrences. This is done only in a log with rewards: without rewards nothing is planned, and a
    termination does not change the predictions that precede it.
    """
    end_times = (log.bounds[1:] - 1)[terminated & (_last_observations(log) != MISSING)]
    count = len(log.observations)
    endings = _occurrences(log, log.observation_indices[end_times])
    always = endings == _occurrences(log, log.observation_indices)
    terminal = np.flatnonzero((endings > 0) & always).tolist()
    sometimes = np.flatnonzero((endings > 0) & ~always)
    names, observations, notes = list(log.observations), log.observation_indices, log.notes
    if sometimes.size and observed_rewards(log.alphabet) is not None:
        renumbered = np.arange(count)
        for observation in sometimes:
            ending = as_ending(names[observation])
            while ending in names:
                ending = as_ending(ending)
            renumbered[observation] = len(names)
            terminal.append(len(names))
            names.append(ending)
        observations = observations.copy()
        observations[end_times] = renumbered[observations[end_times]]
        note = "Some observations end an episode only at times, and are then named"
        notes = (*notes, f"{note} {listed(names[count:])}.")
    alphabet = replace(log.alphabet, observations=tuple(names), terminal=tuple(terminal))
    check_pairs(alphabet)
    return replace(log, alphabet=alphabet, observation_indices=observations, notes=notes)


def _with_first_steps(log: Episodes, first: Sequence[str]) -> Episodes:
    """Begin each episode with a step of the action `reset` and its first observation."""
    has_rewards = observed_rewards(log.alphabet) is not None
    indices = {name: index for index, name in enumerate(log.observations)}
    first_indices = {}
    for observation in sorted(set(first)):
        name = with_reward(observation, 0) if has_rewards else observation
        first_indices[observation] = indices.setdefault(name, len(indices))
    alphabet = replace(log.alphabet, observations=tuple(indices)).with_reset()
    starts, reset = log.bounds[:-1], len(log.actions)
    note = (
        "The first observation varies, so each episode begins with one more step, in which the "
        f"action {alphabet.actions[reset]} shows it."
    )
    return replace(
        log,
        alphabet=alphabet,
        action_indices=np.insert(log.action_indices, starts, reset),
        observation_indices=np.insert(
            log.observation_indices, starts, [first_indices[observation] for observation in first]
        ),
        bounds=log.bounds + np.arange(len(log.bounds)),
        notes=(*log.notes, note),
    )


def _begins_with_reset(log: Episodes) -> bool:
    """Whether the action `reset` is the first step of every episode, and occurs nowhere else.

    That is the case when a log with reset steps was made by `record`, saved and read again. The
    result is always False for a log with only one episode or only one action.
    """
    if RESET not in log.actions or len(log.actions) == 1 or len(log) == 1:
        return False
    return np.array_equal(log.action_indices == log.actions.index(RESET), log.begins)


def _with_reset_last(log: Episodes) -> Episodes:
    """Renumber the actions so that `reset` is last, and mark it as the alphabet's reset."""
    reset = log.actions.index(RESET)
    choices = log.actions[:reset] + log.actions[reset + 1 :]
    actions = np.where(log.begins, len(choices), log.action_indices - (log.action_indices > reset))
    note = (
        f"The action {RESET} comes first in every episode and nowhere else, so it is taken to "
        "show the first observation. A plan never chooses it."
    )
    alphabet = replace(log.alphabet, actions=choices).with_reset()
    return replace(
        log,
        alphabet=alphabet,
        action_indices=actions.astype(log.action_indices.dtype),
        notes=(*log.notes, note),
    )
