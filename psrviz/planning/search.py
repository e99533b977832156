"""The planner's main loop: add points, back them up, and repeat until the bounds are close.

The gap is the upper bound on the best return minus the lower bound that the policy gives.
"""

from collections.abc import Iterator
from dataclasses import replace
from itertools import count

import numpy as np

from psrviz.arrays import Floats
from psrviz.planning.beliefs import BeliefModel
from psrviz.planning.model import Model
from psrviz.planning.points import covering_states, trial_beliefs, walked_states
from psrviz.planning.policy import Policy
from psrviz.planning.upper_bound import UpperBound
from psrviz.planning.value_iteration import Backup, point_keys, with_new_points

WALK_ROUNDS, WALK_POINTS = 8, 75
"""Each of the first WALK_ROUNDS rounds adds up to WALK_POINTS points from random walks, which find
the states where the policy spends its time."""

MAX_ROUNDS = 40
"""The most rounds on a POMDP. After the first WALK_ROUNDS rounds, new points come only from trials
of heuristic search."""

BACKUPS = 4
"""The number of full backups in each round. Each is followed by up to 1 / (1 − γ) cheaper sweeps,
which update the values without choosing new actions."""

SOLVED, CLOSE_ENOUGH = 1e-8, 0.005
"""Thresholds on the gap, as fractions of a scale. The scale is the upper bound's magnitude, or the
most that planning can gain over a blind policy if that is smaller. The search stops in any round if
the gap is within SOLVED, and from round WALK_ROUNDS on if the gap is within CLOSE_ENOUGH."""

LEAST_SCALE = 1e-3
"""A gap within SOLVED × LEAST_SCALE × |upper bound| always stops the search, even if planning can
gain almost nothing over a blind policy."""

GROWTH, FEWEST_NEW = 0.3, 20
"""Each round aims to increase the number of the upper bound's points by the fraction GROWTH, and by
at least FEWEST_NEW points."""

FEWEST_TRIALS, MOST_TRIALS = 8, 64
"""The limits on the number of trials of heuristic search in one round."""

_TRIAL_SURPLUS = 2
"""A round runs enough trials to visit about this many beliefs for each new point that it wants, but
at least FEWEST_TRIALS and at most MOST_TRIALS."""

_BOUND_HORIZONS = 2
"""Each pass that tightens the upper bound runs up to _BOUND_HORIZONS / (1 − γ) sweeps, plus one for
each step of an average trial."""

_CORNER_SHARE = 0.5
"""The upper bound starts with a point for each hidden state: the belief that is certain of it.
These points are left out if they would use more than this fraction of `UpperBound.room`."""

_COVER_PER_ENTRY = 2
"""On a PSR, `covering_states` is asked for WALK_POINTS points, plus this many for each entry of the
state."""


def improving_policies(model: Model, discount: float, seed: int) -> Iterator[Policy]:
    """Plan on the model, and yield the policy after each round.

    On a POMDP, each policy has an upper bound. A fully observed POMDP is solved in a single round.
    """
    rng = np.random.default_rng(seed)
    if not isinstance(model, BeliefModel):
        yield from _without_bound(model, discount, rng)
        return
    bound = UpperBound(model, discount)
    if model.is_fully_observed:
        corners = np.eye(model.size)[bound.informed.argmax(axis=1)]
        yield Policy(model, bound.informed, np.arange(model.action_count), corners, bound.at_start)
    else:
        yield from _with_bound(bound, rng)


def converged_at(policy: Policy, states: Floats, discount: float, backups: int) -> Policy:
    """Return the policy, improved at its points and at `states`.

    The backups stop when the values at `states` stop rising, or after `backups` backups.
    """
    points = np.vstack([policy.points, states])
    backup, values = Backup(policy.model, points, discount), policy.values(states)
    for _ in range(backups):
        policy = backup.improved(policy, _horizon(discount))
        old_values, values = values, policy.values(states)
        if np.all(values - old_values <= SOLVED * np.abs(values)):
            break
    return policy


def _without_bound(model: Model, discount: float, rng: np.random.Generator) -> Iterator[Policy]:
    """Yield the policy after each round on a PSR, which has no upper bound to guide the search."""
    points = covering_states(model, WALK_POINTS + _COVER_PER_ENTRY * model.size)
    policy = Backup(model, points, discount).blind_policies()
    for _ in range(WALK_ROUNDS):
        walked = walked_states(policy, points, discount, rng)
        points = with_new_points(model, points, walked, WALK_POINTS)
        backup = Backup(model, points, discount)
        for _ in range(BACKUPS):
            policy = backup.improved(policy, _horizon(discount))
        yield policy


def _with_bound(bound: UpperBound, rng: np.random.Generator) -> Iterator[Policy]:
    """Yield the policy after each round on a POMDP, tightening the upper bound as well."""
    model, discount, sweeps = bound.model, bound.discount, _horizon(bound.discount)
    points = model.first.states
    policy = Backup(model, points, discount).blind_policies()
    blind_return, path_length = policy.expected, 1.0
    if model.size <= _CORNER_SHARE * bound.room:
        bound.add(np.eye(model.size))
    for round_number in count(1):
        if room := bound.room:
            wanted = min(room, max(FEWEST_NEW, round(GROWTH * len(bound.points))))
            trials = int(np.clip(_TRIAL_SURPLUS * wanted / path_length, FEWEST_TRIALS, MOST_TRIALS))
            trial_points = trial_beliefs(bound, policy, trials, rng)
            path_length = max(len(trial_points) / trials, 1)
            # Allow enough new points for a whole trial, since part of a trial is of no use.
            most = min(room, max(wanted, round(path_length)))
            extended = with_new_points(model, bound.points, trial_points, most)
            bound.add(extended[len(bound.points) :])
            points = with_new_points(model, points, trial_points, most)
            # The first pass lowers the bounds at the new points. The second can then interpolate
            # from those points to lower the bounds at the others.
            for _ in range(2):
                actions = bound.tighten(_BOUND_HORIZONS * sweeps + round(path_length))
        if round_number <= WALK_ROUNDS:
            walked = walked_states(policy, points, discount, rng)
            points = with_new_points(model, points, walked, WALK_POINTS)
        backup = Backup(model, points, discount)
        if room:
            bound_actions = dict(zip(point_keys(model, bound.points), actions, strict=True))
            optimistic = np.array([bound_actions.get(key, -1) for key in point_keys(model, points)])
            policy = backup.improved(policy, sweeps + round(path_length), optimistic)
        for _ in range(BACKUPS):
            policy = backup.improved(policy, sweeps)
        upper, lower = bound.at_start, policy.expected
        yield replace(policy, upper_bound=upper)
        # Adding a constant to every reward inflates the return without making the gap matter less.
        # So the gap is also compared with the most that planning can gain over a blind policy.
        gap, scale = upper - lower, min(abs(upper), upper - blind_return)
        if gap <= SOLVED * max(scale, LEAST_SCALE * abs(upper)) or round_number == MAX_ROUNDS:
            return
        if round_number >= WALK_ROUNDS and (gap <= CLOSE_ENOUGH * scale or not bound.room):
            return


def _horizon(discount: float) -> int:
    return round(1 / (1 - discount))
