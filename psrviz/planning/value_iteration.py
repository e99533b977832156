"""Point-based value iteration (Pineau, Gordon and Thrun, 2003), which gives the policy.

It reads only a start, operators and reward vectors, so it serves a belief and a PSR alike (James,
Singh and Littman, 2004). On a true model every vector is the value of some policy, so the largest
product with a belief is a lower bound on the best return.
"""

import numpy as np

from psrviz.arrays import Bools, Floats, Ints, groups
from psrviz.planning.beliefs import BeliefModel
from psrviz.planning.model import Model, discounted_sums
from psrviz.planning.policy import TIE, Policy, best_vectors, first_best

SAME_POINT_DIGITS = 4
"""States that agree to this many digits are one point."""

UNLIKELY = 1e-5
"""A learned model leaks a little probability to every observation. After one that is less likely
than this, a backup goes on with the point's own vector, and does not look for the best."""

OVERPROMISE = 0.1
"""A PSR's vector is rejected if it promises more than the best reward for ever, by this share of
the range of returns. A learned PSR is only nearly a true model, so some slack is needed."""


class Backup:
    """The Bellman backup at a fixed set of points."""

    def __init__(self, model: Model, points: Floats, discount: float) -> None:
        self.model, self.points, self.discount = model, points, discount
        self._branches = model.all_branches(points, UNLIKELY if model.is_learned else 0.0)
        self._shape = len(points), model.action_count, len(model.alphabet.observations)
        self._places = (
            *np.divmod(self._branches.parents, model.action_count),
            self._branches.observations,
        )
        indices = {key: i for i, key in enumerate(point_keys(model, points))}
        self._next_points = np.full(self._shape, -1, np.int32)
        """[point, a, o]: the point that the step leads to, or -1 if that state is not a point."""
        keys = point_keys(model, self._branches.states)
        self._next_points[self._places] = [indices.get(key, -1) for key in keys]
        rewards = points @ model.rewards.T
        if model.alphabet.terminal:
            rewards = np.append(rewards, 0)
        self._least, self._most = rewards.min() / (1 - discount), rewards.max() / (1 - discount)

    def blind_policies(self) -> Policy:
        """The value of each action taken for ever, which is where the iteration starts."""
        model, actions = self.model, np.arange(self.model.action_count)
        vectors = np.array(
            [
                discounted_sums(model.transitions(a), model.rewards[a], self.discount)
                for a in range(model.action_count)
            ]
        )
        # In a PSR's coordinates, a constant is a multiple of the sum of the one-step tests.
        vectors[~self._is_plausible(vectors)] = self._least * model.one_step[0].sum(axis=0)
        return Policy(model, vectors, actions, self.points[best_vectors(vectors, self.points)])

    def improved(self, policy: Policy, sweeps: int, proposed: Ints | None = None) -> Policy:
        """One backup of every point, and then cheaper sweeps that keep the choices which it made.

        This is modified policy iteration. Where `proposed` has an action for a point, and not -1,
        that one is tried in place of the best. So a whole path to a distant reward can be adopted
        at once. No point's value ever falls.
        """
        points, everywhere = self.points, np.arange(len(self.points))
        current = policy.best(points)
        following = np.broadcast_to(current[:, None, None], self._shape).copy()
        following[self._places] = best_vectors(self._branches.states, policy.vectors, False)
        choices = range(self.model.action_count)
        tried = np.array([self._backed_up(a, policy.vectors, following[:, a]) for a in choices])
        actions = first_best(np.einsum("apk,pk->pa", tried, points))
        if proposed is not None:
            actions = np.where(proposed >= 0, proposed, actions)
        following = following[everywhere, actions]
        by_action = list(groups(actions))

        # A sweep goes on with the newest vector of the next point. Where the next state is not a
        # point, it takes that of a point which had the same best vector.
        heirs = np.full(len(policy.vectors), -1)
        heirs[current] = everywhere
        onward = self._next_points[everywhere, actions]
        onward = np.where(onward < 0, heirs[following], onward)
        onward = np.where(onward < 0, len(points) + following, onward)
        vectors = np.vstack([policy.vectors[current], policy.vectors])
        taken, candidates = policy.actions[current], np.empty_like(points)
        values = np.einsum("pk,pk->p", vectors[: len(points)], points)
        for sweep in range(sweeps + 1):
            for action, rows in by_action:
                chosen = onward[rows] if sweep else len(points) + following[rows]
                candidates[rows] = self._backed_up(action, vectors, chosen)
            new_values = np.einsum("pk,pk->p", candidates, points)
            better = new_values > values + TIE * np.abs(values)
            better[better] = self._is_plausible(candidates[better])
            if not better.any():
                break
            vectors[: len(points)][better] = candidates[better]
            taken[better], values[better] = actions[better], new_values[better]
        order = np.argsort(taken, kind="stable")  # so that a tie goes to the first action
        kept, users = np.unique(best_vectors(points, vectors[order]), return_index=True)
        return Policy(self.model, vectors[order[kept]], taken[order[kept]], points[users])

    def _backed_up(self, action: int, vectors: Floats, following: Ints) -> Floats:
        """r_a + γ Σ_o G_ao α_o, where each row of `following` picks a vector α_o for each o."""
        onward = self.model.pulled_back(action, vectors, following)
        return self.model.rewards[action] + self.discount * onward

    def _is_plausible(self, vectors: Floats) -> Bools:
        """A learned model can promise more than the best reward for ever. No true model can."""
        if isinstance(self.model, BeliefModel):
            return np.ones(len(vectors), bool)
        slack = OVERPROMISE * (self._most - self._least) + 1e3 * TIE * abs(self._most)
        return np.max(vectors @ self.points.T, axis=1) <= self._most + slack


def point_keys(model: Model, states: Floats) -> list[complex]:
    return model.fingerprints(states, SAME_POINT_DIGITS).tolist()


def with_new_points(model: Model, points: Floats, candidates: Floats, most: int) -> Floats:
    """The points, and then the first `most` candidates that are not yet among them."""
    states = np.vstack([points, candidates])
    first = np.unique(model.fingerprints(states, SAME_POINT_DIGITS), return_index=True)[1]
    return np.vstack([points, states[np.sort(first[first >= len(points)])[:most]]])
