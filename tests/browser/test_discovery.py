# ruff: noqa: E501  (the JavaScript is laid out as in the player)
import re
from urllib.parse import parse_qs, urlsplit

import pytest
from playwright.sync_api import expect

import psrviz
from benchmarks import harness
from tests.support import needs_models


def test_a_first_visit_says_what_a_psr_is_and_offers_the_first_lesson(visit):
    app = visit("/")
    app.at("Iteration 1 of 2")
    app.says("predictive state representation (PSR)")
    app.says("A tiger waits")
    expect(app.player).not_to_contain_text("Complete")
    expect(app.plot("Matrix Z")).to_contain_text("listen hear-left")
    expect(app.plot("Matrix Z")).to_contain_text(".745")
    expect(app.panel("World")).to_contain_text("50%")
    app.click("Graph")
    expect(app.plot("Graph")).to_contain_text("hear-left: .85")
    app.player.get_by_label("Action").select_option("open-left")
    expect(app.plot("Graph")).to_contain_text("hear-left: .5")
    app.click("Start the first lesson")
    expect(app.note).to_contain_text("1/10 A tiger is behind")


def test_stepping_needs_no_click_and_no_server(show):
    app = show("/?domain=cheese&iteration=2")
    app.at("Iteration 2 of 4")
    sent = []
    app.page.on("request", lambda request: request.url.startswith("http") and sent.append(request))
    app.press("ArrowRight")
    app.at("Iteration 3 of 4")
    app.says("Extend the core of 10")
    app.press("ArrowLeft", "Shift+ArrowLeft")
    app.url_has("iteration=1&step=compare")
    app.press("PageUp")
    app.says("Keep 8 independent rows")
    app.click("Cut")
    app.says("The rank is 8")
    app.click("Skip to the verdict")
    app.says("the stopping rule ends with 11 core tests")
    app.says("Complete")
    app.press("]", "]", "]", " ")
    app.at("From Z to the PSR")
    app.says("Updating the model itself gives the same")
    app.press("Home")
    app.at("Iteration 1 of 4")
    assert sent == []


def test_a_cell_is_spelled_out_explained_and_tracked(show):
    app = show("/?iteration=1")
    app.page.mouse.move(*app.cell("Matrix Z", 0, 0))
    expect(app.line.locator(".spelled")).to_have_text(
        "P(listen hear-left | listen hear-left) = 0.745"
    )
    app.page.mouse.click(*app.cell("Matrix Z", 0, 2))
    app.says("= 0.5 × [listen hear-left] + 0.5 × [listen hear-right]")
    expect(app.plot("Factors")).to_contain_text(".425")
    app.click("Why")
    app.says("Column open-left hear-left was dropped")
    app.click("Cell")
    app.click("Track this history")
    app.at("Step 1 of 1")
    app.url_has(r"/track\?.*history=listen\+hear-left")


def test_the_whole_z_zooms_to_values_and_a_link_restores_it(show):
    app = show("/?domain=bridge-repair&iteration=2")
    app.click("Whole Z")
    values = app.plot("Whole Z").locator(".numbers text")
    expect(values).to_have_count(0)
    app.page.mouse.move(*app.cell("Whole Z", 20, 30))
    app.page.mouse.down()
    app.page.mouse.move(*app.cell("Whole Z", 32, 42), steps=3)
    app.page.mouse.up()
    expect(values.first).to_be_visible()
    app.url_has("zoom=20%2C32%2C30%2C42")
    assert "cell=" not in app.page.url  # the end of a drag is no click
    app.press("d")
    app.url_has("cell=.*zoom=")
    app.says("From the core tests")
    link, sentence, count = app.page.url, app.line.inner_text(), values.count()
    app.press("Escape")
    expect(values).to_have_count(0)
    app.click("Core only")
    expect(app.plot("Core only").locator(".numbers text")).to_have_count(25)
    app.jump("/?domain=tiger").jump(link)
    expect(values).to_have_count(count)
    expect(app.line).to_have_text(sentence, use_inner_text=True)


@needs_models
@pytest.mark.sweep
def test_zooming_a_large_z_keeps_the_selected_cell(visit):
    with harness.explorer(str(harness.MODELS / "files" / "hallway.POMDP")) as server:
        app = visit(f"{server.url}/?iteration=2&tabs=Whole+Z")
        app.page.mouse.click(*app.cell("Whole Z", 60, 90))
        spelled = app.line.locator(".spelled")
        sentence = spelled.inner_text()
        app.page.mouse.move(0, 0)
        for _ in range(5):
            before = app.cells("Whole Z").get_attribute("width")
            app.press("+")
            if int(before) > 7:  # the smallest window
                expect(app.cells("Whole Z")).not_to_have_attribute("width", before)
            expect(spelled).to_have_text(sentence)
        expect(app.plot("Whole Z").locator(".numbers text").first).to_be_visible()


