"""A student's page, which holds no answer and no seed, and the teacher's key to read."""

import json
from collections.abc import Mapping
from functools import cache
from html import escape
from pathlib import Path
from string import Template
from typing import Any

from psrviz.teaching.exercises import TASKS
from psrviz.teaching.exercises.problem import Key
from psrviz.teaching.homework.hand_ins import FORMAT, MAX_CHARACTERS, VERSION
from psrviz.teaching.homework.key import Homework, SetProblem, Sheet
from psrviz.teaching.markup import STYLE, table_html, tag
from psrviz.web.assets import colours
from psrviz.web.scripts import script

HOW_TO_ANSWER = {
    "rank": "a whole number",
    "columns": "the columns' headings, with semicolons between them",
    "cutoff": "a number, with a decimal point",
    "update": "numbers with decimal points, and spaces between them",
}

KEY_STYLE = "section { break-inside: avoid; } th, td { text-align: left; }"


def student_page(homework: Homework, sheet: Sheet) -> str:
    parts, domain = [], None
    for number, problem in enumerate(sheet.problems, 1):
        if problem.domain != domain:
            about = homework.domains[domain := problem.domain]
            parts += [tag("h2", about.name), *(tag("p", text) for text in about.introduction)]
        parts.append(_problem(number, problem))
    heading = {"format": FORMAT, "version": VERSION, "sheet": sheet.fingerprint, "name": sheet.name}
    data = {
        "heading": heading,
        "file": f"{sheet.stem}.{homework.title}.json",
        "forms": [_form(problem.key) for problem in sheet.problems],
    }
    return _template().substitute(
        title=escape(f"{sheet.stem} · {homework.title}"),
        name=escape(sheet.name),
        subtitle=escape(f"{homework.title}, sheet {sheet.number}"),
        style=STYLE,
        light=colours(dark=False),
        dark=colours(dark=True),
        problems="\n".join(parts),
        # In JSON, "<" can only be inside a string, where it might otherwise end the element.
        data=json.dumps(data).replace("<", "\\u003c"),
        script=_script(),
    )


def key_page(homework: Homework) -> str:
    """Each student's answers, for marking what comes back on paper."""
    title, parts = f"Answer key to {homework.title}", []
    for sheet in homework.sheets:
        rows = [[tag("th", text) for text in ("Problem", "Answer", "Notes", "Seed in Your turn")]]
        for label, each in zip(homework.labels, sheet.problems, strict=True):
            cells = each.solution, each.accepted, str(each.seed)
            rows.append([tag("th", label), *(tag("td", text) for text in cells)])
        who = tag("h2", f"Sheet {sheet.number}: {sheet.name}")
        who += tag("p", " · ".join([f"{sheet.stem}.html", *sheet.identifiers.values()]))
        table = "".join(f"<tr>{''.join(row)}</tr>" for row in rows)
        parts.append(f"<section>{who}<table>{table}</table></section>")
    head = f'<!doctype html><html lang="en"><meta charset="utf-8">{tag("title", title)}'
    return "\n".join(
        [head, f"<style>{STYLE}{KEY_STYLE}</style>", tag("h1", title), *parts, "</html>"]
    )


def _problem(number: int, problem: SetProblem) -> str:
    words = tag("h3", f"{number}. {TASKS[problem.task].title}") + tag("p", problem.question)
    box = (
        f'<label for="answer-{number}"><strong>Answer {number}</strong>: '
        f"{escape(HOW_TO_ANSWER[problem.task])}</label>"
        f'<input id="answer-{number}" type="text" maxlength="{MAX_CHARACTERS}" autocomplete="off" '
        f'autocapitalize="off" spellcheck="false" aria-describedby="fault-{number}">'
        f'<p class="printed"></p><p id="fault-{number}" class="fault" aria-live="polite"></p>'
    )
    # A table that scrolls has to take the focus, for the keyboard to scroll it.
    tables = f'<div class="tables" tabindex="0">{table_html(problem.table)}</div>'
    return f"<article>{words}{tables}{box}</article>"


def _form(key: Key) -> Mapping[str, Any]:
    """The `Form` of web/live/typed.js. It takes from a key only what the question itself shows."""
    if key["kind"] == "vector":
        return {"kind": "vector", "size": len(key["tolerance"])}
    return {name: key[name] for name in ("kind", "whole", "names", "spellings") if name in key}


@cache
def _template() -> Template:
    return Template(Path(__file__).with_name("student.html").read_text(encoding="utf-8"))


@cache
def _script() -> str:
    return script("hosts/homework.js")
