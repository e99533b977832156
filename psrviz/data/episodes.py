"""`Episodes`: a log of actions and observations, and the limits on its size."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from hashlib import sha256
from typing import Any

import numpy as np

from psrviz.arrays import Bools, Floats, Ints
from psrviz.errors import InputError, counted
from psrviz.systems.sequences import TICK, Alphabet, Seq

MAX_STEPS = 20_000_000
"""The most steps in a log."""
MAX_SYMBOLS = 1000
"""The most distinct actions in a log, and the most distinct observations."""
MAX_PAIRS = 5_000
"""The most pairs of an action and an observation. A PSR has one matrix for each."""

MISSING = -1
"""The index of an observation that was not seen, or of an action that was not recorded.

As an index, -1 selects an array's last entry. So an array that is indexed by action or by
observation can cover the missing case by having one extra entry at its end.
"""


def check_steps(steps: int) -> None:
    """Refuse a log of more than MAX_STEPS steps."""
    if steps > MAX_STEPS:
        raise InputError(f"A log can have at most {MAX_STEPS:,} steps. Use a part of it.")


def check_pairs(alphabet: Alphabet) -> None:
    """Refuse an alphabet that exceeds MAX_SYMBOLS or MAX_PAIRS."""
    actions, observations = alphabet.shape
    if actions * observations > MAX_PAIRS or max(alphabet.shape) > MAX_SYMBOLS:
        raise InputError(
            f"{actions:,} actions and {observations:,} observations are past the limits of "
            f"{MAX_SYMBOLS:,} of each and {MAX_PAIRS:,} pairs. Group some of them."
        )


def split_rewards(alphabet: Alphabet) -> tuple[Ints, Ints]:
    """Split observations such as "dim/r=-1" into a symbol ("dim") and a reward (-1).

    Returns two arrays, indexed by observation: the index of its symbol among the distinct symbols,
    and the index of its reward among the distinct rewards. Both are sorted as text.
    """
    bare, _, rewards = zip(*(name.rpartition("r=") for name in alphabet.observations), strict=True)
    return np.unique(bare, return_inverse=True)[1], np.unique(rewards, return_inverse=True)[1]


@dataclass(frozen=True, eq=False)
class Episodes:
    """Sequences of actions and observations: several from one start, or one long trajectory.

    `read_log` and `record` make them. ``len`` counts the episodes, and indexing or iterating gives
    each as a list of ``[action, observation]`` names. If the first observation varies, each
    episode begins with a step whose action is ``reset``. A missing value is None.

    Attributes
    ----------
    actions, observations : tuple of str
        The distinct symbols.
    steps : int
        The number of steps in all the episodes.
    labels, groups : tuple of str
        Each episode's name and its group, if the log gave them.
    notes : tuple of str
        Messages on how the log was read, such as which rows were skipped.

    Examples
    --------
    >>> from psrviz.data.logs.reading import read_log
    >>> log = read_log("geyser")
    >>> len(log), log.steps, log.observations
    (1, 299, ('long', 'short'))
    >>> log[0][:2]
    [['tick', 'long'], ['tick', 'short']]
    """

    alphabet: Alphabet
    action_indices: Ints
    """[time]: the action of each step, as an index, with the episodes end to end."""
    observation_indices: Ints
    """[time]: the observation of each step, as an index. It is MISSING if the step was not
    observed, and also wherever the action is MISSING."""
    bounds: Ints
    """Episode i is the steps from bounds[i] up to bounds[i + 1]."""
    name: str = "log"
    notes: tuple[str, ...] = ()
    has_reward_column: bool = False
    """Whether a reward was joined to each observation's name, as in "dim/r=-1"."""
    labels: tuple[str, ...] = ()
    groups: tuple[str, ...] = ()
    column_names: tuple[str, str] = ("", "")
    """What the user calls the action and the observation, such as "outcome" and "choice"."""
    is_of_subject: bool = False
    """Whether the log was read with the option `previous`, so that each action is a value from the
    preceding row. Typically the action is the last trial's outcome and the observation is a
    subject's next choice, so that a fit models the subject and not the task."""
    stand_ins: tuple[int, ...] = ()
    """The indices of the placeholder actions in a log read with the option `previous`. They are
    used where the preceding row gives no action: one at an episode's first step, and the other
    after a row whose value is missing."""

    def __repr__(self) -> str:
        actions, observations = self.alphabet.shape
        episodes, steps = len(self), self.steps
        return f"<Episodes: {episodes=}, {steps=}, {actions=}, {observations=}>"

    def __len__(self) -> int:
        return len(self.bounds) - 1

    def __getitem__(self, index: int | slice) -> list[Any]:
        if isinstance(index, slice):
            return [self[i] for i in range(len(self))[index]]
        actions, observations = (*self.actions, None), (*self.observations, None)
        return [[actions[a], observations[o]] for a, o in self.sequence(index)]

    def __iter__(self) -> Iterator[list[list[str]]]:
        return map(self.__getitem__, range(len(self)))

    @property
    def actions(self) -> tuple[str, ...]:
        return self.alphabet.actions

    @property
    def observations(self) -> tuple[str, ...]:
        return self.alphabet.observations

    @property
    def steps(self) -> int:
        return len(self.observation_indices)

    @property
    def has_actions(self) -> bool:
        """False for a log of observations alone, whose only action is TICK."""
        return self.alphabet.choices != (TICK,)

    @property
    def summary(self) -> str:
        """The size in words, such as "2 episodes, 5 steps, 2 actions and 3 observations"."""
        actions = counted(len(self.actions), "action") if self.has_actions else "no actions"
        unseen = self.steps - self.observed.sum()
        steps = counted(self.steps, "step") + (f" ({unseen:,} not observed)" if unseen else "")
        return (
            f"{counted(len(self), 'episode')}, {steps}, {actions} and "
            f"{counted(len(self.observations), 'observation')}"
        )

    @property
    def lengths(self) -> Ints:
        """[episode]: the number of steps."""
        return np.diff(self.bounds)

    @cached_property
    def begins(self) -> Bools:
        """[time]: whether the step is the first of its episode."""
        begins = np.zeros(self.steps, bool)
        begins[self.bounds[:-1]] = True
        return begins

    @cached_property
    def observed(self) -> Bools:
        """[time]: whether the step's observation was seen."""
        return self.observation_indices != MISSING

    @cached_property
    def action_shares(self) -> Floats:
        """[action]: the fraction of the recorded choices that were this action.

        The reset action gets 0, since the agent does not choose it. At a step whose action is
        missing, a model averages over the actions with these weights.
        """
        chosen = (self.action_indices != MISSING) & (
            self.action_indices < len(self.alphabet.choices)
        )
        counts = np.bincount(self.action_indices[chosen], minlength=len(self.actions))
        return counts / counts.sum() if counts.any() else np.full(len(counts), 1 / len(counts))

    @cached_property
    def symbols(self) -> Ints:
        """[time]: each step as an index into `alphabet.steps`.

        With n = `len(alphabet.steps)`, an unobserved step gets n + 1 + its action's index, or n if
        its action is missing too.
        """
        complete = self.action_indices * len(self.observations) + self.observation_indices
        if self.observed.all():
            return complete
        return np.where(
            self.observed, complete, len(self.alphabet.steps) + self.action_indices - MISSING
        )

    @cached_property
    def digest(self) -> str:
        """A hash of the contents. Equal logs have the same hash, whatever their source."""
        names = repr(
            (self.alphabet, self.labels, self.groups, self.has_reward_column, self.column_names)
        )
        return sha256(names.encode() + self.symbols.tobytes() + self.bounds.tobytes()).hexdigest()

    def action_in_words(self, action: int) -> str:
        """The action's name, after its column's name if that is known, as in "outcome -1"."""
        return f"{self.column_names[0]} {self.actions[action]}".lstrip()

    def observation_in_words(self, observation: int) -> str:
        """The observation's name, after its column's name if that is known, as in "choice 2"."""
        return f"{self.column_names[1]} {self.observations[observation]}".lstrip()

    def test_in_words(self, test: Seq) -> str:
        """Describe a test, as in "choice 2 after outcome -1, then choice 1 after outcome 1"."""
        return ", then ".join(
            self.observation_in_words(o) + f" after {self.action_in_words(a)}" * self.has_actions
            for a, o in test
        )

    def label(self, index: int) -> str:
        """An episode's name or, if it has none, its number counting from 1."""
        return self.labels[index] if self.labels else str(index + 1)

    def sequence(self, index: int, most: int | None = None) -> Seq:
        """One episode as (action, observation) indices, cut to `most` steps if that is given."""
        index = range(len(self))[index]
        span = slice(self.bounds[index], self.bounds[index + 1])
        return tuple(
            zip(
                self.action_indices[span][:most].tolist(),
                self.observation_indices[span][:most].tolist(),
                strict=True,
            )
        )

    def span(self, start: int, stop: int) -> "Episodes":
        """The steps from `start` up to `stop`, as one episode."""
        return self.spans(np.array([start]), np.array([stop]))

    def first(self, steps: int) -> "Episodes":
        """The first `steps` steps of the log, still divided into episodes."""
        return self.spans(self.bounds[:-1], self.bounds[1:].clip(max=steps))

    def spans(self, starts: Ints, stops: Ints) -> "Episodes":
        """A log with one episode for each range `starts[i]:stops[i]` that is not empty."""
        starts, stops = starts[starts < stops], stops[starts < stops]
        bounds = np.append(0, np.cumsum(stops - starts))
        times = np.arange(bounds[-1]) + np.repeat(starts - bounds[:-1], stops - starts)
        actions, observations = self.action_indices[times], self.observation_indices[times]
        return replace(
            self,
            action_indices=actions,
            observation_indices=observations,
            bounds=bounds,
            notes=(),
            labels=(),
            groups=(),
        )
