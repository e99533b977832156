"""How many episodes began with each sequence."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from psrviz.arrays import Ints
from psrviz.data.reset.codes import Codes, split_keys
from psrviz.systems.sequences import Alphabet


@dataclass(frozen=True)
class Tally:
    """Episode counts for the sequences of one length.

    `keys` holds the `Codes.keys` of the sequences that have occurred, in rising order, and `counts`
    holds the number of episodes that began with each.
    """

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
        start, stop = np.searchsorted(self.keys, np.array([low, high], self.keys.dtype))
        return self._cumulative[stop] - self._cumulative[start]

    @cached_property
    def _cumulative(self) -> Ints:
        return np.append(0, np.cumsum(self.counts))


class PrefixCounts:
    """Counts of episodes by their prefixes.

    An episode is counted under each of its prefixes, so it is a trial of every entry of Z whose
    history and test it begins with.
    """

    def __init__(self, alphabet: Alphabet) -> None:
        self.alphabet = alphabet
        self.tallies: list[Tally] = []
        """The tally of the prefixes of each length, starting with length 0."""

    @property
    def resets(self) -> int:
        """The number of episodes counted."""
        return sum(int(tally.counts.sum()) for tally in self.tallies[:1])

    @property
    def steps(self) -> int:
        """The number of steps in all the episodes."""
        # Each length's total fits in 64 bits, but their sum may need Python's integers.
        return sum(int(tally.counts.sum()) for tally in self.tallies[1:])

    @property
    def sequences(self) -> int:
        """How many distinct sequences were seen."""
        return sum(len(tally.keys) for tally in self.tallies)

    def add(self, tallies: list[Tally]) -> None:
        """Add the counts of more episodes, given as one tally for each length from 0."""
        merged = [old + new for old, new in zip(self.tallies, tallies, strict=False)]
        self.tallies = merged + self.tallies[len(merged) :] + tallies[len(merged) :]

    def split(
        self, share: float, rng: np.random.Generator
    ) -> tuple["PrefixCounts", "PrefixCounts"]:
        """Split the episodes at random, drawing each with probability `share`.

        Returns the counts of the episodes that were not drawn, and then of those that were.
        """
        left, drawn = PrefixCounts(self.alphabet), PrefixCounts(self.alphabet)
        empty: Ints = np.zeros(0, np.int64)
        parents = child_counts = child_drawn = empty
        # From the longest prefixes to the shortest, so that an episode is drawn once, where it
        # ends, and is then counted under all its shorter prefixes.
        for length, tally in reversed(list(enumerate(self.tallies))):
            continued, drawn_counts = np.zeros((2, len(tally.keys)), np.int64)
            at = np.searchsorted(tally.keys, parents)
            np.add.at(continued, at, child_counts)
            np.add.at(drawn_counts, at, child_drawn)
            drawn_counts += rng.binomial(tally.counts - continued, share)
            for part, part_counts in (left, tally.counts - drawn_counts), (drawn, drawn_counts):
                part.tallies.insert(
                    0, Tally(tally.keys[part_counts > 0], part_counts[part_counts > 0])
                )
            if length:
                parents = split_keys(self.alphabet, tally.keys, length)[0]
                child_counts, child_drawn = tally.counts, drawn_counts
        return left, drawn

    def seen(self, sequences: Codes) -> Ints:
        """The number of episodes that began with each sequence."""
        keys = sequences.keys
        return self._between(sequences.lengths, keys, keys + 1)

    def tried(self, sequences: Codes) -> Ints:
        """The number of episodes that began with each sequence's actions."""
        return self.trials(Codes.of(self.alphabet, [()]), sequences).ravel()

    def successes(self, histories: Codes, tests: Codes) -> Ints:
        """[history, test]: how many episodes began with the history and then the test."""
        return self.seen(histories.then(tests))

    def trials(self, histories: Codes, tests: Codes) -> Ints:
        """[history, test]: how many episodes began with the history and then the test's actions."""
        joined = histories.then(tests)
        low = joined.keys - tests.observations
        return self._between(joined.lengths, low, low + tests.outcomes)

    def _between(self, lengths: Ints, low: Ints, high: Ints) -> Ints:
        """`Tally.between` for each range of keys, in the tally of the corresponding length."""
        counts = np.zeros(lengths.shape, np.int64)
        for length, tally in enumerate(self.tallies):
            if (has_length := lengths == length).any():
                counts[has_length] = tally.between(low[has_length], high[has_length])
        return counts
