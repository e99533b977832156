"""Measuring the discounted return that a policy earns in a world.

The agent tracks its state with the policy's model, which may differ from the world. A *situation*
is the world's belief together with the agent's state. The *guess* is a rough value for each
situation. It is stored as one row of values over the world's states for each of the policy's
α-vectors. A situation's guess is its belief times the row of the agent's best α-vector.

For any guess, the return equals the guess at the start plus the expected discounted sum of the
guess's Bellman errors. Each error is an expectation over all the next observations, however rare,
so a rare and costly event is counted even if it is never sampled.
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
"""The return is computed exactly if the number of reachable situations is at most this limit plus
the number of the world's states. Otherwise the return is sampled."""

SAME_SITUATION_DIGITS = 9
"""Situations that agree to this many digits are treated as equal."""

EXACT_TAIL, SAMPLED_TAIL = 1e-14, 1e-4
"""Exact and sampled evaluation follow histories until γ^t has fallen to these values. The rest of
the return is estimated by the guess, which the module's docstring defines."""

REPLICATES, MAX_BATCHES = 16, 10
"""The number of replicates in a batch, and the most batches. A replicate is one independent sampled
estimate of the return."""

PRECISION, LARGE_PRECISION, LARGE = 0.002, 0.005, 30
"""Batches are added until the standard error is at most the fraction PRECISION of the return's
scale, which `_Judge.sampled_returns` defines. In a world with more than LARGE states, batches are
slow, so LARGE_PRECISION applies instead."""

FEWEST_BRANCHES, MOST_BRANCHES, STEP_WORK = 3, 100, 3e8
"""A replicate follows several histories at once. Their number is chosen so that one step of a batch
costs about STEP_WORK multiplications, but is kept between FEWEST_BRANCHES and MOST_BRANCHES. Fewer
histories are followed at later steps, since the discount makes those steps less important."""

RARE_SHARE = 0.2
"""When a replicate picks the histories to keep following, this fraction of its picks is made in
proportion to the square root of each history's probability. Rare histories are thus followed far
more often than they happen."""

LEAST_ERROR = 1e-4
"""The least standard error reported for a sampled return, as a fraction of the return's size.
Replicates that all agree may all have missed the same history, so agreement does not prove that the
return is exact."""

GUESS_HORIZONS = 12
"""`_controller_values` runs GUESS_HORIZONS / (1 − γ) sweeps, so that its values converge to about
five digits."""


@dataclass(frozen=True)
class Return:
    """An expected discounted return from the start."""

    value: float
    standard_error: float = 0.0
    """0 if every history was followed, so that the value is exact."""


class _Situations(NamedTuple):
    """Situations as parallel arrays: the world's `beliefs` and the agent's `states`."""

    beliefs: Floats
    states: Floats
    vectors: Ints
    """The index of the policy's best vector at each state."""
    guesses: Floats
    """The guessed return from each situation."""

    def take(self, rows: Ints) -> "_Situations":
        beliefs, states, vectors, guesses = self
        return _Situations(beliefs[rows], states[rows], vectors[rows], guesses[rows])


class _Step(NamedTuple):
    """The result of taking the policy's action in each of some situations.

    `rewards` and `errors` have a row for each situation. The other fields have a row for each
    branch, as in `Branches`.
    """

    rewards: Floats
    errors: Floats
    """The Bellman errors: the reward, plus γ × the expected next guess, minus the current guess."""
    parents: Ints
    probabilities: Floats
    children: _Situations


def random_return(world: Model, discount: float) -> Return:
    """The exact return of uniformly random actions."""
    return _open_loop_return(world, np.arange(world.action_count), discount)


