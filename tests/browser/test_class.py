import subprocess
import sys
from pathlib import Path

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from benchmarks import harness
from psrviz.teaching.lesson import built_in_lessons

LESSONS = built_in_lessons()


@pytest.mark.parametrize("name", LESSONS)
def test_every_card_plays_from_a_remote(visit, name):
    app, cards = visit(f"/lessons?lesson={name}&present=1"), LESSONS[name].cards
    for number, card in enumerate(cards, 1):
        expect(app.note).to_contain_text(f"{number}/{len(cards)} {card.text.split('{')[0]}".strip())
        app.settled().url_has(f"domain={card.settings.domain}")
        expect(app.note).not_to_contain_text("{")
        expect(app.problem).to_have_count(0)
        for key in card.place.keys() & {"iteration", "time", "frame"}:
            app.url_has(f"{key}={card.place[key]}")
        app.press("PageDown")


def test_a_remote_crosses_between_lessons_both_ways(visit):
    first, second, *_ = LESSONS
    last = len(LESSONS[first].cards)
    app = visit(f"/lessons?lesson={second}")
    app.press("PageUp")
    expect(app.note).to_contain_text(f"{last}/{last}")
    app.settled().url_has(f"lesson={first}")
    app.press("PageDown")
    app.url_has(f"lesson={second}")
    expect(app.note).to_contain_text(f"1/{len(LESSONS[second].cards)}")


def test_a_teachers_lesson_opens_with_a_flag(visit, tmp_path):
    lesson = tmp_path / "mine.toml"
    lesson.write_text(
        'title = "Mine"\n[[card]]\ntext = "<b>Rank</b> {rank}"\nview = "/?domain=4x3"'
    )
    with harness.explorer("--lesson", str(lesson)) as server:
        expect(visit(f"{server.url}/lessons").note).to_contain_text("<b>Rank</b> 10")


def test_your_turn(visit):
    app = visit("/your-turn?domain=float-reset")
    app.type("Your answer", "1")
    app.says("cannot fall below 2")
    app.click("Hint")
    app.says("Hint: Equal rows")
    app.type("Your answer", "3")
    app.says("✓ Right")
    app.choose("Exercise", "Pick independent columns")
    app.says("Click columns")
    for column, feedback in (
        (0, "Independent so far"),
        (1, "F1 adds nothing"),
        (1, "Independent so far"),
        (2, "✓ Right"),
    ):
        app.settled().page.mouse.click(*app.cell("Matrix Z", 0, column))
        app.says(feedback)


def test_presenting_is_one_switch(visit):
    app = visit("/?iteration=2")
    size = app.caption.evaluate(measure := "(p) => parseFloat(getComputedStyle(p).fontSize)")
    app.click("Present")
    app.url_has("present=1&iteration=2")
    expect(app.page.get_by_role("link", name="Tracking")).to_be_hidden()
    assert app.caption.evaluate(measure) > 1.2 * size
    app.click("Leave")
    expect(app.page.get_by_role("link", name="Tracking")).to_be_visible()


PAGES = [
    "/?domain=cycle-5",
    "/track?domain=cheese&walk=9",
    "/learn?estimator=inverse",
    "/compare",
    "/core",
    "/edit",
    "/factors",
    "/lessons",
    "/your-turn",
]


@pytest.mark.parametrize("scheme", ["light", "dark"])
@pytest.mark.parametrize("address", PAGES)
def test_a_page_fits_the_screen_and_is_accessible(visit, address, scheme):
    app = visit(address, color_scheme=scheme)
    app.page.wait_for_timeout(500)
    assert app.page.get_by_test_id("stMain").evaluate("(m) => m.scrollHeight - m.clientHeight") <= 1
    rules = {"runOnly": ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa"]}
    found = Axe().run(app.page, options=rules).response["violations"]
    assert [(rule["id"], node["html"]) for rule in found for node in rule["nodes"]] == []


def test_views_stack_on_a_narrow_screen(visit):
    app = visit("/", viewport={"width": 390, "height": 800})
    z, values = (app.plot(panel).bounding_box() for panel in ("Matrix Z", "Singular values"))
    assert z["y"] + z["height"] < values["y"]
    assert 300 < z["width"] < 390


def test_an_export_plays_from_disk(visit, tmp_path):
    page = tmp_path / "cheese.html"
    command = "export", "cheese", "--samples", "100", "--output", page
    subprocess.run([sys.executable, "-m", "psrviz", *command], check=True)
    app = visit(page.as_uri(), offline=True)
    app.press("Shift+ArrowRight")
    app.at("Iteration 2 of 4")
    app.click("Tracking")
    app.press("ArrowRight")
    app.at("Step 1 of 100")
    expect(app.page.get_by_role("button", name="Undo")).to_be_hidden()
    app.click("Learning")
    app.says("Our best")


def test_a_reload_after_a_restart_restores_the_view(visit):
    port = harness.free_port()
    with harness.explorer(port=port) as server:
        app = visit(f"{server.url}/?domain=shuttle&extend=back")
        app.press("Shift+ArrowRight", "ArrowLeft")
        app.url_has("iteration=2&step=select")
    with harness.explorer(port=port):
        app.page.reload()
        app.at("Iteration 2 of 4")
        app.says("Keep 5 independent rows")


def test_streamlit_run(visit):
    with harness.streamlit_run(Path(__file__).parents[2] / "app.py") as server:
        visit(server.url).at("Iteration 1 of 2")


def test_a_cards_bad_cutoff_stays_in_its_lesson(visit):
    app = visit("/lessons?lesson=failure&card=8")
    app.says("let noise in")
    app.page.get_by_role("link", name="Discovery").click()
    app.says("AD found 7 of 7")
