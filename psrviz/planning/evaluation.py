"""A policy's discounted return in a world, with the policy's own filter choosing the actions.

A *situation* is the world's belief together with the agent's state. Its return is written as a
guess, which is linear in the belief, plus the discounted sum of the guess's Bellman errors from
there on. That is an identity for any guess. Each error is an expectation over all the next
observations, however rare, so a rare and costly event is counted even if it is never sampled.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import sparse

from psrviz.arrays import Floats, Ints, groups
from psrviz.planning.beliefs import BeliefModel
from psrviz.planning.model import Fingerprints, Model, discounted_sums
from psrviz.planning.pairing import Pairing

MAX_SITUATIONS = 3_000
"""The return is exact if the agent can meet at most this many situations, and one more for each
state of the world."""

SAME_SITUATION_DIGITS = 9
"""Situations that agree to this many digits are one."""

EXACT_TAIL, SAMPLED_TAIL = 1e-14, 1e-4
"""Steps are followed until the discount has fallen to this. The guess stands for the rest."""

REPLICATES, MAX_BATCHES = 16, 10
"""Sampling goes in batches of so many independent replicates."""

PRECISION, LARGE_PRECISION, LARGE = 0.002, 0.005, 30
"""Batches are added until the standard error is this share of the return. In a world of more than
LARGE states they are slow, so less precision is asked for."""

FEWEST_BRANCHES, MOST_BRANCHES, STEP_WORK = 3, 100, 3e8
"""A replicate follows as many histories as fit STEP_WORK multiplications a step, within these
limits. It follows fewer as the discount makes them matter less."""

RARE_SHARE = 0.2
"""This share of the sample is spread by the square root of each history's probability, so that
rare histories are followed far more often than they happen."""

LEAST_ERROR = 1e-4
"""The least standard error of a sampled return, as a share of the return's size. Replicates that
all agree may still have missed the same history, so they do not prove it exact."""

GUESS_HORIZONS = 12
"""The guess is swept for so many horizons, 1 / (1 − γ), which gives it about five digits."""


@dataclass(frozen=True)
class Return:
    """An expected discounted return from the start."""

    value: float
    standard_error: float = 0.0
    """0 if every history was followed, so that the value is exact."""


class _Situations(NamedTuple):
    beliefs: Floats
    states: Floats
    vectors: Ints
    """The index of the policy's best vector at each state."""
    guesses: Floats

    def take(self, rows: Ints) -> "_Situations":
        beliefs, states, vectors, guesses = self
        return _Situations(beliefs[rows], states[rows], vectors[rows], guesses[rows])


class _Step(NamedTuple):
    """One step from some situations."""

    rewards: Floats
    errors: Floats
    """The reward, plus the discounted expectation of the next guess, minus this guess."""
    parents: Ints
    probabilities: Floats
    children: _Situations


def random_return(world: Model, discount: float) -> Return:
    """The exact return of uniformly random actions."""
    return _open_loop_return(world, np.arange(world.action_count), discount)


def estimates(
    pairing: Pairing, discount: float, seed: int, guess: Floats | None = None
) -> Iterator[Return]:
    """Ever better estimates of the policy's return. The last is exact, or precise enough.

    `guess` is [vector, state of the world]: about what the agent earns while each vector is best.
    """
    policy, world = pairing.policy, pairing.world
    if isinstance(world, BeliefModel) and len(actions := np.unique(policy.actions)) == 1:
        yield _open_loop_return(world, pairing.actions[actions], discount)
        return
    if guess is None:
        guess = policy.vectors if policy.model is world else _controller_values(pairing, discount)
    judge = _Judge(pairing, guess, discount)
    if (exact := judge.exact_return()) is not None:
        yield Return(exact)
        return
    rng, returns = np.random.default_rng(seed), np.zeros(0)
    for _ in range(MAX_BATCHES):
        batch, size = judge.sampled_returns(rng)
        returns = np.append(returns, batch)
        error = max(returns.std(ddof=1) / np.sqrt(len(returns)), LEAST_ERROR * size)
        yield Return(float(returns.mean()), float(error))
        if error <= (LARGE_PRECISION if world.size > LARGE else PRECISION) * size:
            return


