"""How many episodes began with each sequence."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from psrviz.arrays import Ints
from psrviz.data.reset.codes import Codes, split_keys
from psrviz.systems.sequences import Alphabet


@dataclass(frozen=True)
class Tally:
    """The keys of the sequences of one length that have occurred, in order, with their counts."""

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
        """The number of episodes with a key from `low` up to, but not including, `high`."""
        before, through = np.searchsorted(self.keys, np.array([low, high], self.keys.dtype))
        return self._running[through] - self._running[before]

    @cached_property
    def _running(self) -> Ints:
        return np.append(0, np.cumsum(self.counts))


class PrefixCounts:
    """Counts of episodes by their prefixes.

    An episode is counted under each of its prefixes, so it is a trial of every entry of Z whose
    history and test it begins with.
    """

    def __init__(self, alphabet: Alphabet) -> None:
        self.alphabet = alphabet
        self.tallies: list[Tally] = []
        """One for each length, starting with 0."""

    @property
    def resets(self) -> int:
        return sum(int(tally.counts.sum()) for tally in self.tallies[:1])

    @property
    def steps(self) -> int:
        # Each length's total fits in 64 bits, but their sum may need Python's integers.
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
        """Draw each episode with probability `share`. Returns those left, and those drawn."""
        left, drawn = PrefixCounts(self.alphabet), PrefixCounts(self.alphabet)
        nothing: Ints = np.zeros(0, np.int64)
        parents = longer = longer_drawn = nothing
        for length, tally in reversed(list(enumerate(self.tallies))):
            continued, counts = np.zeros((2, len(tally.keys)), np.int64)
            at = np.searchsorted(tally.keys, parents)
            np.add.at(continued, at, longer)
            np.add.at(counts, at, longer_drawn)
            counts += rng.binomial(tally.counts - continued, share)  # episodes that end here
            for part, own in (left, tally.counts - counts), (drawn, counts):
                part.tallies.insert(0, Tally(tally.keys[own > 0], own[own > 0]))
            if length:
                parents = split_keys(self.alphabet, tally.keys, length)[0]
                longer, longer_drawn = tally.counts, counts
        return left, drawn

    def seen(self, sequences: Codes) -> Ints:
        """The number of episodes that began with each sequence."""
        keys = sequences.keys
        return self._between(sequences.lengths, keys, keys + 1)

    def tried(self, sequences: Codes) -> Ints:
        """The number of episodes that began with each sequence's actions."""
        return self.trials(Codes.of(self.alphabet, [()]), sequences).ravel()

    def successes(self, histories: Codes, tests: Codes) -> Ints:
        """[history, test]: the number of episodes that began with h, followed by t."""
        return self.seen(histories.then(tests))

    def trials(self, histories: Codes, tests: Codes) -> Ints:
        """[history, test]: the number of episodes that began with h, followed by t's actions."""
        joined = histories.then(tests)
        low = joined.keys - tests.observations
        return self._between(joined.lengths, low, low + tests.outcomes)

    def _between(self, lengths: Ints, low: Ints, high: Ints) -> Ints:
        found = np.zeros(lengths.shape, np.int64)
        for length, tally in enumerate(self.tallies):
            if (these := lengths == length).any():
                found[these] = tally.between(low[these], high[these])
        return found
