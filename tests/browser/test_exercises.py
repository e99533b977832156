import json
import re
from itertools import product

import numpy as np
import pytest
from playwright.sync_api import expect
from scipy.linalg import qr

import psrviz
from psrviz.systems.catalogue import EXAMPLES
from psrviz.teaching.exercises import TASKS
from psrviz.teaching.sheet import sheet_html
from tests.browser.sites import small_site

COLUMNS = "Matrix Z: click a column to pick it"


def test_an_unreadable_answer_takes_the_verdict_away(show):
    app = show("/your-turn?domain=tiger")
    app.type("Your answer", "2")
    expect(app.note).to_contain_text("Right")
    app.type("Your answer", "abc")
    expect(app.note).to_contain_text("'abc' is not a number")
    expect(app.note).not_to_contain_text("Right")


def test_columns_are_picked_and_dropped_by_clicks(show):
    app = show("/your-turn?domain=tiger&task=columns")
    for column, words in (0, "Independent so far"), (1, "Right"), (2, "adds nothing"), (2, "Right"):
        app.settled().page.mouse.click(*app.cell(COLUMNS, 0, column))
        expect(app.note).to_contain_text(words)


def test_the_keyboard_reaches_other_columns(show):
    app = show("/your-turn?domain=tiger&task=columns")
    app.press("d", "d", "Enter")
    app.url_has("answer=Lhr")
    app.settled().press("d", "Enter")
    app.url_has(r"answer=Lhr%3B\+OLhl")


NUMBERS = """(plot) => [
    plot.querySelector(".cells").height,
    [...plot.querySelectorAll(".numbers text")].map((label) => label.textContent),
    [...plot.querySelectorAll(".xtick")].map((tick) => [...tick.querySelectorAll(".line")].map((l) => l.textContent).join(" ") || tick.textContent),
]"""  # noqa: E501


def rendered(app):
    """The first matrix on the screen, and the labels of its columns."""
    rows, cells, labels = app.player.locator(".canvas").first.evaluate(NUMBERS)
    values = [float(cell.replace("−", "-").replace("≈", "")) for cell in cells]
    digits = max(len(cell.partition(".")[2]) for cell in cells)
    return np.reshape(values, (rows, -1)), labels, 10.0 ** -max(digits, 2)


def worked(app, task):
    """The answer that a careful student gets from the screen alone."""
    if task == "cutoff":  # it is judged by eye, and only its last hint has a number
        for _ in range(3):
            app.settled().click("Hint")
        expect(app.note).to_contain_text(pattern := re.compile(r"a little under (\S+)\."))
        return str(0.98 * float(pattern.search(app.note.inner_text())[1]))
    matrix, labels, unit = rendered(app)
    if task == "update":
        p = json.loads(re.search(r"p = (\[.*?\])", app.note.inner_text().replace("−", "-"))[1])
        return " ".join(f"{value:.2f}" for value in p @ matrix[:, 1:] / (p @ matrix[:, 0]))
    # Rounding each entry by up to half a unit makes singular values of about this size.
    rank = np.linalg.matrix_rank(matrix, tol=1e-9 + unit * np.sqrt(max(matrix.shape)))
    columns = qr(matrix, pivoting=True)[2][:rank]
    return str(rank) if task == "rank" else "; ".join(labels[j] for j in columns)


@pytest.mark.parametrize(
    ("where", "domains"),
    [
        ("phone", ["4x3"]),
        *(pytest.param(each, EXAMPLES, marks=pytest.mark.sweep) for each in ("desk", "phone")),
        pytest.param("site", ["tiger", "float-reset", "cycle-5"], marks=pytest.mark.sweep),
    ],
    ids=lambda each: each if isinstance(each, str) else str(len(each)),
)
def test_every_exercise_can_be_done_from_the_screen(visit, tmp_path_factory, where, domains):
    if where == "site":
        app = visit((small_site(tmp_path_factory.getbasetemp()) / "explorer.html").as_uri())
    else:
        app = visit(
            "/your-turn", viewport={"width": 390 if where == "phone" else 1280, "height": 720}
        )
    for domain, task in product(domains, TASKS):
        address = f"/your-turn?domain={domain}&task={task}&seed=1&present=1"
        app.jump(f"#{address}" if where == "site" else address)
        app.type("Your answer", worked(app, task))
        expect(app.note, address).to_contain_text("✓")


def test_a_printed_sheet_keeps_every_column_on_the_paper(visit):
    runs = [psrviz.discover(name, repair=True) for name in ("lake", "4x3", "network")]
    page = visit("about:blank", ready=False, viewport={"width": 718, "height": 1000}).page  # A4
    page.set_content(sheet_html(runs, 0))
    assert page.evaluate("document.documentElement.scrollWidth") <= 718
