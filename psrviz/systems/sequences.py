"""Histories and tests, and the names that people use for them."""

import json
import re
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import groupby, product

import numpy as np

from psrviz.errors import InputError, quoted
from psrviz.systems.names import Names, as_name

Step = tuple[int, int]
"""(action, observation), as indices."""

Seq = tuple[Step, ...]
"""A history or a test. The null history is ()."""

Written = str | Iterable[Iterable[object]] | None
"""A sequence by name: "a o a o", or [[a, o], [a, o]] as in JSON. None is the null history."""

NULL = "∅"
TICK = "tick"
"""The one action of a system that has none."""
RESET = "reset"
"""The action of the step that shows an episode's first observation."""

MAX_REPEATED = 1_000_000
"""Words in a sequence once its runs, such as ×4, are written out."""

_PLAIN = r'[^\s,;()"×∅]+'
"""A name that needs no quotation marks."""
_QUOTED = r'"(?:[^"\\]|\\.)*"'


@dataclass(frozen=True)
class Alphabet:
    """A system's actions and observations, and which of them begin and end an episode.

    A log hands its alphabet to the PSR that is fitted to it, and a model to the PSR that is
    discovered in it, so both know where an episode begins and ends. Two alphabets are equal if
    their names are, because a sequence then means the same in both.
    """

    actions: tuple[str, ...]
    observations: tuple[str, ...]
    terminal: tuple[int, ...] = field(default=(), compare=False)
    """The observations that end an episode, as indices. Nothing is earned after one."""
    has_reset: bool = field(default=False, compare=False)
    """Whether the last action stands for Gymnasium's `reset`, which begins an episode and shows
    its first observation. An agent never chooses it. It earns nothing and is not discounted."""
    assumption: str = field(default="", compare=False)
    """What was assumed about the ends of episodes, if the log did not say."""

    @property
    def reset(self) -> int | None:
        """The index of the action that begins an episode, if there is one."""
        return len(self.actions) - 1 if self.has_reset else None

    @property
    def choices(self) -> tuple[str, ...]:
        """The actions that an agent can choose."""
        return self.actions[: self.reset]

    def with_reset(self) -> "Alphabet":
        """This alphabet with one more action, which begins an episode."""
        name = RESET
        while name in self.actions:
            name = f"env-{name}"
        return replace(self, actions=(*self.actions, name), has_reset=True)

    def with_episodes(
        self, terminal: Iterable[str], reset: str | None, assumption: str = ""
    ) -> "Alphabet":
        """This alphabet with its ends and its first step, as a file names them."""
        if reset is not None and (len(self.actions) < 2 or reset != self.actions[-1]):
            raise InputError(
                f"The action that begins an episode, {quoted(str(reset))}, must be the last of "
                "several actions."
            )
        ends = sorted({self._names[1].index(str(name)) for name in terminal})
        return replace(
            self, terminal=tuple(ends), has_reset=reset is not None, assumption=assumption
        )

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.actions), len(self.observations)

    @cached_property
    def steps(self) -> tuple[Step, ...]:
        """Every (action, observation), in lexicographic order."""
        return tuple(product(range(len(self.actions)), range(len(self.observations))))

    def parse(self, written: Written) -> Seq:
        """Read a sequence in any form that `write`, `spell`, `code` and `pairs` give.

        With one action, the observations will do.
        """
        if isinstance(written, str):
            return self._steps(self._words(self._tokens.findall(written)))
        if written is None:
            return ()
        if not np.iterable(written):
            example = " ".join(self.pairs(((0, 0),))[0])
            raise InputError(
                f"A sequence is text such as {quoted(example)}, or a list of [action, observation] "
                f"pairs, not {quoted(repr(written))}."
            )
        items = list(map(self._item_words, written))
        words = [word for item in items for word in item]
        return self._in_turn(words) if any(len(item) > 1 for item in items) else self._steps(words)

    def action(self, word: str) -> int:
        """The index of an action that is given by its name, its index or its code."""
        return self._member(0, word)

    def parse_list(self, text: str) -> tuple[Seq, ...]:
        """Read sequences with semicolons or line breaks between them. `-` is the null history."""
        parts = groupby(self._tokens.findall(text), lambda token: token in (";", "\n"))
        listed = [list(tokens) for is_gap, tokens in parts if not is_gap]
        dash = "-" not in self._known
        return tuple(() if dash and x == ["-"] else self._steps(self._words(x)) for x in listed)

    def list_hint(self, text: str) -> str:
        """A note for a list that seems to have commas where it needs semicolons."""
        tokens = self._tokens.findall(text.strip())
        if "," not in tokens or {";", "\n"} & set(tokens):
            return ""
        return "That was read as one sequence. Put semicolons between sequences, not commas."

    def pairs(self, sequence: Seq) -> list[list[str]]:
        """The sequence as it appears in JSON."""
        return [[self.actions[a], self.observations[o]] for a, o in sequence]

    def write(self, sequence: Seq) -> str:
        """The sequence as plain words, for a text box or a link."""
        return " ".join(map(self._write_step, sequence))

    def spell(self, sequence: Seq) -> str:
        """The sequence for a reader, with long runs counted."""
        steps = [self._write_step(step).removeprefix(self._unsaid) for step in sequence]
        return _runs(steps, ", ", "({}) ×{}")

    def caption(self, sequence: Seq) -> str:
        """As `spell`, but a lone action always goes unsaid. `parse` may misread the result."""
        if len(self.actions) > 1:
            return self.spell(sequence)
        return _runs([self._write_name(self.observations[o]) for _, o in sequence], ", ", "{} ×{}")

    def code(self, sequence: Seq, width: int = 18) -> str:
        """A label short enough for an axis. `legend` explains it."""
        actions, observations = self._codes
        text = _runs([actions[a] + observations[o] for a, o in sequence], " ", "{}×{}")
        return text if len(text) <= width else f"{text[: width // 2]}…{text[1 - width // 2 :]}"

    def legend(self) -> str:
        names = zip(sum(self._codes, ()), self.actions + self.observations, strict=True)
        return " · ".join(f"{c} {name}" for c, name in names if c and not c.endswith(name))

    def grammar(self) -> dict[str, object]:
        """All that another parser needs to read and write sequences as this one does."""
        sides = self.actions, self.observations
        return {
            "names": sides,
            "written": [list(map(self._write_name, names)) for names in sides],
            "codes": self._codes,
            "tokens": self._tokens.pattern,
            "unsaid": self._unsaid,
            "terminal": self.terminal,
            "reset": self.reset,
        }

    def _write_step(self, step: Step) -> str:
        names = self.actions[step[0]], self.observations[step[1]]
        return " ".join(map(self._write_name, names))

    def _write_name(self, name: str) -> str:
        return json.dumps(name, ensure_ascii=False) if name in self._quoted else name

    def _item_words(self, item: object) -> list[str]:
        """The words of one item of a list: a pair, a name, or a step as text."""
        if isinstance(item, str) and item not in self._known:
            return self._words(self._tokens.findall(item))
        if isinstance(item, Iterable) and as_name(item) not in self._known:
            return list(map(as_name, item))
        return [as_name(item)]

    def _words(self, tokens: list[str]) -> list[str]:
        """The names and codes, with runs written out."""
        words: list[str] = []
        opened: list[int] = []
        last = 0  # where the latest word, or group in brackets, begins
        for token in tokens:
            if token[0] != "×" and token not in ("(", ")", ",", ";", "\n", NULL):
                last = len(words)
                words.append(self._unquoted(token))
            elif token == "(":
                opened.append(len(words))
            elif token == ")" and opened:
                last = opened.pop()
            elif token[0] == "×":
                times = int(token[1:].strip()[:9] or 0)
                if not (times and words) or len(words) + len(words[last:]) * times > MAX_REPEATED:
                    limit = f"in a sequence of up to {MAX_REPEATED // 2:,} steps"
                    raise InputError(f"Write a run as (action observation) ×4, {limit}.")
                words += words[last:] * (times - 1)
        return words

    def _unquoted(self, token: str) -> str:
        try:
            name = json.loads(token) if token[0] == '"' else token
        except ValueError:
            return token
        return token if token in self._known and name not in self._known else name

    def _steps(self, words: list[str]) -> Seq:
        if not self._lacks_actions(words):
            return self._in_turn(words)
        coded = not self._known.issuperset(words)
        return tuple(
            (coded and self._decoded(word)) or (0, self._member(1, word)) for word in words
        )

    def _in_turn(self, words: list[str]) -> Seq:
        """Each step is an action and then its observation, or one code for both."""
        steps, rest = [], words[::-1]
        while rest:
            word = rest.pop()
            if self._names[0].find(word) is None and (step := self._decoded(word)):
                steps.append(step)
                continue
            action = self._member(0, word)
            if not rest:
                raise InputError(f"The last action, {quoted(word)}, has no observation after it.")
            steps.append((action, self._member(1, rest.pop())))
        return tuple(steps)

    def _decoded(self, word: str) -> Step | None:
        actions, observations = self._by_code
        for cut in range(min(len(word), 6)):
            if word[:cut] in actions and word[cut:] in observations:
                return actions[word[:cut]], observations[word[cut:]]
        return None

    def _lacks_actions(self, words: list[str]) -> bool:
        """Whether these are observations alone. Words that can be read as pairs are pairs."""
        if len(self.actions) > 1 or not words:
            return False
        as_pairs = len(words) % 2 == 0 and set(words[::2]) == {self.actions[0]}
        return not as_pairs and (words[0] in self.observations or words[0] in self._by_code[1])

    def _member(self, axis: int, word: str) -> int:
        """An action (axis 0) or an observation (axis 1), by name, index or code."""
        names, codes = self._names[axis], self._by_code[axis]
        if names.find(word) is None:
            if word in codes:
                return codes[word]
            if "…" in word:
                raise InputError(f"{quoted(word)} is cut short. Write the sequence in full.")
        return names.index(word)

    @cached_property
    def _unsaid(self) -> str:
        """A system with no actions has only TICK, which goes unsaid unless numerals follow it."""
        speaks = all(name != TICK and not name.isdecimal() for name in self.observations)
        return f"{TICK} " if self.actions == (TICK,) and speaks else ""

    @cached_property
    def _known(self) -> set[str]:
        return {*self.actions, *self.observations}

    @cached_property
    def _quoted(self) -> set[str]:
        """The names that could be misread without quotation marks."""
        odd = {name for name in self._known if not re.fullmatch(_PLAIN, name)}
        parts = {word for name in odd for word in re.findall(_PLAIN, name)}
        return odd | (parts & self._known)

    @cached_property
    def _phrases(self) -> list[str]:
        """Names with spaces or punctuation that are also read without marks, the longest first."""
        phrases = (name for name in self._quoted if re.search(_PLAIN, name) and "×" not in name)
        return sorted(phrases, key=len, reverse=True)

    @cached_property
    def _tokens(self) -> re.Pattern[str]:
        whole = "".join(rf"{re.escape(name)}(?![^\s,;)×])|" for name in self._phrases)
        return re.compile(rf"{_QUOTED}|{whole}{_PLAIN}|×\s*[0-9]*|[^\s]|\n")

    @cached_property
    def _names(self) -> tuple[Names, Names]:
        return Names("action", self.actions), Names("observation", self.observations)

    @cached_property
    def _by_code(self) -> list[dict[str, int]]:
        return [{code: i for i, code in enumerate(codes)} for codes in self._codes]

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
