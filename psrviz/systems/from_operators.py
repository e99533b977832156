"""A system from one matrix for each step, whose entries may be negative."""

import warnings
from collections.abc import Iterable
from typing import Any

import numpy as np
from scipy.linalg import null_space

from psrviz.arrays import Floats
from psrviz.errors import InputError, counted, quoted
from psrviz.systems.distributions import check_members
from psrviz.systems.from_arrays import from_arrays
from psrviz.systems.labelled import Labelled, labelled
from psrviz.systems.names import checked_names
from psrviz.systems.operator_systems import ArcPomdp, OperatorSystem
from psrviz.systems.sequences import TICK, Alphabet
from psrviz.systems.spans import reachable_states
from psrviz.systems.system import System

MAX_NUMBERS = 5_000_000
"""The most entries in all the operators together, which are held as one dense array."""

TOLERANCE = 1e-5
"""Probabilities may miss their sum, or fall below 0, by this much. Single precision does."""

CHECKED_STATES = 500
"""How many states are checked for a negative probability. No method can check them all."""


def from_operators(
    operators: Any,
    start: Any = None,
    closing: Any = None,
    *,
    states: Iterable[object] | None = None,
    actions: Iterable[object] | None = None,
    observations: Iterable[object] | None = None,
    name: str = "operators",
) -> System:
    """Build the system with P(o1 … on) = start · G[o1] ⋯ G[on] · closing.

    If no entry is negative and `closing` is all ones, the result is a POMDP, whose state is a
    belief. Otherwise its state is only a vector of weights.

    Parameters
    ----------
    operators : table [o, s, s'] or [a, o, s, s']
        An array, nested lists, or a dict of matrices by observation.
    start : array [s], optional
        By default the stationary row, under uniformly random actions if there are several.
    closing : array [s], optional
        By default the right eigenvector of eigenvalue 1 of the operators' sum.
    states, actions, observations : iterable, optional
        Names. By default 0, 1, and so on, and one action is ``tick``.
    name : str

    Returns
    -------
    System
        Its `save` writes the operators as JSON, which `load` and the explorer open.

    Examples
    --------
    >>> golden_mean = from_operators([[[0, 0.5], [0, 0]], [[0.5, 0], [1, 0]]])
    >>> golden_mean.start.round(3), golden_mean.predict("0 0")
    (array([0.667, 0.333]), 0.0)
    """
    table = _table(operators)
    n_actions, n_observations, size, _ = table.shape
    by_action, by_observation, by_state, _ = table.labels
    unnamed = [TICK] if n_actions == 1 else range(n_actions)
    alphabet = Alphabet(
        _names("actions", actions, by_action or unnamed, n_actions),
        _names("observations", observations, by_observation, n_observations),
    )
    names = _names("states", states, by_state, size)
    for axis, order in enumerate((alphabet.actions, alphabet.observations, names, names)):
        if set(table.labels[axis] or ()) == set(order):
            table = table.in_order(axis, order, "operators")
    G = _dense(table, float)
    first, last = _ends(G.sum(axis=1).mean(axis=0), start, closing)
    system = OperatorSystem(alphabet, first, G, last, name=str(name), states=names)
    _check_probabilities(system)
    is_stochastic = np.allclose(G.sum(axis=(1, 3)), 1, atol=TOLERANCE, rtol=0)
    if min(G.min(), first.min()) >= 0 and is_stochastic and np.allclose(last, 1):
        return _as_pomdp(system, table, first if start is None else start)
    return system


def _table(operators: Any) -> Labelled:
    """As [a, o, s, s']."""
    table = labelled(operators, "operators")
    if len(table.shape) not in (3, 4) or table.shape[-1] != table.shape[-2]:
        raise InputError(
            f"operators must be [o, s, s'] or [a, o, s, s'], not of shape {table.shape}."
        )
    check_members("states", table.shape[-1])
    if np.prod(table.shape, dtype=float) > MAX_NUMBERS:
        raise InputError(f"The operators are past the limit of {MAX_NUMBERS:,} numbers.")
    if not np.isfinite(table.floats).all():
        raise InputError("The operators hold a number that is not finite.")
    return table if len(table.shape) == 4 else table.repeated(1)


