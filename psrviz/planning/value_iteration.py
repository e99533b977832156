"""Point-based value iteration. It reads only a start, operators and reward vectors."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from psrviz.arrays import Bools, Floats, Ints
from psrviz.planning.model import Model, draw, fingerprints

ROUNDS, NEW_POINTS = 8, 75
BACKUPS = 4
"""Full backups in a round. Between them, cheaper sweeps keep each point's choices fixed."""
WALKERS, LONGEST_WALK = 64, 100
EXPLORATION = 0.0, 0.1, 0.3, 1.0
"""The walkers that collect points take a random action with these probabilities."""
DIGITS = 4
"""States that agree to this many are one point."""
TIE = 1e-7
"""Values that differ by this share of their range are equal, so rounding never picks an action."""


@dataclass(frozen=True, eq=False)
class Policy:
    """V(state) is the largest of state · vector, and the policy takes that vector's action."""

    model: Model
    vectors: Floats
    actions: Ints
    tie: float

    @property
    def expected(self) -> float:
        """The value of the start: what the planner expects, which is no evidence."""
        return float(np.max(self.vectors @ self.model.start))

    def values(self, states: Floats) -> Floats:
        return np.max(states @ self.vectors.T, axis=1)

    def act(self, states: Floats) -> Ints:
        return self.actions[_first_best(states @ self.vectors.T, self.tie)]


def improving_policies(model: Model, discount: float, seed: int) -> Iterator[Policy]:
    """The policy after each of ROUNDS rounds of collecting points and backing them up."""
    rng, horizon = np.random.default_rng(seed), round(1 / (1 - discount))
    points, policy = model.start[None], None
    for _ in range(ROUNDS):
        points = _with_new_points(model, policy, points, discount, rng)
        backup = _Backup(model, points, discount)
        policy = policy or backup.pessimistic()
        for _ in range(BACKUPS):
            policy = backup.improved(policy, sweeps=horizon)
        yield policy


class _Backup:
    """The Bellman backup at a fixed set of points."""

    def __init__(self, model: Model, points: Floats, discount: float) -> None:
        self.model, self.points, self.discount = model, points, discount
        rewards = points @ model.rewards.T
        self.least, self.most = rewards.min() / (1 - discount), rewards.max() / (1 - discount)
        self.tie = TIE * max(abs(self.least), abs(self.most))
        numbers = {key: i for i, key in enumerate(fingerprints(points, DIGITS).tolist())}
        self.successors = []
        """For each action: the points and observations that can happen, and the next states."""
        self.next_points = np.full((len(model.rewards), len(points), model.alphabet.shape[1]), -1)
        """[a, point, o]: the point that the step leads to, or -1 if that state is not one."""
        for action, next_points in enumerate(self.next_points):
            actions = np.full(len(points), action)
            rows, seen = np.nonzero(model.probabilities(points, actions))
            states = model.advance(points[rows], actions[rows], seen)
            self.successors.append((rows, seen, states))
            keys = fingerprints(states, DIGITS).tolist()
            next_points[rows, seen] = [numbers.get(key, -1) for key in keys]

    def pessimistic(self) -> Policy:
        """Each action taken for ever."""
        model = self.model
        moves = np.eye(model.size) - self.discount * model.operators.sum(axis=1)
        vectors = np.linalg.solve(moves, model.rewards[..., None])[..., 0]
        # In a PSR's coordinates, a constant is a multiple of the closing column.
        vectors[~self._bounded(vectors)] = self.least * model.one_step[0].sum(axis=0)
        return Policy(model, vectors, np.arange(len(vectors)), self.tie)

    def improved(self, policy: Policy, sweeps: int) -> Policy:
        """One backup of every point, then sweeps that follow the choices which it made."""
        points, everywhere = self.points, np.arange(len(self.points))
        current = _first_best(points @ policy.vectors.T, self.tie)
        # following[a, point, o] is the vector to go on with.
        following = np.broadcast_to(current[:, None], self.next_points.shape).copy()
        for own, (rows, seen, states) in zip(following, self.successors, strict=True):
            own[rows, seen] = _first_best(states @ policy.vectors.T, self.tie)
        backed_up = np.array([self._step(a, policy.vectors[f]) for a, f in enumerate(following)])
        actions = _first_best(np.einsum("apk,pk->pa", backed_up, points), self.tie)

        # A sweep goes on with the next point's vector, or else with that of a point which had
        # chosen the same one.
        users = _first_best(policy.vectors @ points.T - policy.values(points), self.tie)
        onward = self.next_points[actions, everywhere]
        onward = np.where(onward < 0, users[following[actions, everywhere]], onward)
        vectors, taken = policy.vectors[current], policy.actions[current]
        new = backed_up[actions, everywhere]
        for _ in range(sweeps):
            gains = np.einsum("pk,pk->p", new - vectors, points)
            better = (gains > 0) & self._bounded(new)
            vectors[better], taken[better] = new[better], actions[better]
            if gains[better].max(initial=0) <= self.tie:
                break
            for action in np.unique(actions):
                new[actions == action] = self._step(action, vectors[onward[actions == action]])
        order = np.argsort(taken, kind="stable")  # so that a tie goes to the first action
        kept = order[np.unique(_first_best(points @ vectors[order].T, self.tie))]
        return Policy(self.model, vectors[kept], taken[kept], self.tie)

    def _step(self, action: int, following: Floats) -> Floats:
        """r_a + γ Σ_o G_ao α_o, for vectors α given as [point, o, entry]."""
        onward = np.tensordot(following, self.model.operators[action], axes=([1, 2], [0, 2]))
        return self.model.rewards[action] + self.discount * onward

    def _bounded(self, vectors: Floats) -> Bools:
        """A learned model can promise more than the best reward for ever. No true one can."""
        slack = 0.1 * (self.most - self.least) + self.tie
        return np.max(vectors @ self.points.T, axis=1) <= self.most + slack


