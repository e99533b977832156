"""An upper bound on the best return from any belief of a POMDP.

The bound starts as the fast informed bound. Backups tighten it at chosen beliefs, called *points*,
and the sawtooth rule interpolates between the points (both methods are in Hauskrecht, 2000,
"Value-function approximations for partially observable Markov decision processes"). A *successor*
is a belief one step after a point. A *corner* is a belief that is certain of the state.
"""

from typing import Any

import numpy as np
from scipy import sparse
from scipy.spatial.distance import cdist

from psrviz.arrays import Floats, Ints
from psrviz.planning.beliefs import BeliefModel
from psrviz.planning.model import discounted_sums
from psrviz.planning.policy import first_best

MAX_PAIRS, MAX_COMPARISONS = 25_000_000, 1_000_000_000
"""Budgets of memory and time that limit the number of points. MAX_PAIRS limits successors × points,
at four bytes each. MAX_COMPARISONS limits successors × points × states, at about a nanosecond
each."""

CONVERGED = 1e-10
"""`UpperBound.tighten` stops when a sweep lowers no point's bound by more than this fraction."""

ROUNDING_MARGIN = 1e-12
"""The bound is raised by this share of itself, so that rounding cannot put it below a return."""

MAX_SWEEPS_PER_SOLVE = 50
"""The most sweeps of value iteration before each linear solve in `fast_informed_bound`."""

NEWEST_POINT_BONUS = 1e-3
"""The relative advantage of the newest point over the oldest, when choosing a point to interpolate
from. It breaks ties in favour of newer points, whose bounds the next backups will lower."""

_LOG_ZERO = -1000.0
"""A finite substitute for log 0, which is below the logarithm of every positive double."""


def fast_informed_bound(model: BeliefModel, discount: float) -> Floats:
    """Return the fast informed bound Q[a, s], computed by policy iteration.

    Q solves Q[a, s] = r[a, s] + γ Σ_o max_a' Σ_s' P(s', o | s, a) Q[a', s'], and is what an agent
    would earn if it were told each state one step late. In a fully observed model the agent already
    knows the state, so Q is the exact value of each action.
    """
    arcs, continuing, size = model.arcs, model.continuing, model.size
    origins, targets = (
        arcs.action[continuing].astype(int) * size + arcs.source[continuing],
        arcs.target[continuing],
    )
    codes = origins * len(model.alphabet.observations) + arcs.observation[continuing]
    _, first, cases = np.unique(codes, return_index=True, return_inverse=True)
    weights, rewards = model.weights[continuing], model.rewards.ravel()
    # `origins` numbers each arc's pair (a, s), and `cases` numbers its triple (a, s, o). One next
    # action a' is chosen for each case. `arrivals` is P(s', o | s, a) as [case, s'].
    arrivals = sparse.csr_array((weights, (cases, targets)), shape=(len(first), size))

    def backed_up(q: Floats) -> Floats:
        future = np.bincount(origins[first], (arrivals @ q.T).max(axis=1), len(rewards))
        return (rewards + discount * future).reshape(q.shape)

    q, tried_choices = model.rewards, set()
    while True:
        # Run value iteration before each linear solve. Its sweeps are far cheaper than a solve, and
        # each lets the choice of actions look one step further ahead.
        for _ in range(min(size, MAX_SWEEPS_PER_SOLVE)):
            q = backed_up(q)
        choices = first_best(arrivals @ q.T)
        if (key := choices.tobytes()) in tried_choices:
            return q
        tried_choices.add(key)
        cells = origins, choices[cases] * size + targets
        transitions = sparse.csr_array((weights, cells), shape=(len(rewards),) * 2)
        q = discounted_sums(transitions, rewards, discount).reshape(q.shape)


