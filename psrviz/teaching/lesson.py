"""Lessons: TOML files of cards, each some text and the address of a view."""

import os
import re
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

from psrviz.errors import InputError, quoted, suggestion
from psrviz.systems.catalogue import built_in
from psrviz.views.settings import PLACE, YOURS, Settings
from psrviz.views.theory import DEMONSTRATIONS

PAGES = ("", "track", "learn", "compare", "core", *(each.path for each in DEMONSTRATIONS))
"""The pages that a card can show."""

_FOLDER = Path(__file__).parent / "lessons"
_PLACEHOLDER = re.compile(r"\{(\w+)\}")


@dataclass(frozen=True)
class Card:
    text: str
    page: str
    settings: Settings
    place: dict[str, str]

    def filled(self, facts: Mapping[str, object]) -> str:
        """The text, with each {name} replaced by that number from the run."""

        def fact(match: re.Match[str]) -> str:
            if match[1] not in facts:
                hint = suggestion(match[1], facts) if facts else "It has none."
                raise InputError(
                    f"This card's view has no number called {quoted(match[1])}. {hint}"
                )
            return str(facts[match[1]])

        return _PLACEHOLDER.sub(fact, self.text)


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
    page, query = address.path.strip("/"), dict(parse_qsl(address.query))
    settings, problems = Settings().changed(query)
    known = [*vars(settings), *PLACE]
    problems += [
        f"Unknown key {quoted(k)}. {suggestion(k, known)}" for k in query if k not in known
    ]
    if page not in PAGES:
        problems.append(f"A card cannot show the page {quoted(page)}. {suggestion(page, PAGES)}")
    try:
        if settings.domain not in ("", YOURS):
            built_in(settings.domain)
    except InputError as error:
        problems.append(str(error))
    if problems:
        raise InputError(f"Card {number}: {problems[0]}")
    place = {"tabs": ""} | {key: query[key] for key in PLACE if key in query}
    return Card(" ".join(card["text"].split()), page, settings, place)