def test_the_cutoff_follows_its_slider_and_a_drag_on_the_spectrum(show):
    app = show("/?domain=tiger&iteration=1&step=cut")
    app.says("They leave nothing but rounding errors unexplained")
    slider = app.player.get_by_role("slider", name="Cutoff")
    slider.fill(str(int(slider.input_value()) + 1))
    app.says("would keep 1 singular value")
    expect(app.plot("Left unexplained")).to_contain_text(".245")
    app.url_has("slide=cutoff1")
    box = app.plot("Singular values").bounding_box()
    app.page.mouse.move(box["x"] + 200, box["y"] + 60)
    app.page.mouse.down()
    app.page.mouse.move(box["x"] + 200, box["y"] + 5, steps=2)
    app.says("leave all of Z unexplained")


def test_a_singular_value_is_spelled_out_under_the_pointer(show):
    app = show("/?domain=tiger&iteration=1&step=select")
    second = psrviz.discover("tiger").iterations[0].singular_values[1]
    tick = app.plot("Singular values").get_by_text("2", exact=True).bounding_box()
    app.page.mouse.move(tick["x"] + tick["width"] / 2, tick["y"] - 30)
    expect(app.player.locator(".tip")).to_have_text(f"σ2 = {second:.4g}")
    app.page.mouse.move(tick["x"], tick["y"] + 20)
    expect(app.player.locator(".tip")).to_have_count(0)


def test_a_tapped_singular_value_stays_on_a_phone(visit):
    app = visit("/?iteration=1&step=select", viewport={"width": 390, "height": 720}, has_touch=True)
    app.plot("Singular values").scroll_into_view_if_needed()
    tick = app.plot("Singular values").get_by_text("2", exact=True).bounding_box()
    app.page.touchscreen.tap(tick["x"] + tick["width"] / 2, tick["y"] - 30)
    expect(app.player.locator(".tip")).to_contain_text("σ2 = ")


def test_a_drag_can_be_given_up_and_can_begin_beyond_the_cells(show):
    app = show("/?domain=cheese&iteration=2&step=select")
    mouse, box = app.page.mouse, app.player.locator(".zoom-box")
    start, end = app.cell("Matrix Z", 1, 1), app.cell("Matrix Z", 4, 4)
    for give_up in (
        lambda: app.press("Escape"),
        lambda: mouse.move(*start),
        lambda: app.press("ArrowLeft"),
    ):
        mouse.move(*start)
        mouse.down()
        mouse.move(*end, steps=2)
        expect(box).to_be_visible()
        give_up()
        mouse.up()
        expect(box).to_have_count(0)
        assert not re.search("zoom=|cell=", app.link())
    columns = int(app.cells("Matrix Z").get_attribute("width"))
    mouse.move(*app.cell("Matrix Z", 1, columns))  # the strip that counts the other columns
    mouse.down()
    mouse.move(*end, steps=2)
    mouse.up()
    app.url_has("zoom=")


def test_dragging_tigers_accuracy_needs_no_server(show):
    app = show("/")
    app.click("Drag a number")
    app.page.context.set_offline(True)
    app.says("is 0.85.")
    app.player.get_by_role("slider", name="Accuracy of listening").fill("0")
    app.says("has rank 1")
    expect(app.plot("Its Z")).not_to_contain_text(".745")


def test_pointing_at_a_number_shows_its_cells(show):
    app = show("/?step=solve")
    marks = app.player.get_by_role("group", name="Core of Z").locator(".source")
    app.player.locator("td.shifted").first.hover()
    box, (x, y) = marks.bounding_box(), app.cell("Core of Z", 0, 3)
    assert abs(box["x"] + box["width"] / 2 - x) + abs(box["y"] + box["height"] / 2 - y) < 2
    app.page.mouse.move(*app.cell("Weights", 1, 2))
    expect(marks).to_have_count(2)
    app.player.get_by_label("Step a o").select_option("open-left hear-left")
    expect(app.plot("Weights")).not_to_contain_text("−")


def test_a_witness_plays_and_repair_goes_on(show):
    app = show("/?domain=cycle-5&iteration=2")
    app.says("The stopping rule fired early")
    app.click("Play the witness")
    app.at("Step 5 of 5")
    app.says("The PSR has failed")
    app.go("Discovery").click("Repair")
    app.at("Iteration 3 of 4 · repair")
    app.press("Shift+ArrowRight")
    app.says("AD found 5 of 5")
    app.click("Undo repair")
    app.at("Iteration 2 of 2")


def test_compare_zooms_both_matrices(show):
    app = show("/compare?domain=shuttle&tabs=Whole+Z+of+A,Whole+Z+of+B")
    app.says("The runs first differ at iteration 2")
    app.page.mouse.click(*app.cell("Whole Z of B", 3, 20))
    app.press("+")
    # In half a screen, it takes a second zoom to make room for the numbers.
    app.url_has("zoom=")
    zoom = parse_qs(urlsplit(app.page.url).query)["zoom"][0].split(",")
    columns = int(zoom[3]) - int(zoom[2]) + 1
    app.page.wait_for_function(
        "(columns) => document.querySelector('.cells').width <= columns",
        arg=columns,
    )
    app.press("+")
    for side in "AB":
        expect(app.plot(f"Whole Z of {side}").locator(".numbers text").first).to_be_visible()


