import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from benchmarks import harness
from psrviz.teaching.lesson import built_in_lessons

LESSONS = built_in_lessons()
PHONE = {"width": 390, "height": 700}


def test_a_remote_walks_back_through_steps_and_out_of_an_exercise(show):
    app = show("/lessons?lesson=predictions&card=4")
    app.press("ArrowRight", "PageDown")
    app.url_has("card=4.*time=2")
    app.press("PageUp", "ArrowLeft", "PageUp")
    app.url_has("card=3")
    expect(app.player.locator(".band")).to_have_count(1)
    app.jump("/lessons?lesson=discovery&card=9")
    app.type("Your answer", "1")
    app.says("Not yet")
    expect(app.note).not_to_contain_text("changed the view")
    app.press("PageUp")
    expect(app.note).to_contain_text("8/9")


def test_going_back_opens_a_card_at_its_last_step_and_says_where_that_is(show):
    app = show("/lessons?lesson=predictions&card=5")
    app.press("PageUp")
    app.url_has("card=4.*time=3&slide=truth%3A0$")
    expect(app.caption).to_have_text("After …, listen hear-left, listen hear-right")
    app.jump("/lessons?lesson=rank&card=8").press("PageUp")
    expect(app.player.locator("output")).to_have_text("0.5")


def test_on_a_phone_a_card_and_its_two_figures_fit_one_screen(visit):
    app = visit("/lessons?lesson=predictions&card=4", viewport=PHONE)
    app.plot("Forecast").evaluate("(plot) => plot.scrollIntoView({ block: 'end' })")
    for part in app.note, app.plot("Forecast"):
        expect(part).to_be_in_viewport(ratio=0.99)
    note, world = app.note.bounding_box(), app.panel("World").locator("svg").bounding_box()
    assert note["y"] + note["height"] <= world["y"]


def test_a_remote_crosses_between_lessons_both_ways(show):
    first, second, *_ = LESSONS
    last = len(LESSONS[first].cards)
    app = show(f"/lessons?lesson={second}")
    app.press("PageUp")
    expect(app.note).to_contain_text(f"{last}/{last}")
    app.settled().url_has(f"lesson={first}")
    app.press("PageDown")
    app.url_has(f"lesson={second}")
    expect(app.note).to_contain_text(f"1/{len(LESSONS[second].cards)}")


def test_a_remote_stays_in_the_lecture_and_arrows_turn_an_exercise(show):
    app = show("/lessons?lesson=lecture")
    app.press("PageUp", "ArrowLeft")
    app.settled().url_has("lesson=lecture&card=1")
    for key, place in ("ArrowLeft", "lesson=discovery&card=8"), ("ArrowRight", "lesson=weights"):
        app.jump("/lessons?lesson=discovery&card=9").page.get_by_label("Your answer").click()
        app.press(key)
        app.url_has(place)


def test_play_and_end_stop_while_a_card_still_has_its_pictures(show):
    app = show("/lessons?lesson=discovery&card=7")
    app.press("End")
    expect(app.player.locator(".canvas").first).to_be_visible()
    app.url_has("step=compare")


def test_the_buttons_stay_under_the_hand(show):
    app, places = show("/?domain=tiger&iteration=1&step=extend"), set()
    for _ in range(int(app.control("Position").get_attribute("max"))):
        box = app.page.get_by_role("button", name="Forward").bounding_box()
        places.add((box["x"], box["y"]))
        app.press("ArrowRight")
    assert len(places) == 1


@pytest.mark.sweep
def test_a_teachers_lesson_opens_with_a_flag(visit, tmp_path):
    lesson = tmp_path / "mine.toml"
    lesson.write_text(
        'title = "Mine"\n[[card]]\ntext = "<b>Rank</b> {rank}"\nview = "/?domain=4x3"'
    )
    with harness.explorer("--lesson", str(lesson)) as server:
        expect(visit(f"{server.url}/lessons").note).to_contain_text("<b>Rank</b> 10")


def test_presenting_is_one_switch(show):
    app = show("/?iteration=2")
    size = app.caption.evaluate(measure := "(p) => parseFloat(getComputedStyle(p).fontSize)")
    app.click("Present")
    app.url_has("iteration=2.*present=1")
    expect(app.page.get_by_role("link", name="Tracking")).to_be_hidden()
    assert app.caption.evaluate(measure) > 1.2 * size
    app.click("Leave")
    expect(app.page.get_by_role("link", name="Tracking")).to_be_visible()


PAGES = [
    "/",
    "/?domain=cycle-5&iteration=2",
    "/?step=cut&iteration=1",
    "/?step=solve",
    "/track?domain=cheese&walk=9",
    "/learn?estimator=inverse",
    "/compare",
    "/core",
    "/edit",
    "/factors",
    "/lessons",
    "/your-turn",
]


@pytest.mark.parametrize(
    ("scheme", "addresses"),
    [
        ("dark", PAGES[:5:2]),
        *(pytest.param(scheme, PAGES, marks=pytest.mark.sweep) for scheme in ("light", "dark")),
    ],
)
def test_the_pages_fit_the_screen_and_are_accessible(visit, scheme, addresses):
    app, faults = visit("/", color_scheme=scheme), []
    rules = {"runOnly": ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa"]}
    for address in addresses:
        app.jump(address)
        assert (
            app.page.locator(".psr-shell").evaluate("(m) => m.scrollHeight - m.clientHeight") <= 1
        )
        found = Axe().run(app.page, options=rules).response["violations"]
        faults += [(address, rule["id"], node["html"]) for rule in found for node in rule["nodes"]]
    assert faults == []


def test_views_stack_on_a_narrow_screen(visit):
    app = visit("/?iteration=1", viewport={"width": 390, "height": 800})
    z, values = (app.plot(panel).bounding_box() for panel in ("Matrix Z", "Singular values"))
    assert z["y"] + z["height"] < values["y"]
    assert 300 < z["width"] < 390
