"""A POMDP from a Gymnasium environment's table of transitions. Gymnasium is not imported."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Mapping
from dataclasses import replace
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from psrviz.arrays import Floats, Ints
from psrviz.errors import InputError, counted
from psrviz.systems.distributions import Distributions, Tables
from psrviz.systems.from_arrays import from_arrays
from psrviz.systems.names import as_name
from psrviz.systems.observations import END, JOINER
from psrviz.systems.pomdp import Grid, Pomdp
from psrviz.systems.sequences import Alphabet

LARGEST_DENOMINATOR = 10_000
"""An environment's 0.33333333333333337 is taken for 1/3, so that its dimension is exact."""


class _Transition(NamedTuple):
    """One entry of Gymnasium's table, with the state entered as an index."""

    probability: float
    target: int
    reward: float
    terminated: bool


_Table = list[list[list[_Transition]]]
"""[state][action]."""


def from_gymnasium(env: Any, observe: Callable[[Any], Hashable] | None = None) -> Pomdp:
    """Build a POMDP from a Gymnasium environment that has a table of transitions.

    A step that terminates the episode enters a state that is never left and pays nothing. If what
    `reset` shows varies, the model has one more action, ``reset``, which begins an episode and
    shows its first observation. Wrappers, such as a time limit, play no part, and there is no
    discount.

    Parameters
    ----------
    env : gymnasium.Env
        One with ``env.unwrapped.P``, such as FrozenLake, CliffWalking or Taxi.
    observe : callable, optional
        From the state entered to what is seen. By default the state itself.

    Returns
    -------
    System
        States and actions are named by their numbers. A grid world is drawn as its grid.

    Examples
    --------
    >>> import gymnasium
    >>> from_gymnasium(gymnasium.make("FrozenLake-v1"), observe=lambda state: state % 4)
    <Pomdp FrozenLake-v1: 16 states, 4 actions, 4 observations>
    """
    inner = getattr(env, "unwrapped", env)
    if not isinstance(getattr(inner, "P", None), Mapping):
        raise InputError(
            "That environment has no table of transitions, env.unwrapped.P. "
            "To learn from it instead, use psrviz.record and psrviz.fit."
        )
    if not (observe is None or callable(observe)):
        raise InputError("observe must be a function from a state to what is seen.")
    states, actions, table = _read_table(inner.P)
    start = _start(inner, states)
    seen, observations = _numbered([observe(state) if observe else state for state in states])
    names, alphabet = list(map(as_name, states)), Alphabet(tuple(actions), tuple(observations))

    ongoing = _reachable(table, start)
    table, copied = _with_absorbing_ends(table, ongoing)
    names += [f"{names[state]}{JOINER}{END}" for state in copied]
    seen, start = np.append(seen, seen[copied]), np.pad(start, (0, len(copied)))
    at_ends = {seen[t.target] for s in ongoing for row in table[s] for t in row if t.terminated}
    terminal = sorted(map(int, at_ends - {seen[state] for state in ongoing}))
    alphabet = replace(alphabet, terminal=tuple(terminal))
    notes = []
    if copied:
        notes.append(
            f"Entering {counted(len(copied), 'state')} ends the episode only at times. For those "
            f"times each has a copy, such as {names[len(states)]}."
        )
    moves, rewards = _matrices(table)
    if len(set(seen[start > 0])) > 1:
        alphabet = alphabet.with_reset()
        moves.append(sparse.csr_array(start[None])[np.zeros(len(start), int)])
        rewards = np.pad(rewards, ((0, 1), (0, 0)))
    model = from_arrays(
        moves,
        sparse.coo_array((np.ones(len(seen), int), (np.arange(len(seen)), seen))),
        start,
        states=names if copied else states,
        actions=alphabet.actions,
        observations=observations,
        rewards=rewards,
    )
    tables = _in_simple_fractions(model.tables)
    return Pomdp(
        alphabet,
        model.states,
        tables or model.tables,
        name=getattr(getattr(env, "spec", None), "id", type(inner).__name__),
        rewards=model.rewards,
        map=_grid(inner, model.states) or model.map,
        notes=(*model.notes, *notes),
        exact=tables is not None,
    )


