"""Loading a lecturer's lessons, and finding their mistakes before a class sees them."""

import re
import time
from collections.abc import Hashable, Iterable, Iterator
from pathlib import Path
from typing import Any

import orjson

from psrviz.errors import InputError, quoted, suggestion
from psrviz.pages import catalogue
from psrviz.pages.base.context import Context, Immediate, Pending, Task
from psrviz.pages.base.domains import YOURS, is_reference
from psrviz.pages.base.view import View
from psrviz.pages.lessons.cards import LESSONS, page_of, reply
from psrviz.systems.catalogue import built_in
from psrviz.teaching.lesson import Card, Lesson, built_in_lessons, read_lesson
from psrviz.web.assets import PLACE, STICKY

PATIENCE = 5
"""Seconds for which the app works on one view at its start. A longer run is left unchecked."""


class Impatient(Immediate):
    """Gives up on long work, so that checking a lesson does not hold up the start of the app."""

    def run(self, what: str, key: Hashable, task: Task, light: bool) -> tuple[Any, bool]:
        def in_time() -> Iterator[Any]:
            deadline = time.monotonic() + PATIENCE
            for snapshot in task():
                if time.monotonic() > deadline:
                    raise Pending
                yield snapshot

        return super().run(what, key, in_time, light)


def lessons_with(paths: Iterable[str]) -> dict[str, Lesson]:
    """The lessons in these files, named by their stems, and then the built-in ones."""
    own = {Path(path).stem: read_lesson(path) for path in paths}
    for lesson in own.values():
        _check_addresses(lesson)
    return own | {name: each for name, each in built_in_lessons().items() if name not in own}


def mistakes_in(name: str, context: Context) -> Iterator[str]:
    """Open each card of a lesson, and say what it names that its view does not have."""
    lesson = context.launch.lessons[name]
    for mistake in lesson.ignored:
        yield f"In the lesson {quoted(lesson.title)}: {mistake}"
    for number, card in enumerate(lesson.cards, 1):
        shown = reply({"lesson": name, "card": str(number)}, context, None)
        found = list(shown.problems)
        if shown.missing:
            found = [f"It needs the model {quoted(shown.missing[:20])}, which was not given."]
        elif shown.view:
            found += [*shown.view.problems_with(card.query), *_unknown_names(card, shown.view)]
        elif not found:
            found = ["It takes a while to compute, so it was not checked. Open it to check it."]
        yield from (f"In the lesson {quoted(lesson.title)}, card {number}: {it}" for it in found)


def _unknown_names(card: Card, view: View) -> Iterator[str]:
    """The card's highlights and its slider, if no figure of its view has them."""
    parts = orjson.loads(view.packed)
    tables = [part for part in parts if isinstance(part, dict)]
    sliders = {table["slider"] for table in tables if "variants" in table}
    sliders |= {parts[table["slides"]["$"]][0] for table in tables if "slides" in table}
    labelled = (table for table in tables if table.keys() >= {"kind", "names"})
    labels = {name for table in labelled for name in parts[table["names"]["$"]]}
    labels |= {name.removeprefix("_") for name in view.places.get("tabs", ())}
    for name in card.highlight:
        if not {name, re.sub("^(row|column) ", "", name)} & labels:
            yield f"There is no {quoted(name)} to highlight. {suggestion(name, sorted(labels))}"
    if card.slide and card.slide not in sliders:
        hint = suggestion(card.slide, sorted(sliders)) if sliders else "It has none."
        yield f"This card's view has no slider called {quoted(card.slide)}. {hint}"


def _check_addresses(lesson: Lesson) -> None:
    """Refuse a lesson whose addresses are wrong."""
    pages = LESSONS, *catalogue.by_path().values()
    declared = (name for page in pages for name in page.options.declared())
    known = {"domain", *PLACE, *STICKY, *declared}
    for number, card in enumerate(lesson.cards, 1):
        try:
            for problem in page_of(card).options.from_query(card.query)[1]:
                raise InputError(problem)
            for key in sorted(card.query.keys() - known):
                raise InputError(f"Unknown key {quoted(key)}. {suggestion(key, known)}")
            domain = card.query.get("domain", YOURS)
            if not (re.fullmatch(rf"{YOURS}\d*", domain) or is_reference(domain)):
                built_in(domain)
        except InputError as error:
            raise InputError(
                f"In the lesson {quoted(lesson.title)}, card {number}: {error}"
            ) from None
