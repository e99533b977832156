"""What was done and seen, step by step."""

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
MAX_SYMBOLS = 1000
MAX_PAIRS = 5_000
"""The most pairs of an action and an observation. A PSR has one matrix for each."""

MISSING = -1
"""The index of an observation that was not seen, or of an action that was not recorded.

An array with one more entry at its end, for that case, can thus be indexed by a log's steps.
"""


def check_steps(steps: int) -> None:
    if steps > MAX_STEPS:
        raise InputError(f"A log can have at most {MAX_STEPS:,} steps. Use a part of it.")


def check_pairs(alphabet: Alphabet) -> None:
    actions, observations = alphabet.shape
    if actions * observations > MAX_PAIRS or max(alphabet.shape) > MAX_SYMBOLS:
        raise InputError(
            f"{actions:,} actions and {observations:,} observations are past the limits of "
            f"{MAX_SYMBOLS:,} of each and {MAX_PAIRS:,} pairs. Group some of them."
        )


def split_rewards(alphabet: Alphabet) -> tuple[Ints, Ints]:
    """For observations such as "dim/r=-1", a number for what each shows, and one for its reward."""
    seen, _, rewards = zip(*(name.rpartition("r=") for name in alphabet.observations), strict=True)
    return np.unique(seen, return_inverse=True)[1], np.unique(rewards, return_inverse=True)[1]


@dataclass(frozen=True, eq=False)
class Episodes:
    """Sequences of actions and observations: several from one start, or one long trajectory.

    `read_log` and `record` make them. ``len`` counts the episodes, and indexing or iterating gives
    each as a list of ``[action, observation]`` names. If the first observation varies, each
    episode begins with a step whose action is ``reset``. What is missing is None.

    Attributes
    ----------
    actions, observations : tuple of str
        The distinct symbols.
    steps : int
        The number of steps in all the episodes.
    labels, groups : tuple of str
        Each episode's name and its group, if the log gave them.
    notes : tuple of str
        What the reader did that the user should know of.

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
    """[time]: the observation that followed it. It is MISSING wherever the action is."""
    bounds: Ints
    """Episode i is the steps from bounds[i] up to bounds[i + 1]."""
    name: str = "log"
    notes: tuple[str, ...] = ()
    has_reward_column: bool = False
    """If so, each observation's name ends in its reward, as in "dim/r=-1"."""
    labels: tuple[str, ...] = ()
    groups: tuple[str, ...] = ()
    column_names: tuple[str, str] = ("", "")
    """What the user calls the action and the observation, such as "outcome" and "choice"."""
    is_of_subject: bool = False
    """Whether each action is a value from the row before, such as a subject's last outcome."""
    stand_ins: tuple[int, ...] = ()
    """In such a log, the actions which say that there was no row before, or no value in it."""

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
        return self.alphabet.choices != (TICK,)

    @property
    def summary(self) -> str:
        """As "2 episodes, 5 steps, 2 actions and 3 observations"."""
        actions = counted(len(self.actions), "action") if self.has_actions else "no actions"
        unseen = self.steps - self.observed.sum()
        steps = counted(self.steps, "step") + (f" ({unseen:,} not observed)" if unseen else "")
        return (
            f"{counted(len(self), 'episode')}, {steps}, {actions} and "
            f"{counted(len(self.observations), 'observation')}"
        )

    @property
    def lengths(self) -> Ints:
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
        """[action]: how often each was chosen. A missing action is averaged with these weights."""
        chosen = (self.action_indices != MISSING) & (
            self.action_indices < len(self.alphabet.choices)
        )
        counts = np.bincount(self.action_indices[chosen], minlength=len(self.actions))
        return counts / counts.sum() if counts.any() else np.full(len(counts), 1 / len(counts))

    @cached_property
    def symbols(self) -> Ints:
        """[time]: each step as an index into `alphabet.steps`.

        Steps that were not observed are numbered after all those, by their action.
        """
        complete = self.action_indices * len(self.observations) + self.observation_indices
        if self.observed.all():
            return complete
        return np.where(
            self.observed, complete, len(self.alphabet.steps) + self.action_indices - MISSING
        )

    @cached_property
    def digest(self) -> str:
        """The same for equal logs, wherever they came from."""
        names = repr(
            (self.alphabet, self.labels, self.groups, self.has_reward_column, self.column_names)
        )
        return sha256(names.encode() + self.symbols.tobytes() + self.bounds.tobytes()).hexdigest()

    def action_in_words(self, action: int) -> str:
        return f"{self.column_names[0]} {self.actions[action]}".lstrip()

    def observation_in_words(self, observation: int) -> str:
        return f"{self.column_names[1]} {self.observations[observation]}".lstrip()

    def test_in_words(self, test: Seq) -> str:
        """As "choice 2 after outcome -1, then choice 1 after outcome 1"."""
        return ", then ".join(
            self.observation_in_words(o) + f" after {self.action_in_words(a)}" * self.has_actions
            for a, o in test
        )

    def label(self, index: int) -> str:
        """An episode's name, or else its number from 1."""
        return self.labels[index] if self.labels else str(index + 1)

    def sequence(self, index: int, most: int | None = None) -> Seq:
        """One episode as indices, or its first `most` steps."""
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
        """The log's first steps, in their episodes."""
        return self.spans(self.bounds[:-1], self.bounds[1:].clip(max=steps))

    def spans(self, starts: Ints, stops: Ints) -> "Episodes":
        """The steps from each start up to its stop, each as an episode unless it is empty."""
        starts, stops = starts[starts < stops], stops[starts < stops]
        bounds = np.append(0, np.cumsum(stops - starts))
        times = np.arange(bounds[-1]) + np.repeat(starts - bounds[:-1], stops - starts)
        taken, seen = self.action_indices[times], self.observation_indices[times]
        return replace(
            self,
            action_indices=taken,
            observation_indices=seen,
            bounds=bounds,
            notes=(),
            labels=(),
            groups=(),
        )
