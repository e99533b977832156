"""Turning PSRs into models to plan on, and translating policies from beliefs to an exact PSR."""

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
"""The limit on the entries in a PSR's update matrices. They are dense, and take 80 MB at most."""

MAX_DISCOVERED_STATES = 64
"""Above this many states, analytical discovery is run only if `_psr_by_closure` finds no PSR.

Analytical discovery takes about a second at this size, and ten seconds at 150 states."""

MAX_CORE_CONDITION = 1e8
"""`_psr_by_closure` trusts a core only if its condition number is below this limit."""


@dataclass(frozen=True, eq=False)
class ExactPsr:
    """A PSR whose state is a linear image of the belief: state = belief @ outcomes.

    Planning on such a PSR is equivalent to planning on the belief with the PSR's rewards. The
    planner works on the belief, where an upper bound can guide the search, and the policy is then
    translated to the PSR's basis.
    """

    model: Model
    outcomes: Floats
    """[hidden state, entry]: row s is the PSR's state when the hidden state is known to be s."""
    reachable: Floats
    """Orthonormal rows that span the reachable beliefs."""

    def as_beliefs(self, world: BeliefModel) -> BeliefModel:
        """Return the true model `world`, with its rewards replaced by this PSR's rewards."""
        return replace(world, rewards=self.model.rewards @ self.outcomes.T)

    def translated(self, policy: Policy) -> Policy:
        """Convert a policy over beliefs to a policy over this PSR's states with the same values."""
        vectors = nearest_rewards(self.reachable, self.outcomes, policy.vectors)
        points = policy.points @ self.outcomes
        return Policy(self.model, vectors, policy.actions, points, policy.upper_bound)


def too_large(system: System, size: int) -> str:
    """Return why a PSR with `size` core tests is too large to plan on, or "" if it is not."""
    if (numbers := len(system.alphabet.steps) * size**2) <= MAX_NUMBERS:
        return ""
    return (
        f"its update matrices are dense, and with {size:,} core tests they would hold "
        f"{numbers:,} numbers, where the limit is {MAX_NUMBERS:,}"
    )


def complete_psr(system: System, reachable: Floats) -> tuple[Psr | None, str]:
    """Find the system's PSR, and return (psr, fault).

    `psr` is None if no PSR was found. `fault` is "" if the PSR is exact, and otherwise is the
    verdict of discovery. The rows of `reachable` span the reachable beliefs.
    """
    if system.size > MAX_DISCOVERED_STATES and (psr := _psr_by_closure(system, reachable)):
        return psr, ""
    discovery = discover(system, repair=True)
    return discovery.psr, "" if discovery.complete else str(discovery.verdict)


def _psr_by_closure(system: System, reachable: Floats) -> Psr | None:
    """Build the PSR by extending tests for as long as their outcome vectors are independent.

    This is the search of Littman, Sutton and Singh (2001). It gives the same predictions as
    analytical discovery, but never fills the matrix Z of predictions. Returns None if the core is
    too ill-conditioned to trust.
    """

    def extensions(test: Seq, outcome: Floats) -> list[Named[Seq]]:
        return [((step, *test), system.operators[step] @ outcome) for step in system.alphabet.steps]

    tests = [test for test, _ in closure([], extensions((), system.closing), extensions, reachable)]
    outcomes = system.outcomes(tests).T
    rows = [(history, belief @ outcomes) for history, belief in spanning_beliefs(system)]
    histories = [history for history, _ in closure([], rows, lambda *_: [], np.eye(len(tests)))]
    core = Core(system, tests, histories)
    return (
        core.psr() if len(histories) == len(tests) and core.condition < MAX_CORE_CONDITION else None
    )


def model_of(
    psr: Psr, system: System, world: BeliefModel, reachable: Floats | None = None
) -> Model:
    """Give rewards to a PSR of `system`, and return it as a model to plan on.

    If the PSR's observations include rewards and the system's do not, the observed rewards are
    used. Otherwise the rewards of the true model `world` are fitted as a linear function of the
    PSR's state. `reachable` is `reachable_basis(system)`, if the caller already has it.
    """
    check_names(psr.alphabet, system.alphabet)
    if observes_rewards(psr.alphabet, system.alphabet):
        return with_observed_rewards(psr)
    _check_size(psr)
    outcomes = system.outcomes(map(system.alphabet.parse, psr.core_tests)).T
    rewards = world.rewards[list(map(system.actions.index, psr.alphabet.choices))]
    reachable = reachable_basis(system) if reachable is None else reachable
    return Model.of_psr(psr, nearest_rewards(reachable, outcomes, rewards))


def with_observed_rewards(psr: Psr) -> Model:
    """Make a model from a PSR whose observations include rewards.

    An action's expected reward then follows from the PSR's one-step predictions.
    """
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
