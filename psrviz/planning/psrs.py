"""The PSRs of a true model as models to plan on, and their policies."""

from dataclasses import dataclass, replace

import numpy as np

from psrviz.arrays import Floats
from psrviz.discovery.core import Core
from psrviz.discovery.run import discover
from psrviz.errors import InputError
from psrviz.planning.beliefs import BeliefModel
from psrviz.planning.model import Model
from psrviz.planning.observed import observes_rewards
from psrviz.planning.pairing import check_names
from psrviz.planning.policy import Policy
from psrviz.planning.reward_psr import nearest_rewards
from psrviz.systems.observations import observed_rewards
from psrviz.systems.psr import Psr
from psrviz.systems.sequences import Seq
from psrviz.systems.spans import Named, closure, reachable_basis, spanning_beliefs
from psrviz.systems.system import System

MAX_NUMBERS = 10_000_000
"""The most entries in a PSR's update matrices, which are dense: 80 MB."""

MAX_DISCOVERED_STATES = 64
"""Analytical discovery takes about a second at this size, and ten at 150 states."""


@dataclass(frozen=True, eq=False)
class ExactPsr:
    """A PSR whose state is a linear image of the belief: state = belief @ outcomes.

    Planning on it is planning on the belief with the rewards that the PSR believes in, in another
    basis. So it is done in the belief's basis, where there is an upper bound to guide it.
    """

    model: Model
    outcomes: Floats
    """[hidden state, entry]."""
    reachable: Floats
    """Orthonormal rows that span the reachable beliefs."""

    def as_beliefs(self, world: BeliefModel) -> BeliefModel:
        """The true model, with this PSR's rewards in place of its own."""
        return replace(world, rewards=self.model.rewards @ self.outcomes.T)

    def translated(self, policy: Policy) -> Policy:
        """A policy over beliefs, as the policy over this PSR's states that has the same values."""
        vectors = nearest_rewards(self.reachable, self.outcomes, policy.vectors)
        points = policy.points @ self.outcomes
        return Policy(self.model, vectors, policy.actions, points, policy.upper_bound)


def too_large(system: System, size: int) -> str:
    """Why a PSR of this size cannot be planned on, or nothing if it can."""
    if (numbers := len(system.alphabet.steps) * size**2) <= MAX_NUMBERS:
        return ""
    return (
        f"its update matrices are dense, and with {size:,} core tests they would hold "
        f"{numbers:,} numbers, where the limit is {MAX_NUMBERS:,}"
    )


def complete_psr(system: System, reachable: Floats) -> tuple[Psr | None, str]:
    """The system's PSR, if there is one; and why it is not exact, if it is not."""
    if system.size > MAX_DISCOVERED_STATES and (psr := _psr_by_closure(system, reachable)):
        return psr, ""
    found = discover(system, repair=True)
    return found.psr, "" if found.complete else str(found.verdict)


def _psr_by_closure(system: System, reachable: Floats) -> Psr | None:
    """Find the core by extending tests for as long as their outcome vectors are independent.

    That is the search of Littman, Sutton and Singh (2001). It gives the same predictions as
    analytical discovery, but never fills Z. None if the core is too ill-conditioned to trust.
    """

    def longer(test: Seq, outcome: Floats) -> list[Named[Seq]]:
        return [((step, *test), system.operators[step] @ outcome) for step in system.alphabet.steps]

    tests = [test for test, _ in closure([], longer((), system.closing), longer, reachable)]
    outcomes = system.outcomes(tests).T
    rows = [(history, belief @ outcomes) for history, belief in spanning_beliefs(system)]
    histories = [history for history, _ in closure([], rows, lambda *_: [], np.eye(len(tests)))]
    core = Core(system, tests, histories)
    return core.psr() if len(histories) == len(tests) and core.condition < 1e8 else None


def model_of(
    psr: Psr, system: System, world: BeliefModel, reachable: Floats | None = None
) -> Model:
    """A PSR of `system` with rewards: those that it observes, or else the nearest linear ones."""
    check_names(psr.alphabet, system.alphabet)
    if observes_rewards(psr.alphabet, system.alphabet):
        return with_observed_rewards(psr)
    _check_size(psr)
    outcomes = system.outcomes(map(system.alphabet.parse, psr.core_tests)).T
    rewards = world.rewards[list(map(system.actions.index, psr.alphabet.choices))]
    reachable = reachable_basis(system) if reachable is None else reachable
    return Model.of_psr(psr, nearest_rewards(reachable, outcomes, rewards))


def with_observed_rewards(psr: Psr) -> Model:
    """A PSR whose observations hold the rewards, so that it predicts them."""
    if (rewards := observed_rewards(psr.alphabet)) is None:
        raise InputError(
            "This PSR knows no rewards. Give a domain that has them as well, or fit it to a "
            "log with a reward column."
        )
    _check_size(psr)
    return Model.of_psr(psr, rewards @ psr.one_step)


def _check_size(psr: Psr) -> None:
    if reason := too_large(psr, psr.size):
        raise InputError(f"The PSR is too large to plan on: {reason}.")
