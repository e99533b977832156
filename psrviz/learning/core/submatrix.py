"""A submatrix of Z, estimated from counts."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from psrviz.arrays import Floats, Ints
from psrviz.data.counts import Counts, Entries
from psrviz.discovery.candidates import Candidates


@dataclass(frozen=True)
class SampledZ(Entries):
    histories: Candidates
    tests: Candidates

    @classmethod
    def of(cls, counts: Counts, histories: Candidates, tests: Candidates) -> Self:
        """With a row for each of the histories that turns up."""
        # Trying the stems first tries every action after them, which shows their extensions.
        counts.collect(histories.stems, tests)
        seen = np.zeros(len(histories), bool)
        while ((now := counts.seen(histories)) != seen).any():
            seen = now
            counts.collect(histories.subset(seen), tests)
        rows = histories.subset(seen)
        entries = counts.entries(rows, tests)
        return cls(entries.successes, entries.trials, entries.chances, rows, tests)

    @cached_property
    def filled(self) -> Floats:
        """The values, with a missing entry taken as its column's mean, which adds no new rank."""
        values = np.nan_to_num(self.values)
        means = values.sum(axis=0) / np.maximum((~self.missing).sum(axis=0), 1)
        return np.where(self.missing, means, values)

    @cached_property
    def singular_values(self) -> Floats:
        return np.linalg.svd(self.filled, compute_uv=False).astype(float)

    def block(self, rows: Ints, columns: Ints) -> Floats:
        return self.filled[np.ix_(rows, columns)]

    def estimates(self, rows: Ints, columns: Ints) -> Floats:
        """As `block`, but a missing entry is NaN."""
        return self.values[np.ix_(rows, columns)]

    def interval(self, row: int, column: int) -> tuple[float, float]:
        """Wilson's 95% interval for one entry."""
        from scipy.stats import binomtest  # slow to load, and only needed on a click

        if self.missing[row, column]:
            return 0.0, 1.0
        test = binomtest(int(self.successes[row, column]), round(self.trials[row, column]) or 1)
        low, high = test.proportion_ci(method="wilson")
        return float(low), float(high)
