"""What a user hands in to be checked, as arrays and sequences in the system's own order."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from difflib import get_close_matches
from typing import Any, NamedTuple

import numpy as np

from psrviz.arrays import EPSILON, Floats, Ints
from psrviz.checking.unread import ITERATION_SUMMARY, OUR_OWN, holds_work
from psrviz.errors import InputError, listed, quoted
from psrviz.systems.names import Names, as_name
from psrviz.systems.sequences import Alphabet, Seq

PARAMETERS = ("initial", "predict", "update", "closing")
KEYS = ("Z", "core_tests", "core_histories", *PARAMETERS, "iterations")
"""The keys that hold work to be checked."""

LABELS = ("histories", "tests")
"""The keys that label a Z."""

SETTINGS = ("counts", "actions", "observations")
"""The keys that say how to read and judge the rest."""

MAX_SEQUENCES, MAX_CORE, MAX_STEPS = 100_000, 1_500, 2_000_000
"""The most rows or columns of a Z, tests or histories of a core, and steps in all the sequences of
one list. They bound the memory that a check takes."""

StepOrder = Ints
"""[a, o] in the user's order: the index of that step among the system's `alphabet.steps`."""


class UserCore(NamedTuple):
    tests: tuple[Seq, ...]
    histories: tuple[Seq, ...]


@dataclass(frozen=True)
class UserZ:
    histories: tuple[Seq, ...]
    tests: tuple[Seq, ...]
    values: Floats
    """NaN where an entry is missing."""


@dataclass(frozen=True)
class Parameters:
    """A PSR in any basis, laid out as in a saved file. Any part may be missing."""

    initial: Floats | None
    predict: Floats | None
    update: Floats | None
    closing: Floats | None
    size: int
    swapped: tuple[str, ...] = ()
    """The arrays whose shape was [observation, action]. They are held with the axes exchanged."""

    @property
    def arrays(self) -> dict[str, Floats]:
        """Those that were given, by key."""
        return {key: array for key in PARAMETERS if (array := getattr(self, key)) is not None}

    def replacing(self, arrays: Mapping[str, Any]) -> "Parameters":
        return replace(self, **arrays)


@dataclass(frozen=True)
class Work:
    order: StepOrder
    z: UserZ | None = None
    core: UserCore | None = None
    parameters: Parameters | None = None
    iterations: tuple[UserCore, ...] = ()
    counts: Floats | None = None
    """The trials behind each entry of Z, or one number for all."""
    precision: float = EPSILON
    """The machine epsilon of the least precise array."""
    unread: tuple[str, ...] = ()
    """The keys of the arrays that were not read. Work that has any cannot pass."""

    def __bool__(self) -> bool:
        return bool(self.z or self.core or self.parameters or self.iterations)


def flattened(fields: Mapping[str, Any]) -> dict[str, Any]:
    """The keys that have a value, with those under `psr` brought to the top."""
    given = {str(key): value for key, value in fields.items() if value is not None}
    nested = given.pop("psr", None)
    if nested is None:
        return given
    if not (isinstance(nested, Mapping) and nested.keys() & PARAMETERS):
        raise InputError("psr must hold arrays by name: initial, predict and update.")
    for key, value in nested.items():
        if key in given and value is not None and not _are_equal(given[key], value):
            raise InputError(f"{quoted(key)} is given twice: at the top, and under 'psr'.")
    return given | {str(key): value for key, value in nested.items() if value is not None}


def work_from(alphabet: Alphabet, fields: Mapping[str, Any]) -> Work:
    """Read the keys of a file, or the arguments of `check`."""
    given = flattened(fields)
    read = {*KEYS, *SETTINGS, *OUR_OWN, *(LABELS if "Z" in given else ())}
    unknown = [key for key in given if key not in read]
    for key in unknown:
        meant = {known.lower(): known for known in KEYS if known not in given}
        for close in get_close_matches(key.lower(), meant, n=1, cutoff=0.8):
            raise InputError(f"Unknown key {quoted(key)}. Did you mean '{meant[close]}'?")
    order = _Order(alphabet, given.get("actions"), given.get("observations"))
    core = order.core(given)
    iterations, unread_in_iterations = _iterations(order, given.get("iterations", ()))
    unread = [key for key in unknown if key in LABELS or holds_work(given[key], alphabet)]
    work = Work(
        np.add.outer(np.multiply(order.actions, len(order.observations)), order.observations),
        _z(order, given) if "Z" in given else None,
        core if any(core) else None,
        _parameters(order, given, len(core.tests)) if given.keys() & PARAMETERS else None,
        iterations,
        precision=max(_precision(given.get(key)) for key in ("Z", *PARAMETERS)),
        unread=(*unread, *unread_in_iterations),
    )
    if not work:
        found = f", but found {listed(work.unread)}" if work.unread else ""
        raise InputError(f"There is nothing to check. Expected any of {', '.join(KEYS)}{found}.")
    return with_counts(work, given.get("counts"))


def with_counts(work: Work, given: Any) -> Work:
    if given is None:
        return work
    counts, shape = _array(given, "counts"), work.z.values.shape if work.z else ()
    if work.z and counts.shape == shape[:1]:
        counts = np.tile(counts[:, None], shape[1])
    if counts.shape not in ((), shape) or not (np.all(counts >= 0) and 0 < counts.max() < np.inf):
        each = f", one for each row of Z, or an array of Z's shape, {shape}" if work.z else ""
        raise InputError(f"counts must be a positive number of trials{each}.")
    return replace(work, counts=counts)


class _Order:
    """The user's order of actions and observations, which indices and arrays follow."""

    def __init__(self, alphabet: Alphabet, actions: Any, observations: Any) -> None:
        self.actions = _positions("action", actions, alphabet.actions)
        self.observations = _positions("observation", observations, alphabet.observations)
        self.alphabet = Alphabet(
            tuple(alphabet.actions[a] for a in self.actions),
            tuple(alphabet.observations[o] for o in self.observations),
        )

    def sequences(self, given: Any, key: str, most: int) -> tuple[Seq, ...]:
        if not np.iterable(given) or isinstance(given, Mapping):
            raise InputError(f"{key} must be a list of sequences, not {quoted(repr(given))}.")
        found, steps = list[Seq](), 0
        try:
            for one in self._parsed(given):
                if len(found) == most or (steps := steps + len(one)) > MAX_STEPS:
                    raise InputError(
                        f"The limit is {most:,} sequences of {MAX_STEPS:,} steps in all."
                    )
                found.append(tuple((self.actions[a], self.observations[o]) for a, o in one))
        except InputError as error:
            raise InputError(f"In {key}, at number {len(found) + 1}: {error}") from None
        return tuple(found)

    def core(self, given: Mapping[str, Any]) -> UserCore:
        keys = "core_tests", "core_histories"
        return UserCore(*(self.sequences(given.get(key, ()), key, MAX_CORE) for key in keys))

    def by_step(self, array: Floats) -> Floats:
        """An array [a, o, …], moved from the user's order to the system's."""
        return array[np.argsort(self.actions)][:, np.argsort(self.observations)]

    def _parsed(self, given: Iterable[Any]) -> Iterable[Seq]:
        if isinstance(given, str):
            return self.alphabet.parse_list(given)
        return (self.alphabet.parse(self._unlabelled(one)) for one in given)

    def _unlabelled(self, written: Any) -> Any:
        """A downloaded Z marks its labels with h: and t:, and people write ∅ in many ways."""
        if not isinstance(written, str) or written in self.alphabet.observations:
            return written
        text = written.strip()
        text = text[2:].strip() if text[:3].strip().lower() in ("h:", "t:") else text
        return "" if text in ("(null)", "-", "ε", "φ", "ϕ") else text


