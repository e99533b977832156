"""POMDPs from arrays."""

from collections.abc import Iterable
from dataclasses import replace
from fractions import Fraction
from numbers import Integral, Real
from typing import Any

import numpy as np

from psrviz.arrays import Floats
from psrviz.errors import InputError, quoted, suggestion
from psrviz.systems.distributions import (
    Tables,
    check_members,
    check_rows,
    describe_row,
)
from psrviz.systems.labelled import Labelled, Labels, labelled
from psrviz.systems.names import as_name, checked_names, listed_names
from psrviz.systems.pomdp import Grid, Pomdp
from psrviz.systems.sequences import Alphabet

Names = tuple[str, ...]

ROUNDED_ZERO = 1e-7
"""A negative entry no larger than this is a 0 that rounding has moved, even in single precision."""


def from_arrays(
    T: Any,
    O: Any = None,
    start: Any = None,
    *,
    states: Iterable[object] | None = None,
    actions: Iterable[object] | None = None,
    observations: Iterable[object] | None = None,
    name: str = "model",
    rewards: Any = None,
    discount: float | None = None,
) -> Pomdp:
    """Build a POMDP from its probabilities.

    Each table may be an array, nested lists, a data frame, a SciPy sparse matrix, or a list or
    dict of matrices by action. Keys and labels become names, and tables are matched by them.
    Integers and Fractions give an exact dimension, and floats a numerical one.

    Parameters
    ----------
    T : table [a, s, s'] or, with one action, [s, s']
        P(s' | s, a).
    O : table [a, s', o], [s', o] or [a, s, s', o], optional
        P(o | a, s'), where s' is the state entered. By default that state is itself observed.
        For an HMM whose first symbol comes from the start state, use `from_hmm`.
    start : table [s], optional
        The first belief. By default it is uniform.
    states, actions, observations : iterable, optional
        Names, which may hold any text. States named by (row, column) are drawn as a grid.
    name : str
        What figures and messages call the model.
    rewards : table [a, s], optional
        The expected reward of each action in each state.
    discount : float, optional

    Returns
    -------
    System

    Examples
    --------
    >>> T = [[0.9, 0.1], [0.5, 0.5]]
    >>> weather = from_arrays(T, start=[1, 0], states=["fine day", "wet day"])
    >>> weather.predict("wet day, wet day")
    0.05
    """
    moves = _transitions(T)
    count, size, _ = moves.shape
    seen = _emissions(O, count, size)
    first = labelled([Fraction(1, size)] * size if start is None else start, "start")
    given = None if states is None else listed_names("states", states)
    state_labels = next(filter(None, (*moves.labels[1:], *seen.labels[1:-1])), None)
    state_names = _names("states", given, state_labels, size)
    action_labels = moves.labels[0] or seen.labels[0]
    action_names = _names("actions", actions, action_labels, count)
    seen_labels = state_names if O is None else seen.labels[-1]
    seen_names = _names("observations", observations, seen_labels, seen.shape[-1])
    by_state, by_action = _order(state_names, state_labels), _order(action_names, action_labels)
    moves = _arranged(moves, "T", by_action, by_state, by_state)
    by_seen = _order(seen_names, seen.labels[-1])
    seen = _arranged(seen, "O", by_action, *[by_state] * (len(seen.shape) - 2), by_seen)
    tables, notes = _tables(moves, seen, _start(first, by_state), action_names, state_names)
    if not (discount is None or (isinstance(discount, Real) and 0 <= float(discount) <= 1)):
        raise InputError(f"The discount must be from 0 to 1, not {quoted(repr(discount))}.")
    return Pomdp(
        Alphabet(action_names, seen_names),
        state_names,
        tables,
        name=str(name),
        rewards=None if rewards is None else _rewards(rewards, by_action, by_state),
        discount=None if discount is None else float(discount),
        map=_grid(given or []),
        notes=tuple(notes),
        exact=moves.exact and seen.exact and first.exact,
    )


def _transitions(T: Any) -> Labelled:
    moves = labelled(T, "T")
    shape = moves.shape
    if len(shape) == 3 and shape[1] != shape[2] and shape[0] in shape[1:]:
        order, axes = ("s, a, s'", "1, 0, 2") if shape[0] == shape[2] else ("s, s', a", "2, 0, 1")
        raise InputError(
            f"T has shape {shape}, so it seems to be [{order}]. It must be [a, s, s']: "
            f"pass np.transpose(T, ({axes}))."
        )
    if len(shape) not in (2, 3) or shape[-1] != shape[-2]:
        raise InputError(f"T must be [a, s, s'], or [s, s'] for one action, not of shape {shape}.")
    check_members("states", shape[-1])
    check_rows(int(np.prod(shape[:-1])))
    return moves if len(shape) == 3 else moves.repeated(1)


