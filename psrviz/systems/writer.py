"""A POMDP as the text of a .POMDP file."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import Protocol

import numpy as np

from psrviz.arrays import Bools, Floats, Ints
from psrviz.systems.comments import ROUNDED, write_comment, write_episodes, write_renaming
from psrviz.systems.distributions import Distributions, Tables, as_float, join
from psrviz.systems.sequences import Alphabet

KEYWORDS = frozenset(
    "discount values states actions observations T O OO R uniform identity reward cost "  # noqa: SIM905
    "start include exclude reset".split()
)
DEFAULT_DISCOUNT = 0.95
RESET_PENALTY = 10_000
"""In multiples of the largest reward: more than any return with a discount up to 0.999."""


class Model(Protocol):
    """What is written of a `Pomdp`."""

    name: str
    description: str
    alphabet: Alphabet
    states: tuple[str, ...]
    tables: Tables
    rewards: Floats | None
    discount: float | None
    map: tuple[tuple[str, ...], ...]
    exact: bool


def write_pomdp(pomdp: Model, standard: bool) -> str:
    """With `standard`, only Cassandra's grammar is used: no fractions and no `OO:`."""
    tables, size, notes = pomdp.tables, len(pomdp.states), list[str]()
    original: Ints = np.arange(size)
    if standard and tables.on_arcs:
        tables, original = _split_states(tables)
    states = _with_copies(pomdp.states, original)
    if len(states) > size:
        notes += write_comment(
            "What is seen depends on the arc, which the standard grammar cannot say. So the states "
            f"from {states[size]!a} on are copies, differing only in what is seen on entry."
        )
    alphabet = pomdp.alphabet
    names = {"state": states, "action": alphabet.actions, "observation": alphabet.observations}
    words = {kind: _words(kind, members) for kind, members in names.items()}
    for kind, members in names.items():
        pairs = zip(words[kind], members, strict=True)
        notes += [write_renaming(kind, word, name) for word, name in pairs if word != name]
    s, a, o = words.values()
    reset = a[-1] if alphabet.has_reset else None
    notes += write_episodes([o[end] for end in alphabet.terminal], reset)
    if len(states) == size:
        placed = dict(zip(states, s, strict=True))
        notes += ["# map: " + " ".join(placed.get(x, ".") for x in row) for row in pomdp.map]
    parts = tables.start, tables.transitions, tables.emissions
    start, moves, emissions = (_numerals(part, standard) for part in parts)
    if not pomdp.exact or (standard and not all(map(_survives_decimals, parts))):
        notes.append(ROUNDED)
    first = dict(zip(tables.start.column.tolist(), start, strict=True))
    preamble = [
        *_discount(pomdp, standard),
        *(f"{kind}s: {_declaration(members)}" for kind, members in words.items()),
        "start: " + " ".join(first.get(i, "0.0") for i in range(len(s))),
    ]
    heads = [f"{action} : {state}" for action in a for state in s]
    cells = [f"{heads[row]} : {s[column]}" for row, column in _cells(tables.transitions)]
    key, rows = ("OO", cells) if tables.on_arcs else ("O", heads)
    seen = zip(_cells(tables.emissions), emissions, strict=True)
    sections = [
        write_comment(pomdp.description or pomdp.name),
        notes,
        preamble,
        [f"T: {cell} {number}" for cell, number in zip(cells, moves, strict=True)],
        [f"{key}: {rows[row]} : {o[column]} {number}" for (row, column), number in seen],
        _rewards(pomdp, heads, original, standard),
        _reset_penalty(pomdp, reset) if reset and standard else [],
    ]
    return "\n\n".join("\n".join(section) for section in sections if section) + "\n"


def _discount(pomdp: Model, standard: bool) -> list[str]:
    if pomdp.discount is not None:
        return [f"discount: {_decimal(pomdp.discount)}", "values: reward"]
    stand_in = "# The model has no discount. Other tools need one."
    return [stand_in, f"discount: {DEFAULT_DISCOUNT}", "values: reward"] if standard else []


def _rewards(pomdp: Model, heads: list[str], original: Ints, standard: bool) -> list[str]:
    zeros = "R: * : * : * : * 0.0"
    if pomdp.rewards is None:
        return ["# The model has no rewards. Other tools need a line.", zeros] if standard else []
    pairs = zip(heads, pomdp.rewards[:, original].flat, strict=True)
    lines = [f"R: {head} : * : * {_decimal(reward)}" for head, reward in pairs if reward]
    return ["# The expected reward of each action in each state.", *(lines or [zeros])]