def estimates(
    pairing: Pairing, discount: float, seed: int, guess: Floats | None = None
) -> Iterator[Return]:
    """Yield increasingly precise estimates of the policy's return in the pairing's world.

    The last estimate is exact, or meets the target precision, or has used MAX_BATCHES batches.

    `guess[vector, state of the world]` is roughly the return from that state when that vector is
    the agent's best. A good guess reduces the sampling error. By default it is derived from the
    policy.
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
        batch, scale = judge.sampled_returns(rng)
        returns = np.append(returns, batch)
        error = max(returns.std(ddof=1) / np.sqrt(len(returns)), LEAST_ERROR * scale)
        yield Return(float(returns.mean()), float(error))
        if error <= (LARGE_PRECISION if world.size > LARGE else PRECISION) * scale:
            return


def _open_loop_return(world: Model, actions: Ints, discount: float) -> Return:
    """Return the exact value of choosing uniformly among `actions`, ignoring all observations."""
    transitions = sum(map(world.transitions, actions.tolist())) / len(actions)
    values = discounted_sums(transitions, world.rewards[actions].mean(axis=0), discount)
    return Return(float(world.first.probabilities @ world.first.states @ values))


def _controller_values(pairing: Pairing, discount: float) -> Floats:
    """Return the values [vector, state of the world] of a controller that imitates the policy.

    The controller has one node for each α-vector, and takes that vector's action. To find the next
    node, the vector's state in `policy.points` is updated with the action and the observation, and
    the best vector at the new state is chosen. If the ordinary update does not apply (see
    `Pairing.is_clear`), the controller stays at its node.
    """
    policy, world = pairing.policy, pairing.world
    shape = len(policy.vectors), len(world.alphabet.observations)
    nodes, observations = np.indices(shape).reshape(2, -1)
    clear = pairing.is_clear(policy.points[nodes], policy.actions[nodes], observations)
    following, clear_nodes = nodes.copy(), nodes[clear]
    following[clear] = policy.best(
        pairing.advance(
            policy.points[clear_nodes], policy.actions[clear_nodes], observations[clear]
        )
    )
    by_action = [
        (action, rows, following.reshape(shape)[rows])
        for action, rows in groups(pairing.actions[policy.actions])
    ]
    values = np.zeros((len(policy.vectors), world.size))
    for _ in range(round(GUESS_HORIZONS / (1 - discount))):
        for action, rows, next_nodes in by_action:
            values[rows] = world.rewards[action] + discount * world.pulled_back(
                action, values, next_nodes
            )
    return values


@dataclass(frozen=True)
class _Judge:
    """Computes a policy's return, exactly or by sampling, from the Bellman errors of `guess`."""

    pairing: Pairing
    guess: Floats
    discount: float

    def exact_return(self) -> float | None:
        """Compute the return by one sparse solve, or give None if there are too many situations."""
        world, frontier = self.pairing.world, self._first()
        first_guess = world.first.probabilities @ frontier.guesses
        indices: dict[tuple[complex, complex, int], int] = {}

        def numbered(situations: _Situations) -> tuple[Ints, _Situations]:
            """Return the index of each situation, and the situations that were not yet indexed."""
            old_count = len(indices)
            keys = zip(*(part.tolist() for part in self._keys(situations)), strict=True)
            numbers = np.array([indices.setdefault(key, len(indices)) for key in keys], int)
            distinct, rows = np.unique(numbers, return_index=True)
            return numbers, situations.take(rows[distinct >= old_count])

        starts, frontier = numbered(frontier)
        errors, edges, expanded, discount_power = [], [], 0, 1.0
        while len(frontier.states) and discount_power > EXACT_TAIL:
            if len(indices) > MAX_SITUATIONS + world.size:
                return None
            step = self._step(frontier)
            children, frontier = numbered(step.children)
            errors.append(step.errors)
            edges.append((step.probabilities, expanded + step.parents, children))
            expanded, discount_power = expanded + len(step.errors), discount_power * self.discount
        probabilities, parents, children = map(np.concatenate, zip(*edges, strict=True))
        chain = sparse.csr_array((probabilities, (parents, children)), shape=(len(indices),) * 2)
        sums = discounted_sums(chain[:expanded, :expanded], np.concatenate(errors), self.discount)
        return float(first_guess + world.first.probabilities @ sums[starts])

    def sampled_returns(self, rng: np.random.Generator) -> tuple[Floats, float]:
        """Return REPLICATES independent unbiased estimates of the return, and a scale for errors.

        Each replicate follows the tree of histories. At every step, branches in the same situation
        are merged, and a random subset is kept if there are too many.

        The scale is the discounted sum of the absolute rewards, or the magnitude of the mean
        estimate if that is larger. If both are 0, it is the world's smallest non-zero |reward|,
        capped at 1.
        """
        world, first, policy = self.pairing.world, self._first(), self.pairing.policy
        returns = np.full(REPLICATES, world.first.probabilities @ first.guesses)
        rows: Ints
        replicates, rows = np.indices((REPLICATES, len(first.states))).reshape(2, -1)
        situations, weights = first.take(rows), world.first.probabilities[rows]
        work = REPLICATES * len(world.alphabet.observations) * (policy.vectors.size + world.size**2)
        branch_limit, discount_power, scale = min(STEP_WORK / work, MOST_BRANCHES), 1.0, 0.0
        while len(replicates) and discount_power > SAMPLED_TAIL:
            rows, weights = _merged(replicates, self._keys(situations), weights)
            budget = max(FEWEST_BRANCHES, round(branch_limit * discount_power**0.5))
            kept, weights = _thinned(
                replicates[rows], weights, situations.guesses[rows], budget, rng
            )
            replicates, step = replicates[rows[kept]], self._step(situations.take(rows[kept]))
            returns += discount_power * np.bincount(replicates, weights * step.errors, REPLICATES)
            scale += discount_power * float(weights @ np.abs(step.rewards)) / REPLICATES
            replicates, weights = (
                replicates[step.parents],
                weights[step.parents] * step.probabilities,
            )
            situations, discount_power = step.children, discount_power * self.discount
        magnitudes = np.abs(world.rewards[world.rewards != 0])
        return returns, max(scale, abs(returns.mean())) or float(magnitudes.min(initial=1))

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
        next_guesses = np.bincount(
            branches.parents, branches.probabilities * children.guesses, len(actions)
        )
        errors = rewards + self.discount * next_guesses - situations.guesses
        return _Step(rewards, errors, branches.parents, branches.probabilities, children)

    def _keys(self, situations: _Situations) -> tuple[Fingerprints, Fingerprints, Ints]:
        """Return the keys that identify each situation: (belief, agent's state, best vector)."""
        world, model = self.pairing.world, self.pairing.policy.model
        beliefs = states = world.fingerprints(situations.beliefs, SAME_SITUATION_DIGITS)
        if model is not world:
            states = model.fingerprints(situations.states, SAME_SITUATION_DIGITS)
        return beliefs, states, situations.vectors


