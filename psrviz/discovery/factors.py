"""An exact Z, held as its thin factors: Z = B U. A large one is never multiplied out."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np
from scipy.linalg import lapack

from psrviz.arrays import Bools, Floats, Ints, groups
from psrviz.discovery.candidates import ITSELF, Candidates
from psrviz.discovery.selection import Points
from psrviz.errors import OverBudget
from psrviz.systems.system import System

MAX_FACTOR = 60_000_000
"""Numbers in either factor: 480 MB."""

MAX_STEPS = 100_000
"""Actions × observations. Each has its own operator, applied in every iteration."""

DENSE_ENTRIES = 100_000
"""Up to here Z gets an SVD of its own, which shows the floor of rounding errors."""

Blocks = Iterator[tuple[Ints, Floats]]


class Factor:
    """The non-zero rows of B, or of U transposed, in the order in which they were made."""

    def __init__(self, count: int, size: int, blocks: Blocks) -> None:
        # Memory that is never written is never taken, and most tests may be impossible.
        store = np.empty((min(count, MAX_FACTOR // size) + 1, size))
        self.slot = np.full(count, -1)
        """Where each candidate's vector is; -1, the closing row of zeros, if it has none."""
        used = 0
        for indices, block in blocks:
            possible = block.any(axis=1)
            end = used + np.count_nonzero(possible)
            if end >= len(store):
                raise _too_large()
            store[used:end] = block if possible.all() else block[possible]
            self.slot[indices[possible]] = np.arange(used, end)
            used = int(end)
        store[used] = 0
        self.vectors = store[: used + 1]

    def __getitem__(self, indices: Ints | slice) -> Floats:
        return self.vectors[self.slot[indices]]

    def triangle(self) -> Floats:
        """R of a QR decomposition, folded in from pieces that fit the processor's cache."""
        height, size = self.vectors.shape
        if height <= size:
            return self.vectors
        r = np.zeros((size, size), order="F")
        for piece in np.array_split(self.vectors, height // max(size, 512) + 1):
            r = lapack.dtpqrt(0, min(size, 16), r, piece, overwrite_a=True)[0]
        return r


def possible_tests(system: System, histories: Candidates, tests: Candidates) -> Bools:
    """Which columns of Z hold anything but 0, found without making any."""
    reached = sum(np.abs(block).sum(axis=0) for _, block in _beliefs(system, histories))
    possible = np.zeros(len(tests), bool)
    for indices, block in _outcomes(system, tests):
        possible[indices] = np.abs(block) @ reached > system.floor
    return possible


class ExactZ:
    def __init__(self, system: System, histories: Candidates, tests: Candidates) -> None:
        check_size(system)
        self.beliefs = Factor(len(histories), system.size, _beliefs(system, histories))
        self.outcomes = Factor(len(tests), system.size, _outcomes(system, tests))
        possible = self.beliefs.slot >= 0
        self.beliefs.slot = self.beliefs.slot[possible]
        self.histories, self.tests = histories.subset(possible), tests

    def block(self, rows: Ints | slice, columns: Ints | slice) -> Floats:
        return self.beliefs[rows] @ self.outcomes[columns].T

    @property
    def singular_values(self) -> Floats:
        return self._svd[1]

    def points(self, rank: int) -> tuple[Points, Points]:
        """The rows and the columns, to choose a core from."""
        left, values, right = self._svd
        left, right, values = left[:, :rank], right[:rank].T, values[:rank]
        if self._dense:
            return (
                Points(left, np.arange(len(left)), np.eye(rank)),
                Points(right, np.arange(len(right)), np.eye(rank)),
            )
        rb, ru = self._triangles
        return (
            Points(self.beliefs.vectors, self.beliefs.slot, ru.T @ right / values),
            Points(self.outcomes.vectors, self.outcomes.slot, rb.T @ left / values),
        )

    @property
    def _dense(self) -> bool:
        return len(self.histories) * len(self.tests) <= DENSE_ENTRIES

    @cached_property
    def _triangles(self) -> tuple[Floats, Floats]:
        return self.beliefs.triangle(), self.outcomes.triangle()

    @cached_property
    def _svd(self) -> tuple[Floats, Floats, Floats]:
        if self._dense:
            return np.linalg.svd(self.block(slice(None), slice(None)), full_matrices=False)
        rb, ru = self._triangles
        return np.linalg.svd(rb @ ru.T, full_matrices=False)


def check_size(system: System) -> None:
    """Refuse a system whose first Z is already past a budget."""
    steps = len(system.actions) * len(system.observations)
    if steps * system.size > MAX_FACTOR:
        raise _too_large()
    if steps > MAX_STEPS:
        raise OverBudget(f"Actions × observations is {steps:,}, past the budget of {MAX_STEPS:,}.")


def _too_large() -> OverBudget:
    return OverBudget(f"A factor of the next Z would pass the budget of {MAX_FACTOR:,} numbers.")


def _beliefs(system: System, histories: Candidates) -> Blocks:
    stems = system.states_after(histories.stems)
    for label, indices in groups(histories.step):
        before = stems[histories.stem[indices]]
        if label == ITSELF:
            yield indices, before
            continue
        step = system.alphabet.steps[label]
        chance = before @ system.one_step[step]
        can = chance > system.floor
        yield indices[can], before[can] @ system.operators[step] / chance[can, None]


def _outcomes(system: System, tests: Candidates) -> Blocks:
    stems = system.outcomes(tests.stems)
    if tests.side == "front":
        for label, indices in groups(tests.step):
            after = stems[tests.stem[indices]]
            if label != ITSELF:
                after = (system.operators[system.alphabet.steps[label]] @ after.T).T
            yield indices, after
        return
    for label, indices in groups(tests.stem):
        steps = tests.step[indices]
        columns = system.one_step.reshape(-1, system.size)[steps].T
        for step in reversed(tests.stems[label]):
            columns = system.operators[step] @ columns
        yield indices, np.where(steps == ITSELF, stems[label][:, None], columns).T
