"""POMDPs: systems whose state is a belief, and whose probabilities are known as written."""

from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from psrviz.arrays import Floats, Ints
from psrviz.systems.sequences import Alphabet, Step
from psrviz.systems.system import System

DENSE_STATES = 100
"""Up to here a dense operator is faster than a sparse one."""


@dataclass(frozen=True)
class Distributions:
    """The non-zero entries of a table whose rows are distributions, sorted by row."""

    row: Ints
    column: Ints
    number: Ints
    """Index into `numerals`."""
    numerals: list[str]

    def written(self) -> Floats:
        values = [float(Fraction(n)) if "/" in n else float(n) for n in self.numerals]
        return np.array(values)[self.number]

    def scaled(self) -> Floats:
        values = self.written()
        return values / np.bincount(self.row, values)[self.row]


@dataclass(frozen=True)
class Arcs:
    """Every (action, source, target, observation) that can happen, sorted by step."""

    action: Ints
    source: Ints
    target: Ints
    observation: Ints
    transition: Ints
    """The entry of the transition table that gives each arc its first factor."""
    emission: Ints
    """The entry of the observation table that gives it its second."""


@dataclass(frozen=True)
class Source:
    """A model as its author wrote it."""

    text: str
    start: Distributions
    transitions: Distributions
    emissions: Distributions
    notes: tuple[str, ...]
    """What the reader skipped, assumed or scaled."""
    map: tuple[tuple[str, ...], ...]
    """Rows of state names, with "." for a wall; empty if the model is not a maze."""


@dataclass
class ArcOperators:
    """G[a, o], each built when it is first used: a large model may have 50,000 of them."""

    arcs: Arcs
    weights: Floats
    size: int
    built: dict[Step, Any] = field(default_factory=dict)

    def __getitem__(self, step: Step) -> Any:
        if step not in self.built:
            arcs, (a, o) = self.arcs, step
            low, high = np.searchsorted(arcs.action, np.array([a, a + 1], np.int32))
            own = slice(*low + np.searchsorted(arcs.observation[low:high], [o, o + 1]))
            cells = self.weights[own], (arcs.source[own], arcs.target[own])
            matrix = sparse.csr_array(cells, shape=(self.size, self.size))
            self.built[step] = matrix.toarray() if self.size <= DENSE_STATES else matrix
        return self.built[step]


class Pomdp(System):
    """G[a, o][s, s'] = P(move to s' and see o | s, a)."""

    floor = 0.0

    def __init__(
        self,
        alphabet: Alphabet,
        states: tuple[str, ...],
        arcs: Arcs,
        source: Source,
        *,
        name: str,
        description: str,
    ) -> None:
        self.arcs = arcs
        self.source = source
        self.exact = True
        """False if the numbers are computed floats, which have no exact form."""
        self.weights = (
            source.transitions.scaled()[arcs.transition] * source.emissions.scaled()[arcs.emission]
        )
        start = np.bincount(source.start.column, source.start.scaled(), len(states))
        super().__init__(
            alphabet,
            start.astype(float),
            ArcOperators(arcs, self.weights, len(states)),
            name=name,
            description=description,
            states=states,
        )

    def _identity(self) -> object:
        return self.name, self.source.text

    @cached_property
    def one_step(self) -> Floats:
        totals = np.zeros((*self.alphabet.shape, self.size))
        np.add.at(totals, (self.arcs.action, self.arcs.observation, self.arcs.source), self.weights)
        return totals
