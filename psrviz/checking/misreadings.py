"""Builds the systems that a user's code would simulate if it misread the model in a common way.

If wrong work is right for one of these systems, that misreading explains the fault.
"""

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
    """Yield each common misreading of `system`, as (slip, the system that the slip gives)."""
    size = system.size
    if isinstance(system, Pomdp):
        if not system.tables.on_arcs:
            sentence = (
                "It is right if the observation comes from the state left. "
                "In this model it comes from the state entered."
            )
            operators = _rebuilt_operators(system, lambda T, emissions: T * emissions[:, None])
            yield Slip("state-left", sentence), _copy_with(system, operators=operators)
        for start, words in (
            (np.ones(size) / size, "a uniform belief"),
            (np.eye(1, size)[0], "the first state"),
        ):
            if not np.allclose(start, system.start):
                sentence = f"Your code starts from {words}, and should use the model's start."
                yield Slip("wrong-start", sentence), from_start(system, start)
    backwards = _copy_with(system, system.closing, transposed(system), system.start)
    yield Slip("reversed-sequence", read_backwards("each sequence")), backwards


def with_moves_transposed(system: System) -> Iterator[tuple[Slip, System]]:
    """Yield (slip, system) for code that reads each transition matrix T[a] as [to, from].

    Nothing is yielded unless `system` is a POMDP whose observations depend only on the action and
    the state entered. The slip's `cause` is None, so it appears only in the report's message.
    """
    if isinstance(system, Pomdp) and not system.tables.on_arcs:
        sentence = "Your code takes T[a] as [to, from], and should take it as [from, to]."
        operators = _rebuilt_operators(system, lambda T, emissions: T.T * emissions)
        yield Slip(None, sentence), _copy_with(system, operators=operators)


def read_backwards(what: str) -> str:
    """The sentence that tells the user that their code reads `what` in reverse order."""
    return f"Your code reads {what} from its last step to its first, and should begin at the first."


def from_start(system: System, start: Floats) -> System:
    """Return the same system with another start vector."""
    return _copy_with(system, start)


def with_steps(system: System, order: Ints) -> System:
    """Return the system in which step i has the operator of step order[i]."""
    steps = system.alphabet.steps
    moved = {step: system.operators[steps[i]] for step, i in zip(steps, order, strict=True)}
    return _copy_with(system, operators=moved)


def with_operators_transposed(system: System) -> System:
    """Return the same system with each G[a, o] transposed."""
    return _copy_with(system, operators=transposed(system))


def swapped_orders(order: StepOrder) -> Iterator[Ints]:
    """Yield the permutations of the steps that come from swapping the action and observation axes.

    `order[a, o]` is the index in `alphabet.steps` of the user's action a and observation o. Each
    permutation rearranges those indices as transposing `order` does. If `order` is not square, the
    inverse permutation is yielded too. Nothing is yielded if either axis has length 1.
    """
    for rows, columns in sorted({order.shape, order.shape[::-1]}) if min(order.shape) > 1 else ():
        permutation = np.empty(order.size, int)
        permutation[order.ravel()] = order.reshape(rows, columns).T.ravel()
        yield permutation


def transposed(system: System) -> dict[Step, Any]:
    """Return the transpose of each operator G[a, o], by step."""
    return {step: system.operators[step].T for step in system.alphabet.steps}


def _copy_with(
    system: System,
    start: Floats | None = None,
    operators: Operators | None = None,
    closing: Floats | None = None,
) -> System:
    """Return a plain System that equals `system` except for the parts that are given."""
    other = System(
        system.alphabet,
        system.start if start is None else start,
        operators or system.operators,
        system.closing if closing is None else closing,
    )
    other.floor = system.floor
    return other


def _rebuilt_operators(pomdp: Pomdp, operator: Callable[[Any, Floats], Any]) -> dict[Step, Any]:
    """Return the operators by step, with each G[a, o] computed as `operator(T[a], O[a, :, o])`."""
    size, moves = pomdp.size, pomdp.tables.transitions
    shape = len(pomdp.actions) * size, size
    T = sparse.csr_array((moves.scaled(), (moves.row, moves.column)), shape=shape)
    operators = {}
    for a in range(len(pomdp.actions)):
        T_a = T[a * size : (a + 1) * size]
        T_a = T_a.toarray() if size <= DENSE_STATES else T_a
        for o, emissions in enumerate(pomdp.emission_probabilities(a).T):
            scaled = operator(T_a, emissions)
            operators[a, o] = scaled if size <= DENSE_STATES else scaled.tocsr()
    return operators
