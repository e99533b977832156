"""Samples episodes from a model. The learner sees only their counts, and never the model itself.

Episodes are not run one by one. All those that have had the same steps so far are divided among the
next observations by one multinomial draw. So the cost depends on the number of different sequences,
and not on the number of episodes.
"""

from typing import Any

import numpy as np

from psrviz.arrays import Floats, Ints, groups
from psrviz.data.reset.codes import extend_keys
from psrviz.data.reset.prefixes import Tally
from psrviz.errors import OverBudget
from psrviz.systems.sequences import Seq
from psrviz.systems.system import System

MAX_NUMBERS = 20_000_000
"""The most entries in any one array of the sampler. An array of this size takes 160 MB."""

MAX_BRANCHES = 2_000_000
"""The most branches in one batch, where a branch is the episodes of one plan that have had the same
steps so far. This bounds the batch's time and memory."""


class Sampler:
    """Runs batches of episodes on a system, each from the start state."""

    def __init__(self, system: System, rng: np.random.Generator) -> None:
        self.alphabet = system.alphabet
        self._system = system
        self._rng = rng

    def run(self, plans: Ints, episodes: Ints) -> list[Tally]:
        """Run `episodes[i]` episodes with the actions `plans[i]`, and count every prefix."""
        n_actions, n_observations = self.alphabet.shape
        _check_numbers(n_actions * n_observations * self._system.size)
        # A *branch* is the episodes of one plan that have had the same steps so far. For each
        # branch, `plan` indexes `plans`, `sequence` indexes `keys` and `states`, and `counts` is
        # its number of episodes. A *fork* is a pair of a sequence and a next action. Branches of
        # several plans may share a fork, whose observation probabilities are computed only once.
        plan, sequence, counts = np.arange(len(plans)), np.zeros(len(plans), int), episodes
        keys: Ints = np.zeros(1, np.int64)
        states = self._start()
        tallies = [Tally(keys, episodes.sum(keepdims=True))]
        for time, actions in enumerate(plans.T):
            _check_numbers(len(plan) * n_observations)
            forks, fork = np.unique(sequence * n_actions + actions[plan], return_inverse=True)
            parents, a = np.divmod(forks, n_actions)
            probabilities = self._probabilities(states, parents, a)
            drawn = self._split(counts, probabilities, fork)
            if np.count_nonzero(drawn) > MAX_BRANCHES:
                raise too_large(f"One batch of episodes went more than {MAX_BRANCHES:,} ways")
            branch, o = np.nonzero(drawn)
            plan, fork, counts = plan[branch], fork[branch], drawn[branch, o]
            reached = extend_keys(self.alphabet, keys[parents[fork]], time, a[fork], o)
            keys, first, sequence = np.unique(reached, return_index=True, return_inverse=True)
            totals = np.zeros(len(keys), np.int64)
            np.add.at(totals, sequence, counts)
            tallies.append(Tally(keys, totals))
            if time + 1 < plans.shape[1]:
                fork, o = fork[first], o[first]
                steps = a[fork] * n_observations + o
                states = self._advance(states, parents[fork], steps, probabilities[fork, o])
        return tallies

    def _start(self) -> Any:
        """The initial `states`: one state, for the empty sequence."""
        return self._system.start[None]

    def _probabilities(self, states: Any, parents: Ints, actions: Ints) -> Floats:
        """[i, o]: the probability of observing o after `actions[i]` in `states[parents[i]]`.

        Probabilities at or below `system.floor` count as impossible, and are set to 0.
        """
        probabilities = np.empty((len(actions), len(self.alphabet.observations)))
        for a in np.unique(actions):
            has_action = actions == a
            probabilities[has_action] = states[parents[has_action]] @ self._system.one_step[a].T
        return np.where(probabilities > self._system.floor, probabilities, 0)

    def _split(self, counts: Ints, probabilities: Floats, fork: Ints) -> Ints:
        """[branch, o]: divide each branch's episodes at random among the next observations.

        Branch i has `counts[i]` episodes and the distribution `probabilities[fork[i]]`. The
        multinomial draw is made as a chain of binomial draws, because NumPy's multinomial gives any
        probability left over by rounding to the last outcome, even if that outcome is impossible.
        """
        rest = np.cumsum(probabilities[:, ::-1], axis=1)[:, ::-1]
        shares = np.divide(probabilities, rest, out=np.zeros_like(probabilities), where=rest > 0)
        drawn = np.empty((len(counts), probabilities.shape[1]), np.int64, order="F")
        for o, share in enumerate(shares.T):
            drawn[:, o] = self._rng.binomial(counts, share[fork])
            counts = counts - drawn[:, o]
        return drawn

    def _advance(self, states: Any, parents: Ints, steps: Ints, probabilities: Floats) -> Any:
        """The updated states: row i is `states[parents[i]]` after the step `steps[i]`.

        `steps` indexes `alphabet.steps`, and `probabilities[i]` is the probability of `steps[i]`
        from its parent state.
        """
        _check_numbers(len(steps) * self._system.size)
        advanced = np.empty((len(steps), self._system.size))
        for step, rows in groups(steps):
            operator = self._system.operators[self.alphabet.steps[step]]
            advanced[rows] = states[parents[rows]] @ operator
        return advanced / probabilities[:, None]


class FunctionSampler(Sampler):
    """A sampler for a `FunctionSystem`, in which each state is the history itself."""

    def _start(self) -> list[Seq]:
        return [()]

    def _probabilities(self, states: Any, parents: Ints, actions: Ints) -> Floats:
        answers = self._system.next_step(self._system.states_after(states))[parents, actions]
        return np.where(answers > self._system.floor, answers, 0)

    def _advance(self, states: Any, parents: Ints, steps: Ints, probabilities: Floats) -> list[Seq]:
        pairs = zip(parents.tolist(), steps.tolist(), strict=True)
        return [(*states[i], self.alphabet.steps[step]) for i, step in pairs]


def too_large(finding: str) -> OverBudget:
    """The error to raise when sampling exceeds a size limit. `finding` opens the message."""
    return OverBudget(
        f"{finding}, which is past the budget. The model is too large to sample, or too low a "
        "cutoff has let the rank run away."
    )


def _check_numbers(numbers: int) -> None:
    if numbers > MAX_NUMBERS:
        raise too_large(f"Following the episodes would take more than {MAX_NUMBERS:,} numbers")
