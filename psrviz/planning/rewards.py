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
"""Two expected rewards of an action count as different if they differ by more than this fraction of
the action's largest |reward|. Each action has its own scale, so that a huge penalty on one action
hides nothing about the other actions."""

SEARCHED = 3_000
"""The most beliefs that the breadth-first search lists when looking for a witness."""

SAME_BELIEF_DIGITS, SAME_PREDICTION_DIGITS = 12, 11
"""The search for a witness treats beliefs, and prediction vectors, as equal if they agree to these
numbers of decimal places."""

NEGLIGIBLE_WEIGHT = 1e-9
"""A witness leaves out a history whose weight has at most this magnitude."""

WALK_STEPS_PER_STATE = 4
"""`reward_is_linear` looks for a quick disproof along a random walk, which takes this many steps
for each hidden state."""

_TIE_DIGITS = 9
"""A `RewardWitness` names the action whose `reward` differs most from its `combined`. Differences
that agree to about this many digits count as tied, and the first of the tied actions is named."""


@dataclass(frozen=True)
class RewardWitness:
    """Evidence that the expected reward is not a linear function of the PSR's state.

    The predictions after `history` are a weighted sum of the predictions after other histories, but
    the expected reward of `action` is not the same weighted sum of their expected rewards.
    """

    history: Seq
    others: dict[Seq, float]
    """The other histories, each with its weight in the sum."""
    action: int
    reward: float
    """The expected reward of `action` after `history`."""
    combined: float
    """The weighted sum of the expected rewards of `action` after the other histories."""

    @property
    def is_pair(self) -> bool:
        """Whether the witness is just two histories with the same predictions."""
        return len(self.others) == 1


def rewards_of(system: System) -> Floats | None:
    """Return the expected rewards r[a, s], or None if the system has no rewards other than 0."""
    rewards = system.rewards if isinstance(system, Pomdp) else None
    return rewards if rewards is not None and rewards.any() else None


def reward_is_linear(system: System, psr: Psr, rewards: Floats) -> bool:
    """Whether each action's expected reward is a fixed linear function of the PSR's state."""
    outcomes = np.linalg.qr(system.outcomes(psr.tests).T)[0]

    def fits(beliefs: Floats) -> bool:
        predictions, expected = beliefs @ outcomes, beliefs @ rewards.T
        fitted = predictions @ np.linalg.lstsq(predictions, expected)[0]
        return bool(np.all(np.abs(fitted - expected) <= DIFFERENT * np.abs(rewards).max(axis=1)))

    # An exact fit on all the hidden states proves linearity, and a failed fit on a sample of
    # histories disproves it. Both checks are quick, and they nearly always settle the question.
    if fits(np.eye(system.size)):
        return True
    walk = system.walk(WALK_STEPS_PER_STATE * system.size, np.random.default_rng(0))
    if not fits(np.vstack([system.states_after(psr.histories), *system.follow(walk)])):
        return False
    return fits(np.array([belief for _, belief in spanning_beliefs(system)]))


def reward_witness(system: System, psr: Psr, rewards: Floats) -> RewardWitness | None:
    """Find a witness that the rewards r[a, s] are not linear in the PSR's state, or return None.

    The search prefers two histories with the same predictions and different expected rewards.
    Failing that, it takes the shortest searched history whose predictions are a weighted sum of
    other histories' predictions, but whose reward is not the same sum of their rewards.
    """
    nearest = reachable_states(system, SEARCHED, digits=SAME_BELIEF_DIGITS)
    candidates = [*nearest, *spanning_beliefs(system, inf), *spanning_beliefs(system)]
    candidates.sort(key=lambda each: len(each[0]))
    histories, beliefs = (
        [history for history, _ in candidates],
        np.array([b for _, b in candidates]),
    )
    predictions, expected = beliefs @ system.outcomes(psr.tests).T, beliefs @ rewards.T
    tolerances = DIFFERENT * np.abs(rewards).max(axis=1)

    def witness(i: int, others: list[int], weights: Floats) -> RewardWitness | None:
        """Return a witness if history i's rewards differ from the weighted sum over `others`."""
        combined = weights @ expected[others]
        differences = np.abs(expected[i] - combined)
        differences[differences <= tolerances * np.abs(weights).sum()] = 0
        if not differences.any():
            return None
        action = int((differences / differences.max()).round(_TIE_DIGITS).argmax())
        terms = zip(others, weights.tolist(), strict=True)
        used = {histories[j]: weight for j, weight in terms if abs(weight) > NEGLIGIBLE_WEIGHT}
        values = float(expected[i, action]), float(combined[action])
        return RewardWitness(histories[i], used, action, *values)

    first_with_key: dict[complex, int] = {}
    for i, key in enumerate(fingerprints(predictions, SAME_PREDICTION_DIGITS).tolist()):
        if pair := witness(i, [first_with_key.setdefault(key, i)], np.ones(1)):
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
