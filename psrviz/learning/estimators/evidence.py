"""What an estimator is given."""

from itertools import compress

import numpy as np

from psrviz.arrays import Floats
from psrviz.data.reset.simulator import ResetCounts
from psrviz.systems.psr import LearnedPsr
from psrviz.systems.sequences import Seq

ESTIMATOR_STREAM = 2
"""Keeps an estimator's random numbers apart from the sampler's under the same seed."""


class Evidence:
    """The counts around a core, after the paper's sampling for the parameters.

    Rows are the core histories, then the null history and every extension that was seen. Columns
    are the core tests, then every `a o` and `a o q`. Outside the core rows there may be no trials.
    """

    def __init__(
        self, counts: ResetCounts, tests: tuple[Seq, ...], histories: tuple[Seq, ...], seed: int
    ) -> None:
        self.alphabet = counts.alphabet
        self.prefixes = counts.prefixes
        """The counts of whole episodes, for a likelihood."""
        self.rng = np.random.default_rng([seed, ESTIMATOR_STREAM])
        self.tests, self.histories, self.rank = tests, histories, len(tests)
        steps = self.alphabet.steps
        needed = [(step, *test) for step in steps for test in ((), *tests)]
        places = {test: j for j, test in enumerate(dict.fromkeys((*tests, *needed)))}
        counts.collect(histories, places)
        counts.collect([()], tests)

        extended = [(*history, step) for history in histories for step in steps]
        candidates = list(dict.fromkeys((*histories, (), *extended)))
        entries = counts.entries(list(compress(candidates, counts.seen(candidates))), places)
        self.successes, self.trials = entries.successes, entries.trials
        self.values = np.nan_to_num(entries.values)
        """A missing entry has no trials, and so no weight."""
        self.null_row = candidates.index(())
        self._needed = [places[test] for test in needed]

    def psr(self, initial: Floats, rows: Floats) -> LearnedPsr:
        """Solve for each column's m_t, from as many independent rows as there are core tests."""
        weights = np.linalg.solve(rows[:, : self.rank], rows).astype(float)
        shape = self.rank, *self.alphabet.shape, self.rank + 1
        by_step = np.moveaxis(weights[:, self._needed].reshape(shape), 0, 2)
        m, M = by_step[..., 0].copy(), by_step[..., 1:].copy()
        return LearnedPsr(self.alphabet, self.tests, self.histories, initial.clip(0, 1), m, M)
