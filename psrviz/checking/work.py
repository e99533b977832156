"""What a user hands in to be checked, as arrays and sequences in the system's own order."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from difflib import get_close_matches
from typing import Any, NamedTuple

import numpy as np

from psrviz.arrays import EPSILON, Floats
from psrviz.errors import InputError, listed, quoted
from psrviz.systems.sequences import Alphabet, Names, Seq, as_name

PARAMETERS = ("initial", "predict", "update", "closing")
KEYS = ("Z", "core_tests", "core_histories", *PARAMETERS, "iterations")
"""What can be checked. The keys below only describe it."""
DESCRIPTIVE = ("histories", "tests", "counts", "actions", "observations", "psr")

MAX_SEQUENCES = 100_000
MAX_CORE = 1_500
MAX_STEPS = 2_000_000
"""In all the sequences of one list."""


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
    """The arrays that came as [observation, action], going by their shape, and were turned."""


@dataclass(frozen=True)
class Work:
    z: UserZ | None = None
    core: UserCore | None = None
    parameters: Parameters | None = None
    iterations: tuple[UserCore, ...] = ()
    counts: Floats | None = None
    """The trials behind each entry of Z, or one number for all."""
    precision: float = EPSILON
    """Of the least precise array."""
    unread: tuple[str, ...] = ()
    """The keys of arrays that we have no use for."""

    def __bool__(self) -> bool:
        return bool(self.z or self.core or self.parameters or self.iterations)


def work_from(alphabet: Alphabet, fields: Mapping[str, Any]) -> Work:
    """Read the keys of a file, or the arguments of `check`."""
    nested = fields.get("psr")
    if nested is not None and not (isinstance(nested, Mapping) and nested.keys() & PARAMETERS):
        raise InputError("psr must hold arrays by name: initial, predict and update.")
    fields = {**fields, **(nested or {})}
    given = {str(key): value for key, value in fields.items() if value is not None}
    unknown = [key for key in given if key not in (*KEYS, *DESCRIPTIVE)]
    for key in unknown:
        # Passing over a mistyped key could call work right that was never looked at.
        meant = {known.lower(): known for known in KEYS if known not in given}
        for close in get_close_matches(key.lower(), meant, n=1, cutoff=0.8):
            raise InputError(f"Unknown key {quoted(key)}. Did you mean '{meant[close]}'?")
    order = _Order(alphabet, given.get("actions"), given.get("observations"))
    core = order.core(given)
    work = Work(
        _z(order, given) if "Z" in given else None,
        core if any(core) else None,
        _parameters(order, given, len(core.tests)) if given.keys() & PARAMETERS else None,
        _iterations(order, given.get("iterations", ())),
        precision=max(_precision(given.get(key)) for key in ("Z", *PARAMETERS)),
        unread=tuple(key for key in unknown if _holds_numbers(given[key])),
    )
    if not work:
        raise InputError(f"There is nothing to check. Expected any of {', '.join(KEYS)}.")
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
                found.append(tuple((self.actions[a], self.observations[o]) for a, o in one))
                if len(found) > most or (steps := steps + len(one)) > MAX_STEPS:
                    raise InputError(
                        f"The limit is {most:,} sequences of {MAX_STEPS:,} steps in all."
                    )
        except InputError as error:
            raise InputError(f"In {key}, at number {len(found) + 1}: {error}") from None
        return tuple(found)

    def core(self, given: Mapping[str, Any]) -> UserCore:
        keys = "core_tests", "core_histories"
        return UserCore(*(self.sequences(given.get(key, ()), key, MAX_CORE) for key in keys))

    def by_step(self, array: Floats) -> Floats:
        """[a, o, …] in the system's order."""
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


def _holds_numbers(given: Any) -> bool:
    try:
        array = np.asarray(given)
    except ValueError:
        return False
    return array.dtype.kind in "iuf" and array.size > 1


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


def _iterations(order: _Order, given: Any) -> tuple[UserCore, ...]:
    """The summaries that `discover --json` prints have no core, and are passed over."""
    cores, keys = [], ("core_tests", "core_histories")
    for one in given if np.iterable(given) else [given]:
        if isinstance(one, tuple | list) and len(one) == 2:
            one = dict(zip(keys, one, strict=True))
        if isinstance(one, Mapping) and one.keys().isdisjoint(keys) and "rank" in one:
            continue
        if not (isinstance(one, Mapping) and one.keys() >= set(keys)):
            raise InputError("Each of the iterations needs its core_tests and core_histories.")
        cores.append(order.core(one))
    return tuple(cores)
