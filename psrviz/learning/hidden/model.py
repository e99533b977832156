"""A POMDP that is being fitted, held as expected counts, and the ways to split and merge states."""

from dataclasses import dataclass
from itertools import chain

import numpy as np
from scipy.special import xlogy

from psrviz.arrays import Floats, Ints
from psrviz.data.episodes import split_rewards
from psrviz.learning.hidden.likelihood import Tables, normalised
from psrviz.systems.sequences import Alphabet
from psrviz.systems.system import System

PSEUDO_COUNT = 0.25
"""The total added to each row of counts, shared evenly by its entries, so that no step is ruled
out."""

SPLIT_SHAPE = 2
"""The shape of the gamma noise, of mean 1, that multiplies every count when states are split."""


@dataclass(frozen=True)
class HiddenModel:
    """A POMDP whose tables hold expected counts.

    `probabilities` smooths and normalises the counts. Each field's description gives the
    probability that its table then becomes.
    """

    start: Floats
    """[s]: P(s) at the start."""
    transitions: Floats
    """[a, s, s']: P(s' | s, a)."""
    emissions: Floats
    """[a, s', o]: P(o | a, s'). The first axis has length 1 if the action makes no difference."""
    rewards: Floats | None = None
    """[a, s, r]: P(r | s, a), for a reward that depends on the state before the step. If there is
    such a table, the o of `emissions` is the observation without its reward."""
    log_likelihood: float = -np.inf
    """In nats, from the E step that gave these counts. It is -inf if none was recorded."""
    converged: bool = False
    """Whether L-BFGS fitted this model and stopped before its budget of passes ran out."""

    @classmethod
    def of(cls, tables: Tables, log_likelihood: float = -np.inf) -> "HiddenModel":
        """Build a model from its start, transitions, emissions and, optionally, rewards."""
        start, transitions, emissions, *rewards = tables
        return cls(start, transitions, emissions, next(iter(rewards), None), log_likelihood)

    @property
    def size(self) -> int:
        """The number of hidden states."""
        return len(self.start)

    @property
    def tables(self) -> Tables:
        """The start, the transitions, the emissions, and the rewards if there are any."""
        tables = self.start, self.transitions, self.emissions, self.rewards
        return [table for table in tables if table is not None]

    @property
    def outputs(self) -> Tables:
        """The emissions, and the rewards if there are any."""
        return [self.emissions] if self.rewards is None else [self.emissions, self.rewards]

    @property
    def priors(self) -> list[float]:
        """For each table, the pseudo-count of one entry."""
        return [PSEUDO_COUNT / table.shape[-1] for table in self.tables]

    @property
    def parameters(self) -> int:
        """The number of free parameters, leaving out the start."""
        return sum(t.size - t[..., 0].size for t in (self.transitions, *self.outputs))

    @property
    def visits(self) -> Floats:
        """[state]: the expected number of observed steps that entered each state."""
        return self.emissions.sum(axis=(0, 2))

    def probabilities(self) -> list[Floats]:
        """The `tables` with their pseudo-counts added and each row normalised."""
        return normalised([t + p for t, p in zip(self.tables, self.priors, strict=True)])

    def system(self, alphabet: Alphabet) -> System:
        """The model as a `System`, with one operator for each action and observation."""
        start, transitions, emissions, *rewards = self.probabilities()
        operators = transitions[:, None] * emissions.swapaxes(1, 2)[:, :, None]
        if rewards:
            symbol_of, reward_of = split_rewards(alphabet)
            operators = operators[:, symbol_of] * rewards[0].swapaxes(1, 2)[:, reward_of, :, None]
            # The alphabet lacks any pair of symbol and reward that the log never had, so the
            # probabilities of the remaining pairs are rescaled to sum to 1.
            operators /= operators.sum(axis=(1, 3), keepdims=True)
        return System(alphabet, start, operators)

    def mapped(self, shares: Floats) -> "HiddenModel":
        """The model with new states. State j gets `shares[i, j]` times old state i's counts."""
        transitions = shares.T @ self.transitions @ shares
        outputs = (shares.T @ table for table in self.outputs)
        return HiddenModel.of([self.start @ shares, transitions, *outputs])

    def split(self, states: Ints, rng: np.random.Generator) -> "HiddenModel":
        """The model with each of `states` duplicated. Noise lets EM pull the copies apart."""
        shares = np.eye(self.size)[:, np.append(np.arange(self.size), states)]
        halves = self.mapped(shares / shares.sum(axis=1, keepdims=True))
        noisy = [t * rng.gamma(SPLIT_SHAPE, 1 / SPLIT_SHAPE, t.shape) for t in halves.tables]
        return HiddenModel.of(noisy)

    def merged(self, kept: int, dropped: int) -> "HiddenModel":
        """The model with state `dropped` removed and its counts added to state `kept`."""
        shares = np.eye(self.size)
        shares[dropped, kept] = 1
        return self.mapped(np.delete(shares, dropped, axis=1))

    def similar_pairs(self) -> list[tuple[int, int]]:
        """Every pair of states, starting with the pair whose merger loses the least likelihood.

        The loss is estimated from the expected counts, with no pass over the log, as in Stolcke
        and Omohundro (1993), "Hidden Markov model induction by Bayesian model merging".
        """
        first, second = np.triu_indices(self.size, 1)
        losses = np.zeros(len(first))
        for rows in chain(self.transitions, *self.outputs):
            losses += pooling_losses(rows, first, second)
        order = np.argsort(losses, kind="stable")
        return list(zip(first[order].tolist(), second[order].tolist(), strict=True))


def pooling_losses(counts: Floats, first: Ints, second: Ints) -> Floats:
    """For each i, the log-likelihood lost by pooling rows `first[i]` and `second[i]` of counts."""
    separate = _log_likelihoods(counts)
    return separate[first] + separate[second] - _log_likelihoods(counts[first] + counts[second])


def _log_likelihoods(counts: Floats) -> Floats:
    """The log-likelihood of each row of counts under that row's own frequencies."""
    totals = counts.sum(axis=-1)
    return xlogy(counts, counts).sum(axis=-1) - xlogy(totals, totals)