def _emissions(O: Any, count: int, size: int) -> Labelled:
    if O is None:
        diagonal = np.tile(np.arange(size), (2, 1))
        return Labelled((size, size), diagonal, np.ones(size, int), (None, None)).repeated(count)
    seen = labelled(O, "O")
    if seen.shape[:-1] not in ((size,), (count, size), (count, size, size)):
        raise InputError(
            f"With {count} × {size} actions × states, O must be [a, s', o], [s', o] or "
            f"[a, s, s', o]. The shapes of T and O are {(count, size, size)} and {seen.shape}."
        )
    return seen.repeated(count) if len(seen.shape) == 2 else seen


def _start(first: Labelled, states: Names) -> Labelled:
    """Labels may leave out the states of probability 0."""
    if len(first.shape) == 1 and (own := first.labels[0]):
        for unknown in sorted(set(own) - set(states)):
            hint = suggestion(unknown, states)
            raise InputError(f"start names an unknown state, {quoted(unknown)}. {hint}")
        own += tuple(sorted(set(states) - set(own)))
        first = Labelled((len(own),), first.place, first.values, (own,))
    if first.shape != (len(states),):
        raise InputError(f"start must have shape {(len(states),)}, not {first.shape}.")
    return first.in_order(0, states, "start").repeated(1)


def _names(kind: str, given: Iterable[object] | None, labels: Labels, count: int) -> Names:
    check_members(kind, count)
    return checked_names(kind, (labels or range(count)) if given is None else given, count)


def _order(names: Names, labels: Labels) -> Names:
    """The labels to sort by. Names that are not among the labels replace them, by position."""
    return labels if labels and set(labels) != set(names) else names


def _arranged(table: Labelled, what: str, *orders: Names) -> Labelled:
    for axis, names in enumerate(orders):
        table = table.in_order(axis, names, what)
    return table


def _tables(
    T: Labelled, O: Labelled, start: Labelled, actions: Names, states: Names
) -> tuple[Tables, list[str]]:
    size, notes = len(states), []
    lowest = min(table.floats.min(initial=0) for table in (T, O, start))
    if lowest < 0:
        T, O, start = map(_without_rounded_zeros, (T, O, start))
        notes.append(f"Negative entries, down to {lowest:.1g}, were taken for rounded zeros.")
    for kind, table in ("start", start), ("transition", T), ("observation", O):
        for i in np.flatnonzero(~(np.isfinite(table.floats) & (table.floats >= 0)))[:1]:
            row = table.place[0, i] * size + table.place[-2, i]
            where, found = "start probabilities", quoted(str(table.values[i]))
            if table is not start:
                where = describe_row(kind, row, actions, states)
            raise InputError(f"The {where} are wrong: expected a probability, not {found}.")
    for what, table in ("T", T), ("O", O):
        if len(table.shape) == 3 and table.sums_to_one(1) and not table.sums_to_one(2):
            raise InputError(
                f"The columns of {what} sum to 1, and its rows do not. Each row must be the "
                "distribution for one state: transpose each action's matrix."
            )
    moves, emissions, on_arcs = T.distributions(), O.distributions(), len(O.shape) == 4
    if on_arcs:
        emissions = emissions.take(moves.row * size + moves.column)
    tables = Tables(size, start.distributions(), moves, emissions, on_arcs)
    return tables, notes + tables.check(actions, states)


def _without_rounded_zeros(table: Labelled) -> Labelled:
    kept = ~((table.floats >= -ROUNDED_ZERO) & (table.floats < 0))
    return replace(table, place=table.place[:, kept], values=table.values[kept])


def _rewards(rewards: Any, actions: Names, states: Names) -> Floats:
    table = labelled(rewards, "rewards")
    table = table.repeated(len(actions)) if len(table.shape) == 1 else table
    if table.shape != (len(actions), len(states)) or not np.isfinite(table.floats).all():
        raise InputError(f"rewards must be finite, and [a, s] = {(len(actions), len(states))}.")
    expected = np.zeros(table.shape)
    expected[*_arranged(table, "rewards", actions, states).place] = table.floats
    return expected


def _grid(states: list[object]) -> Grid:
    """States named by (row, column), laid out. Cells that no state names are walls."""
    cells = {
        (int(state[0]), int(state[1])): as_name(state)
        for state in states
        if isinstance(state, tuple) and [isinstance(x, Integral) for x in state] == [True, True]
    }
    if not cells or len(cells) < len(states):
        return ()
    rows, columns = (range(min(axis), max(axis) + 1) for axis in zip(*cells, strict=True))
    if (rows.stop - rows.start) * (columns.stop - columns.start) > 20 * len(cells):
        return ()
    return tuple(tuple(cells.get((row, column), ".") for column in columns) for row in rows)