def _open_loop_return(world: Model, actions: Ints, discount: float) -> Return:
    """The return of choosing uniformly among these actions, whatever is seen."""
    transitions = sum(map(world.transitions, actions.tolist())) / len(actions)
    values = discounted_sums(transitions, world.rewards[actions].mean(axis=0), discount)
    return Return(float(world.first.probabilities @ world.first.states @ values))


def _controller_values(pairing: Pairing, discount: float) -> Floats:
    """[vector, state of the world]: the values of a finite controller that imitates the policy.

    It has a node for each vector, and moves as the agent would from a state where that is best.
    """
    policy, world = pairing.policy, pairing.world
    shape = len(policy.vectors), len(world.alphabet.observations)
    nodes, seen = np.indices(shape).reshape(2, -1)
    clear = pairing.is_clear(policy.points[nodes], policy.actions[nodes], seen)
    following, own = nodes.copy(), nodes[clear]
    following[clear] = policy.best(
        pairing.advance(policy.points[own], policy.actions[own], seen[clear])
    )
    by_action = [
        (action, rows, following.reshape(shape)[rows])
        for action, rows in groups(pairing.actions[policy.actions])
    ]
    values = np.zeros((len(policy.vectors), world.size))
    for _ in range(round(GUESS_HORIZONS / (1 - discount))):
        for action, rows, onward in by_action:
            values[rows] = world.rewards[action] + discount * world.pulled_back(
                action, values, onward
            )
    return values