SAVED = """(svg) => [...svg.querySelectorAll("text")].map((text) => {
    const [box, page] = [text.getBoundingClientRect(), svg.getBoundingClientRect()];
    return [text.textContent, box.left >= page.left - 1 && box.right <= page.right + 1];
})"""


def test_a_saved_figure_stands_alone_in_any_font(show):
    app = show("/track?domain=tiger&history=listen+hear-left&tabs=× U(Q) =")
    saved = {}
    for panel in "× U(Q) =", "Prediction vector p(Q|h)":
        app.plot(panel).hover()
        with app.page.expect_download() as file:
            app.player.get_by_role("group", name=panel).get_by_role("button", name="SVG").click()
        saved[panel] = file.value.path().read_text(encoding="utf-8")
    assert "non-scaling-stroke" not in saved[panel]  # or a PNG's lines would be thinner
    assert app.download("PNG").read_bytes().startswith(b"\x89PNG")
    elsewhere = app.page.context.new_page()
    for panel, svg in saved.items():
        elsewhere.set_content(re.sub("Arial, Helvetica, sans-serif", "monospace", svg))
        texts = dict(elsewhere.locator("svg").first.evaluate(SAVED))
        assert all(inside for text, inside in texts.items() if text)
        assert {f"{panel} · Step 1 of 1", "tiger · the PSR from AD"} <= texts.keys()
        assert texts.keys() & {"tiger-left", "worked out from the belief"}


def test_a_saved_matrix_has_its_cells_and_their_numbers(show):
    app = show("/?domain=tiger&iteration=1&step=select")
    app.plot("Matrix Z").hover()
    elsewhere = app.page.context.new_page()
    elsewhere.set_content(app.download("SVG").read_text(encoding="utf-8"))
    texts = dict(elsewhere.locator("svg").first.evaluate(SAVED))
    assert all(texts.values())
    assert {".745", ".255", "core", "histories: the past"} <= texts.keys()
    cells = elsewhere.locator("image").bounding_box()
    number = elsewhere.get_by_text(".745").first.bounding_box()
    assert all(0 < number[along] - cells[along] < 60 for along in "xy")


COUNT_DRAWINGS = """() => {
    window.drawings = 0;
    const isNew = (node) => node.matches?.(".canvas:not(.direct)") && !node.counted && (node.counted = true);
    document.querySelectorAll(".canvas").forEach(isNew);
    window.count = (changes) => (drawings += changes.flatMap((c) => [...c.addedNodes]).filter(isNew).length);
    window.observer = new MutationObserver(count);
    observer.observe(document.body, { childList: true, subtree: true });
}"""
DRAWN_IN_A_STEP = """async () => {
    await new Promise((go) => setTimeout(go, 100)); // the player waits for a pause before it draws ahead
    for (let quiet = 0, last; quiet < 12; last = drawings) {
        await new Promise(requestIdleCallback);
        quiet = last === drawings ? quiet + 1 : 0;
    }
    const before = drawings;
    document.querySelector("[aria-label=Forward]").click();
    count(observer.takeRecords());
    return drawings - before;
}"""


@pytest.mark.parametrize("width", [1280, pytest.param(390, marks=pytest.mark.sweep)])
def test_every_step_finds_plotlys_figures_already_drawn(visit, width):
    app = visit("/your-turn", draws_ahead=True, viewport={"width": width, "height": 720})
    app.page.evaluate(COUNT_DRAWINGS)
    app.jump("/?domain=cheese&iteration=2&step=select&tabs=Rank")
    steps = 8
    assert [app.page.evaluate(DRAWN_IN_A_STEP) for _ in range(steps)] == [0] * steps
    assert app.page.evaluate("drawings") > 2


def test_a_slow_answer_is_never_taken_for_the_next_cells(visit):
    # The shared tab may have this answer already.
    app = visit("/?domain=tiger&iteration=1&cell=1,0")
    expect(app.panel("Cell")).to_contain_text("= 0.745")
    with app.holding("/answer?"):
        app.press("d")
        expect(app.line).to_contain_text("Working")
        expect(app.player).not_to_contain_text("= 0.745")
    expect(app.panel("Cell")).to_contain_text("= 0.255")


def test_a_slider_that_was_dragged_takes_the_arrow_keys(show):
    app = show("/?domain=network&iteration=2&step=cut")
    slider = app.player.get_by_role("slider", name="Cutoff")
    slider.click()
    before = int(slider.input_value())
    app.press("ArrowLeft")
    expect(slider).to_have_value(str(before - 1))
    app.url_has("step=cut")
