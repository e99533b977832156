"""Systems from other libraries' models. Neither library is imported."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping
from fractions import Fraction
from typing import Any

import numpy as np
from scipy import sparse

from psrviz.arrays import Ints
from psrviz.errors import InputError, quoted
from psrviz.systems.distributions import Distributions, Tables
from psrviz.systems.from_arrays import from_arrays
from psrviz.systems.pomdp import Grid, Pomdp
from psrviz.systems.sequences import TICK, as_name

LARGEST_DENOMINATOR = 10_000
"""An environment's 0.33333333333333337 is taken for 1/3, so that its dimension is exact."""


def from_hmm(
    start: Any,
    transitions: Any,
    emissions: Any,
    *,
    states: Iterable[object] | None = None,
    observations: Iterable[object] | None = None,
    name: str = "hmm",
) -> Pomdp:
    """Build a system from an HMM in hmmlearn's convention: a state emits, and then it moves.

    So the first symbol comes from the start state. In `from_arrays` it comes after one move.

    Parameters
    ----------
    start : table [s]
        hmmlearn's ``startprob_``.
    transitions : table [s, s']
        Its ``transmat_``.
    emissions : table [s, o]
        Its ``emissionprob_``.
    states, observations : iterable, optional
        Names. By default 0, 1, and so on.
    name : str

    Returns
    -------
    System
        It has one action, ``tick``. Its belief is over the state that emits next.

    Examples
    --------
    >>> hmm = from_hmm([1, 0], [[0.5, 0.5], [0, 1]], [[1, 0], [0, 1]])
    >>> hmm.predict("0"), hmm.predict("0 1")
    (1.0, 0.5)
    """
    entered = from_arrays(
        transitions, emissions, start, states=states, actions=[TICK], observations=observations
    )
    tables, seen = entered.tables, entered.tables.emissions
    if tables.on_arcs or emissions is None:
        raise InputError("emissions must be a matrix [state, observation].")
    for state in np.setdiff1d(np.arange(entered.size), seen.row)[:1]:
        raise InputError(f"State {quoted(entered.states[state])} has no emission probabilities.")
    on_leaving = seen.take(tables.transitions.row)
    return Pomdp(
        entered.alphabet,
        entered.states,
        Tables(entered.size, tables.start, tables.transitions, on_leaving, on_arcs=True),
        name=str(name),
        notes=entered.notes,
        exact=entered.exact,
    )


def from_gymnasium(env: Any, observe: Callable[[Any], Hashable] | None = None) -> Pomdp:
    """Build a POMDP from a Gymnasium environment that has a table of transitions.

    The table is followed as it stands, with no wrappers and no time limit, and also after an
    episode would have ended. Rewards are the table's, and there is no discount.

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
    try:
        states = sorted(inner.P)
        actions = sorted(inner.P[states[0]])
        moves, rewards = _read_table(inner.P, states, actions)
    except (TypeError, ValueError, LookupError, OverflowError):
        raise InputError(
            "env.unwrapped.P[state][action] must list (probability, next state, reward, "
            "terminated) for every state and action."
        ) from None
    labels = [observe(state) if observe else state for state in states]
    seen, observations = _numbered(labels)
    model = from_arrays(
        moves,
        sparse.coo_array((np.ones(len(states), int), (np.arange(len(states)), seen))),
        _start(inner, states),
        states=states,
        actions=actions,
        observations=observations,
        name=getattr(getattr(env, "spec", None), "id", type(inner).__name__),
        rewards=rewards,
    )
    return _in_simple_fractions(model, _grid(inner, model.states) or model.map)


def _read_table(P: Any, states: list[Any], actions: list[Any]) -> tuple[list[Any], Any]:
    """T as a sparse matrix for each action, and the expected rewards."""
    index = {state: i for i, state in enumerate(states)}
    rewards, moves = np.zeros((len(actions), len(states))), []
    for a, action in enumerate(actions):
        cells = defaultdict[tuple[int, int], float](float)
        for s, state in enumerate(states):
            for chance, entered, reward, *_ in P[state][action]:
                cells[s, index[entered]] += chance
                rewards[a, s] += chance * reward
        entries = list(cells.values()), tuple(np.transpose(list(cells)))
        moves.append(sparse.coo_array(entries, shape=(len(states), len(states))))
    return moves, rewards


def _numbered(labels: list[Any]) -> tuple[Ints, list[str]]:
    """The index of each label among the distinct ones, which are sorted if they can be."""
    try:
        ordered = sorted(labels)
    except (TypeError, ValueError):
        ordered = labels
    index = {name: i for i, name in enumerate(dict.fromkeys(map(as_name, ordered)))}
    return np.array([index[as_name(label)] for label in labels]), list(index)


def _start(env: Any, states: list[Any]) -> Any:
    for attribute in "initial_state_distrib", "isd":
        if (start := getattr(env, attribute, None)) is not None:
            return np.asarray(start)
    raise InputError(
        f"The environment does not say where it starts. Set env.unwrapped.initial_state_distrib "
        f"to {len(states)} probabilities."
    )


def _grid(env: Any, states: tuple[str, ...]) -> Grid:
    for shape in getattr(env, "shape", ()), np.shape(getattr(env, "desc", ())):
        if len(shape) == 2 and shape[0] * shape[1] == len(states):
            return tuple(states[i : i + shape[1]] for i in range(0, len(states), shape[1]))
    return ()


def _in_simple_fractions(model: Pomdp, grid: Grid) -> Pomdp:
    """The model with exact probabilities, if all of them are simple fractions but for rounding."""
    tables = model.tables
    parts = [tables.start, tables.transitions, tables.emissions]
    simple = [
        [Fraction(n).limit_denominator(LARGEST_DENOMINATOR) for n in p.numbers] for p in parts
    ]
    exact = all(
        np.allclose(np.array(numbers, float)[part.number], part.given, rtol=1e-14, atol=0)
        for numbers, part in zip(simple, parts, strict=True)
    )
    if exact:
        start, moves, seen = (
            Distributions(part.row, part.column, part.number, numbers)
            for numbers, part in zip(simple, parts, strict=True)
        )
        tables = Tables(model.size, start, moves, seen)
    return Pomdp(
        model.alphabet,
        model.states,
        tables,
        name=model.name,
        rewards=model.rewards,
        map=grid,
        notes=model.notes,
        exact=exact,
    )
