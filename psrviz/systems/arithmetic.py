"""A system in two arithmetics: modulo a prime, where nothing is rounded, and in doubles."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from psrviz.arrays import Floats, Ints
from psrviz.systems.distributions import Distributions
from psrviz.systems.pomdp import ArcOperators, Pomdp
from psrviz.systems.sequences import Seq
from psrviz.systems.system import Operators, System

PRIME = 2_147_483_587
NOISE = 1e-11
"""In doubles, a vector this close to a span, relative to its length, is taken to lie in it."""

Array = NDArray[Any]


class Arithmetic(ABC):
    """What it takes to find spans and ranks. Vectors matter only up to a factor."""

    start: Array
    closing: Array

    def __init__(self, system: System) -> None:
        self.system = system
        self.rng = np.random.default_rng(0)

    @abstractmethod
    def random(self, *shape: int) -> Array: ...

    @abstractmethod
    def dot(self, left: Any, right: Array) -> Array: ...

    @abstractmethod
    def mixture(self) -> Any:
        """A random combination of all the operators."""

    @abstractmethod
    def extend(self, basis: Array, vector: Array) -> Array:
        """`basis` with one more row if `vector` lies outside its span; else `basis` itself."""

    @abstractmethod
    def beliefs(self, histories: tuple[Seq, ...]) -> Array:
        """[history, state], with zeros for an impossible history."""

    @abstractmethod
    def outcomes(self, tests: tuple[Seq, ...]) -> Array:
        """[test, state]."""

    def rank(self, matrix: Array) -> int:
        basis = matrix[:0]
        for row in matrix:
            basis = self.extend(basis, row)
        return len(basis)

    def growing(self, basis: Array, transposed: bool, one_step: bool) -> Iterator[Array]:
        """Ever larger bases, until one spans all that the operators make of `basis`.

        They are applied once if `one_step`, and otherwise any number of times. If any operator
        leads out of a span, then a random mixture of them leads a random member out. That takes
        one product for each dimension, where trying every operator would take thousands.
        """

        def member(of: Array) -> Array:
            return self.dot(of.T, self.random(len(of)))

        grown = basis
        while len(grown) < basis.shape[1]:
            before, mixture = grown, self.mixture().T if transposed else self.mixture()
            vector = member(basis if one_step else grown)
            while (larger := self.extend(grown, self.dot(mixture, vector))) is not grown:
                yield (grown := larger)
                vector = member(basis) if one_step else grown[-1]
            if grown is before:
                return


class Doubles(Arithmetic):
    """For systems with no exact form. A basis is orthonormal."""

    def __init__(self, system: System) -> None:
        super().__init__(system)
        self.start, self.closing = system.start, system.closing

    def random(self, *shape: int) -> Floats:
        return self.rng.standard_normal(shape)

    def dot(self, left: Any, right: Array) -> Array:
        return np.asarray(left @ right)

    def mixture(self) -> Any:
        steps = self.system.alphabet.steps
        return sum(self.rng.standard_normal() * self.system.operators[step] for step in steps)

    def extend(self, basis: Array, vector: Array) -> Array:
        residual = vector - basis @ vector @ basis
        residual -= basis @ residual @ basis  # once is not enough near the span
        length = np.linalg.norm(residual)
        if length <= NOISE * np.linalg.norm(vector):
            return basis
        return np.vstack([basis, residual / length])

    def rank(self, matrix: Array) -> int:
        return int(np.linalg.matrix_rank(matrix, rtol=NOISE))

    def beliefs(self, histories: tuple[Seq, ...]) -> Array:
        return self.system.states_after(histories)

    def outcomes(self, tests: tuple[Seq, ...]) -> Array:
        outcomes = self.system.outcomes(tests)
        lengths = np.linalg.norm(outcomes, axis=1, keepdims=True)
        return outcomes / np.where(lengths > 0, lengths, 1)


class Residues(Arithmetic):
    """The probabilities as written, modulo PRIME. A basis is in reduced echelon form.

    A rank can only come out too low, and does so about once in PRIME / states times.
    """

    def __init__(self, pomdp: Pomdp) -> None:
        super().__init__(pomdp)
        tables, self.arcs = pomdp.tables, pomdp.arcs
        moving, emitting = _scaled(tables.transitions), _scaled(tables.emissions)
        self.weights = moving[self.arcs.transition] * emitting[self.arcs.emission] % PRIME
        self.operators: Operators = ArcOperators(self.arcs, self.weights, pomdp.size)
        self.closing: Array = np.ones(pomdp.size, np.int64)
        self.start = np.zeros(pomdp.size, np.int64)
        self.start[tables.start.column] = _scaled(tables.start)

    def random(self, *shape: int) -> Ints:
        return self.rng.integers(1, PRIME, shape)

    def dot(self, left: Any, right: Array) -> Array:
        # In two halves, so that sums of up to 65,536 products fit 63 bits.
        high, low = left @ (right >> 16) % PRIME, left @ (right & 0xFFFF) % PRIME
        return np.asarray(((high << 16) + low) % PRIME, np.int64)

    def mixture(self) -> Any:
        arcs, size = self.arcs, self.system.size
        factors = self.random(*self.system.alphabet.shape)[arcs.action, arcs.observation]
        cells = self.weights * factors % PRIME, (arcs.source, arcs.target)
        matrix = sparse.csr_array(cells, shape=(size, size))
        matrix.data %= PRIME
        return matrix

    def extend(self, basis: Array, vector: Array) -> Array:
        pivots = (basis != 0).argmax(axis=1)
        residual = (vector - self.dot(basis.T, vector[pivots])) % PRIME
        if not residual.any():
            return basis
        pivot = int((residual != 0).argmax())
        residual = residual * pow(int(residual[pivot]), -1, PRIME) % PRIME
        basis, changed = np.vstack([basis, residual]), np.flatnonzero(residual)
        basis[:-1, changed] = (
            basis[:-1, changed] - basis[:-1, [pivot]] * residual[changed]
        ) % PRIME
        return basis

    def beliefs(self, histories: tuple[Seq, ...]) -> Array:
        return self.system.fold(
            histories, self.start, lambda v, s: self.dot(self.operators[s].T, v)
        )

    def outcomes(self, tests: tuple[Seq, ...], ending: Array | None = None) -> Array:
        backwards, last = (test[::-1] for test in tests), self.closing if ending is None else ending
        return self.system.fold(backwards, last, lambda v, s: self.dot(self.operators[s], v))


def arithmetic_for(system: System) -> Arithmetic:
    return Residues(system) if isinstance(system, Pomdp) and system.exact else Doubles(system)


def _scaled(table: Distributions) -> Ints:
    """The table's entries modulo PRIME, with each row scaled to sum to 1."""
    used, which = np.unique(table.number, return_inverse=True)
    numbers = [Fraction(table.numbers[i]) for i in used]
    residues = np.array([n.numerator % PRIME for n in numbers])
    residues = residues * _inverse(np.array([n.denominator % PRIME for n in numbers])) % PRIME
    sums = np.zeros(table.row[-1] + 1, np.int64)
    np.add.at(sums, table.row, residues[which])
    return np.asarray(residues[which] * _inverse(sums % PRIME)[table.row] % PRIME)


def _inverse(values: Ints) -> Ints:
    """By Fermat's little theorem, for a whole array at once."""
    result = np.ones_like(values)
    for bit in f"{PRIME - 2:b}":
        result = result * result % PRIME
        if bit == "1":
            result = result * values % PRIME
    return result
