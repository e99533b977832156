"""An upper bound on the best return from any belief of a POMDP.

It starts as the fast informed bound, and is tightened by backups at chosen beliefs, between which
it is interpolated by the sawtooth rule (both in Hauskrecht, 2000, "Value-function approximations
for partially observable Markov decision processes").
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
"""The most pairs of a successor and a point, at four bytes each; and the most such pairs × states,
at about a nanosecond each. They limit how many points the bound can have."""

CONVERGED = 1e-10
"""Sweeps stop when no value falls by more than this share of itself."""

ROUNDING_MARGIN = 1e-12
"""The bound is raised by this share of itself, so that rounding cannot put it below a return."""

_LOG_ZERO = -1000.0
"""Stands for log 0. It is below the logarithm of every positive double."""


def fast_informed_bound(model: BeliefModel, discount: float) -> Floats:
    """Q[a, s] = r[a, s] + γ Σ_o max_a' Σ_s' P(s', o | s, a) Q[a', s'], by policy iteration.

    It is what an agent would earn if it were told each state one step late. In a fully observed
    model that is no help, and Q is the exact value of each action.
    """
    arcs, own, size = model.arcs, model.continuing, model.size
    origins, targets = arcs.action[own].astype(int) * size + arcs.source[own], arcs.target[own]
    codes = origins * len(model.alphabet.observations) + arcs.observation[own]
    _, first, cases = np.unique(codes, return_index=True, return_inverse=True)
    weights, rewards = model.weights[own], model.rewards.ravel()
    # A case is a triple (a, s, o), for which the next action a' is chosen.
    arrivals = sparse.csr_array((weights, (cases, targets)), shape=(len(first), size))

    def backed_up(q: Floats) -> Floats:
        onward = np.bincount(origins[first], (arrivals @ q.T).max(axis=1), len(rewards))
        return (rewards + discount * onward).reshape(q.shape)

    q, tried = model.rewards, set()
    while True:
        # Sweeps are far cheaper than solves, and each carries a reward one step further back.
        for _ in range(min(size, 50)):
            q = backed_up(q)
        choices = first_best(arrivals @ q.T)
        if (key := choices.tobytes()) in tried:
            return q
        tried.add(key)
        cells = origins, choices[cases] * size + targets
        transitions = sparse.csr_array((weights, cells), shape=(len(rewards),) * 2)
        q = discounted_sums(transitions, rewards, discount).reshape(q.shape)


class UpperBound:
    """Upper bounds at the corners of the simplex and at some points, and so at every belief.

    The best return is convex in the belief. So if b = λ p + rest for a point p, it is at most λ
    times the bound at p, plus the corners' bounds weighted by the rest.
    """

    def __init__(self, model: BeliefModel, discount: float) -> None:
        self.model, self.discount = model, discount
        self.informed = fast_informed_bound(model, discount)
        self._corners = self.informed.max(axis=0)
        self.points, self._values = np.empty((0, model.size)), np.empty(0)
        # One row for each branch of each action from each point.
        self._parents: Ints = np.empty(0, int)
        self._probabilities, self._successors = np.empty(0), np.empty((0, model.size))
        self._log_ratios: Any = np.empty((0, 0), np.float32)
        """[successor, point]: log λ, for the largest λ with λ × point ≤ successor."""

    @property
    def at_start(self) -> float:
        first = self.model.first
        value = float(first.probabilities @ self.at(first.states))
        return value + ROUNDING_MARGIN * abs(value)

    @property
    def room(self) -> int:
        """How many more points the budget allows."""
        model = self.model
        guess = model.action_count * min(len(model.going_on), model.size)
        branches = len(self._successors) / len(self.points) if len(self.points) else guess
        pairs = min(MAX_PAIRS, MAX_COMPARISONS / model.size)
        return max(0, int(np.sqrt(pairs / max(branches, 1))) - len(self.points))

    def at(self, beliefs: Floats) -> Floats:
        informed = np.max(beliefs @ self.informed.T, axis=1)
        if not (len(self.points) and len(beliefs)):
            return informed
        nearest, shares = self._interpolation(beliefs, _log_ratios(beliefs, self.points))
        return np.minimum(informed, beliefs @ self._corners - shares * self._drops[nearest])

    def action_values(self, beliefs: Floats, parents: Ints, onward: Floats) -> Floats:
        """[belief, action], given probability × value for each of `Model.all_branches`."""
        rewards = beliefs @ self.model.rewards.T
        return rewards + self.discount * np.bincount(parents, onward, rewards.size).reshape(
            rewards.shape
        )

    def add(self, beliefs: Floats) -> None:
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
        """Back up every point so many times, and return the best action at each.

        A backup of upper bounds is an upper bound, so it is safe to stop at any time.
        """
        informed = np.max(self._successors @ self.informed.T, axis=1)
        nearest, shares = self._interpolation(self._successors, self._log_ratios)
        at_corners = np.flatnonzero(np.count_nonzero(self.points, axis=1) == 1)
        states = self.points[at_corners].argmax(axis=1)
        for _ in range(sweeps):
            interpolated = self._successors @ self._corners - shares * self._drops[nearest]
            onward = self._probabilities * np.minimum(informed, interpolated)
            by_action = self.action_values(self.points, self._parents, onward)
            before, self._values = self._values, np.minimum(self._values, by_action.max(axis=1))
            self._corners[states] = np.minimum(self._corners[states], self._values[at_corners])
            if np.all(before - self._values <= CONVERGED * np.abs(before)):
                break
        return first_best(by_action)

    @property
    def _drops(self) -> Floats:
        """How far each point's bound lies below that of the corners."""
        return np.maximum(self.points @ self._corners - self._values, 0)

    def _interpolation(self, beliefs: Floats, log_ratios: Floats) -> tuple[Ints, Floats]:
        """For each belief, the point that lowers its bound the most, and that point's share λ."""
        # A tie goes to the newest point, which is the one that the next backups will lower.
        log_drops = np.log(self._drops + 1e-300) + np.linspace(0, 1e-3, len(self.points))
        nearest = np.argmax(log_ratios + log_drops.astype(np.float32), axis=1)
        chosen = self.points[nearest]
        with np.errstate(over="ignore"):
            ratios = np.divide(beliefs, chosen, out=np.ones_like(beliefs), where=chosen > 0)
        return nearest, ratios.min(axis=1)


def _log_ratios(beliefs: Floats, points: Floats) -> Floats:
    """[belief, point]: min_s log(belief[s] / point[s]), over the states that the point allows.

    With an offset that makes every difference positive, that is a Chebyshev distance, which SciPy
    computes far faster than NumPy could.
    """
    with np.errstate(divide="ignore"):
        below = np.maximum(np.log(beliefs), _LOG_ZERO)
        above = np.maximum(np.log(points), 2 * _LOG_ZERO) - 2 * _LOG_ZERO
    return (-2 * _LOG_ZERO - cdist(below, above, "chebyshev")).astype(np.float32)
