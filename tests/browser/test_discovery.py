import pytest
from playwright.sync_api import expect

import psrviz
from benchmarks import harness
from tests.support import AWKWARD, needs_models


def test_stepping_needs_no_click_and_no_server(visit):
    app = visit("/?domain=cheese&iteration=2")
    app.at("Iteration 2 of 4")
    app.page.evaluate("""() => {
        window.sent = 0;
        window.drawn = document.querySelector('.canvas');
        WebSocket.prototype.send = window.fetch = () => window.sent++;
    }""")
    app.press("ArrowRight")
    app.at("Iteration 3 of 4")
    app.says("Extend the core of 10")
    app.press("ArrowLeft", "Shift+ArrowLeft")
    app.url_has("iteration=1&step=compare")
    app.press("PageUp")
    app.says("Keep 8 independent rows")
    app.click("Cut")
    app.says("The rank is 8")
    app.press("]", "]", "]", " ")
    app.says("the stopping rule ends with 11 core tests")
    app.page.get_by_label("Position").fill("0")
    app.at("Iteration 1 of 4")
    assert app.page.evaluate("[window.sent, window.drawn.isConnected]") == [0, True]


def test_a_cell_is_spelled_out_explained_and_tracked(visit):
    app = visit("/")
    app.page.mouse.move(*app.cell("Matrix Z", 1, 0))
    expect(app.line).to_have_text("P(listen hear-left | listen hear-left) = 0.745")
    app.page.mouse.click(*app.cell("Matrix Z", 1, 2))
    app.says("[OLhl] = 0.5 × [Lhl] + 0.5 × [Lhr]")
    expect(app.plot("Factors")).to_contain_text("sums to 0.5")
    app.click("Why")
    app.says("Column OLhl was dropped")
    app.click("Cell")
    app.click("Track this history")
    app.at("Step 1 of 1")
    app.url_has(r"/track\?.*history=listen\+hear-left")


def test_a_large_z_zooms_to_values_and_a_link_restores_it(visit):
    app = visit("/?domain=bridge-repair&iteration=2")
    app.page.mouse.move(*app.cell("Matrix Z", 20, 30))
    app.page.mouse.down()
    app.page.mouse.move(*app.cell("Matrix Z", 34, 46), steps=3)
    app.page.mouse.up()
    values = app.plot("Matrix Z").locator(".heatmap-label")
    expect(values.first).to_be_visible()
    app.press("d")
    app.url_has("cell=.*zoom=")
    app.says("From the core tests")
    other = visit(app.page.url)
    expect(other.line).to_have_text(app.line.inner_text())
    expect(other.plot("Matrix Z").locator(".heatmap-label")).to_have_count(values.count())
    app.press("Escape")
    expect(values).to_have_count(0)
    app.click("Core only")
    expect(app.plot("Core only").locator(".heatmap-label")).to_have_count(25)


def test_options_rerun_and_everything_carries_across_pages(visit):
    app = visit("/")
    app.choose("Domain", "network")
    app.at("Iteration 1 of 3")
    app.press("Shift+ArrowRight")
    app.choose("Cutoff", "0.01")
    app.says("The rest lies below the cutoff")
    app.url_has("domain=network&tolerance=0.01&iteration=2")
    app.page.get_by_role("link", name="Tracking").click()
    app.at("Step 0 of 0")
    app.url_has(r"/track\?domain=network&tolerance=0.01")
    app.page.get_by_role("link", name="Discovery").click()
    app.at("Iteration 2 of 2")
    app.choose("Cutoff", "1e-20")
    app.says("The cutoff let noise in")
    app.choose("Domain", "cycle-12")
    app.says("exact dimension 12")


@pytest.mark.parametrize(
    ("address", "message"),
    [
        ("/?domain=/etc/passwd", "There is no domain"),
        ("/?tolerance=abc", "Ignored tolerance 'abc'"),
        ("/?iteration=99", "There is no iteration '99'"),
        ("/track?history=listen+roar", "Unknown observation 'roar'"),
        ("/matrix?length=9", "the limit is 6,000 tests"),
        ("/lessons?card=99", "There is no card 99"),
    ],
)
def test_a_bad_value_in_the_url_gets_a_message_and_a_view(visit, address, message):
    expect(visit(address).problem).to_contain_text(message)


def test_a_witness_plays_and_repair_goes_on(visit):
    app = visit("/?domain=cycle-5")
    app.says("The stopping rule fired early")
    app.click("Play the witness")
    app.at("Step 5 of 5")
    app.says("The PSR has failed")
    app.page.get_by_role("link", name="Discovery").click()
    app.click("Repair")
    app.at("Iteration 3 of 4 · repair")
    app.says("AD found 5 of 5")


