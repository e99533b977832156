"""Sequences as integers, so that a million of them can be counted and looked up at once."""

from collections.abc import Iterable
from dataclasses import dataclass
from math import log2

import numpy as np

from psrviz.arrays import Bools, Ints
from psrviz.errors import OverBudget
from psrviz.systems.sequences import Alphabet, Seq

KEY_BITS = 62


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
        numbers = []
        for sequence in sequences:
            _check_length(alphabet, len(sequence))
            actions = observations = 0
            for a, o in sequence:
                actions, observations = actions * n_actions + a, observations * n_observations + o
            numbers.append((len(sequence), actions, observations))
        return cls(alphabet, *np.array(numbers, np.int64).reshape(-1, 3).T)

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
        keys: Ints = self.actions * self.outcomes + self.observations
        return keys

    @property
    def outcomes(self) -> Ints:
        """How many observation sequences are as long as each of these."""
        return np.power(len(self.alphabet.observations), self.lengths)

    def then(self, tests: "Codes") -> "Codes":
        """[history, test]: each of these followed by each test."""
        lengths = self.lengths[:, None] + tests.lengths
        _check_length(self.alphabet, int(lengths.max(initial=0)))
        return Codes(
            self.alphabet,
            lengths,
            self.actions[:, None] * len(self.alphabet.actions) ** tests.lengths + tests.actions,
            self.observations[:, None] * tests.outcomes + tests.observations,
        )

    def plans(self) -> "Codes":
        """One sequence for each distinct sequence of actions: such tests share their trials."""
        pairs = np.stack([self.lengths, self.actions])
        return self[np.unique(pairs, axis=1, return_index=True)[1]]


def spell_actions(alphabet: Alphabet, actions: Ints, length: int) -> Ints:
    """[plan, time]: the digits of some coded actions."""
    base = len(alphabet.actions)
    return actions[:, None] // base ** np.arange(length - 1, -1, -1) % base


def extend_keys(alphabet: Alphabet, keys: Ints, length: int, a: Ints, o: Ints) -> Ints:
    """The keys of some sequences of this length, each with one more step."""
    n_actions, n_observations = alphabet.shape
    outcomes: int = n_observations**length
    actions, observations = np.divmod(keys, outcomes)
    extended: Ints = ((actions * n_actions + a) * outcomes + observations) * n_observations + o
    return extended


def split_keys(alphabet: Alphabet, keys: Ints, length: int) -> tuple[Ints, Ints]:
    """The keys without their last step, and that step as an index into `alphabet.steps`."""
    n_actions, n_observations = alphabet.shape
    outcomes = n_observations ** (length - 1)
    rest, o = np.divmod(keys, n_observations)
    actions, observations = np.divmod(rest, outcomes)
    actions, a = np.divmod(actions, n_actions)
    return actions * outcomes + observations, a * n_observations + o


def _check_length(alphabet: Alphabet, length: int) -> None:
    bits = log2(len(alphabet.actions) * len(alphabet.observations))
    if length * bits > KEY_BITS:
        raise OverBudget(
            f"An episode would take {length} steps, past the budget of {int(KEY_BITS / bits)} "
            "for this many actions and observations."
        )
