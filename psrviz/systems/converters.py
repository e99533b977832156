"""A POMDP from a hidden Markov model."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from psrviz.errors import InputError, quoted
from psrviz.systems.distributions import Tables
from psrviz.systems.from_arrays import from_arrays
from psrviz.systems.pomdp import Pomdp
from psrviz.systems.sequences import TICK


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
