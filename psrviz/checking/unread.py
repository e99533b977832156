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
"""Keys with which psrviz's own files describe a model or a result. They hold nothing to check."""

ITERATION_SUMMARY = frozenset({"rows", "columns", "rank", "cutoff", "singular_values"})
"""The keys of an iteration in the output of `psrviz discover --json`. Such an iteration lists no
core, so there is nothing in it to check."""

DEEPEST = 32
"""The most levels of nesting that `holds_work` searches. It returns True for a value that is nested
more deeply. No array of a PSR has more than four levels."""

_NUMERAL = re.compile(r"\s*[-+]?[\d.][\d./eE+-]*\s*")


def holds_work(value: Any, alphabet: Alphabet, depth: int = 0) -> bool:
    """Whether `value` contains an array of numbers or of sequences, at any depth.

    A single number or string, such as a seed or an author, does not count. Nor does a dict of
    those, unless it maps a sequence to a number.
    """
    if depth > DEEPEST or getattr(value, "ndim", 0) > 0:
        return True
    if isinstance(value, Mapping):
        return any(
            holds_work(item, alphabet, depth + 1)
            or (_is_number(item) and _is_sequence(key, alphabet))
            for key, item in value.items()
        )
    if isinstance(value, list | tuple | set):
        return _is_sequence(value, alphabet) or any(
            _is_number(item)
            or _is_sequence(item, alphabet)
            or holds_work(item, alphabet, depth + 1)
            for item in value
        )
    return False


def _is_number(value: Any) -> bool:
    """Whether `value` is a number, or text that spells one, such as a fraction "1/2" in JSON."""
    return isinstance(value, Number) or (isinstance(value, str) and bool(_NUMERAL.fullmatch(value)))


def _is_sequence(value: Any, alphabet: Alphabet) -> bool:
    """Whether `value` parses as a non-empty sequence of the alphabet's steps."""
    try:
        return isinstance(value, str | list | tuple) and bool(alphabet.parse(value))
    except InputError:
        return False
