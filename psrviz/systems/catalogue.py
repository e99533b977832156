"""Where systems come from: built-in names, files, and uploaded bytes."""

import os
import re
from functools import lru_cache
from pathlib import Path

import orjson

from psrviz.errors import InputError, quoted, suggestion
from psrviz.systems.families import FAMILIES, probability_clock
from psrviz.systems.files import FilePath, decoded, read_file, unpacked
from psrviz.systems.from_operators import from_operators
from psrviz.systems.operator_systems import FORMAT as OPERATORS
from psrviz.systems.operator_systems import VERSION
from psrviz.systems.reader import read_pomdp
from psrviz.systems.system import System

Domain = System | FilePath
"""A system, or what `load` makes one of."""

MAX_MEGABYTES = 64

TABLE_1 = ("tiger", "paint", "float-reset", "cheese", "network", "bridge-repair", "shuttle", "4x3")

# A wheel has the files inside the package; a clone has them beside it.
_PACKAGE = Path(__file__).parents[1]
FOLDER = _PACKAGE / "domains" if (_PACKAGE / "domains").is_dir() else _PACKAGE.parent / "domains"
_FILES = {path.stem: path for path in sorted(FOLDER.glob("*.pomdp"))}

EXAMPLES = (
    *TABLE_1,
    *(f"{name}-{family.example}" for name, family in FAMILIES.items()),
    "probability-clock",
    *(name for name in _FILES if name not in TABLE_1),
)
"""Every fixed built-in, and one member of each family."""


@lru_cache(maxsize=32)
def built_in(name: str) -> System:
    """Look a name up. It never becomes a path, so it may come from a browser."""
    if name in _FILES:
        return read_pomdp(_FILES[name].read_text(encoding="utf-8"), name)
    if name == "probability-clock":
        return probability_clock()
    if member := _member(name):
        stem, size = member
        family = FAMILIES[stem]
        if size not in family.sizes:
            limits = f"from {family.sizes[0]} to {family.sizes[-1]}"
            raise InputError(f"In {stem}-{family.letter}, {family.letter} runs {limits}.")
        return read_pomdp(family.text(size), name)
    raise InputError(f"There is no domain {quoted(name)}. {suggestion(name, EXAMPLES)}")


def is_built_in(name: str) -> bool:
    return name in EXAMPLES or _member(name) is not None


def load(domain: Domain) -> System:
    """Open a built-in system, or a model file.

    Parameters
    ----------
    domain : str, path or System
        A name that `psrviz domains` lists, a .pomdp or .mdp file, or the saved result of
        `from_operators`. A file may be gzipped. A System is returned as it is.

    Returns
    -------
    System

    Examples
    --------
    >>> load("tiger").actions
    ('listen', 'open-left', 'open-right')
    """
    if isinstance(domain, System):
        return domain
    if not isinstance(domain, str | os.PathLike):
        kind = type(domain).__name__
        hint = " Make a system of it with psrviz.from_function." if callable(domain) else ""
        raise InputError(f"Expected a system, a built-in's name or a path, not {kind}.{hint}")
    if isinstance(domain, str) and is_built_in(domain):
        return built_in(domain)
    path = Path(domain)
    try:
        data = read_file(path, MAX_MEGABYTES)
    except InputError as error:
        if path.suffix or len(path.parts) > 1:
            raise
        hint = suggestion(path.name, EXAMPLES)
        raise InputError(f"{error} It is no built-in either. {hint}") from None
    return read_model(data, path.name)


def read_model(data: bytes, name: str) -> System:
    """The model in the bytes of a file, which may be gzipped."""
    data = unpacked(data, MAX_MEGABYTES)
    if re.match(rb"\W*{", data[:100]) and f'"{OPERATORS}"'.encode() in data:
        return _read_operators(decoded(data), name)
    # Published models have comments in all sorts of encodings, and lose nothing by a stray byte.
    data = re.sub(rb"#[^\r\n]*", lambda comment: comment[0].decode(errors="replace").encode(), data)
    return read_pomdp(decoded(data), name)


def _read_operators(text: str, name: str) -> System:
    try:
        saved = orjson.loads(text)
        if saved["version"] != VERSION:
            raise InputError(f"This is not version {VERSION} of {OPERATORS}. Try a newer psrviz.")
        names = {key: saved[key] for key in ("states", "actions", "observations")}
        arrays = saved["operators"], saved["start"], saved["closing"]
    except orjson.JSONDecodeError as error:
        raise InputError(f"This JSON is broken: {error.msg}.", error.lineno) from None
    except KeyError as error:
        raise InputError(f"These saved operators have no key {error}.") from None
    return from_operators(*arrays, **names, name=name)


def _member(name: str) -> tuple[str, int] | None:
    match = re.fullmatch(r"(.+?)-(-?[0-9]{1,100})", name)
    return (match[1], int(match[2])) if match and match[1] in FAMILIES else None
