"""Sequences as integers, so that a million of them can be counted and looked up at once."""

from collections.abc import Iterable
from dataclasses import dataclass
from math import log2

import numpy as np

from psrviz.arrays import Bools, Ints
from psrviz.systems.sequences import Alphabet, Seq

_KEY_BITS = 62
"""The most bits that a sequence's key (see `Codes.keys`) may need and still be an int64."""


@dataclass(frozen=True)
class Codes:
    """Many sequences, each held as its length and two integers.

    One integer has the sequence's actions as its digits, in base |A|. The other has its
    observations, in base |O|.
    """

    alphabet: Alphabet
    lengths: Ints
    actions: Ints
    observations: Ints

    @classmethod
    def of(cls, alphabet: Alphabet, sequences: Iterable[Seq]) -> "Codes":
        """Encode the sequences. The first step becomes the most significant digit."""
        n_actions, n_observations = alphabet.shape
        lengths, numbers = [], []
        for sequence in sequences:
            actions = observations = 0
            for a, o in sequence:
                actions, observations = actions * n_actions + a, observations * n_observations + o
            lengths.append(len(sequence))
            numbers.append((actions, observations))
        kind = key_type(alphabet, max(lengths, default=0))
        return cls(alphabet, np.array(lengths, int), *np.array(numbers, kind).reshape(-1, 2).T)

    def __len__(self) -> int:
        return len(self.lengths)

    def __getitem__(self, which: Ints | Bools) -> "Codes":
        parts = self.lengths, self.actions, self.observations
        return Codes(self.alphabet, *(part[which] for part in parts))

    @property
    def keys(self) -> Ints:
        """One integer for each sequence, unique among the sequences of the same length.

        The actions are the leading digits, and the observations follow. So all the sequences that
        begin with one history, and then take the same actions, have consecutive keys and can be
        counted as one range.
        """
        return self.actions * self.outcomes + self.observations

    @property
    def outcomes(self) -> Ints:
        """For each sequence, the number of observation sequences of its length: |O| ** length."""
        return len(self.alphabet.observations) ** self.lengths.astype(self.actions.dtype)

    def then(self, tests: "Codes") -> "Codes":
        """[history, test]: each sequence of `self`, as a history, followed by each test."""
        n_actions, n_observations = self.alphabet.shape
        lengths = self.lengths[:, None] + tests.lengths
        shifts: Ints = tests.lengths.astype(key_type(self.alphabet, int(lengths.max(initial=0))))
        return Codes(
            self.alphabet,
            lengths,
            self.actions[:, None] * n_actions**shifts + tests.actions,
            self.observations[:, None] * n_observations**shifts + tests.observations,
        )

    def plans(self) -> "Codes":
        """Keep one sequence for each distinct *plan*, which is a sequence of actions.

        Tests with the same plan share their trials, so only one of them has to be run.
        """
        plans = zip(self.lengths.tolist(), self.actions.tolist(), strict=True)
        return self[np.array(list({plan: i for i, plan in enumerate(plans)}.values()), int)]


def key_type(alphabet: Alphabet, length: int) -> type:
    """The dtype for the keys of sequences of this length.

    It is int64 if the keys fit, and otherwise `object`, which holds Python's slower integers.
    """
    return np.int64 if length * log2(len(alphabet.steps)) <= _KEY_BITS else object


def spell_actions(alphabet: Alphabet, actions: Ints, length: int) -> Ints:
    """[plan, time]: the action indices, decoded from the integers of `Codes.actions`."""
    base = len(alphabet.actions)
    places = base ** np.arange(length - 1, -1, -1).astype(actions.dtype)
    return (actions[:, None] // places % base).astype(int)


def extend_keys(alphabet: Alphabet, keys: Ints, length: int, a: Ints, o: Ints) -> Ints:
    """Append the step (a, o) to sequences of `length` steps, and return their new keys."""
    n_actions, n_observations = alphabet.shape
    outcomes: int = n_observations**length
    keys = keys.astype(key_type(alphabet, length + 1))
    return ((keys // outcomes * n_actions + a) * outcomes + keys % outcomes) * n_observations + o


def split_keys(alphabet: Alphabet, keys: Ints, length: int) -> tuple[Ints, Ints]:
    """Remove the last step from sequences of `length` steps.

    Returns the keys of the shortened sequences, and the removed steps as indices into
    `alphabet.steps`.
    """
    n_actions, n_observations = alphabet.shape
    outcomes = n_observations ** (length - 1)
    actions, observations = keys // (outcomes * n_observations), keys // n_observations % outcomes
    shorter = actions // n_actions * outcomes + observations
    last = actions % n_actions * n_observations + keys % n_observations
    return shorter.astype(key_type(alphabet, length - 1)), last.astype(int)