def _positions(kind: str, given: Any, ours: tuple[str, ...]) -> list[int]:
    if given is None:
        return list(range(len(ours)))
    names = given if np.iterable(given) and not isinstance(given, str) else [given]
    positions = list(map(Names(kind, ours).index, map(as_name, names)))
    if sorted(positions) != list(range(len(ours))):
        raise InputError(
            f"{kind}s must list each of the model's {len(ours)} once: {listed(ours, 12)}."
        )
    return positions


def _array(given: Any, key: str) -> Floats:
    try:
        if np.iscomplexobj(given):
            raise TypeError
        return np.array(given, float)
    except (ValueError, TypeError, OverflowError):
        raise InputError(f"{key} must be a rectangular array of real numbers.") from None


def _are_equal(one: Any, other: Any) -> bool:
    try:
        return np.array_equal(one, other)
    except ValueError:  # they are ragged
        return False


def _precision(given: Any) -> float:
    dtype = getattr(given, "dtype", None)
    is_float = isinstance(dtype, np.dtype) and dtype.kind == "f"
    return max(float(np.finfo(dtype).eps), EPSILON) if is_float else EPSILON


def _z(order: _Order, given: Mapping[str, Any]) -> UserZ:
    values = _array(given["Z"], "Z")
    labels = dict(zip(("histories", "tests"), getattr(given["Z"], "axes", ()), strict=False))
    labels |= {key: given[key] for key in ("histories", "tests") if key in given}
    if len(labels) < 2:
        raise InputError("Z needs its labels: histories for its rows, and tests for its columns.")
    histories, tests = (
        order.sequences(labels[key], key, MAX_SEQUENCES) for key in ("histories", "tests")
    )
    if values.shape != (shape := (len(histories), len(tests))):
        raise InputError(f"Z has shape {values.shape}. Expected {shape}: [history, test].")
    if np.isnan(values).all():
        raise InputError("Z has no entries.")
    return UserZ(histories, tests, values)


