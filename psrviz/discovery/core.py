"""From a core to its PSR (ADL, section 3.1), and to why a row or column is in it or not."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np
from scipy.linalg import lu_factor, lu_solve

from psrviz.arrays import EPSILON, Floats, rounding_level
from psrviz.discovery.exact_psr import psr_in_fractions
from psrviz.errors import InputError
from psrviz.systems.psr import Psr
from psrviz.systems.sequences import Seq, Step
from psrviz.systems.system import System

TRUSTED_CONDITION = 1e10
"""Past this, fewer than six of a double's sixteen digits are sure to survive the inversion."""

REMEMBERED_NUMBERS = 20_000_000


class Core:
    """Some tests and histories of a system. It need not be square, independent or complete."""

    def __init__(self, system: System, tests: Iterable[Seq], histories: Iterable[Seq]) -> None:
        self.system = system
        self.tests, self.histories = tuple(tests), tuple(histories)
        self.beliefs = system.states_after(self.histories)
        self.outcomes = system.outcomes(self.tests).T
        """U(Q): [state, test]."""
        self.block = self.beliefs @ self.outcomes
        """P(Q_T | Q_H)."""

    @cached_property
    def singular_values(self) -> Floats:
        return np.linalg.svd(self.block, compute_uv=False).astype(float)

    @property
    def cutoff(self) -> float:
        return rounding_level(self.singular_values.max(initial=0), *self.block.shape)

    @property
    def rank(self) -> int:
        return int(np.count_nonzero(self.singular_values > self.cutoff))

    @property
    def condition(self) -> float:
        full = 0 < self.rank == len(self.tests)
        return float(self.singular_values[0] / self.singular_values[-1]) if full else np.inf

    def weights(self, outcomes: Floats) -> Floats:
        """Solve P(t | Q_H) = P(Q_T | Q_H) m_t, for outcome vectors given as columns."""
        entries = self.beliefs @ outcomes
        if len(self.histories) == len(self.tests):
            return lu_solve(self._lu, entries)
        return np.linalg.lstsq(self.block, entries)[0].astype(float)

    def psr(self) -> Psr:
        system = self.system
        if not 0 < self.rank == len(self.tests):
            raise InputError(
                f"The block has rank {self.rank} for {len(self.tests)} tests, so it gives no PSR. "
                "Drop a dependent test, or add a history that tells the tests apart."
            )
        m = self.weights(system.one_step.reshape(-1, system.size).T).T
        m = m.reshape(*system.alphabet.shape, -1)
        initial = system.start @ self.outcomes
        exact = partial(psr_in_fractions, system, self.tests, self.histories)
        updates = _Updates(self, {})
        return Psr(
            system.alphabet, self.tests, self.histories, initial, m, updates, self.block, exact
        )

    @cached_property
    def _lu(self) -> Any:
        return lu_factor(self.block)


@dataclass
class _Updates:
    """M_ao, solved for when it is needed: all of TagAvoid's would fill a gigabyte."""

    core: Core
    solved: dict[Step, Floats]

    def __getitem__(self, step: Step) -> Floats:
        if step in self.solved:
            return self.solved[step]
        update = self.core.weights(self.core.system.operators[step] @ self.core.outcomes)
        if len(self.solved) * update.size < REMEMBERED_NUMBERS:
            self.solved[step] = update
        return update


@dataclass(frozen=True)
class Dependence:
    """How nearly one row or column of Z is a linear combination of the core's others."""

    in_core: bool
    residual: float
    """Its distance from their span."""
    weights: dict[Seq, float]
    """The combination of them that comes closest."""


def dependence(own: Seq, vector: Floats, core: tuple[Seq, ...], basis: Floats) -> Dependence:
    """`vector` is the row or column of `own`, and column j of `basis` is that of `core[j]`."""
    others = [j for j, member in enumerate(core) if member != own]
    weights = np.linalg.lstsq(basis[:, others], vector, rcond=EPSILON)[0]
    residual = float(np.linalg.norm(vector - basis[:, others] @ weights))
    by_member = {core[j]: weight for j, weight in zip(others, weights, strict=True)}
    return Dependence(own in core, residual, by_member)