class UpperBound:
    """An upper bound at every belief, interpolated from bounds at the corners and the points.

    The best return is convex in the belief. So if a belief is λ p + rest, for a point p and a
    non-negative vector `rest`, its best return is at most λ × (the bound at p) + rest · (the bounds
    at the corners).
    """

    def __init__(self, model: BeliefModel, discount: float) -> None:
        self.model, self.discount = model, discount
        self.informed = fast_informed_bound(model, discount)
        self._corners = self.informed.max(axis=0)
        self.points, self._values = np.empty((0, model.size)), np.empty(0)
        # The next three arrays have a row for each successor, as in `Model.all_branches(points)`.
        self._parents: Ints = np.empty(0, int)
        self._probabilities, self._successors = np.empty(0), np.empty((0, model.size))
        self._log_ratios: Any = np.empty((0, 0), np.float32)
        """[successor, point]: log λ, for the largest λ with λ × point ≤ successor."""

    @property
    def at_start(self) -> float:
        """The upper bound on the return from the start, with a margin for rounding."""
        first = self.model.first
        value = float(first.probabilities @ self.at(first.states))
        return value + ROUNDING_MARGIN * abs(value)

    @property
    def room(self) -> int:
        """The number of points that can still be added within MAX_PAIRS and MAX_COMPARISONS."""
        model = self.model
        estimate = model.action_count * min(len(model.going_on), model.size)
        branches_per_point = (
            len(self._successors) / len(self.points) if len(self.points) else estimate
        )
        pairs = min(MAX_PAIRS, MAX_COMPARISONS / model.size)
        return max(0, int(np.sqrt(pairs / max(branches_per_point, 1))) - len(self.points))

    def at(self, beliefs: Floats) -> Floats:
        """Return the upper bound at each row of `beliefs`."""
        informed = np.max(beliefs @ self.informed.T, axis=1)
        if not (len(self.points) and len(beliefs)):
            return informed
        nearest, shares = self._interpolation(beliefs, _log_ratios(beliefs, self.points))
        return np.minimum(informed, beliefs @ self._corners - shares * self._drops[nearest])

    def action_values(self, beliefs: Floats, parents: Ints, onward: Floats) -> Floats:
        """Return reward + γ × the expected next value, as [belief, action].

        `parents` comes from `Model.all_branches(beliefs)`. `onward` holds, for each of those
        branches, its probability times the value of the belief that it leads to.
        """
        rewards = beliefs @ self.model.rewards.T
        return rewards + self.discount * np.bincount(parents, onward, rewards.size).reshape(
            rewards.shape
        )

    def add(self, beliefs: Floats) -> None:
        """Add the beliefs as points, each starting with the bound that `at` now gives it."""
        branches = self.model.all_branches(beliefs)
        parents = branches.parents + len(self.points) * self.model.action_count
        self._values = np.append(self._values, self.at(beliefs))
        self.points = np.vstack([self.points, beliefs])
        self._log_ratios = np.block(
            [
                [self._log_ratios, _log_ratios(self._successors, beliefs)],
                [_log_ratios(branches.states, self.points)],
            ]
        )
        self._parents = np.append(self._parents, parents)
        self._probabilities = np.append(self._probabilities, branches.probabilities)
        self._successors = np.vstack([self._successors, branches.states])

    def tighten(self, sweeps: int) -> Ints:
        """Back up every point up to `sweeps` times, and return each point's most optimistic action.

        A backup of upper bounds is an upper bound, so it is safe to stop at any time.
        """
        informed = np.max(self._successors @ self.informed.T, axis=1)
        nearest, shares = self._interpolation(self._successors, self._log_ratios)
        at_corners = np.flatnonzero(np.count_nonzero(self.points, axis=1) == 1)
        states = self.points[at_corners].argmax(axis=1)
        for _ in range(sweeps):
            interpolated = self._successors @ self._corners - shares * self._drops[nearest]
            future = self._probabilities * np.minimum(informed, interpolated)
            by_action = self.action_values(self.points, self._parents, future)
            old_values, self._values = self._values, np.minimum(self._values, by_action.max(axis=1))
            self._corners[states] = np.minimum(self._corners[states], self._values[at_corners])
            if np.all(old_values - self._values <= CONVERGED * np.abs(old_values)):
                break
        return first_best(by_action)

    @property
    def _drops(self) -> Floats:
        """How far each point's bound lies below the linear interpolation of the corners' bounds."""
        return np.maximum(self.points @ self._corners - self._values, 0)

    def _interpolation(self, beliefs: Floats, log_ratios: Floats) -> tuple[Ints, Floats]:
        """Return, for each belief, the index of the point that lowers its bound the most, and λ.

        λ is the largest weight for which λ × point ≤ belief in every entry.
        """
        log_drops = np.log(self._drops + 1e-300) + np.linspace(
            0, NEWEST_POINT_BONUS, len(self.points)
        )
        nearest = np.argmax(log_ratios + log_drops.astype(np.float32), axis=1)
        chosen = self.points[nearest]
        with np.errstate(over="ignore"):
            ratios = np.divide(beliefs, chosen, out=np.ones_like(beliefs), where=chosen > 0)
        return nearest, ratios.min(axis=1)


def _log_ratios(beliefs: Floats, points: Floats) -> Floats:
    """Return min_s log(belief[s] / point[s]) as [belief, point], over the s with point[s] > 0.

    Once an offset makes every difference of logarithms positive, the minimum can be found from a
    Chebyshev distance, which SciPy computes far faster than NumPy could.
    """
    with np.errstate(divide="ignore"):
        log_beliefs = np.maximum(np.log(beliefs), _LOG_ZERO)
        shifted_log_points = np.maximum(np.log(points), 2 * _LOG_ZERO) - 2 * _LOG_ZERO
    return (-2 * _LOG_ZERO - cdist(log_beliefs, shifted_log_points, "chebyshev")).astype(np.float32)