def _read_table(P: Any) -> tuple[list[Any], list[str], _Table]:
    """The states, the names of the actions, and the transitions that can happen."""
    try:
        states = sorted(P)
        actions = sorted(P[states[0]])
        index = {state: i for i, state in enumerate(states)}
        table = [
            [
                [
                    _Transition(float(chance), index[entered], float(reward), any(flags[:1]))
                    for chance, entered, reward, *flags in P[state][action]
                    if chance != 0
                ]
                for action in actions
            ]
            for state in states
        ]
    except (TypeError, ValueError, LookupError, OverflowError):
        raise InputError(
            "env.unwrapped.P[state][action] must list (probability, next state, reward, "
            "terminated) for every state and action."
        ) from None
    return states, list(map(as_name, actions)), table


def _reachable(table: _Table, start: Floats) -> set[int]:
    """The states in which an agent may have to act."""
    waiting = np.flatnonzero(start).tolist()
    found = set(waiting)
    for state in waiting:
        new = {t.target for row in table[state] for t in row if not t.terminated} - found
        found |= new
        waiting += new
    return found


def _with_absorbing_ends(table: _Table, ongoing: set[int]) -> tuple[_Table, list[int]]:
    """The table in which every end is absorbing and pays nothing, and the states that it copies.

    A state that ends some episodes and not others is copied, and the copy takes the endings.
    """
    ends = {t.target for state in ongoing for row in table[state] for t in row if t.terminated}
    copied = sorted(state for state in ends & ongoing if not _is_absorbing(table, state))
    copies = {state: len(table) + i for i, state in enumerate(copied)}

    def redirected(t: _Transition) -> _Transition:
        return t._replace(target=copies.get(t.target, t.target)) if t.terminated else t

    def absorbing(state: int) -> list[list[_Transition]]:
        return [[_Transition(1, state, 0, True)]] * len(table[0])

    changed = [
        absorbing(state)
        if state in ends - ongoing
        else [list(map(redirected, row)) for row in rows]
        for state, rows in enumerate(table)
    ]
    return changed + [absorbing(copy) for copy in copies.values()], copied


def _is_absorbing(table: _Table, state: int) -> bool:
    return all(t.target == state and t.reward == 0 for row in table[state] for t in row)


def _matrices(table: _Table) -> tuple[list[Any], Floats]:
    """T as a sparse matrix for each action, and the expected rewards as [action, state]."""
    size, moves = len(table), []
    rewards = np.zeros((len(table[0]), size))
    for action in range(len(rewards)):
        cells = defaultdict[tuple[int, int], float](float)
        for state, rows in enumerate(table):
            for t in rows[action]:
                cells[state, t.target] += t.probability
                rewards[action, state] += t.probability * t.reward
        places = tuple(np.reshape(list(cells), (-1, 2)).T)
        moves.append(sparse.coo_array((list(cells.values()), places), shape=(size, size)))
    return moves, rewards


def _numbered(labels: list[Any]) -> tuple[Ints, list[str]]:
    """The index of each label among the distinct ones, which are sorted if they can be."""
    try:
        ordered = sorted(labels)
    except (TypeError, ValueError):
        ordered = labels
    index = {name: i for i, name in enumerate(dict.fromkeys(map(as_name, ordered)))}
    return np.array([index[as_name(label)] for label in labels]), list(index)


def _start(env: Any, states: list[Any]) -> Floats:
    for attribute in "initial_state_distrib", "isd":
        if (start := getattr(env, attribute, None)) is not None:
            if np.shape(start) == (len(states),) and np.asarray(start).dtype.kind in "biufO":
                return np.asarray(start, float)
            break
    raise InputError(
        f"The environment does not say where it starts. Set env.unwrapped.initial_state_distrib "
        f"to {len(states)} probabilities."
    )


def _grid(env: Any, states: tuple[str, ...]) -> Grid:
    for shape in getattr(env, "shape", ()), np.shape(getattr(env, "desc", ())):
        if len(shape) == 2 and shape[0] * shape[1] == len(states):
            return tuple(states[i : i + shape[1]] for i in range(0, len(states), shape[1]))
    return ()


def _in_simple_fractions(tables: Tables) -> Tables | None:
    """The tables with exact probabilities, if all of them are simple fractions but for rounding."""
    exact = []
    for part in tables.start, tables.transitions, tables.emissions:
        simple = [Fraction(n).limit_denominator(LARGEST_DENOMINATOR) for n in part.numbers]
        if not np.allclose(np.array(simple, float)[part.number], part.given, rtol=1e-14, atol=0):
            return None
        exact.append(Distributions(part.row, part.column, part.number, simple))
    start, transitions, emissions = exact
    return Tables(tables.size, start, transitions, emissions)
