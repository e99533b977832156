"""Histories and tests, and the names that people use for them."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby, product

from psrviz.errors import InputError, quoted, suggestion

Step = tuple[int, int]
"""(action, observation), as indices."""

Seq = tuple[Step, ...]
"""A history or a test. The null history is ()."""

Written = str | Iterable[Iterable[str]]
"""A sequence by name: "a o a o", or [[a, o], [a, o]] as in JSON."""

NULL = "∅"


class Names:
    """One name space: a member is given by its name, or by its index from 0."""

    def __init__(self, kind: str, names: Iterable[str]) -> None:
        self.kind = kind
        self.names = tuple(names)
        self.indices = {name: i for i, name in enumerate(self.names)}
        # Beside names such as 1 2 3, an index would be ambiguous.
        self.renumbered = any(n.isdecimal() and n != str(i) for n, i in self.indices.items())
        if not self.renumbered:
            self.indices.update({str(i): i for i in range(len(self.names))})

    def __len__(self) -> int:
        return len(self.names)

    def index(self, word: str, line: int | None = None) -> int:
        if word not in self.indices:
            hint = suggestion(word, self.names)
            raise InputError(f"Unknown {self.kind} {quoted(word)}. {hint}", line)
        return self.indices[word]


@dataclass(frozen=True)
class Alphabet:
    """A system's actions and observations."""

    actions: tuple[str, ...]
    observations: tuple[str, ...]

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.actions), len(self.observations)

    @cached_property
    def steps(self) -> tuple[Step, ...]:
        """Every (action, observation), in lexicographic order."""
        return tuple(product(range(len(self.actions)), range(len(self.observations))))

    def parse(self, written: Written) -> Seq:
        """Read a sequence, by names or by codes. With one action, the observations will do."""
        if isinstance(written, str):
            known = {*self.actions, *self.observations}
            words = [
                part
                for word in written.split()
                for part in ([word] if word in known else re.findall(f"[^,;{NULL}]+", word))
            ]
        else:
            words = [str(word) for pair in written for word in pair]
        actions, observations = self._names
        if len(self.actions) == 1 and words and words[0] in self._observations_only:
            words = [word for observation in words for word in (self.actions[0], observation)]
        elif words and words[0] not in actions.indices and words[0] in self._by_code:
            coded = Names("step", self._by_code)
            return tuple(self.steps[coded.index(word)] for word in words)
        indices = [(observations if i % 2 else actions).index(w) for i, w in enumerate(words)]
        if len(words) % 2:
            raise InputError(f"The last action, {quoted(words[-1])}, has no observation after it.")
        return tuple(zip(indices[::2], indices[1::2], strict=True))

    def pairs(self, sequence: Seq) -> list[list[str]]:
        """The sequence as it appears in JSON."""
        return [[self.actions[a], self.observations[o]] for a, o in sequence]

    def write(self, sequence: Seq) -> str:
        """The sequence as `parse` reads it."""
        return " ".join(name for pair in self.pairs(sequence) for name in pair)

    def spell(self, sequence: Seq) -> str:
        """The sequence for a reader, with long runs counted."""
        return _runs([" ".join(pair) for pair in self.pairs(sequence)], ", ", "({}) ×{}")

    def code(self, sequence: Seq, width: int = 18) -> str:
        """A label short enough for an axis. `legend` explains it."""
        actions, observations = self._codes
        text = _runs([actions[a] + observations[o] for a, o in sequence], " ", "{}×{}")
        return text if len(text) <= width else f"{text[: width // 2]}…{text[1 - width // 2 :]}"

    def legend(self) -> str:
        names = zip(sum(self._codes, ()), self.actions + self.observations, strict=True)
        return " · ".join(f"{c} {name}" for c, name in names if c and not c.endswith(name))

    @cached_property
    def _names(self) -> tuple[Names, Names]:
        return Names("action", self.actions), Names("observation", self.observations)

    @cached_property
    def _by_code(self) -> dict[str, Step]:
        return {self.code((step,)): step for step in self.steps}

    @cached_property
    def _observations_only(self) -> set[str]:
        return set(self.observations) - set(self.actions)

    @cached_property
    def _codes(self) -> tuple[tuple[str, ...], tuple[str, ...]]:
        """Actions in capitals and observations in small letters, so no separator is needed."""
        observations = _abbreviate(self.observations, r"[a-z]+|\d+")
        if len(self.actions) == 1:
            actions: tuple[str, ...] = ("",)
        elif letters := _abbreviate(self.actions, "[a-z]+"):
            actions = tuple(code.upper() for code in letters)
        else:
            actions, observations = tuple(f"A{i}" for i in range(len(self.actions))), None
        return actions, observations or tuple(f"o{i}" for i in range(len(self.observations)))


def _abbreviate(names: tuple[str, ...], word: str) -> tuple[str, ...] | None:
    """The shortest abbreviations, by initials or first letters, that tell the names apart.

    A lone "l" is avoided: it reads as 1.
    """
    split = [re.findall(word, name.lower()) or [""] for name in names]
    for letters, first in ((1, -1), (1, 0), (2, 0), (3, 0)):
        codes = tuple(
            "".join(w[0] for w in words[first:-1])
            + (words[-1] if words[-1].isdecimal() else words[-1][:letters])
            for words in split
        )
        legible = all(0 < len(code) <= 4 for code in codes) and (first == 0 or "l" not in codes)
        if legible and len(set(codes)) == len(names):
            return codes
    return None


def _runs(words: list[str], separator: str, repeated: str) -> str:
    parts: list[str] = []
    for word, run in groupby(words):
        count = len(list(run))
        parts += [repeated.format(word, count)] if count > 3 else [word] * count
    return separator.join(parts) or NULL