def _reset_penalty(pomdp: Model, reset: str) -> list[str]:
    """Other tools would take `reset` for a free action, and earn each goal again and again."""
    if pomdp.rewards is None:
        return []
    penalty = RESET_PENALTY * max(float(np.abs(pomdp.rewards).max()), 1)
    note = f"# An agent cannot choose {reset}, and this penalty keeps other tools from doing so."
    return [note, f"R: {reset} : * : * : * {_decimal(-penalty)}"]


def _words(kind: str, names: Sequence[str]) -> list[str]:
    """A word for each name that the grammar takes: a letter, then letters, digits, _ and -."""
    if _declaration(names).isdecimal() and names[0] == "0":
        return list(names)
    words, taken = list[str](), set(names) | KEYWORDS
    for name in names:
        word = name
        if name in KEYWORDS or not re.fullmatch(r"[A-Za-z][\w-]*", name, re.ASCII):
            word = "-".join(re.findall(r"[A-Za-z0-9]+", name))[:40] or kind
            stem = word = word if word[0].isalpha() else kind[0] + word
            serial = len(words)
            while word in taken:
                word, serial = f"{stem}-{serial}", serial + 1
            taken.add(word)
        words.append(word)
    return words


def _declaration(words: Sequence[str]) -> str:
    numbered = all(word == str(i) for i, word in enumerate(words))
    return str(len(words)) if numbered else " ".join(words)


def _cells(table: Distributions) -> Iterator[tuple[int, int]]:
    return zip(table.row.tolist(), table.column.tolist(), strict=True)


def _decimal(value: float) -> str:
    return np.format_float_positional(value, trim="0")


def _sums_to_one(table: Distributions) -> Bools:
    return np.abs(np.bincount(table.row, table.given) - 1)[table.row] < 1e-12


def _numerals(table: Distributions, standard: bool) -> list[str]:
    if not standard:
        numbers = [table.numbers[i] for i in table.number.tolist()]
        return [str(n) if "/" in str(n) else _decimal(as_float(n)) for n in numbers]
    # Other tools allow a row less slack than we do.
    values = np.where(_sums_to_one(table), table.given, table.scaled())
    distinct, which = np.unique(values, return_inverse=True)
    decimals = [_decimal(value) for value in distinct]
    return [decimals[i] for i in which.tolist()]


def _survives_decimals(table: Distributions) -> bool:
    """Whether each row is exact in decimals, or is uniform and so is exact again once scaled."""
    exact = np.array([Fraction(_decimal(as_float(n))) == Fraction(n) for n in table.numbers])
    first = table.number[np.searchsorted(table.row, table.row)]
    uniform = np.bincount(table.row, table.number != first)[table.row] == 0
    return bool(np.all(uniform | (exact[table.number] & _sums_to_one(table))))


def _with_copies(states: tuple[str, ...], original: Ints) -> list[str]:
    names, taken = list(states), set(states)
    for state in original[len(states) :]:
        name = f"{states[state]}-copy"
        while name in taken:
            name += "-copy" if len(name) < 20 else f"-{len(names)}"
        names.append(name)
        taken.add(name)
    return names


def _split_states(tables: Tables) -> tuple[Tables, Ints]:
    """The same system with observations tied to states, and the state that each new one copies.

    A state gets one copy for each further distribution that one action can show on entering it.
    """
    size, moves, emissions = tables.size, tables.transitions, tables.emissions
    bounds = np.searchsorted(emissions.row, np.arange(len(moves.row) + 1))
    kinds: dict[tuple[int, bytes, bytes], int] = {}
    count = Counter[int]()
    copies = {(state, 0): state for state in range(size)}
    target = np.zeros_like(moves.column)
    for i, entering in enumerate(tables.entering.tolist()):
        own = slice(bounds[i], bounds[i + 1])
        kind = entering, emissions.column[own].tobytes(), emissions.given[own].tobytes()
        if kind not in kinds:
            kinds[kind] = copies.setdefault((entering % size, count[entering]), len(copies))
            count[entering] += 1
        target[i] = kinds[kind]
    original, larger = np.array([state for state, _ in copies]), len(copies)
    actions = np.arange(moves.row[-1] // size + 1)
    row, move = join((actions[:, None] * size + original).ravel(), moves.row)
    # A state that an action never enters still needs a row of O, so it borrows the first arc's.
    arc = np.zeros(len(actions) * larger, int)
    arc[moves.row // size * larger + target] = np.arange(len(target))
    return Tables(
        larger,
        tables.start,
        Distributions(row, target[move], moves.number[move], moves.numbers),
        emissions.take(arc),
    ), original
