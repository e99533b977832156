"""Choosing the states at which to back up."""

import numpy as np
from scipy.spatial.distance import cdist

from psrviz.arrays import Floats, Ints
from psrviz.planning.beliefs import BeliefModel
from psrviz.planning.model import Model, draw
from psrviz.planning.policy import Policy
from psrviz.planning.upper_bound import UpperBound
from psrviz.planning.value_iteration import point_keys

WALKERS, LONGEST_WALK = 64, 100
"""How many walks look for often-visited states in each round, and their most steps."""

EXPLORATION = 0.0, 0.1, 0.3, 1.0
"""The walkers take a random action with these probabilities, and otherwise follow the policy."""

LONGEST_TRIAL = 200
"""The most steps of a trial, beyond one for each state of the model."""

TARGET_SHARE = 0.5
"""A trial goes as deep as it must to cut the gap at the start to this share, as in SARSOP."""

DISTINCT, LIKELY = 0.2, 0.01
"""A state extends the cover if some entry differs by DISTINCT from every state in it, and if the
step to it has a probability above LIKELY."""


def walked_states(
    policy: Policy, points: Floats, discount: float, rng: np.random.Generator
) -> Floats:
    """States from walks in the model, in an order that favours those visited early and often."""
    model, visited = policy.model, []

    def fresh(count: int) -> Floats:
        first = model.first
        return first.states[draw(np.tile(first.probabilities, (count, 1)), rng.random(count))]

    # Half of the walkers go on from earlier points, and so get further afield.
    states = np.vstack([fresh(WALKERS // 2), rng.choice(points, WALKERS // 2)])
    exploration = np.resize(EXPLORATION, WALKERS)
    # Each walker favours some actions, so that one which undoes all progress cannot hold all back.
    preferences = rng.dirichlet(np.ones(model.action_count), WALKERS)
    for _ in range(min(LONGEST_WALK, round(3 / (1 - discount)))):
        explores = rng.random(WALKERS) < exploration
        actions = np.where(explores, draw(preferences, rng.random(WALKERS)), policy.act(states))
        observations = draw(model.probabilities(states, actions), rng.random(WALKERS))
        states = model.advance_all(states, actions, observations)
        if (ended := np.isin(observations, model.alphabet.terminal)).any():
            states[ended] = fresh(ended.sum())
        visited.append(states)
    weights = np.repeat(max(discount, 0.5) ** np.arange(len(visited)), WALKERS)
    return np.concatenate(visited)[np.argsort(rng.exponential(size=len(weights)) / weights)]


def covering_states(model: Model, most: int) -> Floats:
    """States that lie well apart, found breadth first from the start.

    A PSR has no upper bound to point to a distant reward. If it is nearly deterministic, as is a
    maze or a lock, this reaches every one of its states however unlikely a walk is to get there.
    """
    cover = list(frontier := model.first.states)
    while len(frontier) and len(cover) < most:
        known = len(cover)
        candidates = model.all_branches(frontier, LIKELY).states
        candidates = candidates[cdist(candidates, cover, "chebyshev").min(axis=1) > DISTINCT]
        while len(candidates) and len(cover) < most:
            cover.append(candidates[0])
            candidates = candidates[np.abs(candidates - candidates[0]).max(axis=1) > DISTINCT]
        frontier = np.array(cover[known:])
    return np.array(cover)


def trial_beliefs(
    bound: UpperBound, policy: Policy, trials: int, rng: np.random.Generator
) -> Floats:
    """The beliefs along some trials of heuristic search, one trial after another.

    As in HSVI (Smith and Simmons, 2004), a trial takes the action with the highest upper bound,
    and goes where the gap between the bounds is widest. Here the observation is drawn in proportion
    to its share of that gap, so that many different trials can run side by side.
    """
    model, first = bound.model, bound.model.first
    gaps = first.probabilities * np.maximum(bound.at(first.states) - policy.values(first.states), 0)
    if not gaps.any():
        return first.states[:0]
    tolerance = TARGET_SHARE * gaps.sum()
    beliefs = first.states[draw(np.tile(gaps, (trials, 1)), rng.random(trials))]
    going, paths = np.arange(trials), [dict[complex, Floats]() for _ in range(trials)]
    for _ in range(LONGEST_TRIAL + model.size):
        # A trial that comes back to one of its own beliefs has closed a loop, and ends.
        keys = point_keys(model, beliefs)
        is_new = [key not in paths[trial] for trial, key in zip(going, keys, strict=True)]
        for trial, key, belief in zip(going, keys, beliefs, strict=True):
            paths[trial].setdefault(key, belief)
        going, beliefs = going[is_new], beliefs[is_new]
        if not len(going) or not bound.discount:
            break
        tolerance /= bound.discount
        rows, beliefs = _next_beliefs(model, bound, policy, beliefs, tolerance, rng)
        going = going[rows]
    return np.array([belief for path in paths for belief in path.values()])


def _next_beliefs(
    model: BeliefModel,
    bound: UpperBound,
    policy: Policy,
    beliefs: Floats,
    tolerance: float,
    rng: np.random.Generator,
) -> tuple[Ints, Floats]:
    """The rows of the trials that go on, and their next beliefs."""
    branches = model.all_branches(beliefs)
    upper = bound.at(branches.states)
    values = bound.action_values(beliefs, branches.parents, branches.probabilities * upper)
    # Actions whose bounds tie are all worth trying, so each trial picks one of them at random.
    actions = np.argmax(values + 1e-9 * np.abs(values) * rng.random(values.shape), axis=1)
    rows, taken = np.divmod(branches.parents, model.action_count)
    own = np.flatnonzero(taken == actions[rows])
    gaps = upper[own] - policy.values(branches.states[own])
    shape = len(beliefs), len(model.alphabet.observations)
    excess, indices = np.zeros(shape), np.zeros(shape, int)
    cells = rows[own], branches.observations[own]
    excess[cells] = branches.probabilities[own] * np.maximum(gaps - tolerance, 0)
    indices[cells] = own
    going = np.flatnonzero(excess.any(axis=1))
    return going, branches.states[indices[going, draw(excess[going], rng.random(len(going)))]]