def test_an_upload_is_private_and_its_names_stay_text(visit):
    app = visit("/")
    app.upload("bad.pomdp", "states: a a")
    expect(app.problem).to_contain_text("Line 1: Among the states, 'a' is repeated")
    app.says("Iteration 1 of 2")
    app.upload("odd.pomdp", AWKWARD)
    app.says("exact dimension 3")
    app.press("Shift+ArrowRight")
    app.url_has("domain=yours&iteration=2")
    app.click("Link")
    app.says("the file has to be sent along")
    app.press("Escape")
    stranger = visit(app.page.url, ready=False)
    expect(stranger.problem).to_contain_text("has to be sent along")
    stranger.upload("odd.pomdp", AWKWARD)
    stranger.at("Iteration 2 of 3")
    app.page.get_by_role("link", name="Tracking").click()
    app.player.get_by_label("Action").select_option("<img/src=x/onerror=alert(1)>")
    app.click("Act")
    expect(app.caption).to_contain_text("After <img/src=x/onerror=alert(1)>")
    expect(app.plot("Belief b(h)")).to_contain_text("<b>x</b>$a$1e3")
    app.click("Download")
    page = app.download("A stand-alone page")
    exported = visit(page.rename(page.with_suffix(".html")).as_uri())
    exported.says("</script>")


def test_downloads(visit):
    app = visit("/?domain=paint")
    app.plot("Matrix Z").hover()
    assert "<svg" in app.download("SVG").read_text()
    assert app.download("PNG").read_bytes().startswith(b"\x89PNG")
    app.click("Download")
    assert psrviz.load_psr(app.download("The discovered PSR")).size == 2
    assert psrviz.load(app.download("The model")).states[0] == "sound"
    assert "t: paint clean" in app.download("as CSV").read_text()


def test_a_bad_edit_loses_nothing(visit):
    app = visit("/edit")
    box = app.page.get_by_label("The model's text")
    text = box.input_value()
    box.fill(bad := text.replace("0.85 0.15", "0.85 0.05"))
    app.click("Apply")
    expect(app.problem).to_contain_text("Line 16")
    expect(app.page.get_by_test_id("stCode")).to_contain_text(">   16 0.85 0.05")
    expect(box).to_have_value(bad)
    app.says("Ranks by iteration: 2, 2")
    box.fill(text.replace("0.85", "0.5").replace("0.15", "0.5"))
    app.click("Apply")
    app.says("Ranks by iteration: 1, 1")
    expect(app.problem).to_have_count(0)


def test_comparing_and_picking_a_core(visit):
    visit("/compare?domain=shuttle").says("The runs first differ at iteration 2")
    app = visit("/core")
    app.page.mouse.click(*app.cell("Click a cell to add its test and its history", 1, 3))
    app.at("Rank 1 of 5")
    app.click("The paper's tests")
    app.says("this PSR is exact")
    expect(app.plot("Weights")).to_contain_text("−.0625")
    app.click("Track with this PSR")
    app.says("[1, 0.5, 0.5, 0.375, 0.375]")


@needs_models
def test_long_work_shows_its_iterations_and_can_be_stopped(visit):
    with harness.explorer(str(harness.MODELS / "files" / "TagAvoid.pomdp")) as server:
        app = visit(server.url, ready=False)
        expect(app.heading).to_contain_text("so far", timeout=120_000)
        visit(f"{server.url}/?domain=paint").at("Iteration 1 of 2")
        app.click("Stop")
        expect(app.page.get_by_role("button", name="Run again")).to_be_visible()
        app.press("Home")
        expect(app.heading).to_contain_text("Iteration 1 of")


def test_the_domain_box_and_the_back_button_follow_the_pages(visit):
    app = visit("/")
    app.choose("Domain", "cheese")
    app.at("Iteration 1 of 4")
    app.press("Shift+ArrowRight")
    for _ in range(3):
        app.url_has("iteration=2")
        app.page.get_by_role("link", name="Tracking").click()
        app.url_has(r"track\?domain=cheese&time=0")
        expect(app.page.get_by_role("combobox", name="Domain")).to_have_value("cheese")
        app.page.go_back()
        app.at("Iteration 2 of 4")
        expect(app.page.get_by_role("combobox", name="Domain")).to_have_value("cheese")
    app.press("d")
    app.click("Track this history")
    app.at("Step 1 of 1")
    app.page.go_back()
    app.at("Iteration 2 of 4")
