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
"""The keys that hold the arrays of a PSR."""
KEYS = ("Z", "core_tests", "core_histories", *PARAMETERS, "iterations")
"""The keys that hold work to be checked."""

LABELS = ("histories", "tests")
"""The keys that label a Z."""

SETTINGS = ("counts", "actions", "observations")
"""The keys that say how to read and judge the work under KEYS."""

MAX_SEQUENCES, MAX_CORE, MAX_STEPS = 100_000, 1_500, 2_000_000
"""Limits that bound the memory of a check. MAX_SEQUENCES is for the rows or the columns of a Z,
MAX_CORE for the tests or the histories of a core, and MAX_STEPS for the total number of steps in
any one of those lists."""

StepOrder = Ints
"""An array [a, o], indexed in the user's order of actions and observations. Each entry is the index
of that step in the system's `alphabet.steps`."""


_TYPO_SIMILARITY = 0.8
"""An unknown key is refused as a misspelling if it is at least this similar to one of the KEYS that
the user left out, on difflib's scale from 0 to 1."""


class UserCore(NamedTuple):
    """The core tests and core histories that a user gave. Either may be empty."""

    tests: tuple[Seq, ...]
    histories: tuple[Seq, ...]


@dataclass(frozen=True)
class UserZ:
    """A user's Z, with the labels of its rows and columns."""

    histories: tuple[Seq, ...]
    tests: tuple[Seq, ...]
    values: Floats
    """[history, test]: P(test | history), or NaN where an entry is missing."""


@dataclass(frozen=True)
class Parameters:
    """The arrays of a user's PSR, in any basis. Each is None if the user left it out.

    `initial` and `closing` are [k], `predict` is [a, o, k] and `update` is [a, o, k, k], where k is
    `size`.
    """

    initial: Floats | None
    predict: Floats | None
    update: Floats | None
    closing: Floats | None
    size: int
    swapped: tuple[str, ...] = ()
    """The names of the arrays whose shape began with [observation, action]. They are stored here
    with those axes exchanged."""

    @property
    def arrays(self) -> dict[str, Floats]:
        """The arrays that the user gave, by name."""
        return {key: array for key in PARAMETERS if (array := getattr(self, key)) is not None}

    def replacing(self, arrays: Mapping[str, Any]) -> "Parameters":
        """Return a copy with the named arrays replaced."""
        return replace(self, **arrays)


@dataclass(frozen=True)
class Work:
    """Everything that a user gave to be checked. It is falsy if there is nothing to check."""

    order: StepOrder
    z: UserZ | None = None
    core: UserCore | None = None
    parameters: Parameters | None = None
    iterations: tuple[UserCore, ...] = ()
    """The core that the user chose at each iteration of AD."""
    counts: Floats | None = None
    """The trials behind each entry of Z, or one number for all."""
    precision: float = EPSILON
    """The machine epsilon of the least precise array."""
    unread: tuple[str, ...] = ()
    """The keys of any arrays that the checker has no use for. Work that has any cannot pass."""

    def __bool__(self) -> bool:
        return bool(self.z or self.core or self.parameters or self.iterations)


