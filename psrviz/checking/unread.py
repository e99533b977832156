"""Finding the arrays in a user's file that the checker has no use for.

Work that holds such an array cannot pass, since the fault might be in it.
"""

import re
from collections.abc import Mapping
from numbers import Number
from typing import Any

from psrviz.errors import InputError
from psrviz.systems.sequences import Alphabet

OUR_OWN = frozenset(
    {
        "states",
        "witness",
        "notes",
        "losses",
        "baselines",
        "rank_range",
        "groups",
        "memory",
        "terminal",
        "reset",
    }
)
"""Keys that describe a model or a result in psrviz's own files, and hold no work."""

ITERATION_SUMMARY = frozenset({"rows", "columns", "rank", "cutoff", "singular_values"})
"""The keys of an iteration in the output of `psrviz discover --json`, which has no core."""

DEEPEST = 32
"""Levels of nesting that are searched. No array of a PSR has more than four."""

_NUMERAL = re.compile(r"\s*[-+]?[\d.][\d./eE+-]*\s*")


def holds_work(value: Any, alphabet: Alphabet, depth: int = 0) -> bool:
    """Whether a value has an array of numbers or of sequences anywhere in it.

    A lone number or text, such as a seed or an author, is not work, and nor is a dict of those,
    unless its keys are sequences.
    """
    if depth > DEEPEST or getattr(value, "ndim", 0) > 0:
        return True
    if isinstance(value, Mapping):
        return any(
            holds_work(item, alphabet, depth + 1) or (_is_number(item) and _is_steps(key, alphabet))
            for key, item in value.items()
        )
    if isinstance(value, list | tuple | set):
        return _is_steps(value, alphabet) or any(
            _is_number(item) or _is_steps(item, alphabet) or holds_work(item, alphabet, depth + 1)
            for item in value
        )
    return False


def _is_number(value: Any) -> bool:
    """Text counts if it spells a number, such as the "1/2" that a fraction becomes in JSON."""
    return isinstance(value, Number) or (isinstance(value, str) and bool(_NUMERAL.fullmatch(value)))


def _is_steps(value: Any, alphabet: Alphabet) -> bool:
    try:
        return isinstance(value, str | list | tuple) and bool(alphabet.parse(value))
    except InputError:
        return False
