import pytest
from playwright.sync_api import expect

import psrviz
from psrviz.teaching.exercises import TASKS, ExerciseOptions, exercise, pose
from psrviz.web.assets import import_map
from psrviz.web.packing import pack

COLUMNS = "Matrix Z: click a column to pick it"


def test_an_unreadable_answer_takes_the_verdict_away(visit):
    app = visit("/your-turn?domain=tiger")
    app.type("Your answer", "2")
    expect(app.note).to_contain_text("Right")
    app.type("Your answer", "abc")
    expect(app.note).to_contain_text("'abc' is not a number")
    expect(app.note).not_to_contain_text("Right")


def test_columns_are_picked_and_dropped_by_clicks(visit):
    app = visit("/your-turn?domain=tiger&task=columns")
    for column, words in (0, "Independent so far"), (1, "Right"), (2, "adds nothing"), (2, "Right"):
        app.settled().page.mouse.click(*app.cell(COLUMNS, 0, column))
        expect(app.note).to_contain_text(words)


def test_the_keyboard_reaches_other_columns(visit):
    app = visit("/your-turn?domain=tiger&task=columns")
    app.press("d", "d", "Enter")
    app.url_has("answer=Lhr")


WITHOUT_PYTHON = """async ([packed, query]) => {
    const { unpack } = await import("psrviz/unpack.js");
    const page = await import("psrviz/exercises.js");
    const prepared = unpack(JSON.parse(packed));
    const { panels } = page.scene(prepared, query).frames[0];
    const shapes = Object.values(panels)[0].layout.shapes ?? [];
    return JSON.parse(JSON.stringify([page.note(prepared, query), Object.keys(panels), shapes]));
}"""


@pytest.mark.parametrize("task", TASKS)
def test_the_browser_alone_makes_the_note_and_the_marks_that_python_does(visit, task):
    page, run = visit("about:blank", ready=False).page, psrviz.discover("float-reset")
    page.set_content(import_map())
    packed = pack(exercise(run, ExerciseOptions(task)).view.prepared()).decode()
    problem = pose(run, task, 0)
    for answer, hints in ("", 0), ("abc", 1), ("7", 3), (problem.solution, 2):
        options = ExerciseOptions(task, 0, answer, hints)
        note, names, shapes = page.evaluate(WITHOUT_PYTHON, [packed, options.query()])
        panels = problem.draw(answer, hints > 1).panels
        assert (note, names) == (exercise(run, options).note, list(panels))
        expected = panels[names[0]]["layout"].get("shapes", [])
        assert [(s["x0"], s["y0"]) for s in shapes] == [(s["x0"], s["y0"]) for s in expected]
