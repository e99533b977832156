"""A POMDP, held as the counts that its probabilities are proportional to."""

from dataclasses import dataclass
from itertools import chain

import numpy as np
from scipy.special import xlogy

from psrviz.arrays import Floats, Ints
from psrviz.data.episodes import split_rewards
from psrviz.learning.hidden.likelihood import Tables, normalised
from psrviz.systems.sequences import Alphabet
from psrviz.systems.system import System

PRIOR = 0.25
"""A pseudo-count, shared out over each row, so that the model never rules a step out."""


@dataclass(frozen=True)
class HiddenModel:
    """Each table holds expected counts. `probabilities` adds the prior and normalises them."""

    start: Floats
    transitions: Floats
    """[a, from, to]."""
    emissions: Floats
    """[a, to, o]. There is one table for all actions if what is seen depends on the state alone."""
    rewards: Floats | None = None
    """[a, from, reward], if the reward comes from the state left. `emissions` is then of the rest
    of the observation."""
    log_likelihood: float = -np.inf
    converged: bool = False

    @classmethod
    def of(cls, tables: Tables, log_likelihood: float = -np.inf) -> "HiddenModel":
        start, transitions, emissions, *rewards = tables
        return cls(start, transitions, emissions, next(iter(rewards), None), log_likelihood)

    @property
    def size(self) -> int:
        return len(self.start)

    @property
    def tables(self) -> Tables:
        tables = self.start, self.transitions, self.emissions, self.rewards
        return [table for table in tables if table is not None]

    @property
    def priors(self) -> list[float]:
        return [PRIOR / table.shape[-1] for table in self.tables]

    @property
    def parameters(self) -> int:
        return sum(table.size - table[..., 0].size for table in self.tables[1:])

    @property
    def visits(self) -> Floats:
        """[state]: how often each was entered."""
        return self.emissions.sum(axis=(0, 2))

    def probabilities(self) -> list[Floats]:
        return normalised([t + p for t, p in zip(self.tables, self.priors, strict=True)])

    def system(self, alphabet: Alphabet) -> System:
        start, transitions, emissions, *rewards = self.probabilities()
        operators = transitions[:, None] * emissions.swapaxes(1, 2)[:, :, None]
        if rewards:
            seen, paid = split_rewards(alphabet)
            operators = operators[:, seen] * rewards[0].swapaxes(1, 2)[:, paid, :, None]
            operators /= operators.sum(axis=(1, 3), keepdims=True)  # not every pair has a name
        return System(alphabet, start, operators)

    def mapped(self, shares: Floats) -> "HiddenModel":
        """With each state's counts handed to new states by `shares`, as [old, new]."""
        transitions = shares.T @ self.transitions @ shares
        shown = (shares.T @ table for table in self.tables[2:])
        return HiddenModel.of([self.start @ shares, transitions, *shown])

    def split(self, states: Ints, rng: np.random.Generator) -> "HiddenModel":
        """With a copy of each of these states, and noise on every count to tell them apart."""
        shares = np.eye(self.size)[:, np.append(np.arange(self.size), states)]
        halves = self.mapped(shares / shares.sum(axis=1, keepdims=True))
        return HiddenModel.of([t * rng.gamma(2, 0.5, t.shape) for t in halves.tables])

    def merged(self, kept: int, dropped: int) -> "HiddenModel":
        shares = np.eye(self.size)
        shares[dropped, kept] = 1
        return self.mapped(np.delete(shares, dropped, axis=1))

    def similar_pairs(self) -> list[tuple[int, int]]:
        """Every pair of states, by how little the likelihood of the counts loses if they merge."""
        first, second = np.triu_indices(self.size, 1)
        losses = np.zeros(len(first))
        for rows in chain(*self.tables[1:]):
            losses += pooling_losses(rows, first, second)
        order = np.argsort(losses, kind="stable")
        return list(zip(first[order].tolist(), second[order].tolist(), strict=True))


def pooling_losses(counts: Floats, first: Ints, second: Ints) -> Floats:
    """The log-likelihood that is lost if each pair of rows has to share one distribution."""
    own = _log_likelihoods(counts)
    return own[first] + own[second] - _log_likelihoods(counts[first] + counts[second])


def _log_likelihoods(counts: Floats) -> Floats:
    """Of each row of counts, under its own frequencies."""
    totals = counts.sum(axis=-1)
    return xlogy(counts, counts).sum(axis=-1) - xlogy(totals, totals)
