"""Choosing the points: the states at which the value function is backed up."""

import numpy as np
from scipy.spatial.distance import cdist

from psrviz.arrays import Floats, Ints
from psrviz.planning.beliefs import BeliefModel
from psrviz.planning.model import Model, draw
from psrviz.planning.policy import Policy
from psrviz.planning.upper_bound import UpperBound
from psrviz.planning.value_iteration import point_keys

WALKERS, LONGEST_WALK = 64, 100
"""The number of random walks in each round, and the most steps in a walk. The walks find the states
that the policy visits often."""

WALK_HORIZONS = 3
"""A walk takes WALK_HORIZONS / (1 − γ) steps, or LONGEST_WALK steps if that is fewer."""

LEAST_DECAY = 0.5
"""Limits how strongly `walked_states` favours early states when it shuffles its result. A state
visited at step t has the weight max(γ, LEAST_DECAY)^t, and larger weights tend to come first."""

EXPLORATION = 0.0, 0.1, 0.3, 1.0
"""The probabilities of taking a random action instead of the policy's. Each random walk is assigned
one of them, and uses it at every step."""

LONGEST_TRIAL = 200
"""A trial of heuristic search takes at most this many steps plus the number of hidden states."""

TARGET_SHARE = 0.5
"""A trial aims to shrink the gap between the start belief's upper and lower bounds to this fraction
of its present size. As in SARSOP, it goes only as deep as that requires."""

DISTINCT, LIKELY = 0.2, 0.01
"""`covering_states` adds a state if it differs from each state chosen so far by more than DISTINCT
in some entry, and if the step that leads to it has a probability above LIKELY."""

TIE_NOISE = 1e-9
"""The relative size of the random noise with which a trial breaks ties between actions."""


def walked_states(
    policy: Policy, points: Floats, discount: float, rng: np.random.Generator
) -> Floats:
    """Return the states visited by random walks in the policy's model.

    The order is random, but states that are visited early and often tend to come first.
    """
    model, visited = policy.model, []

    def start_states(count: int) -> Floats:
        first = model.first
        return first.states[draw(np.tile(first.probabilities, (count, 1)), rng.random(count))]

    # Half of the walkers start from existing points, so that they get further from the start.
    states = np.vstack([start_states(WALKERS // 2), rng.choice(points, WALKERS // 2)])
    exploration = np.resize(EXPLORATION, WALKERS)
    # Each walker has different probabilities for its random actions, so that an action which undoes
    # all progress does not hold back every walker.
    preferences = rng.dirichlet(np.ones(model.action_count), WALKERS)
    for _ in range(min(LONGEST_WALK, round(WALK_HORIZONS / (1 - discount)))):
        explores = rng.random(WALKERS) < exploration
        actions = np.where(explores, draw(preferences, rng.random(WALKERS)), policy.act(states))
        observations = draw(model.probabilities(states, actions), rng.random(WALKERS))
        states = model.advance_all(states, actions, observations)
        if (ended := np.isin(observations, model.alphabet.terminal)).any():
            states[ended] = start_states(ended.sum())
        visited.append(states)
    weights = np.repeat(max(discount, LEAST_DECAY) ** np.arange(len(visited)), WALKERS)
    return np.concatenate(visited)[np.argsort(rng.exponential(size=len(weights)) / weights)]


def covering_states(model: Model, most: int) -> Floats:
    """Search breadth first for well-separated states, until there are `most` or none are left.

    They are the first points for planning on a PSR, which has no upper bound to lead the planner to
    a distant reward. In a nearly deterministic PSR, such as a maze or a lock, they include states
    that a random walk would almost never visit.
    """
    cover = list(frontier := model.first.states)
    while len(frontier) and len(cover) < most:
        old_count = len(cover)
        candidates = model.all_branches(frontier, LIKELY).states
        candidates = candidates[cdist(candidates, cover, "chebyshev").min(axis=1) > DISTINCT]
        while len(candidates) and len(cover) < most:
            cover.append(candidates[0])
            candidates = candidates[np.abs(candidates - candidates[0]).max(axis=1) > DISTINCT]
        frontier = np.array(cover[old_count:])
    return np.array(cover)


def trial_beliefs(
    bound: UpperBound, policy: Policy, trials: int, rng: np.random.Generator
) -> Floats:
    """Run `trials` trials of heuristic search, and return their beliefs, listed trial by trial.

    As in HSVI (Smith and Simmons, 2004), a trial takes the action with the highest upper bound, and
    moves towards beliefs where the gap between the upper and lower bounds is wide. Here the
    observation is drawn at random, in proportion to its share of that gap, so that many different
    trials can run side by side.
    """
    model, first = bound.model, bound.model.first
    gaps = first.probabilities * np.maximum(bound.at(first.states) - policy.values(first.states), 0)
    if not gaps.any():
        return first.states[:0]
    tolerance = TARGET_SHARE * gaps.sum()
    beliefs = first.states[draw(np.tile(gaps, (trials, 1)), rng.random(trials))]
    active, paths = np.arange(trials), [dict[complex, Floats]() for _ in range(trials)]
    for _ in range(LONGEST_TRIAL + model.size):
        # A trial ends when it returns to a belief that it has already visited.
        keys = point_keys(model, beliefs)
        is_new = [key not in paths[trial] for trial, key in zip(active, keys, strict=True)]
        for trial, key, belief in zip(active, keys, beliefs, strict=True):
            paths[trial].setdefault(key, belief)
        active, beliefs = active[is_new], beliefs[is_new]
        if not len(active) or not bound.discount:
            break
        tolerance /= bound.discount
        rows, beliefs = _next_beliefs(model, bound, policy, beliefs, tolerance, rng)
        active = active[rows]
    return np.array([belief for path in paths for belief in path.values()])


def _next_beliefs(
    model: BeliefModel,
    bound: UpperBound,
    policy: Policy,
    beliefs: Floats,
    tolerance: float,
    rng: np.random.Generator,
) -> tuple[Ints, Floats]:
    """Advance each trial by one step, and return (rows of the trials that continue, new beliefs).

    A trial ends if none of its next beliefs has a gap between the bounds above `tolerance`.
    """
    branches = model.all_branches(beliefs)
    upper = bound.at(branches.states)
    values = bound.action_values(beliefs, branches.parents, branches.probabilities * upper)
    # Actions whose bounds tie are all worth trying, so each trial picks one of them at random.
    actions = np.argmax(values + TIE_NOISE * np.abs(values) * rng.random(values.shape), axis=1)
    rows, branch_actions = np.divmod(branches.parents, model.action_count)
    chosen = np.flatnonzero(branch_actions == actions[rows])
    gaps = upper[chosen] - policy.values(branches.states[chosen])
    shape = len(beliefs), len(model.alphabet.observations)
    excess, indices = np.zeros(shape), np.zeros(shape, int)
    cells = rows[chosen], branches.observations[chosen]
    excess[cells] = branches.probabilities[chosen] * np.maximum(gaps - tolerance, 0)
    indices[cells] = chosen
    active = np.flatnonzero(excess.any(axis=1))
    return active, branches.states[indices[active, draw(excess[active], rng.random(len(active)))]]
