"""Lessons: cards, each of which shows another page's view under its own words."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from psrviz import pages
from psrviz.errors import InputError, quoted, suggestion
from psrviz.explorer.context import Context, Pending
from psrviz.explorer.controls import bare_select
from psrviz.explorer.domains import YOURS, is_reference
from psrviz.explorer.page import MenuEntry, Page, Request
from psrviz.explorer.reply import Query, Reply, reply_to
from psrviz.options import Options, text, whole
from psrviz.player.assets import PLACE
from psrviz.player.text import Child, Node, button, paragraph, row, span, strong
from psrviz.systems.catalogue import built_in
from psrviz.teaching.lesson import Card, Lesson, built_in_lessons, read_lesson
from psrviz.views.view import View

SHELL_KEYS = ("present", "embed", "embed_options")


@dataclass(frozen=True)
class LessonOptions(Options):
    lesson: str = text("Lesson", "Its name.")
    card: int = whole(1, 1, 1000, "Card", "Its number within the lesson.")


def reply(query: Query, context: Context, before: Query | None) -> Reply:
    """A link that names a lesson and a domain holds the student's changes to the card's view."""
    lessons = context.launch.lessons
    name, number, problems = _position(query, lessons)
    card, keys = lessons[name].cards[number - 1], {"lesson": name, "card": str(number)}
    page = page_of(card)
    own = shown = reply_to(page, card.query, context)
    if "lesson" in query and "domain" in query:
        same_card = before is not None and keys.items() <= before.items()
        shown = reply_to(page, query, context, before if same_card else None)
    else:
        shown = own.at({"tabs": ""} | _place(card.query))
    if own.view:
        problems += card.problems_with(own.view.facts)
    changed = shown.request.query() != own.request.query()
    note = _note(lessons, name, number, card.filled(own.view.facts if own.view else {}), changed)
    titles = {key: f"{i}. {each.title}" for i, (key, each) in enumerate(lessons.items(), 1)}
    picker = bare_select("lesson", "Lesson", titles, name, {"fresh": True, "set": {"domain": ""}})
    return replace(shown, note=note, toolbar=[picker], keys=keys).saying(*problems)


def page_of(card: Card) -> Page[Any]:
    """The last part of the path names the page, since a server's base path may come before it."""
    known = {path: page for path, page in pages.by_path().items() if page is not LESSONS}
    last = card.path.rstrip("/").rpartition("/")[2]
    if last in known or card.path.endswith("/"):
        return known.get(last, known[""])
    raise InputError(f"A card cannot show the page {quoted(last)}. {suggestion(last, known)}")


def lessons_with(paths: Iterable[str]) -> dict[str, Lesson]:
    """The lessons in these files, named by their stems, and then the built-in ones."""
    own = {Path(path).stem: read_lesson(path) for path in paths}
    for lesson in own.values():
        check_lesson(lesson)
    return own | {name: each for name, each in built_in_lessons().items() if name not in own}


def check_lesson(lesson: Lesson) -> None:
    """Refuse a lesson whose addresses are wrong, before a class sees it."""
    declared = (name for page in pages.by_path().values() for name in page.options.declared())
    known = {"domain", *PLACE, *SHELL_KEYS, *declared}
    for number, card in enumerate(lesson.cards, 1):
        try:
            for problem in page_of(card).options.from_query(card.query)[1]:
                raise InputError(problem)
            for key in sorted(card.query.keys() - known):
                raise InputError(f"Unknown key {quoted(key)}. {suggestion(key, known)}")
            domain = card.query.get("domain", YOURS)
            if domain != YOURS and not is_reference(domain):
                built_in(domain)
        except InputError as error:
            raise InputError(
                f"In the lesson {quoted(lesson.title)}, card {number}: {error}"
            ) from None


def _position(query: Query, lessons: Mapping[str, Lesson]) -> tuple[str, int, list[str]]:
    options, problems = LessonOptions.from_query(query)
    name, number = options.lesson or next(iter(lessons)), options.card
    if name not in lessons:
        problems.append(f"There is no lesson {quoted(name)}. {suggestion(name, lessons)}")
        name = next(iter(lessons))
    if number > (total := len(lessons[name].cards)):
        problems.append(f"There is no card {number}: this lesson has {total}.")
        number = 1
    return name, number, problems


def _place(query: Query) -> dict[str, str]:
    return {key: query[key] for key in PLACE if key in query}


def _note(lessons: Mapping[str, Lesson], name: str, number: int, words: str, changed: bool) -> Node:
    cards = [(key, i + 1) for key, each in lessons.items() for i in range(len(each.cards))]
    here, total = cards.index((name, number)), len(lessons[name].cards)

    def turn(index: int) -> dict[str, Any]:
        lesson, card = cards[max(0, index)]
        return {"fresh": True, "set": {"domain": "", "lesson": lesson, "card": card}}

    if here + 1 < len(cards):
        label, onward = "Next" if number < total else "Next lesson", turn(here + 1)
    else:
        label, onward = (
            "Your turn",
            {"page": "your-turn", "fresh": True, "set": {"domain": "float-reset"}},
        )
    parts: list[Child] = [words]
    if changed:
        parts = [
            strong("You have changed the view, so this may no longer hold: ", "warning"),
            span(words, "muted"),
        ]
    return row(
        paragraph(strong(f"{number}/{total} "), *parts, style="explained"),
        button("Back to the card", turn(here)) if changed else span(""),
        button("Previous", turn(here - 1), key="PageUp"),
        button(label, onward, "primary", "PageDown"),
    )


def _no_view(request: Request[LessonOptions], context: Context) -> View:
    raise Pending  # `reply` answers for this page


LESSONS = Page("lessons", "Lessons", LessonOptions, _no_view, example="")
ENTRY = MenuEntry(10, "Lessons", (LESSONS,))
