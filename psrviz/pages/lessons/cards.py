"""Lessons: cards, each of which shows another page's view under its own words."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from psrviz.errors import InputError, quoted, suggestion
from psrviz.options import Options, text, whole
from psrviz.pages import catalogue
from psrviz.pages.base.context import Context
from psrviz.pages.base.controls import bare_select
from psrviz.pages.base.page import MenuEntry, Page
from psrviz.pages.base.reply import Query, Reply, reply_to
from psrviz.pages.exercises.page import YOUR_TURN
from psrviz.teaching.lesson import Card, Lesson
from psrviz.web.assets import PLACE
from psrviz.web.text import Child, Node, block, button, paragraph, row, span, strong

LECTURE = "lecture"
"""This lesson repeats the others in brief, so no card leads into it or out of it."""

WORKING = ("answer", "hints", "seed")
"""The options of an exercise that a student changes in working on it."""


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
    # On a page with no domain, it is an option that tells a changed view from the card's own.
    given = page.options.declared().keys() & query.keys()
    differs = given and page.options.from_query(query)[0] != own.request.options
    if "lesson" in query and ("domain" in query if page.example else differs):
        same_card = before is not None and keys.items() <= before.items()
        shown = reply_to(page, query, context, before if same_card else None)
    else:
        shown = own.at({"tabs": ""} | _place(card.query))
    if own.view and context.is_finished:  # a snapshot may lack some names
        problems += card.problems_with(own.view.facts, own.view.places.get("tabs", ()))
    note, changed_note = _notes(lessons, name, number, own, shown)
    titles = {key: f"{i}. {each.title}" for i, (key, each) in enumerate(lessons.items(), 1)}
    picker = bare_select("lesson", "Lesson", titles, name, {"fresh": True, "set": {"domain": ""}})
    asked = {key: getattr(card, key) for key in ("show", "highlight", "steps", "slide")} | {
        "place": _place(card.query),
        "subject": keys | own.request.query(),
        "free": WORKING if page is YOUR_TURN else (),
        "changedNote": changed_note,
        "guess": card.question(own.view.facts if own.view else None),
    }
    return replace(shown, note=note, toolbar=[picker], keys=keys, card=asked).saying(*problems)


def page_of(card: Card) -> Page[Any]:
    """The last part of the path names the page, since a server's base path may come before it."""
    known = catalogue.by_path()
    last = card.path.rstrip("/").rpartition("/")[2]
    if last in known or card.path.endswith("/"):
        return known.get(last, known[""])
    raise InputError(f"A card cannot show the page {quoted(last)}. {suggestion(last, known)}")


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


def _notes(
    lessons: Mapping[str, Lesson], name: str, number: int, own: Reply, shown: Reply
) -> tuple[Node, Node]:
    """The card's words and buttons, and the same for when the student has changed its view.

    `own` is the card's view, and `shown` that with any changes.
    """
    course = [name] if name == LECTURE else [key for key in lessons if key != LECTURE]
    cards = [(key, i + 1) for key in course for i in range(len(lessons[key].cards))]
    here, total = cards.index((name, number)), len(lessons[name].cards)
    card = lessons[name].cards[number - 1]

    def turn(index: int) -> dict[str, Any]:
        lesson, card = cards[index]
        return {"fresh": True, "set": {"domain": "", "lesson": lesson, "card": card}}

    # Next takes the card's own steps before it turns the card. Previous opens the earlier card at
    # its last step.
    back = {"walks": -1} | (turn(here - 1) | {"place": {"walked": 1}} if here else {})
    onward = {"walks": 1} | (turn(here + 1) if here + 1 < len(cards) else {})
    label = (
        "Next lesson"
        if number == total and not (card.steps or card.answer) and "set" in onward
        else "Next"
    )

    def note(way_back: Node, *words: Child) -> Node:
        return block(
            row(
                paragraph(strong(f"{number}/{total} "), *words, style="explained"),
                way_back,
                button("Previous", back, key="PageUp"),
                button(label, onward, "primary", "PageDown"),
            ),
            shown.note if shown.request.page is YOUR_TURN else None,
        )

    words = card.filled(own.view.facts if own.view else None)
    warning = strong("You have changed the view, so this may no longer hold: ", "warning")
    changed = note(button("Back to the card", turn(here)), warning, span(words, "muted"))
    return note(span(""), words), changed


LESSONS = Page("lessons", "Lessons", LessonOptions, example="")
ENTRY = MenuEntry(110, "Lessons", (LESSONS,))
