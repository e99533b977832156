"""The planner's rounds: choose more points, back them up, and stop when the gap has closed."""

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
"""So many rounds each add so many points from walks, where the policy spends its time."""

MAX_ROUNDS = 40
"""Later rounds add only the points that the bound asks for."""

BACKUPS = 4
"""Full backups in each round. Each is followed by one horizon, 1 / (1 − γ), of cheap sweeps."""

SOLVED, CLOSE_ENOUGH = 1e-8, 0.005
"""The search stops at once if the gap is SOLVED, as a share of the return. After the rounds of
walks it stops if the gap is CLOSE_ENOUGH."""

GROWTH, FEWEST_NEW = 0.3, 20
"""Each round adds this share to the bound's points, and at least this many."""

FEWEST_TRIALS, MOST_TRIALS = 8, 64
"""Trials of heuristic search in one round."""


def improving_policies(model: Model, discount: float, seed: int) -> Iterator[Policy]:
    """The policy after each round. On a POMDP, each comes with an upper bound."""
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
    """The policy, backed up at these states too, until their values stop rising."""
    points = np.vstack([policy.points, states])
    backup, values = Backup(policy.model, points, discount), policy.values(states)
    for _ in range(backups):
        policy = backup.improved(policy, _horizon(discount))
        before, values = values, policy.values(states)
        if np.all(values - before <= SOLVED * np.abs(values)):
            break
    return policy


def _without_bound(model: Model, discount: float, rng: np.random.Generator) -> Iterator[Policy]:
    points = covering_states(model, WALK_POINTS + 2 * model.size)
    policy = Backup(model, points, discount).blind_policies()
    for _ in range(WALK_ROUNDS):
        walked = walked_states(policy, points, discount, rng)
        points = with_new_points(model, points, walked, WALK_POINTS)
        backup = Backup(model, points, discount)
        for _ in range(BACKUPS):
            policy = backup.improved(policy, _horizon(discount))
        yield policy


def _with_bound(bound: UpperBound, rng: np.random.Generator) -> Iterator[Policy]:
    model, discount, sweeps = bound.model, bound.discount, _horizon(bound.discount)
    points = model.first.states
    policy = Backup(model, points, discount).blind_policies()
    blind, path_length = policy.expected, 1.0
    if model.size <= bound.room // 2:
        bound.add(np.eye(model.size))
    for round_number in count(1):
        if room := bound.room:
            wanted = min(room, max(FEWEST_NEW, round(GROWTH * len(bound.points))))
            trials = int(np.clip(2 * wanted / path_length, FEWEST_TRIALS, MOST_TRIALS))
            found = trial_beliefs(bound, policy, trials, rng)
            path_length = max(len(found) / trials, 1)
            # A trial is of use only if it is backed up to its end.
            most = min(room, max(wanted, round(path_length)))
            new = with_new_points(model, bound.points, found, most)[len(bound.points) :]
            bound.add(new)
            points = with_new_points(model, points, found, most)
            for _ in range(2):  # The second time, the new points serve as each other's successors.
                actions = bound.tighten(2 * sweeps + round(path_length))
        if round_number <= WALK_ROUNDS:
            walked = walked_states(policy, points, discount, rng)
            points = with_new_points(model, points, walked, WALK_POINTS)
        backup = Backup(model, points, discount)
        if room:
            known = dict(zip(point_keys(model, bound.points), actions, strict=True))
            optimistic = np.array([known.get(key, -1) for key in point_keys(model, points)])
            policy = backup.improved(policy, sweeps + round(path_length), optimistic)
        for _ in range(BACKUPS):
            policy = backup.improved(policy, sweeps)
        upper, lower = bound.at_start, policy.expected
        yield replace(policy, upper_bound=upper)
        # A constant added to every reward makes the return large, but not the gap less important.
        gap, scale = upper - lower, min(abs(upper), upper - blind)
        if gap <= SOLVED * max(scale, 1e-3 * abs(upper)) or round_number == MAX_ROUNDS:
            return
        if round_number >= WALK_ROUNDS and (gap <= CLOSE_ENOUGH * scale or not bound.room):
            return


def _horizon(discount: float) -> int:
    return round(1 / (1 - discount))