@dataclass(frozen=True)
class _Judge:
    pairing: Pairing
    guess: Floats
    discount: float

    def exact_return(self) -> float | None:
        """By one sparse linear solve over all the situations, or None if they are too many."""
        world, frontier = self.pairing.world, self._first()
        first_guess = world.first.probabilities @ frontier.guesses
        indices: dict[tuple[complex, complex, int], int] = {}

        def numbered(situations: _Situations) -> tuple[Ints, _Situations]:
            """The index of each situation, and those that are new."""
            known = len(indices)
            keys = zip(*(part.tolist() for part in self._keys(situations)), strict=True)
            found = np.array([indices.setdefault(key, len(indices)) for key in keys], int)
            distinct, rows = np.unique(found, return_index=True)
            return found, situations.take(rows[distinct >= known])

        starts, frontier = numbered(frontier)
        errors, edges, done, factor = [], [], 0, 1.0
        while len(frontier.states) and factor > EXACT_TAIL:
            if len(indices) > MAX_SITUATIONS + world.size:
                return None
            step = self._step(frontier)
            children, frontier = numbered(step.children)
            errors.append(step.errors)
            edges.append((step.probabilities, done + step.parents, children))
            done, factor = done + len(step.errors), factor * self.discount
        probabilities, parents, children = map(np.concatenate, zip(*edges, strict=True))
        chain = sparse.csr_array((probabilities, (parents, children)), shape=(len(indices),) * 2)
        sums = discounted_sums(chain[:done, :done], np.concatenate(errors), self.discount)
        return float(first_guess + world.first.probabilities @ sums[starts])

    def sampled_returns(self, rng: np.random.Generator) -> tuple[Floats, float]:
        """Independent unbiased estimates of the return, and the size of the rewards behind it.

        Each follows the tree of histories. Equal branches merge, and too many are thinned.
        """
        world, first, policy = self.pairing.world, self._first(), self.pairing.policy
        returns = np.full(REPLICATES, world.first.probabilities @ first.guesses)
        rows: Ints
        owners, rows = np.indices((REPLICATES, len(first.states))).reshape(2, -1)
        situations, weights = first.take(rows), world.first.probabilities[rows]
        work = REPLICATES * len(world.alphabet.observations) * (policy.vectors.size + world.size**2)
        branches, factor, size = min(STEP_WORK / work, MOST_BRANCHES), 1.0, 0.0
        while len(owners) and factor > SAMPLED_TAIL:
            rows, weights = _merged(owners, self._keys(situations), weights)
            budget = max(FEWEST_BRANCHES, round(branches * factor**0.5))
            kept, weights = _thinned(owners[rows], weights, situations.guesses[rows], budget, rng)
            owners, step = owners[rows[kept]], self._step(situations.take(rows[kept]))
            returns += factor * np.bincount(owners, weights * step.errors, REPLICATES)
            size += factor * float(weights @ np.abs(step.rewards)) / REPLICATES
            owners, weights = owners[step.parents], weights[step.parents] * step.probabilities
            situations, factor = step.children, factor * self.discount
        sizes = np.abs(world.rewards[world.rewards != 0])
        return returns, max(size, abs(returns.mean())) or float(sizes.min(initial=1))

    def _first(self) -> _Situations:
        return self._situations(self.pairing.world.first.states, self.pairing.first_states())

    def _situations(self, beliefs: Floats, states: Floats) -> _Situations:
        vectors = self.pairing.policy.best(states)
        guesses = np.einsum("nk,nk->n", beliefs, self.guess[vectors])
        return _Situations(beliefs, states, vectors, guesses)

    def _step(self, situations: _Situations) -> _Step:
        pairing, world = self.pairing, self.pairing.world
        choices = pairing.policy.actions[situations.vectors]
        branches = world.branches(situations.beliefs, actions := pairing.actions[choices])
        states = pairing.next_states(situations.states, choices, branches)
        children = self._situations(branches.states, states)
        rewards = world.expected_rewards(situations.beliefs, actions)
        onward = np.bincount(
            branches.parents, branches.probabilities * children.guesses, len(actions)
        )
        errors = rewards + self.discount * onward - situations.guesses
        return _Step(rewards, errors, branches.parents, branches.probabilities, children)

    def _keys(self, situations: _Situations) -> tuple[Fingerprints, Fingerprints, Ints]:
        world, model = self.pairing.world, self.pairing.policy.model
        beliefs = states = world.fingerprints(situations.beliefs, SAME_SITUATION_DIGITS)
        if model is not world:
            states = model.fingerprints(situations.states, SAME_SITUATION_DIGITS)
        return beliefs, states, situations.vectors


def _merged(
    owners: Ints, keys: tuple[Fingerprints, Fingerprints, Ints], weights: Floats
) -> tuple[Ints, Floats]:
    """One row for each distinct situation of each replicate, and its total weight.

    The rows are in order of replicate and then of vector, so similar situations lie together.
    """
    columns = *keys, owners
    order = np.lexsort(columns)
    differs = np.any([np.diff(column[order]) != 0 for column in columns], axis=0)
    starts = np.flatnonzero(np.append(True, differs))
    return order[starts], np.add.reduceat(weights[order], starts)


def _thinned(
    owners: Ints, weights: Floats, guesses: Floats, budget: int, rng: np.random.Generator
) -> tuple[Ints, Floats]:
    """About `budget` rows of each replicate, by systematic sampling, with unbiased weights.

    A branch is the likelier to be kept the more probable it is, and the more it has at stake.
    """
    if len(owners) <= REPLICATES * budget:
        return np.arange(len(owners)), weights

    def shares(amounts: Floats) -> Floats:
        return amounts / np.maximum(np.bincount(owners, amounts), 1e-300)[owners]

    stakes = np.abs(guesses) + np.average(np.abs(guesses), weights=weights + 1e-300) + 1e-100
    priorities = (1 - RARE_SHARE) * shares(weights * stakes) + RARE_SHARE * shares(weights**0.5)
    chances = np.minimum(budget * priorities, 1)
    totals = chances.cumsum() + rng.random(REPLICATES)[owners]
    kept = np.flatnonzero(np.floor(totals) > np.floor(totals - chances))
    return kept, weights[kept] / chances[kept]