def flattened(fields: Mapping[str, Any]) -> dict[str, Any]:
    """Return `fields` without its None values, and with the keys under `psr` moved to the top."""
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
    """Build a `Work` from the keys of a file or the arguments of `check`.

    Raises InputError if a key looks misspelled, a value is malformed, or there is nothing to check.
    """
    given = flattened(fields)
    known_keys = {*KEYS, *SETTINGS, *OUR_OWN, *(LABELS if "Z" in given else ())}
    unknown = [key for key in given if key not in known_keys]
    for key in unknown:
        absent_keys = {known.lower(): known for known in KEYS if known not in given}
        for close in get_close_matches(key.lower(), absent_keys, n=1, cutoff=_TYPO_SIMILARITY):
            raise InputError(f"Unknown key {quoted(key)}. Did you mean '{absent_keys[close]}'?")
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
    """Return `work` with `given` as its counts of trials, or unchanged if `given` is None.

    `given` is one number, one number for each row of Z, or an array of Z's shape.
    """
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
    """Translates from the user's order of actions and observations to the system's.

    `actions[i]` is the system's index of the user's action i, and `observations` is the same for
    observations. `alphabet` has the names in the user's order.
    """

    def __init__(self, alphabet: Alphabet, actions: Any, observations: Any) -> None:
        self.actions = _positions("action", actions, alphabet.actions)
        self.observations = _positions("observation", observations, alphabet.observations)
        self.alphabet = Alphabet(
            tuple(alphabet.actions[a] for a in self.actions),
            tuple(alphabet.observations[o] for o in self.observations),
        )

    def sequences(self, given: Any, key: str, most: int) -> tuple[Seq, ...]:
        """Parse a list of at most `most` sequences. `key` names the list in error messages."""
        if not np.iterable(given) or isinstance(given, Mapping):
            raise InputError(f"{key} must be a list of sequences, not {quoted(repr(given))}.")
        parsed, steps = list[Seq](), 0
        try:
            for sequence in self._parsed(given):
                if len(parsed) == most or (steps := steps + len(sequence)) > MAX_STEPS:
                    raise InputError(
                        f"The limit is {most:,} sequences of {MAX_STEPS:,} steps in all."
                    )
                parsed.append(tuple((self.actions[a], self.observations[o]) for a, o in sequence))
        except InputError as error:
            raise InputError(f"In {key}, at number {len(parsed) + 1}: {error}") from None
        return tuple(parsed)

    def core(self, given: Mapping[str, Any]) -> UserCore:
        """Parse the `core_tests` and `core_histories` of `given`."""
        keys = "core_tests", "core_histories"
        return UserCore(*(self.sequences(given.get(key, ()), key, MAX_CORE) for key in keys))

    def by_step(self, array: Floats) -> Floats:
        """Reorder an array [a, o, …] from the user's order of steps to the system's."""
        return array[np.argsort(self.actions)][:, np.argsort(self.observations)]

    def _parsed(self, given: Iterable[Any]) -> Iterable[Seq]:
        if isinstance(given, str):
            return self.alphabet.parse_list(given)
        return (self.alphabet.parse(self._normalised_label(one)) for one in given)

    def _normalised_label(self, written: Any) -> Any:
        """Strip the prefix h: or t:, which a label has in a Z downloaded from psrviz.

        The various ways of writing the empty sequence all become "".
        """
        if not isinstance(written, str) or written in self.alphabet.observations:
            return written
        text = written.strip()
        text = text[2:].strip() if text[:3].strip().lower() in ("h:", "t:") else text
        return "" if text in ("(null)", "-", "ε", "φ", "ϕ") else text


def _positions(kind: str, given: Any, ours: tuple[str, ...]) -> list[int]:
    """Return the index in `ours` of each name in `given`, which must list every name once."""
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
    except ValueError:  # nested lists of unequal lengths cannot be converted to an array
        return False


def _precision(given: Any) -> float:
    """The machine epsilon of an array's floats, and never less than that of doubles."""
    dtype = getattr(given, "dtype", None)
    is_float = isinstance(dtype, np.dtype) and dtype.kind == "f"
    return max(float(np.finfo(dtype).eps), EPSILON) if is_float else EPSILON


def _z(order: _Order, given: Mapping[str, Any]) -> UserZ:
    """Read Z and its labels. The keys `histories` and `tests` override a data frame's labels."""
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
    """Read the arrays of a PSR, check their shapes, and put their steps in the system's order.

    `core_size` is the number of core tests. If it is 0, the state's size is taken from the arrays.
    """
    arrays = {key: _array(given[key], key) for key in PARAMETERS if key in given}
    for key in arrays.keys() & {"initial", "closing"}:
        arrays[key] = np.atleast_1d(arrays[key].squeeze())  # accept a row or a column matrix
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
    """Return each iteration's core, and the names of any unchecked arrays in the iterations."""
    cores, unread, keys = [], list[str](), ("core_tests", "core_histories")
    for iteration in given if np.iterable(given) else [given]:
        if isinstance(iteration, tuple | list) and len(iteration) == 2:
            iteration = dict(zip(keys, iteration, strict=True))
        if isinstance(iteration, Mapping) and iteration.keys() >= set(keys):
            cores.append(order.core(iteration))
            others = (key for key in iteration if key not in keys)
            unread += (
                f"iterations.{k}" for k in others if holds_work(iteration[k], order.alphabet)
            )
        elif not (
            isinstance(iteration, Mapping)
            and "rank" in iteration
            and iteration.keys().isdisjoint(keys)
        ):
            raise InputError("Each of the iterations needs its core_tests and core_histories.")
        elif not iteration.keys() >= ITERATION_SUMMARY:
            unread.append("iterations")
    return tuple(cores), list(dict.fromkeys(unread))
