"""Whether a PSR's state determines the expected reward, and a witness when it does not."""

from dataclasses import dataclass
from math import inf

import numpy as np

from psrviz.arrays import Floats
from psrviz.planning.model import fingerprints
from psrviz.systems.pomdp import Pomdp
from psrviz.systems.psr import Psr
from psrviz.systems.sequences import Seq
from psrviz.systems.spans import INDEPENDENT, reachable_states, spanning_beliefs
from psrviz.systems.system import System

DIFFERENT = 1e-6
"""Two expected rewards of an action differ if they do by this share of its largest reward. Each
action has its own scale, so that a huge penalty on one hides nothing about the others."""

SEARCHED = 3_000
"""Two histories with the same predictions are looked for among this many beliefs."""


@dataclass(frozen=True)
class RewardWitness:
    """A history whose predictions are a combination of others', while its reward is not."""

    history: Seq
    others: dict[Seq, float]
    """Histories and their weights. If there is one, the two have the same predictions."""
    action: int
    reward: float
    combined: float
    """The same combination of the others' expected rewards."""

    @property
    def is_pair(self) -> bool:
        return len(self.others) == 1


def rewards_of(system: System) -> Floats | None:
    """r[a, s], or None if the system has no rewards other than 0."""
    rewards = system.rewards if isinstance(system, Pomdp) else None
    return rewards if rewards is not None and rewards.any() else None


def reward_is_linear(system: System, psr: Psr, rewards: Floats) -> bool:
    """Whether one linear function of p(Q | h) gives each action's reward after every history."""
    outcomes = np.linalg.qr(system.outcomes(psr.tests).T)[0]

    def fits(beliefs: Floats) -> bool:
        predictions, expected = beliefs @ outcomes, beliefs @ rewards.T
        fitted = predictions @ np.linalg.lstsq(predictions, expected)[0]
        return bool(np.all(np.abs(fitted - expected) <= DIFFERENT * np.abs(rewards).max(axis=1)))

    # A fit on all the states proves it, and a failure on some histories disproves it. Both are
    # quick, and one of them nearly always settles the question.
    if fits(np.eye(system.size)):
        return True
    walk = system.walk(4 * system.size, np.random.default_rng(0))
    if not fits(np.vstack([system.states_after(psr.histories), *system.follow(walk)])):
        return False
    return fits(np.array([belief for _, belief in spanning_beliefs(system)]))


def reward_witness(system: System, psr: Psr, rewards: Floats) -> RewardWitness | None:
    """Two histories that the PSR confuses or, failing that, a shortest combination that fails."""
    nearest = reachable_states(system, SEARCHED, digits=12)
    found = [*nearest, *spanning_beliefs(system, inf), *spanning_beliefs(system)]
    found.sort(key=lambda each: len(each[0]))
    histories, beliefs = [history for history, _ in found], np.array([b for _, b in found])
    predictions, expected = beliefs @ system.outcomes(psr.tests).T, beliefs @ rewards.T
    least = DIFFERENT * np.abs(rewards).max(axis=1)

    def witness(i: int, others: list[int], weights: Floats) -> RewardWitness | None:
        combined = weights @ expected[others]
        differences = np.abs(expected[i] - combined)
        differences[differences <= least * np.abs(weights).sum()] = 0
        if not differences.any():
            return None
        action = int((differences / differences.max()).round(9).argmax())
        terms = zip(others, weights.tolist(), strict=True)
        used = {histories[j]: weight for j, weight in terms if abs(weight) > 1e-9}
        values = float(expected[i, action]), float(combined[action])
        return RewardWitness(histories[i], used, action, *values)

    first: dict[complex, int] = {}
    for i, key in enumerate(fingerprints(predictions, 11).tolist()):
        if pair := witness(i, [first.setdefault(key, i)], np.ones(1)):
            return pair
    independent, inverse = [0], np.linalg.pinv(predictions[:1])
    for i, prediction in enumerate(predictions):
        weights = prediction @ inverse
        if np.abs(weights @ predictions[independent] - prediction).max() > INDEPENDENT:
            independent.append(i)
            inverse = np.linalg.pinv(predictions[independent])
        elif combination := witness(i, independent, weights):
            return combination
    return None
