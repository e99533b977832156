"""How many episodes began with each sequence."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from psrviz.arrays import Ints
from psrviz.data.reset.codes import Codes, split_keys
from psrviz.systems.sequences import Alphabet


@dataclass(frozen=True)
class Tally:
    """The sequences of one length that were seen, by ascending key, and how often."""

    keys: Ints
    counts: Ints

    def __add__(self, other: "Tally") -> "Tally":
        at = np.searchsorted(self.keys, other.keys)
        known = np.append(self.keys, -1)[at] == other.keys
        counts = self.counts.copy()
        counts[at[known]] += other.counts[known]
        return Tally(
            np.insert(self.keys, at[~known], other.keys[~known]),
            np.insert(counts, at[~known], other.counts[~known]),
        )

    def between(self, low: Ints, high: Ints) -> Ints:
        """The episodes with a key from `low` up to, but not including, `high`."""
        before, through = np.searchsorted(self.keys, np.array([low, high], self.keys.dtype))
        return self._running[through] - self._running[before]

    @cached_property
    def _running(self) -> Ints:
        return np.append(0, np.cumsum(self.counts))


class PrefixCounts:
    """Every episode is counted under each of its prefixes, and so toward every entry in it."""

    def __init__(self, alphabet: Alphabet) -> None:
        self.alphabet = alphabet
        self.tallies: list[Tally] = []
        """By length, from the null history on."""

    @property
    def resets(self) -> int:
        return sum(int(tally.counts.sum()) for tally in self.tallies[:1])

    @property
    def steps(self) -> int:
        # Each length's total is at most the resets and fits 64 bits. Their sum may not.
        return sum(int(tally.counts.sum()) for tally in self.tallies[1:])

    @property
    def sequences(self) -> int:
        """How many distinct sequences were seen."""
        return sum(len(tally.keys) for tally in self.tallies)

    def add(self, tallies: list[Tally]) -> None:
        both = [old + new for old, new in zip(self.tallies, tallies, strict=False)]
        self.tallies = both + self.tallies[len(both) :] + tallies[len(both) :]

    def split(
        self, share: float, rng: np.random.Generator
    ) -> tuple["PrefixCounts", "PrefixCounts"]:
        """The counts of the episodes that are left, and of those drawn, each with this chance."""
        left, drawn = PrefixCounts(self.alphabet), PrefixCounts(self.alphabet)
        nothing: Ints = np.zeros(0, np.int64)
        parents = longer = longer_drawn = nothing
        for length, tally in reversed(list(enumerate(self.tallies))):
            went_on, counts = np.zeros((2, len(tally.keys)), np.int64)
            at = np.searchsorted(tally.keys, parents)
            np.add.at(went_on, at, longer)
            np.add.at(counts, at, longer_drawn)
            counts += rng.binomial(tally.counts - went_on, share)  # of those that ended here
            for part, own in (left, tally.counts - counts), (drawn, counts):
                part.tallies.insert(0, Tally(tally.keys[own > 0], own[own > 0]))
            if length:
                parents = split_keys(self.alphabet, tally.keys, length)[0]
                longer, longer_drawn = tally.counts, counts
        return left, drawn

    def seen(self, sequences: Codes) -> Ints:
        """The episodes that began with each sequence."""
        keys = sequences.keys
        return self._between(sequences.lengths, keys, keys + 1)

    def tried(self, sequences: Codes) -> Ints:
        """The episodes that began with each sequence's actions."""
        return self.trials(Codes.of(self.alphabet, [()]), sequences).ravel()

    def successes(self, histories: Codes, tests: Codes) -> Ints:
        """[history, test]: the episodes that began with h and went on with t."""
        return self.seen(histories.then(tests))

    def trials(self, histories: Codes, tests: Codes) -> Ints:
        """[history, test]: the episodes that began with h and went on with t's actions."""
        joined = histories.then(tests)
        low = joined.keys - tests.observations
        return self._between(joined.lengths, low, low + tests.outcomes)

    def _between(self, lengths: Ints, low: Ints, high: Ints) -> Ints:
        found = np.zeros(lengths.shape, np.int64)
        for length, tally in enumerate(self.tallies):
            if (these := lengths == length).any():
                found[these] = tally.between(low[these], high[these])
        return found