def _parameters(order: _Order, given: Mapping[str, Any], core_size: int) -> Parameters:
    arrays = {key: _array(given[key], key) for key in PARAMETERS if key in given}
    for key in arrays.keys() & {"initial", "closing"}:
        arrays[key] = np.atleast_1d(arrays[key].squeeze())  # a column will do
    k = core_size or np.atleast_1d(next(iter(arrays.values()))).shape[-1] or 1
    steps, swapped = order.alphabet.shape, []
    expected = {"initial": (k,), "closing": (k,), "predict": (*steps, k), "update": (*steps, k, k)}
    for key, array in arrays.items():
        shape = expected[key]
        if len(shape) > 1 and array.shape == shape[1:] and steps[0] == 1:
            array = array[None]
        elif len(shape) > 1 and array.shape != shape and array.shape == (*steps[::-1], *shape[2:]):
            array = array.swapaxes(0, 1)
            swapped.append(key)
        if array.shape != shape:
            axes = ["test"] if len(shape) == 1 else ["action", "observation", "test", "test"]
            meaning = ", ".join(axes[: len(shape)])
            raise InputError(f"{key} has shape {array.shape}. Expected {shape}: [{meaning}].")
        arrays[key] = order.by_step(array) if len(shape) > 1 else array
    initial, predict, update, closing = map(arrays.get, PARAMETERS)
    return Parameters(initial, predict, update, closing, k, tuple(swapped))


def _iterations(order: _Order, given: Any) -> tuple[tuple[UserCore, ...], list[str]]:
    """Each iteration's core, and the names of any other arrays that the iterations hold."""
    cores, unread, keys = [], list[str](), ("core_tests", "core_histories")
    for one in given if np.iterable(given) else [given]:
        if isinstance(one, tuple | list) and len(one) == 2:
            one = dict(zip(keys, one, strict=True))
        if isinstance(one, Mapping) and one.keys() >= set(keys):
            cores.append(order.core(one))
            others = (key for key in one if key not in keys)
            unread += (f"iterations.{k}" for k in others if holds_work(one[k], order.alphabet))
        elif not (isinstance(one, Mapping) and "rank" in one and one.keys().isdisjoint(keys)):
            raise InputError("Each of the iterations needs its core_tests and core_histories.")
        elif not one.keys() >= ITERATION_SUMMARY:
            unread.append("iterations")
    return tuple(cores), list(dict.fromkeys(unread))