def _names(
    kind: str, given: Iterable[object] | None, labels: Iterable[object] | None, count: int
) -> tuple[str, ...]:
    return checked_names(kind, (labels or range(count)) if given is None else given, count)


def _dense(table: Labelled, kind: type) -> Any:
    array: Any = np.zeros(table.shape, kind)
    array[*table.place] = table.values
    return array


def _ends(mean: Floats, start: Any, closing: Any) -> tuple[Floats, Floats]:
    """The start and the closing vector. One that was not given is scaled to fit the other."""
    size = len(mean)
    rows_sum, columns_sum = (np.allclose(mean.sum(axis=i), 1, atol=TOLERANCE) for i in (1, 0))
    if closing is not None:
        last = _vector(closing, "closing", size)
    elif rows_sum:
        last = np.ones(size)
    else:
        last = _fixed_vector(mean, "closing")
        if columns_sum and mean.min() >= 0:
            warnings.warn(
                "The columns of the operators' sum add up to 1, and its rows do not. If the state "
                "is a column in your code, transpose each matrix, or sequences run backward.",
                stacklevel=3,
            )
    first = _fixed_vector(mean.T, "start") if start is None else _vector(start, "start", size)
    total = float(first @ last)
    is_fixed = start is not None and (closing is not None or rows_sum)
    if abs(total) < 1e-12 or (is_fixed and abs(total - 1) > TOLERANCE):
        raise InputError(f"start · closing is {total:.6g}, and must be 1.")
    return (first / total, last) if start is None or is_fixed else (first, last / total)


def _vector(given: Any, what: str, size: int) -> Floats:
    vector = np.squeeze(_dense(labelled(given, what), float)).reshape(-1)
    if vector.shape != (size,) or not np.isfinite(vector).all():
        raise InputError(f"{what} must be {counted(size, 'finite number')}, one for each state.")
    return np.asarray(vector)


def _fixed_vector(matrix: Floats, what: str) -> Floats:
    """The right eigenvector of eigenvalue 1, with its largest entry made 1."""
    shifted = matrix - np.eye(len(matrix))
    found = null_space(shifted, TOLERANCE / max(float(np.linalg.norm(shifted, 2)), TOLERANCE))
    if not found.size:
        largest = np.abs(np.linalg.eigvals(matrix)).max()
        raise InputError(
            "The sum of the operators has no eigenvalue 1, so its probabilities cannot sum to 1. "
            f"Its largest eigenvalue has size {largest:.6g}."
        )
    if found.shape[1] > 1:
        raise InputError(f"The sum of the operators has eigenvalue 1 more than once. Give {what}.")
    vector = found[:, 0] / found[np.abs(found).argmax(), 0]
    return np.where(np.abs(vector) < 1e-12, 0, vector)


def _check_probabilities(system: System) -> None:
    """Refuse operators that give no distribution after one of the shortest histories."""
    spell = system.alphabet.spell
    for history, state in reachable_states(system, CHECKED_STATES, 9, 20 * CHECKED_STATES):
        chances = system.one_step @ state
        when = f"After {quoted(spell(history))}" if history else "At the start"
        for a in np.flatnonzero(np.abs(chances.sum(axis=1) - 1) > TOLERANCE)[:1]:
            raise InputError(
                f"{when}, the probabilities of what {quoted(system.actions[a])} shows sum to "
                f"{chances[a].sum():.6g}, not 1."
            )
        for a, o in np.argwhere(chances < -TOLERANCE)[:1].tolist():
            raise InputError(
                f"{when}, these operators give {quoted(spell(((a, o),)))} the probability "
                f"{chances[a, o]:.3g}, which is negative."
            )


def _as_pomdp(system: OperatorSystem, table: Labelled, start: Any) -> ArcPomdp:
    """Each entry is the probability of a move together with an observation. Fractions stay so."""
    joint = np.moveaxis(_dense(table, object if table.exact else float), 1, -1)
    moves = joint.sum(axis=-1, keepdims=True)
    model = from_arrays(
        moves[..., 0],
        joint / np.where(moves == 0, 1, moves),
        np.ravel(start),
        states=system.states,
        actions=system.actions,
        observations=system.observations,
    )
    return ArcPomdp(model.alphabet, model.states, model.tables, name=system.name, exact=model.exact)
