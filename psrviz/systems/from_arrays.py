"""POMDPs from NumPy arrays. They are written out as text, so one reader checks every model."""

import re
from collections.abc import Iterator, Sequence
from numbers import Rational
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from psrviz.errors import InputError, quoted
from psrviz.systems.pomdp import Pomdp
from psrviz.systems.reader import read_pomdp


def from_arrays(
    T: ArrayLike,
    O: ArrayLike,
    start: ArrayLike | None = None,
    *,
    states: Sequence[str] | None = None,
    actions: Sequence[str] | None = None,
    observations: Sequence[str] | None = None,
    name: str = "model",
) -> Pomdp:
    """Build a POMDP from T[a, s, s'] and O[a, s', o], or O[a, s, s', o] if the arc decides.

    Integers and `Fraction`s give a model with an exact dimension, and floats a numerical one.
    """
    try:
        tables = {"T": np.asarray(T), "O": np.asarray(O)}
        first = None if start is None else np.asarray(start)
    except ValueError:
        raise InputError("T, O and start must be rectangular arrays.") from None
    t, o = tables["T"].shape, tables["O"].shape
    if len(t) != 3 or t[1] != t[2] or o[:-1] not in (t[:2], t):
        raise InputError(f"T must be [a, s, s'] and O [a, s', o], but their shapes are {t}, {o}.")
    if first is not None and first.shape != t[1:2]:
        raise InputError(f"start must have shape {t[1:2]}, not {first.shape}.")
    lines = [
        f"states: {_declare('states', states, t[1])}",
        f"actions: {_declare('actions', actions, t[0])}",
        f"observations: {_declare('observations', observations, o[-1])}",
    ]
    # Cells go by name, because names such as 1 2 3 take precedence over indices.
    s, a, seen = (
        range(count) if names is None else names
        for names, count in ((states, t[1]), (actions, t[0]), (observations, o[-1]))
    )
    if first is not None:
        lines.append("start: " + " ".join(f"+{p}".replace("+-", "-") for p in first))
    lines += _cells("T", tables["T"], [a, s, s])
    lines += _cells("O" * (len(o) - 2), tables["O"], [a, *[s] * (len(o) - 2), seen])
    try:
        pomdp = read_pomdp("\n".join(lines) + "\n", name)
    except InputError as error:
        raise InputError(error.reason) from None
    pomdp.exact = all(_is_exact(x) for x in (*tables.values(), first) if x is not None)
    return pomdp


def _declare(kind: str, names: Sequence[str] | None, count: int) -> str:
    if names is None or list(names) == [str(i) for i in range(count)]:
        return str(count)
    if len(names) != count:
        raise InputError(f"The arrays have {count} {kind}, but {len(names)} names were given.")
    for name in names:
        if not re.fullmatch(r"[^\s:#]*[^\s:#,]", str(name)):
            raise InputError(f"A name has no space, ':', '#' or final ',': {quoted(str(name))}.")
    return " ".join(map(str, names))


def _cells(key: str, table: NDArray[Any], axes: list[Sequence[object]]) -> Iterator[str]:
    for place in zip(*np.nonzero(table != 0), strict=True):
        fields = " : ".join(str(names[i]) for names, i in zip(axes, place, strict=True))
        yield f"{key}: {fields} {table[place]}"


def _is_exact(table: NDArray[Any]) -> bool:
    return all(isinstance(p, Rational) or p == 1 for p in table[table != 0])
