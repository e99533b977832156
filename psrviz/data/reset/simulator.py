"""Counts from a system with reset, as DL(n) gathers them (James and Singh, 2004, section 3.2).

Episodes are run until every entry that is asked for has n trials.
"""

from typing import Protocol

import numpy as np

from psrviz.arrays import Bools, Floats, Ints
from psrviz.data.counts import Counts, Entries, Sequences
from psrviz.data.reset.codes import Codes, spell_actions
from psrviz.data.reset.prefixes import PrefixCounts, Tally
from psrviz.data.reset.sampler import FunctionSampler, Sampler, too_large
from psrviz.errors import OverBudget
from psrviz.systems.function import FunctionSystem
from psrviz.systems.sequences import Alphabet
from psrviz.systems.system import System

MAX_RESETS = 4 * 10**18
"""The most episodes in a run. No count is larger, so none can overflow 64 bits."""

MAX_SEQUENCES = 4_000_000
"""The most different sequences that are counted. Their keys and counts then take about 100 MB."""

MAX_SIDE, MAX_ENTRIES = 5_000, 1_000_000
"""The most rows or columns, and the most entries, of a sampled Z. They bound the cost of its SVD,
which is computed on a dense matrix."""

MARGIN = 3
"""The safety margin in sizing a batch of episodes, in standard deviations. A batch yields a random
number of trials, so it aims this far above the number needed, to make a second batch rare."""


class ResetCounts(Counts, Protocol):
    """`Counts` that also count whole episodes, in `prefixes`, for computing a likelihood."""

    @property
    def prefixes(self) -> PrefixCounts: ...


class EpisodeRunner(Protocol):
    """A system that can be reset: a model, a function or an environment."""

    @property
    def alphabet(self) -> Alphabet: ...

    def run(self, plans: Ints, episodes: Ints) -> list[Tally]:
        """Run `episodes[i]` episodes with the actions `plans[i]`, and count every prefix."""


class Simulator:
    """A source of `Counts` that runs episodes until each entry has at least `samples` trials.

    The size of a batch of episodes is chosen from the counts so far, never from the model's
    probabilities.
    """

    def __init__(self, runner: EpisodeRunner, samples: int) -> None:
        self.alphabet = runner.alphabet
        self.samples = samples
        self.prefixes = PrefixCounts(runner.alphabet)
        self._runner = runner

    @classmethod
    def of(cls, system: System, samples: int, rng: np.random.Generator) -> "Simulator":
        """A simulator that samples from a model or from a `FunctionSystem`."""
        sampler = FunctionSampler if isinstance(system, FunctionSystem) else Sampler
        return cls(sampler(system, rng), samples)

    def collect(self, histories: Sequences, tests: Sequences) -> None:
        """Run episodes until each test has had `samples` trials after each history."""
        _check_size(len(histories), len(tests))
        self._collect(Codes.of(self.alphabet, histories), Codes.of(self.alphabet, tests))

    def seen(self, histories: Sequences) -> Bools:
        """Whether at least one episode began with each history."""
        return self.prefixes.seen(Codes.of(self.alphabet, histories)) > 0

    def entries(self, histories: Sequences, tests: Sequences) -> Entries:
        """The estimates of P(t | h), from the episodes run so far."""
        rows, columns = Codes.of(self.alphabet, histories), Codes.of(self.alphabet, tests)
        successes = self.prefixes.successes(rows, columns)
        return Entries(successes, self.prefixes.trials(rows, columns), self._probabilities(rows))

    def _collect(self, histories: Codes, tests: Codes) -> None:
        # First reach each history `samples` times, with the empty test. That shows how rare the
        # history is, and so how many episodes its tests will need.
        for plans in Codes.of(histories.alphabet, [()]), tests.plans():
            episodes = histories.then(plans)
            # Long episodes go first, since they are also trials of their shorter prefixes.
            for length in np.unique(episodes.lengths)[::-1]:
                has_length = episodes.lengths == length
                while (shortfall := has_length * self._shortfall(histories, plans)).any():
                    batches = _episodes_needed(shortfall, self._probabilities(histories)[:, None])
                    self._run(episodes.actions[shortfall > 0], batches[shortfall > 0], int(length))

    def _shortfall(self, histories: Codes, tests: Codes) -> Ints:
        """[history, test]: how many more trials each entry needs."""
        return np.maximum(self.samples - self.prefixes.trials(histories, tests), 0)

    def _probabilities(self, histories: Codes) -> Floats:
        """For each history h, the estimate of P(h's observations | h's actions).

        If h's actions were tried k times and h never occurred, the estimate is 1 / (k + 1).
        """
        seen, tried = self.prefixes.seen(histories), self.prefixes.tried(histories)
        return np.where(seen > 0, seen / np.maximum(tried, 1), 1 / (tried + 1))

    def _run(self, actions: Ints, batches: Floats, length: int) -> None:
        """Run and count the episodes for some entries whose history and test total `length` steps.

        Entry i has the encoded actions `actions[i]` and needs `batches[i]` episodes. Entries with
        the same actions share one batch, the largest that any of them needs.
        """
        plans, plan = np.unique(actions, return_inverse=True)
        episodes = np.zeros(len(plans))
        np.maximum.at(episodes, plan, batches)
        episodes = self._within_budget(plans, episodes, length)
        if self.prefixes.resets + episodes.sum() > MAX_RESETS:
            raise OverBudget(
                f"Some histories are too rare to try {self.samples:,} times: that would pass the "
                f"budget of {MAX_RESETS:.0e} resets. Try fewer samples."
            )
        if self.prefixes.sequences > MAX_SEQUENCES:
            raise too_large(f"The episodes have shown over {MAX_SEQUENCES:,} different sequences")
        spelled = spell_actions(self.alphabet, plans, length)
        self.prefixes.add(self._runner.run(spelled, episodes.astype(np.int64)))

    def _within_budget(self, plans: Ints, episodes: Floats, length: int) -> Floats:
        """How many of the requested episodes to run for each plan: all, unless overridden."""
        return episodes


def _episodes_needed(shortfall: Ints, probabilities: Floats) -> Floats:
    """How many episodes to run to get `shortfall` more trials of each entry.

    An episode is a trial only if it produces the entry's history, and `probabilities` has the
    chance of that. The result is in floats, since integers could overflow.
    """
    batches: Floats = np.ceil(
        (shortfall + MARGIN * np.sqrt(shortfall * (1 - probabilities))) / probabilities
    )
    return batches


def _check_size(rows: int, columns: int) -> None:
    if max(rows, columns) > MAX_SIDE or rows * columns > MAX_ENTRIES:
        raise too_large(f"Z would be at least {rows:,} × {columns:,}")
