"""Lessons, which borrow the other pages' views, and exercises."""

from dataclasses import replace
from functools import partial

import streamlit as st

from psrviz.errors import InputError, quoted, suggestion
from psrviz.player.text import Child, Node, button, paragraph, row, span, strong
from psrviz.systems.system import System
from psrviz.teaching.exercises import TASKS, exercise
from psrviz.teaching.exercises.common import Exercise
from psrviz.teaching.lesson import Lesson
from psrviz.ui import results, widgets
from psrviz.ui.page import Page
from psrviz.ui.pages import explore, sampling, theory
from psrviz.ui.session import current
from psrviz.ui.shared import LAUNCH, is_light
from psrviz.views.settings import Settings

_SHOWN = {
    page.path: page
    for page in (
        *(explore.DISCOVERY, explore.TRACKING, explore.COMPARISON, explore.OWN_CORE),
        *(sampling.LEARNING, *theory.PAGES),
    )
}


def lessons() -> None:
    session = current()
    name, number = session.settings.lesson or next(iter(LAUNCH.lessons)), session.settings.card
    problems = []
    if name not in LAUNCH.lessons:
        problems = [f"There is no lesson {quoted(name)}. {suggestion(name, LAUNCH.lessons)}"]
        name = next(iter(LAUNCH.lessons))
    lesson = LAUNCH.lessons[name]
    if number > len(lesson.cards):
        problems, number = [f"There is no card {number}: this lesson has {len(lesson.cards)}."], 1
    card = lesson.cards[number - 1]
    # A copied link has the card's settings, or the student's changes to them, already.
    if session.card != (name, number) and not (session.from_link and session.settings.domain):
        session.settings = replace(card.settings, present=session.settings.present)
        session.go_to(card.place)
    session.settings = replace(session.settings, lesson=name, card=number)
    session.card, session.problems = (name, number), session.problems + problems
    page = _SHOWN[card.page]
    note = partial(_card, page, name, lesson, number)
    replace(page, controls=_lesson_picker, note=note, has_domain=False).draw()


def _lesson_picker(_: System) -> None:
    if not current().settings.present:
        titles = {
            name: f"{i}. {each.title}" for i, (name, each) in enumerate(LAUNCH.lessons.items(), 1)
        }
        binding = widgets.bound("lesson", changes=lambda name: {"lesson": name, "card": 1})
        st.selectbox(
            "Lesson",
            titles,
            format_func=titles.__getitem__,
            label_visibility="collapsed",
            **binding,
        )


def _card(page: Page, name: str, lesson: Lesson, number: int, system: System, _: Settings) -> Node:
    card, total = lesson.cards[number - 1], len(lesson.cards)
    try:
        text = card.filled(page.view(system, card.settings).facts)
    except InputError as error:
        text = f"{card.text} ({error})"
    cards = [
        {"lesson": key, "card": i + 1}
        for key, each in LAUNCH.lessons.items()
        for i in range(len(each.cards))
    ]
    here = cards.index({"lesson": name, "card": number})
    if here + 1 < len(cards):
        label = "Next" if number < total else "Next lesson"
        onward = button(label, {"set": cards[here + 1]}, "primary", "PageDown")
    else:
        practice = {"page": "your-turn", "set": {"domain": "float-reset"}}
        onward = button("Your turn", practice, "primary", "PageDown")
    return row(
        paragraph(strong(f"{number}/{total} "), text, style="explained"),
        button("Previous", {"set": cards[max(0, here - 1)]}, key="PageUp"),
        onward,
    )


def _exercise(system: System, settings: Settings) -> Exercise:
    run = results.discovered(system, theory.REPAIRED)
    own = Settings(
        seed=settings.seed, task=settings.task, answer=settings.answer, hints=settings.hints
    )
    return results.computed("Checking", (system.digest, own), is_light(system), exercise, run, own)


def _question(system: System, settings: Settings) -> Node:
    posed = _exercise(system, settings)
    words: list[Child] = [posed.question]
    if posed.correct is not None:
        verdict = (
            strong(" ✓ Right. ", "good") if posed.correct else strong(" ✕ Not yet. ", "warning")
        )
        words += [verdict, posed.feedback]
    elif settings.answer:
        words.append(span(f" {posed.feedback}", "muted"))
    if settings.hints and not posed.correct:
        words.append(span(f" Hint: {posed.hints[: settings.hints][-1]}", "psr"))
    more = not posed.correct and settings.hints < len(posed.hints)
    another = {"set": {"seed": settings.seed + 1, "answer": "", "hints": 0}}
    return row(
        paragraph(*words, style="explained"),
        button("Hint", {"set": {"hints": settings.hints + 1}}) if more else None,
        button("Another", another, "primary" if posed.correct else ""),
    )


def _exercise_controls(_: System) -> None:
    binding = widgets.bound("task", changes=lambda task: {"task": task, "answer": "", "hints": 0})
    st.selectbox(
        "Exercise",
        TASKS,
        format_func=lambda task: TASKS[task][0],
        label_visibility="collapsed",
        **binding,
    )
    widgets.text("answer", "Your answer, then Enter")


YOUR_TURN = Page(
    "your-turn", "Your turn", lambda *given: _exercise(*given).view, _exercise_controls, _question
)
