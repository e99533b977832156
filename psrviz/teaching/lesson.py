"""Lessons: TOML files of cards, each some text and the address of a view."""

import os
import re
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

from psrviz.errors import InputError, quoted, suggestion

_FOLDER = Path(__file__).parent / "lessons"
_PLACEHOLDER = re.compile(r"\{(\w+)\}")


@dataclass(frozen=True)
class Card:
    text: str
    path: str
    """Of the view's address, which may begin with a server's base path."""
    query: Mapping[str, str]

    def filled(self, facts: Mapping[str, object]) -> str:
        """The text, with each {name} replaced by that number from the run."""
        return _PLACEHOLDER.sub(lambda match: str(facts.get(match[1], match[0])), self.text)

    def problems_with(self, facts: Mapping[str, object]) -> list[str]:
        return [
            f"This card's view has no number called {quoted(name)}. "
            + (suggestion(name, facts) if facts else "It has none.")
            for name in _PLACEHOLDER.findall(self.text)
            if name not in facts
        ]


@dataclass(frozen=True)
class Lesson:
    title: str
    cards: tuple[Card, ...]


def read_lesson(path: str | os.PathLike[str]) -> Lesson:
    path = Path(path)
    try:
        data = tomllib.loads(path.read_text(encoding="utf-8-sig"))
        title, cards = data.get("title"), data.get("card")
        if not (isinstance(title, str) and isinstance(cards, list) and cards):
            raise InputError("It needs a title, and at least one [[card]].")
        return Lesson(title, tuple(_card(card, n) for n, card in enumerate(cards, 1)))
    except UnicodeDecodeError:
        raise InputError(
            f"The lesson {quoted(path.name)} is not UTF-8. Save it as UTF-8."
        ) from None
    except (OSError, ValueError) as error:
        reason = error.strerror if isinstance(error, OSError) else error
        raise InputError(f"Cannot use the lesson {quoted(path.name)}: {reason}") from None


def built_in_lessons() -> dict[str, Lesson]:
    """By name, in teaching order, which is that of the numbers that begin the files' names."""
    return {
        path.stem.split("-", 1)[1]: read_lesson(path) for path in sorted(_FOLDER.glob("*.toml"))
    }


def _card(card: object, number: int) -> Card:
    if not (isinstance(card, dict) and all(isinstance(card.get(k), str) for k in ("text", "view"))):
        raise InputError(f"Card {number} needs a text and a view, both in quotes.")
    address = urlsplit(card["view"].strip())
    return Card(" ".join(card["text"].split()), address.path, dict(parse_qsl(address.query)))
