"""Drawing a maze in Edit a model."""

import pytest
from playwright.sync_api import expect

import psrviz
from psrviz.discovery.dimension import dimensions
from psrviz.systems.mazes import from_maze

pytestmark = pytest.mark.browser

MARKS = {"wall": "#", "floor": ".", "start": "S", "goal": "G"}
ROOMS = ["G..#G..", ".#...#.", ".#.#.#.", "...#..."]
APART = ["G..#G..", ".#.#.#.", ".#.#.#.", "...#..."]


def cell(app, name):
    return app.page.locator(f".maze-grid [aria-label^='{name},']")


def shows(app, rows, slip=0):
    """Check the grid, and the dimension beside it."""
    kinds = {mark: kind for kind, mark in MARKS.items()}
    expect(app.page.locator(".maze-grid button")).to_have_class([kinds[c] for c in "".join(rows)])
    dimension = dimensions(from_maze(rows, slip=slip)).dimension
    expect(app.settled().page.locator(".maze-dimension strong")).to_have_text(str(dimension))


def test_a_click_changes_the_dimension_and_the_maze_is_an_ordinary_model(visit):
    app = visit("/edit")
    app.click("Draw a maze")
    shows(app, ROOMS)
    cell(app, "d2").click()
    shows(app, APART)
    app.says("No test tells a1 from e1, b1 from f1")
    app.url_has("domain=text-")
    app.page.go_back()
    shows(app, ROOMS)
    app.page.go_forward()
    app.page.reload()
    shows(app, APART)
    cell(app, "a1").focus()
    app.press("ArrowDown", "s", "ArrowRight", "Space")
    shows(app, rows := ["G..#G..", "S..#.#.", *APART[2:]])
    saved = psrviz.load(app.download("The model"))
    assert saved.map == from_maze(rows).map
    assert saved.predict("north goal") == 1


@pytest.mark.sweep
def test_drags_sizes_slip_text_and_the_other_pages(visit):
    app = visit("/edit?domain=probability-clock")
    app.click("Draw a maze")
    shows(app, ROOMS)
    for label, size in ("Rows", "2"), ("Columns", "4"):
        app.page.get_by_role("spinbutton", name=label).fill(size)
        app.press("Enter")
        app.settled()
    app.click("Clear")
    shows(app, ["....", "...."])
    cell(app, "a2").hover()
    app.page.mouse.down()
    for name in "b2", "c2":
        cell(app, name).hover()
    app.page.mouse.up()
    app.click("Goal")
    cell(app, "d2").click()
    app.page.get_by_role("slider", name="Slip").focus()
    app.press("ArrowRight", "ArrowRight")
    shows(app, rows := ["....", "###G"], 0.1)
    shows(visit(app.link()), rows, 0.1)
    saved = app.download("The model").read_text("utf-8")

    app.click("Edit as text")
    box = app.page.get_by_label("The model's text")
    expect(box).to_have_value(from_maze(rows, slip=0.1).text)
    box.fill(box.input_value().replace("goal 1\n", "goal 1\nR: west : * : * : * -1\n"))
    app.click("Apply")
    app.at("The last good model")
    app.settled().choose("Domain", "tiger")
    app.says("Ranks by iteration: 2, 2")
    app.click("Draw a maze")
    shows(app, rows, 0.1)
    for page, said in ("Discovery", "maze of 5 cells"), ("Tracking", "Map"), ("Act", "Returns"):
        app.click(f"Open in {page}")
        app.says(said)
        expect(app.settled().problem).to_have_count(0)
        app.page.go_back()
        shows(app, rows, 0.1)
    app.choose("Domain", "paint")
    app.settled().upload("saved.pomdp", saved)
    shows(app, rows, 0.1)


@pytest.mark.sweep
def test_no_quick_click_is_lost_and_the_last_floor_stays(visit):
    app = visit("/edit")
    app.click("Draw a maze")
    shows(app, ROOMS)
    floor = app.page.locator(".maze-grid button:not(.wall)")
    floor.evaluate_all("""async (cells) => {
        for (const cell of cells.slice(1))
            await new Promise((go) => setTimeout(go, 15, cell.click()));
    }""")
    shows(app, rows := ["G######", *["#######"] * 3])
    cell(app, "a1").click()
    expect(app.problem).to_contain_text("no floor")
    shows(app, rows)
