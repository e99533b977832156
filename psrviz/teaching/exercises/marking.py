"""Marking, as a pure function of a problem's prepared key and the typed answer.

A key is plain JSON, with its feedback written in advance, so that player/web/marking.js can
mark the same answers in a browser. Change the two together: a browser test compares them.
"""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from psrviz.arrays import Floats
from psrviz.errors import InputError

Key = Mapping[str, Any]

DEPENDENT = 1e-13
"""A column this near to a combination of others, for each unit of its weights, depends on them."""

_SEPARATORS = re.compile(r"[\s,;()\[\]]+")
_NUMBER = re.compile(r"([+-]?(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d\d?)?)(?:/([1-9]\d*)|(%))?", re.A)
_DECIMAL_COMMA = re.compile(r"(?<![.\d])0,\d", re.ASCII)


class Mark(NamedTuple):
    correct: bool | None
    """None if the answer is empty, unfinished or unreadable."""
    feedback: str


def mark(key: Key, answer: str) -> Mark:
    """Judge an answer. Any text is accepted, and one that cannot be read gets no verdict."""
    marker = {"number": _mark_number, "vector": _mark_vector, "columns": _mark_columns}
    try:
        return marker[key["kind"]](key, answer) if answer.strip() else Mark(None, "")
    except InputError as error:
        return Mark(None, str(error))


def read_numbers(text: str, needed: int) -> list[float]:
    """Decimals, fractions or percentages, with or without brackets and commas."""
    plain = re.sub(r"\s+(?=[/%])|(?<=/)\s+", "", text.replace("−", "-"))
    words = [word for word in _SEPARATORS.split(plain) if word]
    if len(words) != needed and _DECIMAL_COMMA.search(text):
        raise InputError("Write decimals with a point, such as 0.5.")
    values = list(map(_read_number, words))
    if len(values) != needed:
        numbers = "1 number" if needed == 1 else f"{needed} numbers"
        raise InputError(f"The answer is {numbers}, not {len(values)}.")
    return values


def read_columns(key: Key, text: str) -> list[int]:
    """The columns that an answer names, each once, in the order given."""
    picked = []
    for part in filter(None, (" ".join(part.split()) for part in text.split(";"))):
        column = key["spellings"].get(part, key["spellings"].get(part.replace(" ", "")))
        if column is None:
            hint = " Put semicolons between the columns." if re.search("[, ]", part) else ""
            raise InputError(f"'{part[:40]}' is not a column of this matrix.{hint}")
        picked.append(column)
    return list(dict.fromkeys(picked))


def toggled(key: Key, answer: str, column: int) -> str:
    """The answer after a click on a column. An unreadable answer starts again."""
    try:
        picked = read_columns(key, answer)
    except InputError:
        picked = []
    picked = [j for j in picked if j != column] if column in picked else [*picked, column]
    return "; ".join(key["names"][j] for j in picked)


def _read_number(word: str) -> float:
    if len(word) > 40 or not (match := _NUMBER.fullmatch(word)):
        raise InputError(f"'{word[:40]}' is not a number.")
    return float(match[1]) / float(match[2] or (100 if match[3] else 1))


def _mark_number(key: Key, answer: str) -> Mark:
    """`bands` are [upper bound or null, correct, feedback], in rising order."""
    (value,) = read_numbers(answer, 1)
    if key["whole"] and value % 1:
        raise InputError("The answer is a whole number.")
    return next(Mark(*rest) for bound, *rest in key["bands"] if bound is None or value < bound)


def _mark_vector(key: Key, answer: str) -> Mark:
    """`known` are [vector, correct, feedback]: the solution, and then the usual slips."""
    values = np.array(read_numbers(answer, len(key["tolerance"])))
    for vector, *rest in key["known"]:
        if np.all(np.abs(values - vector) <= key["tolerance"]):
            return Mark(*rest)
    errors = values - key["known"][0][0]
    j = int(np.argmax(np.abs(errors) > key["tolerance"]))
    return Mark(
        False, f"Entry {j + 1} is too {'high' if errors[j] > 0 else 'low'}. {key['advice']}"
    )


def _mark_columns(key: Key, answer: str) -> Mark:
    """Gram–Schmidt on the picked `columns`, until one depends on those before it."""
    picked, names = read_columns(key, answer), key["names"]
    # Each row is a unit vector, followed by the weights that make it from the picked columns.
    height = len(key["columns"][0])
    basis: list[Floats] = []
    for j, weights in zip(picked, np.eye(len(picked)), strict=True):
        row = np.concatenate([key["columns"][j], weights])
        for earlier in basis * 2:  # a second pass removes the rounding of the first
            row -= (row[:height] @ earlier[:height]) * earlier
        length = np.linalg.norm(row[:height])
        if length <= DEPENDENT * np.abs(row[height:]).sum():
            used = [names[i] for i, w in zip(picked, row[height:], strict=True) if abs(w) > 1e-7]
            what = f"a combination of {'; '.join(used[:-1])}" if used[:-1] else "all 0"
            return Mark(False, f"Column {names[j]} adds nothing: it is {what}. Take it out.")
        basis.append(row / length)
    if len(picked) < key["rank"]:
        return Mark(None, "Independent so far, but some column is not yet a combination of these.")
    return Mark(True, "These are independent, and every other column is a combination of them.")
