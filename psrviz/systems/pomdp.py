"""POMDPs: systems whose state is a belief, and whose probabilities are known as given."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from psrviz.arrays import Floats, Ints
from psrviz.systems.distributions import Arcs, Tables
from psrviz.systems.files import FilePath, write_file
from psrviz.systems.filtering import UNDERFLOW, BeliefFilter, Filter
from psrviz.systems.sequences import Alphabet, Step
from psrviz.systems.system import System
from psrviz.systems.writer import write_pomdp

DENSE_STATES = 100
"""Up to here a dense operator is faster than a sparse one."""

Grid = tuple[tuple[str, ...], ...]
"""Rows of state names, with "." for a wall."""


@dataclass
class ArcOperators:
    """G[a, o], each built when it is first used: a large model may have 50,000 of them."""

    arcs: Arcs
    weights: Any
    """One for each arc, in any arithmetic."""
    size: int
    built: dict[Step, Any] = field(default_factory=dict)

    def __getitem__(self, step: Step) -> Any:
        if step not in self.built:
            own, shape = self.arcs_of(step), (self.size, self.size)
            cells = self.arcs.source[own], self.arcs.target[own]
            if self.size <= DENSE_STATES:
                self.built[step] = np.zeros(shape, self.weights.dtype)
                self.built[step][cells] = self.weights[own]
            else:
                self.built[step] = sparse.csr_array((self.weights[own], cells), shape=shape)
        return self.built[step]

    def arcs_of(self, step: Step) -> slice:
        arcs, (a, o) = self.arcs, step
        low, high = arcs.action.searchsorted(np.array([a, a + 1], np.int32))
        return slice(*low + arcs.observation[low:high].searchsorted(np.array([o, o + 1], np.int32)))


class Pomdp(System):
    """A system with hidden states: G[a, o][s, s'] = P(move to s' and see o | s, a).

    Attributes
    ----------
    rewards : array [a, s], or None
        The expected reward of each action in each state. Costs are negative rewards.
    discount : float or None
    map : Grid
        Where each state lies. It is empty if the model is no grid world.
    notes : tuple of str
        What was skipped, assumed or scaled when the model was read.
    exact : bool
        False if the probabilities are computed floats, which have no exact form.
    """

    floor = 0.0
    state_noun = "belief"
    operators: ArcOperators

    def __init__(
        self,
        alphabet: Alphabet,
        states: tuple[str, ...],
        tables: Tables,
        *,
        name: str,
        description: str = "",
        rewards: Floats | None = None,
        discount: float | None = None,
        map: Grid = (),
        notes: tuple[str, ...] = (),
        exact: bool = True,
        text: str | None = None,
    ) -> None:
        start = np.bincount(tables.start.column, tables.start.scaled(), tables.size).astype(float)
        operators = ArcOperators(tables.arcs, tables.weights, tables.size)
        super().__init__(
            alphabet, start, operators, name=name, description=description, states=states
        )
        self.tables, self.arcs, self.weights = tables, tables.arcs, tables.weights
        self.rewards, self.discount = rewards, discount
        self.map, self.notes, self.exact = map, notes, exact
        self.written = text or ""
        """The file that it was read from, if any."""

    @cached_property
    def text(self) -> str:
        """The model as its author wrote it or, if it came from arrays, written out in full."""
        return self.written or write_pomdp(self, standard=False)

    def standard_text(self) -> str:
        """The model in nothing but Cassandra's grammar, for other tools."""
        return write_pomdp(self, standard=True)

    def save(self, path: FilePath) -> None:
        write_file(path, self.standard_text().encode())

    def transition_probabilities(self, action: int) -> Floats:
        """P(s' | s, a), as [s, s']."""
        own = self.arcs.action == action
        matrix = np.zeros((self.size, self.size))
        np.add.at(matrix, (self.arcs.source[own], self.arcs.target[own]), self.weights[own])
        return matrix

    def emission_probabilities(self, action: int) -> Floats:
        """P(o | a, s') as [s', o] or, if the arc decides, P(o | s, a, s') as [s, s', o]."""
        tables, emissions = self.tables, self.tables.emissions
        if tables.on_arcs:
            actions, source = np.divmod(tables.transitions.row[emissions.row], self.size)
            states = [source, tables.transitions.column[emissions.row]]
        else:
            actions, *states = np.divmod(emissions.row, self.size)
        own = actions == action
        table = np.zeros((*[self.size] * len(states), len(self.observations)))
        table[*(axis[own] for axis in (*states, emissions.column))] = emissions.scaled()[own]
        return table

    def in_fractions(self) -> System:
        """The same system with Fractions in its arrays, for up to DENSE_STATES states."""
        tables, arcs = self.tables, self.arcs
        weights = tables.transitions.fractions()[arcs.transition]
        weights *= tables.emissions.fractions()[arcs.emission]
        start: Any = np.zeros(self.size, object)
        start[tables.start.column] = tables.start.fractions()
        closing: Any = np.ones(self.size, object)
        exact = System(self.alphabet, start, ArcOperators(arcs, weights, self.size), closing)
        exact.floor = 0
        return exact

    @cached_property
    def one_step(self) -> Floats:
        totals = np.zeros((*self.alphabet.shape, self.size))
        np.add.at(totals, (self.arcs.action, self.arcs.observation, self.arcs.source), self.weights)
        return totals

    @property
    def uninformed_state(self) -> Floats:
        return np.full(self.size, 1 / self.size)

    def filter(self) -> Filter:
        return BeliefFilter(self, self._arcs_of)

    def _arcs_of(self, step: Step) -> tuple[Ints, Ints, Floats]:
        own = self.operators.arcs_of(step)
        return self.arcs.source[own], self.arcs.target[own], self.weights[own]

    def follow(self, history: Iterable[Step]) -> Iterator[Floats]:
        steps, state, least = iter(history), self.start, 0.0
        yield state
        while True:
            # `least` bounds the next belief's smallest entry, and is seldom worked out afresh.
            if (least := least * self._least_weight) < UNDERFLOW:
                least = state[state > 0].min() * self._least_weight
            if least < UNDERFLOW:
                yield from self._follow_in_logs(state, steps)
                return
            if (step := next(steps, None)) is None or (after := self.advance(state, step)) is None:
                return
            yield (state := after)

    def _follow_in_logs(self, state: Floats, steps: Iterator[Step]) -> Iterator[Floats]:
        logs = np.log(state, np.full(self.size, -np.inf), where=state > 0)
        for step in steps:
            own = self.operators.arcs_of(step)
            with np.errstate(divide="ignore"):
                terms = logs[self.arcs.source[own]] + np.log(self.weights[own])
            if not np.isfinite(terms).any():
                return
            logs = np.full(self.size, -np.inf)
            np.logaddexp.at(logs, self.arcs.target[own], terms)
            logs -= np.logaddexp.reduce(logs)
            yield np.exp(logs)

    @cached_property
    def _least_weight(self) -> float:
        return float(self.weights.min())

    def _identity(self) -> object:
        return self.name, self.text


def notes_of(system: System) -> tuple[str, ...]:
    """The notes that were made when the system was read. Only a POMDP has any."""
    return system.notes if isinstance(system, Pomdp) else ()


def notes_on_skipped(system: System) -> tuple[str, ...]:
    """The notes on the parts of a model's file that had no effect. Each begins with "Skipped".

    Such a part may be a typing mistake, and the model is then not the one that its author meant.
    """
    return tuple(note for note in notes_of(system) if note.startswith("Skipped"))