def _merged(
    replicates: Ints, keys: tuple[Fingerprints, Fingerprints, Ints], weights: Floats
) -> tuple[Ints, Floats]:
    """Merge the rows that have the same replicate and situation, and return (rows, total weights).

    The result is sorted by replicate and then by the agent's best α-vector, so that similar
    situations lie together.
    """
    columns = *keys, replicates
    order = np.lexsort(columns)
    differs = np.any([np.diff(column[order]) != 0 for column in columns], axis=0)
    starts = np.flatnonzero(np.append(True, differs))
    return order[starts], np.add.reduceat(weights[order], starts)


def _thinned(
    replicates: Ints, weights: Floats, guesses: Floats, budget: int, rng: np.random.Generator
) -> tuple[Ints, Floats]:
    """Keep about `budget` rows of each replicate, and return (kept rows, their new weights).

    Rows are chosen by systematic sampling, and reweighted so that the estimate stays unbiased. A
    row is more likely to be kept if it has a large weight, or a guess of large magnitude.
    """
    if len(replicates) <= REPLICATES * budget:
        return np.arange(len(replicates)), weights

    def shares(amounts: Floats) -> Floats:
        return amounts / np.maximum(np.bincount(replicates, amounts), 1e-300)[replicates]

    stakes = np.abs(guesses) + np.average(np.abs(guesses), weights=weights + 1e-300) + 1e-100
    priorities = (1 - RARE_SHARE) * shares(weights * stakes) + RARE_SHARE * shares(weights**0.5)
    chances = np.minimum(budget * priorities, 1)
    totals = chances.cumsum() + rng.random(REPLICATES)[replicates]
    kept = np.flatnonzero(np.floor(totals) > np.floor(totals - chances))
    return kept, weights[kept] / chances[kept]
