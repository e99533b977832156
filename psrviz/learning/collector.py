"""Deciding which episodes to run, from counts alone, until every entry has n trials."""

import numpy as np

from psrviz.arrays import Floats, Ints
from psrviz.discovery.candidates import Candidates
from psrviz.errors import OverBudget
from psrviz.learning.codes import Codes, spell_actions
from psrviz.learning.counts import Counts
from psrviz.learning.sampler import Sampler, too_large
from psrviz.learning.submatrix import SampledZ

MAX_RESETS = 4 * 10**18
"""Every count is at most this, so none can overflow 64 bits."""

MAX_SEQUENCES = 4_000_000
MAX_SIDE = 5_000
MAX_ENTRIES = 1_000_000

MARGIN = 3
"""Standard deviations added to a batch, so that few need a second one."""


class Collector:
    def __init__(self, sampler: Sampler, samples: int) -> None:
        self.samples = samples
        self.counts = Counts(sampler.alphabet)
        self._sampler = sampler

    def fill(self, histories: Candidates, tests: Candidates) -> SampledZ:
        """Z with n trials or more in each entry, and a row for each history that turns up."""
        counts, alphabet = self.counts, self.counts.alphabet
        _check_size(len(histories.stems), len(tests))
        rows, columns = Codes.of(alphabet, histories), Codes.of(alphabet, tests)
        # Trying the stems first tries every action after them, which shows their extensions.
        self.collect(Codes.of(alphabet, histories.stems), columns)
        seen = np.zeros(len(rows), bool)
        while ((now := counts.seen(rows) > 0) != seen).any():
            seen = now
            self.collect(rows[seen], columns)
        rows = rows[seen]
        return SampledZ(
            histories.subset(seen),
            tests,
            counts.successes(rows, columns),
            counts.trials(rows, columns),
            self._chances(rows),
        )

    def collect(self, histories: Codes, tests: Codes) -> None:
        """Run episodes until each test has had n trials after each history."""
        _check_size(len(histories), len(tests))
        # Reaching each history n times tells how rare it is, and so how large its batches must be.
        for plans in Codes.of(histories.alphabet, [()]), tests.plans():
            episodes = histories.then(plans)
            # Long episodes go first, since they are also trials of the shorter entries in them.
            for length in np.unique(episodes.lengths)[::-1]:
                these = episodes.lengths == length
                while (short := these * self._shortfall(histories, plans)).any():
                    batches = _batches(short, self._chances(histories)[:, None])
                    self._run(episodes.actions[short > 0], batches[short > 0], int(length))

    def _shortfall(self, histories: Codes, tests: Codes) -> Ints:
        return np.maximum(self.samples - self.counts.trials(histories, tests), 0)

    def _chances(self, histories: Codes) -> Floats:
        """P(h's observations | h's actions). One not yet seen is taken to be due."""
        seen, tried = self.counts.seen(histories), self.counts.tried(histories)
        return np.where(seen > 0, seen / np.maximum(tried, 1), 1 / (tried + 1))

    def _run(self, actions: Ints, batches: Floats, length: int) -> None:
        """Entries with the same actions share one batch, as large as the neediest asks for."""
        plans, plan = np.unique(actions, return_inverse=True)
        episodes = np.zeros(len(plans))
        np.maximum.at(episodes, plan, batches)
        if self.counts.resets + episodes.sum() > MAX_RESETS:
            raise OverBudget(
                f"Some histories are too rare to try {self.samples:,} times: that would pass the "
                f"budget of {MAX_RESETS:.0e} resets. Try fewer samples."
            )
        if self.counts.sequences > MAX_SEQUENCES:
            raise too_large(f"The episodes have gone more than {MAX_SEQUENCES:,} ways")
        spelled = spell_actions(self.counts.alphabet, plans, length)
        self.counts.add(self._sampler.run(spelled, episodes.astype(np.int64)))


def _batches(short: Ints, chances: Floats) -> Floats:
    """Episodes enough to make up each shortfall, as floats: they may be past any integer."""
    batches: Floats = np.ceil((short + MARGIN * np.sqrt(short * (1 - chances))) / chances)
    return batches


def _check_size(rows: int, columns: int) -> None:
    if max(rows, columns) > MAX_SIDE or rows * columns > MAX_ENTRIES:
        raise too_large(f"Z would be at least {rows:,} × {columns:,}")
