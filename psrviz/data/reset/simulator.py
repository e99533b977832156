"""Counts from a system with reset: episodes are run until every entry asked for has n trials."""

from typing import Protocol

import numpy as np

from psrviz.arrays import Bools, Floats, Ints
from psrviz.data.counts import Counts, Entries, Sequences
from psrviz.data.reset.codes import Codes, spell_actions
from psrviz.data.reset.prefixes import PrefixCounts
from psrviz.data.reset.sampler import Sampler, too_large
from psrviz.errors import OverBudget
from psrviz.systems.system import System

MAX_RESETS = 4 * 10**18
"""Every count is at most this, so none can overflow 64 bits."""

MAX_SEQUENCES = 4_000_000
MAX_SIDE = 5_000
MAX_ENTRIES = 1_000_000

MARGIN = 3
"""Standard deviations added to a batch, so that few need a second one."""


class ResetCounts(Counts, Protocol):
    """Counts that also keep whole episodes, as a likelihood needs."""

    @property
    def prefixes(self) -> PrefixCounts: ...


class Simulator:
    """`Counts` with at least `samples` trials of an entry. Batches are sized from counts alone."""

    def __init__(self, system: System, samples: int, rng: np.random.Generator) -> None:
        self.alphabet = system.alphabet
        self.samples = samples
        self.prefixes = PrefixCounts(system.alphabet)
        self._sampler = Sampler(system, rng)

    def collect(self, histories: Sequences, tests: Sequences) -> None:
        """Run episodes until each test has had n trials after each history."""
        _check_size(len(histories), len(tests))
        self._collect(Codes.of(self.alphabet, histories), Codes.of(self.alphabet, tests))

    def seen(self, histories: Sequences) -> Bools:
        return self.prefixes.seen(Codes.of(self.alphabet, histories)) > 0

    def entries(self, histories: Sequences, tests: Sequences) -> Entries:
        rows, columns = Codes.of(self.alphabet, histories), Codes.of(self.alphabet, tests)
        successes = self.prefixes.successes(rows, columns)
        return Entries(successes, self.prefixes.trials(rows, columns), self._chances(rows))

    def _collect(self, histories: Codes, tests: Codes) -> None:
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
        return np.maximum(self.samples - self.prefixes.trials(histories, tests), 0)

    def _chances(self, histories: Codes) -> Floats:
        """P(h's observations | h's actions). One not seen in k tries gets 1 / (k + 1)."""
        seen, tried = self.prefixes.seen(histories), self.prefixes.tried(histories)
        return np.where(seen > 0, seen / np.maximum(tried, 1), 1 / (tried + 1))

    def _run(self, actions: Ints, batches: Floats, length: int) -> None:
        """Entries with the same actions share one batch, the largest that any of them needs."""
        plans, plan = np.unique(actions, return_inverse=True)
        episodes = np.zeros(len(plans))
        np.maximum.at(episodes, plan, batches)
        if self.prefixes.resets + episodes.sum() > MAX_RESETS:
            raise OverBudget(
                f"Some histories are too rare to try {self.samples:,} times: that would pass the "
                f"budget of {MAX_RESETS:.0e} resets. Try fewer samples."
            )
        if self.prefixes.sequences > MAX_SEQUENCES:
            raise too_large(f"The episodes have gone more than {MAX_SEQUENCES:,} ways")
        spelled = spell_actions(self.alphabet, plans, length)
        self.prefixes.add(self._sampler.run(spelled, episodes.astype(np.int64)))


def _batches(short: Ints, chances: Floats) -> Floats:
    """Episodes enough to make up each shortfall, as floats: they may be past any integer."""
    batches: Floats = np.ceil((short + MARGIN * np.sqrt(short * (1 - chances))) / chances)
    return batches


def _check_size(rows: int, columns: int) -> None:
    if max(rows, columns) > MAX_SIDE or rows * columns > MAX_ENTRIES:
        raise too_large(f"Z would be at least {rows:,} × {columns:,}")
