"""A policy's discounted return in a world, with the policy's own filter choosing the actions."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count

import numpy as np

from psrviz.arrays import Floats, Ints
from psrviz.errors import InputError, quoted, suggestion
from psrviz.planning.model import Fingerprints, Model, fingerprints
from psrviz.planning.value_iteration import Policy
from psrviz.systems.sequences import Alphabet

REPLICATES, BRANCHES, FEWEST_BRANCHES = 8, 1_000, 20
"""Each replicate follows this many histories, and fewer as the discount makes them matter less."""
MAX_BATCHES, PRECISION = 40, 0.002
"""Replicates are added until the standard error is this share of the return."""
LARGE, LARGE_PRECISION = 30, 0.005
"""With more states than this, replicates are slow, so less precision is asked for."""
EXACT_TAIL, SAMPLED_TAIL = 1e-8, 1e-4
"""Steps are followed until the discount has fallen to this."""


@dataclass(frozen=True)
class Return:
    """An expected discounted return from the start."""

    value: float
    standard_error: float = 0.0
    """0 if every history was followed, so that the value is exact."""


@dataclass(frozen=True)
class Agent:
    """A policy in a world whose actions and observations may be numbered differently."""

    policy: Policy
    actions: Ints
    """For each of the policy's actions, the world's."""
    observations: Ints
    """For each of the world's observations, the policy's; -1 if it has never seen that one."""

    @classmethod
    def of(cls, policy: Policy, world: Model) -> "Agent":
        own, other = policy.model.alphabet, world.alphabet
        check_names(own, other)
        known = {name: o for o, name in enumerate(own.observations)}
        return cls(
            policy,
            np.array([other.actions.index(name) for name in own.actions]),
            np.array([known.get(name, -1) for name in other.observations]),
        )

    def advance(self, states: Floats, choices: Ints, seen: Ints) -> Floats:
        """The states after its own choices. An unknown observation starts the filter again."""
        model, observations = self.policy.model, self.observations[seen]
        advanced = model.advance(states, choices, observations.clip(0))
        advanced[observations < 0] = model.start
        return advanced


def check_names(own: Alphabet, world: Alphabet) -> None:
    """Refuse a PSR with an action or an observation that the world does not have."""
    for kind, names, known in (
        ("action", own.actions, world.actions),
        ("observation", own.observations, world.observations),
    ):
        if stray := [name for name in names if name not in known]:
            raise InputError(
                f"The PSR has the {kind} {quoted(stray[0])}, but the domain does not. "
                f"{suggestion(stray[0], known)}"
            )


def random_return(world: Model, discount: float) -> Return:
    """Of uniformly random actions, by one linear solve."""
    moves = np.eye(world.size) - discount * world.operators.sum(axis=1).mean(axis=0)
    return Return(float(world.start @ np.linalg.solve(moves, world.rewards.mean(axis=0))))


def estimates(world: Model, policy: Policy, discount: float, seed: int) -> Iterator[Return]:
    """Ever better estimates of the policy's return. The last is exact, or precise enough."""
    agent, rng, returns = Agent.of(policy, world), np.random.default_rng(seed), np.zeros(0)
    for _ in range(MAX_BATCHES):
        batch, exact = _replicates(world, agent, discount, rng)
        returns = np.append(returns, batch)
        error = 0.0 if exact else float(returns.std(ddof=1) / np.sqrt(len(returns)))
        yield Return(float(returns.mean()), error)
        if error <= (LARGE_PRECISION if world.size > LARGE else PRECISION) * abs(returns.mean()):
            return


def _replicates(
    world: Model, agent: Agent, discount: float, rng: np.random.Generator
) -> tuple[Floats, bool]:
    """Independent unbiased estimates of the return, and whether they are exact.

    Each follows the tree of histories. A branch holds the world's belief, which gives the expected
    reward, and the agent's state. Equal branches merge, and too many are thinned by sampling.
    """
    beliefs = np.tile(world.start, (REPLICATES, 1))
    states = np.tile(agent.policy.model.start, (REPLICATES, 1))
    owners, weights = np.arange(REPLICATES), np.ones(REPLICATES)
    returns, exact = np.zeros(REPLICATES), True
    for time in count():
        choices = agent.policy.act(states)
        actions, factor = agent.actions[choices], discount**time
        rewards = weights * world.expected_rewards(beliefs, actions)
        returns += factor * np.bincount(owners, rewards)
        if factor <= (EXACT_TAIL if exact else SAMPLED_TAIL):
            break
        probabilities = world.probabilities(beliefs, actions)
        rows, seen = np.nonzero(probabilities)
        owners, weights = owners[rows], weights[rows] * probabilities[rows, seen]
        budget = BRANCHES if exact else max(FEWEST_BRANCHES, round(BRANCHES * factor))
        if len(rows) > REPLICATES * budget:
            # Similar branches lie together, so that the sample is stratified.
            values = agent.policy.values(states)
            order = np.lexsort((values[rows], seen, actions[rows], owners))
            picks, weights = _thinned(weights[order], budget, rng)
            kept = order[picks]
            rows, seen, owners, exact = rows[kept], seen[kept], owners[kept], False
        beliefs = world.advance(beliefs[rows], actions[rows], seen)
        states = agent.advance(states[rows], choices[rows], seen)
        keys = fingerprints(np.hstack([beliefs, states]), 9)
        first, weights = _merged(owners, keys, weights)
        beliefs, states, owners = beliefs[first], states[first], owners[first]
    return returns, exact


def _thinned(weights: Floats, budget: int, rng: np.random.Generator) -> tuple[Ints, Floats]:
    """Systematic resampling. The replicates lie in order, and each has a total weight of 1."""
    offsets = np.repeat(rng.random(REPLICATES), budget)
    positions = (np.arange(REPLICATES * budget) + offsets) / budget
    picks = np.searchsorted(weights.cumsum(), positions).clip(max=len(weights) - 1)
    kept, times = np.unique(picks, return_counts=True)
    return kept, times / budget


def _merged(owners: Ints, keys: Fingerprints, weights: Floats) -> tuple[Ints, Floats]:
    """One branch for each key of each replicate, in the replicates' order; and its weight."""
    order = np.lexsort((keys.imag, keys.real, owners))
    differs = (np.diff(keys[order]) != 0) | (np.diff(owners[order]) != 0)
    starts = np.flatnonzero(np.append(True, differs))
    return order[starts], np.add.reduceat(weights[order], starts)
