"""Point-based value iteration (Pineau, Gordon and Thrun, 2003), which computes the policy.

A *point* is a state at which the value function is backed up. The method needs only a start state,
operators and reward vectors, so it works on beliefs and PSRs alike (James, Singh and Littman,
2004). On a true model every α-vector is the value of some policy, so the largest product of a
vector with a belief is a lower bound on the best return.
"""

import numpy as np

from psrviz.arrays import Bools, Floats, Ints, groups
from psrviz.planning.beliefs import BeliefModel
from psrviz.planning.model import Model, discounted_sums
from psrviz.planning.policy import TIE, Policy, best_vectors, first_best

SAME_POINT_DIGITS = 4
"""States that agree to this many digits are one point."""

UNLIKELY = 1e-5
"""On a learned model, a backup does not search for the best α-vector after an observation whose
probability is at most this. It reuses the vector that is best at the point itself. This saves work
because a learned model gives a little probability even to impossible observations."""

OVERPROMISE = 0.1
"""How far a PSR's α-vector may exceed the largest possible return before it is rejected, as a
fraction of the range of possible returns.

The largest possible return is the best reward / (1 − γ). Some slack is needed because a learned PSR
is only approximately a valid model."""

ROUNDING_SLACK = 1e3 * TIE
"""Slack for rounding errors on top of OVERPROMISE, as a fraction of the largest possible return."""


class Backup:
    """The Bellman backup at a fixed set of points."""

    def __init__(self, model: Model, points: Floats, discount: float) -> None:
        self.model, self.points, self.discount = model, points, discount
        self._branches = model.all_branches(points, UNLIKELY if model.is_learned else 0.0)
        self._shape = len(points), model.action_count, len(model.alphabet.observations)
        # The index [point, a, o] of each branch.
        self._branch_cells = (
            *np.divmod(self._branches.parents, model.action_count),
            self._branches.observations,
        )
        indices = {key: i for i, key in enumerate(point_keys(model, points))}
        self._next_points = np.full(self._shape, -1, np.int32)
        """[point, a, o]: the point that the step leads to, or -1 if that state is not a point."""
        keys = point_keys(model, self._branches.states)
        self._next_points[self._branch_cells] = [indices.get(key, -1) for key in keys]
        rewards = points @ model.rewards.T
        if model.alphabet.terminal:
            rewards = np.append(rewards, 0)
        self._least_return = rewards.min() / (1 - discount)
        self._most_return = rewards.max() / (1 - discount)

    def blind_policies(self) -> Policy:
        """Return the initial policy, whose vectors are the values of repeating each action."""
        model, actions = self.model, np.arange(self.model.action_count)
        vectors = np.array(
            [
                discounted_sums(model.transitions(a), model.rewards[a], self.discount)
                for a in range(model.action_count)
            ]
        )
        # Replace each implausible vector by one that gives every state the lowest possible return.
        # An action's rows of `one_step` sum to a vector whose product with every state is 1.
        vectors[~self._is_plausible(vectors)] = self._least_return * model.one_step[0].sum(axis=0)
        return Policy(model, vectors, actions, self.points[best_vectors(vectors, self.points)])

    def improved(self, policy: Policy, sweeps: int, proposed: Ints | None = None) -> Policy:
        """Return the policy after one step of modified policy iteration.

        A full backup chooses an action at every point. Up to `sweeps` cheaper sweeps then update
        the values while keeping those actions. No point's value ever falls.

        `proposed` holds an action for each point, to be tried in place of the greedy action, or -1
        to keep the greedy action. Proposals let the policy adopt a whole path to a distant reward
        at once.
        """
        points, all_points = self.points, np.arange(len(self.points))
        old_best = policy.best(points)
        # following[point, a, o] is the index of the best vector at the state after that step.
        following = np.broadcast_to(old_best[:, None, None], self._shape).copy()
        following[self._branch_cells] = best_vectors(self._branches.states, policy.vectors, False)
        choices = range(self.model.action_count)
        action_vectors = np.array(
            [self._backed_up(a, policy.vectors, following[:, a]) for a in choices]
        )
        actions = first_best(np.einsum("apk,pk->pa", action_vectors, points))
        if proposed is not None:
            actions = np.where(proposed >= 0, proposed, actions)
        following = following[all_points, actions]
        by_action = list(groups(actions))

        # `vectors` holds one vector for each point, which the sweeps update, and then the old
        # policy's vectors. successors[point, o] is the row that a sweep uses after observation o:
        # the row of the next state, if that state is a point; otherwise the row of a point that
        # had the same best vector as the next state; otherwise the row of that old vector itself.
        point_of_vector = np.full(len(policy.vectors), -1)
        point_of_vector[old_best] = all_points
        successors = self._next_points[all_points, actions]
        successors = np.where(successors < 0, point_of_vector[following], successors)
        successors = np.where(successors < 0, len(points) + following, successors)
        vectors = np.vstack([policy.vectors[old_best], policy.vectors])
        point_actions, candidates = policy.actions[old_best], np.empty_like(points)
        values = np.einsum("pk,pk->p", vectors[: len(points)], points)
        for sweep in range(sweeps + 1):
            for action, rows in by_action:
                next_vectors = successors[rows] if sweep else len(points) + following[rows]
                candidates[rows] = self._backed_up(action, vectors, next_vectors)
            new_values = np.einsum("pk,pk->p", candidates, points)
            better = new_values > values + TIE * np.abs(values)
            better[better] = self._is_plausible(candidates[better])
            if not better.any():
                break
            vectors[: len(points)][better] = candidates[better]
            point_actions[better], values[better] = actions[better], new_values[better]
        order = np.argsort(point_actions, kind="stable")  # so that a tie goes to the first action
        kept, kept_points = np.unique(best_vectors(points, vectors[order]), return_index=True)
        return Policy(
            self.model, vectors[order[kept]], point_actions[order[kept]], points[kept_points]
        )

    def _backed_up(self, action: int, vectors: Floats, following: Ints) -> Floats:
        """Return r_a + γ Σ_o G_ao α_o for each row, where α_o is vectors[following[row, o]]."""
        future = self.model.pulled_back(action, vectors, following)
        return self.model.rewards[action] + self.discount * future

    def _is_plausible(self, vectors: Floats) -> Bools:
        """Return, for each vector, whether none of its values at the points is impossibly high.

        The limit is the best reward / (1 − γ), plus some slack (see OVERPROMISE). A learned model
        can predict more than that, but a true model cannot.
        """
        if isinstance(self.model, BeliefModel):
            return np.ones(len(vectors), bool)
        return_range = self._most_return - self._least_return
        slack = OVERPROMISE * return_range + ROUNDING_SLACK * abs(self._most_return)
        return np.max(vectors @ self.points.T, axis=1) <= self._most_return + slack


def point_keys(model: Model, states: Floats) -> list[complex]:
    """Return a hashable key for each state. States with equal keys count as the same point."""
    return model.fingerprints(states, SAME_POINT_DIGITS).tolist()


def with_new_points(model: Model, points: Floats, candidates: Floats, most: int) -> Floats:
    """Return `points`, followed by the first `most` distinct candidates that are not among them."""
    states = np.vstack([points, candidates])
    first = np.unique(model.fingerprints(states, SAME_POINT_DIGITS), return_index=True)[1]
    return np.vstack([points, states[np.sort(first[first >= len(points)])[:most]]])
