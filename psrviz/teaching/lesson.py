"""Lessons: TOML files of cards, each some text and the address of a view."""

import os
import re
import tomllib
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from psrviz.errors import InputError, quoted, suggestion
from psrviz.systems.files import decoded, read_file

VERSION = 3
"""A file with no version is of the first, in which a card has only a text and a view. The second
adds the keys that choose what to show, and the third those that take a guess."""

CAPTION = "Caption"
"""In `show`, it stands for the view's own caption and its bar of steps."""

_FOLDER = Path(__file__).parent / "lessons"
_PLACEHOLDER = re.compile(r"\{(\w+)\}")
_KEYS: dict[str, tuple[type, str]] = {
    "text": (str, "text in quotes"),
    "view": (str, "an address in quotes"),
    "show": (list, 'a list of panels, such as ["Matrix Z"]'),
    "highlight": (list, 'a list of names, such as ["Matrix Z"]'),
    "steps": (int, "a whole number"),
    "slide": (str, "a slider's name in quotes"),
    "answer": (str, 'text in quotes, such as "{probability}"'),
    "choices": (list, 'a list of texts, such as ["2", "3"]'),
    "why": (str, "text in quotes"),
    "then": (list, 'a list of panels, such as ["Forecast"]'),
}
_GUESSING = {"answer", "choices", "why", "then"}


@dataclass(frozen=True)
class Card:
    """Some words, and what to show under them."""

    text: str
    path: str
    """Of the view's address, which may begin with a server's base path."""
    query: Mapping[str, str]
    show: tuple[str, ...] = ()
    """The panels to show. With none, the whole view is shown."""
    highlight: tuple[str, ...] = ()
    """Panels, rows and columns, by name."""
    steps: int = 0
    """How many frames Next walks before it turns the card."""
    slide: str = ""
    """The slider whose stops `steps` counts, in place of frames."""
    answer: str = ""
    """With one, the card takes a guess before it shows this."""
    choices: tuple[str, ...] = ()
    """What to guess among. With none, the guess is typed."""
    why: str = ""
    """Shown with the answer."""
    then: tuple[str, ...] = ()
    """The panels that replace those of `show`, once the answer is shown."""

    def filled(self, facts: Mapping[str, object] | None) -> str:
        """The text, with each {name} replaced by that number from the run, once there is one."""
        return _filled(self.text, facts)

    def question(self, facts: Mapping[str, object] | None) -> dict[str, object] | None:
        """The `Guess` of web/types.d.ts, if the card takes one."""
        if not self.answer:
            return None
        choices = [_filled(choice, facts) for choice in self.choices]
        words = {"answer": _filled(self.answer, facts), "why": _filled(self.why, facts)}
        return words | {"choices": choices, "show": self.then}

    def problems_with(self, facts: Mapping[str, object], panels: Collection[str]) -> list[str]:
        """The names that the card's view lacks. `panels` is empty while they are not known."""
        numbers = (
            f"This card's view has no number called {quoted(name)}. "
            + (suggestion(name, facts) if facts else "It has none.")
            for name in _PLACEHOLDER.findall(" ".join((self.text, self.answer, self.why)))
            if name not in facts
        )
        shown = panel_problems((*self.show, *self.then), panels)
        found = [*numbers, *(f"This card's view has {each}" for each in shown)]
        answer, choices = _filled(self.answer, facts), [_filled(x, facts) for x in self.choices]
        if choices and answer not in choices:
            found.append(f"This card's answer, {quoted(answer)}, is none of its choices.")
        return found


@dataclass(frozen=True)
class Lesson:
    """A title, and cards in order."""

    title: str
    cards: tuple[Card, ...]
    ignored: tuple[str, ...] = ()
    """A sentence for each part of its file that was left out, and looks like a mistake."""


def panel_problems(names: Iterable[str], panels: Collection[str]) -> list[str]:
    """For each name that is none of the panels, the end of a sentence that says so."""
    known = [CAPTION, *sorted(name.removeprefix("_") for name in panels)]
    wrong = (name for name in names if panels and name not in known)
    return [f"no panel called {quoted(name)}. {suggestion(name, known)}" for name in wrong]


def read_lesson(path: str | os.PathLike[str]) -> Lesson:
    """Read a lesson file of any version. Its faults are InputErrors that name the card."""
    try:
        data = tomllib.loads(decoded(read_file(path)))
        title, cards, version = data.get("title"), data.get("card"), data.get("version", 1)
        if isinstance(version, int) and version > VERSION:
            raise InputError(f"It is of version {version}, which needs a newer psrviz.")
        if not (isinstance(title, str) and isinstance(cards, list) and cards):
            raise InputError("It needs a title, and at least one [[card]].")
        is_strict = version in range(2, VERSION + 1)
        read = tuple(_card(card, number, is_strict) for number, card in enumerate(cards, 1))
    except ValueError as error:
        raise InputError(f"Cannot use the lesson {quoted(Path(path).name)}: {error}") from None
    return Lesson(title, read, tuple(_ignored(data)))


def built_in_lessons() -> dict[str, Lesson]:
    """By name, in teaching order, which is that of the numbers that begin the files' names."""
    paths = sorted(_FOLDER.glob("*.toml"), key=lambda path: int(path.stem.partition("-")[0]))
    return {path.stem.partition("-")[2]: read_lesson(path) for path in paths}


def _filled(text: str, facts: Mapping[str, object] | None) -> str:
    if facts is None:
        return _PLACEHOLDER.sub("…", text)
    return _PLACEHOLDER.sub(lambda match: str(facts.get(match[1], match[0])), text)


def _ignored(data: Mapping[str, Any]) -> Iterator[str]:
    for key, value in data.items():
        tables = value if isinstance(value, list) else [value]
        if key != "card" and any(isinstance(table, dict) and "view" in table for table in tables):
            yield f"{quoted(key)} is left out. Each card begins with [[card]]."
    for number, card in enumerate(data["card"], 1):
        faults = (_fault(key, value) for key, value in card.items())
        yield from (f"Card {number}: {fault}" for fault in faults if fault)


def _card(card: object, number: int, is_strict: bool) -> Card:
    """The first version let a card hold any other keys, so there a faulty one is only left out."""
    if not (isinstance(card, dict) and all(isinstance(card.get(k), str) for k in ("text", "view"))):
        raise InputError(f"Card {number} needs a text and a view, both in quotes.")
    given: dict[str, Any] = {}
    for key, value in card.items():
        if not (fault := _fault(key, value)):
            given[key] = tuple(value) if isinstance(value, list) else value
        elif is_strict:
            raise InputError(f"Card {number}: {fault}")
    if not is_strict:  # there, keys of these names were the author's own notes
        given = {key: value for key, value in given.items() if key not in _GUESSING}
    elif "answer" not in given and (stray := sorted(given.keys() & _GUESSING)):
        raise InputError(f"Card {number}: {stray[0]} needs an answer.")
    text, address = given.pop("text"), urlsplit(given.pop("view").strip())
    if address.fragment.startswith("/"):  # a site or an export has its address there
        address = urlsplit(address.fragment)
    return Card(" ".join(text.split()), address.path, dict(parse_qsl(address.query)), **given)


def _fault(key: str, value: Any) -> str:
    if key not in _KEYS:
        return f"Unknown key {quoted(key)}. {suggestion(key, _KEYS)}"
    kind, expected = _KEYS[key]
    items = value if isinstance(value, list) else []
    is_right = type(value) is kind and all(isinstance(item, str) for item in items)
    return "" if is_right else f"{key} must be {expected}."
