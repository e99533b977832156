"""The systems that a model turns into when its code has one of the usual slips."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from scipy import sparse

from psrviz.arrays import Floats, Ints
from psrviz.checking.finding import Slip
from psrviz.checking.work import StepOrder
from psrviz.systems.pomdp import DENSE_STATES, Pomdp
from psrviz.systems.sequences import Step
from psrviz.systems.system import Operators, System


def misreadings(system: System) -> Iterator[tuple[Slip, System]]:
    """Each slip, with the system whose numbers it gives."""
    size = system.size
    if isinstance(system, Pomdp):
        if not system.tables.on_arcs:
            sentence = (
                "It is right if the observation comes from the state left. "
                "In this model it comes from the state entered."
            )
            operators = _rebuilt(system, lambda T, emissions: T * emissions[:, None])
            yield Slip("state-left", sentence), _like(system, operators=operators)
        for start, words in (
            (np.ones(size) / size, "a uniform belief"),
            (np.eye(1, size)[0], "the first state"),
        ):
            if not np.allclose(start, system.start):
                sentence = f"Your code starts from {words}, and should use the model's start."
                yield Slip("wrong-start", sentence), from_start(system, start)
    backwards = _like(system, system.closing, transposed(system), system.start)
    yield Slip("reversed-sequence", read_backwards("each sequence")), backwards


def with_moves_transposed(system: System) -> Iterator[tuple[Slip, System]]:
    """The slip of taking T[a] as [to, from], with its system. It has no name among the causes."""
    if isinstance(system, Pomdp) and not system.tables.on_arcs:
        sentence = "Your code takes T[a] as [to, from], and should take it as [from, to]."
        operators = _rebuilt(system, lambda T, emissions: T.T * emissions)
        yield Slip(None, sentence), _like(system, operators=operators)


def read_backwards(what: str) -> str:
    return f"Your code reads {what} from its last step to its first, and should begin at the first."


def from_start(system: System, start: Floats) -> System:
    return _like(system, start)


def with_steps(system: System, order: Ints) -> System:
    """The system in which step i has the operator of step order[i]."""
    steps = system.alphabet.steps
    moved = {step: system.operators[steps[i]] for step, i in zip(steps, order, strict=True)}
    return _like(system, operators=moved)


def with_operators_transposed(system: System) -> System:
    return _like(system, operators=transposed(system))


def swapped_orders(order: StepOrder) -> Iterator[Ints]:
    """Where each step is found if an array's action and observation axes were exchanged.

    The exchange happened in the user's own order of actions and observations. Unless there are as
    many of each, it can be made in two directions.
    """
    for rows, columns in sorted({order.shape, order.shape[::-1]}) if min(order.shape) > 1 else ():
        moved = np.empty(order.size, int)
        moved[order.ravel()] = order.reshape(rows, columns).T.ravel()
        yield moved


def transposed(system: System) -> dict[Step, Any]:
    return {step: system.operators[step].T for step in system.alphabet.steps}


def _like(
    system: System,
    start: Floats | None = None,
    operators: Operators | None = None,
    closing: Floats | None = None,
) -> System:
    other = System(
        system.alphabet,
        system.start if start is None else start,
        operators or system.operators,
        system.closing if closing is None else closing,
    )
    other.floor = system.floor
    return other


def _rebuilt(pomdp: Pomdp, operator: Callable[[Any, Floats], Any]) -> dict[Step, Any]:
    """The operators that `operator(T[a], O[a, :, o])` gives in place of G[a, o]."""
    size, moves = pomdp.size, pomdp.tables.transitions
    shape = len(pomdp.actions) * size, size
    T = sparse.csr_array((moves.scaled(), (moves.row, moves.column)), shape=shape)
    operators = {}
    for a in range(len(pomdp.actions)):
        own = T[a * size : (a + 1) * size]
        own = own.toarray() if size <= DENSE_STATES else own
        for o, emissions in enumerate(pomdp.emission_probabilities(a).T):
            scaled = operator(own, emissions)
            operators[a, o] = scaled if size <= DENSE_STATES else scaled.tocsr()
    return operators
