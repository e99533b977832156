"""Sequences as integers, so that a million of them can be counted and looked up at once."""

from collections.abc import Iterable
from dataclasses import dataclass
from math import log2

import numpy as np

from psrviz.arrays import Bools, Ints
from psrviz.systems.sequences import Alphabet, Seq


@dataclass(frozen=True)
class Codes:
    """Many sequences. Each one's actions are the digits of a number, as are its observations."""

    alphabet: Alphabet
    lengths: Ints
    actions: Ints
    observations: Ints

    @classmethod
    def of(cls, alphabet: Alphabet, sequences: Iterable[Seq]) -> "Codes":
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
        """Unique within one length.

        Actions are the leading digits, so the ways in which a history can go on under the same
        actions have consecutive keys.
        """
        return self.actions * self.outcomes + self.observations

    @property
    def outcomes(self) -> Ints:
        """How many observation sequences are as long as each of these."""
        return len(self.alphabet.observations) ** self.lengths.astype(self.actions.dtype)

    def then(self, tests: "Codes") -> "Codes":
        """[history, test]: each of these followed by each test."""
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
        """One sequence for each distinct sequence of actions: such tests share their trials."""
        plans = zip(self.lengths.tolist(), self.actions.tolist(), strict=True)
        return self[np.array(list({plan: i for i, plan in enumerate(plans)}.values()), int)]


def key_type(alphabet: Alphabet, length: int) -> type:
    """Machine integers while the keys fit, and Python's own, which are slower, after that."""
    return np.int64 if length * log2(len(alphabet.steps)) <= 62 else object


def spell_actions(alphabet: Alphabet, actions: Ints, length: int) -> Ints:
    """[plan, time]: the digits of some coded actions."""
    base = len(alphabet.actions)
    places = base ** np.arange(length - 1, -1, -1).astype(actions.dtype)
    return (actions[:, None] // places % base).astype(int)


def extend_keys(alphabet: Alphabet, keys: Ints, length: int, a: Ints, o: Ints) -> Ints:
    """The keys of some sequences of this length, each with one more step."""
    n_actions, n_observations = alphabet.shape
    outcomes: int = n_observations**length
    keys = keys.astype(key_type(alphabet, length + 1))
    return ((keys // outcomes * n_actions + a) * outcomes + keys % outcomes) * n_observations + o


def split_keys(alphabet: Alphabet, keys: Ints, length: int) -> tuple[Ints, Ints]:
    """The keys without their last step, and that step as an index into `alphabet.steps`."""
    n_actions, n_observations = alphabet.shape
    outcomes = n_observations ** (length - 1)
    actions, observations = keys // (outcomes * n_observations), keys // n_observations % outcomes
    shorter = actions // n_actions * outcomes + observations
    last = actions % n_actions * n_observations + keys % n_observations
    return shorter.astype(key_type(alphabet, length - 1)), last.astype(int)