def _first_best(values: Floats, tie: float) -> Ints:
    """The first column of each row that is within `tie` of the largest."""
    return np.argmax(values >= values.max(axis=1, keepdims=True) - tie, axis=1)


def _with_new_points(
    model: Model, policy: Policy | None, points: Floats, discount: float, rng: np.random.Generator
) -> Floats:
    """Add states from walks in the model, favouring those that are visited early and often."""
    states, visited = np.tile(model.start, (WALKERS, 1)), []
    states[WALKERS // 2 :] = rng.choice(points, WALKERS // 2)  # these go on from further afield
    exploration = np.resize(EXPLORATION, WALKERS)
    # Each walker favours some actions, so that one which ends every episode cannot hold all back.
    habits = rng.dirichlet(np.ones(len(model.rewards)), WALKERS)
    for _ in range(min(LONGEST_WALK, round(3 / (1 - discount)))):
        actions = draw(habits, rng.random(WALKERS))
        if policy:
            actions = np.where(rng.random(WALKERS) < exploration, actions, policy.act(states))
        seen = draw(model.probabilities(states, actions), rng.random(WALKERS))
        visited.append(states := model.advance(states, actions, seen))
    weights = np.repeat(max(discount, 0.5) ** np.arange(len(visited)), WALKERS)
    order = np.argsort(rng.exponential(size=len(weights)) / weights)
    # A rare reward is backed up only if the way to it is among the points.
    walks = np.array(visited)
    rewards = np.max(walks @ model.rewards.T, axis=-1)
    time, walker = np.unravel_index(rewards.round(9).argmax(), rewards.shape)
    is_record = rewards.max() > np.max(points @ model.rewards.T) + 0.1 * np.ptp(rewards)
    way = walks[: time + 1, walker][::-1] if is_record else points[:0]
    candidates = np.vstack([points, way, np.concatenate(visited)[order]])
    first = np.unique(fingerprints(candidates, DIGITS), return_index=True)[1]
    return candidates[np.sort(first)[: len(points) + NEW_POINTS]]
