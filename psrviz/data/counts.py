"""The one interface through which a learner reads its data."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from psrviz.arrays import Bools, Floats, Ints
from psrviz.systems.sequences import Alphabet, Seq


class Sequences(Protocol):
    """A collection of histories or of tests."""

    def __len__(self) -> int: ...

    def __iter__(self) -> Iterator[Seq]: ...


@dataclass(frozen=True)
class Entries:
    """Estimates of P(t | h), each as successes over trials. An entry with no trials is missing."""

    successes: Ints
    """[history, test]: how often the test t followed the history h."""
    trials: Ints | Floats
    """[history, test]: how often t's actions followed h. For a log, the count is weighted to
    remove the bias from actions that depend on earlier observations (see `LogCounts.entries`)."""
    chances: Floats
    """[history]: how likely h is. A simulator estimates P(h's observations | h's actions). A log
    gives the count of h divided by that of the commonest history in these entries."""

    @property
    def missing(self) -> Bools:
        """[history, test]: whether the entry has no trials."""
        return self.trials == 0

    @property
    def values(self) -> Floats:
        """[history, test]: the estimate, or NaN where the entry is missing."""
        empty = np.full(self.trials.shape, np.nan)
        return np.divide(self.successes, self.trials, out=empty, where=~self.missing)


class Counts(Protocol):
    """A source of entries of Z: a simulator with reset, or a log."""

    @property
    def alphabet(self) -> Alphabet: ...

    def collect(self, histories: Sequences, tests: Sequences) -> None:
        """Gather enough trials of these entries. For a log, which is fixed, this does nothing."""

    def seen(self, histories: Sequences) -> Bools:
        """Whether each history has occurred often enough to have a row in Z."""

    def entries(self, histories: Sequences, tests: Sequences) -> Entries:
        """The estimates of these entries, from what has been counted so far."""
