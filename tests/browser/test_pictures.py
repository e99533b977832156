"""The world, the growth of Z, building a column, the clouds, and a card's guess."""

import re

import pytest
from playwright.sync_api import expect

pytestmark = pytest.mark.browser

PAINTED = """(canvas) => {
    const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
    return data.filter((alpha, i) => i % 4 === 3 && alpha).length;
}"""


def panels(app):
    return app.player.locator(".area:has(> .head:not([hidden]))").evaluate_all(
        "(areas) => areas.map((area) => area.ariaLabel)"
    )


def test_tracking_opens_with_three_things_and_the_rest_is_a_click_or_a_link_away(show):
    app = show("/track?domain=tiger&history=Lhl")
    assert panels(app) == ["World", "Belief b(h)", "Prediction vector p(Q|h)"]
    app.click("Updates")
    assert panels(app) == ["World", "Updates"]
    app.url_has("tabs=Updates")
    app.click("Belief and predictions")
    assert len(panels(app)) == 3
    assert panels(show("/track?domain=tiger&tabs=Over+time,Difference")) == [
        "Over time",
        "Difference",
    ]


def test_the_world_has_the_belief_and_the_step_and_its_true_state_moves(show):
    app = show("/track?domain=float-reset&history=F0+F0+R0&time=2")
    world, boat = app.player.locator("svg.world"), app.player.locator(".true-state")
    assert world.locator(".chance").all_text_contents() == ["50%", "25%", "25%", "", ""]
    app.says("Did float, saw 0")
    # The reset shows 0, so the boat cannot have been at home, though the belief is highest there.
    away = boat.evaluate("(boat) => boat.style.transform")
    app.press("ArrowRight")
    assert boat.evaluate("(boat) => boat.style.transform") == "translate(62px, 166px)" != away
    app.choose("True state", "hidden")
    expect(boat).to_be_hidden()
    assert "<path" in app.download("SVG").read_text()


def test_z_is_seen_to_grow_unless_motion_is_reduced(show):
    app = show("/?domain=float-reset&iteration=2&step=compare")
    step = """() => {
        document.querySelector(".psr-player .forward").click();
        const { textContent } = document.querySelector(".heading");
        return [document.querySelectorAll(".growing").length, textContent];
    }"""
    app.page.wait_for_timeout(200)  # steps that come faster than this have no motion
    assert app.page.evaluate(step) == [1, "Iteration 3 of 5"]
    assert app.page.evaluate(step) == [0, "Iteration 3 of 5"]  # the next key does not wait for it
    app.page.emulate_media(reduced_motion="reduce")
    app.press("ArrowLeft", "ArrowLeft")
    app.page.wait_for_timeout(200)
    assert app.page.evaluate(step)[0] == 0
    app.page.emulate_media(reduced_motion="no-preference")


def test_dragging_the_weights_shrinks_the_remainder_to_nothing(show):
    app = show("/?domain=tiger&iteration=1&step=fill&tabs=Build+a+column")
    finding = app.player.locator(".finding")
    expect(finding).to_contain_text("length 1.3")  # seven entries of 0.5
    app.page.get_by_label("Weight of listen hear-left").fill("0.49")
    expect(finding).to_contain_text("length 0.68")
    app.page.get_by_label("Weight of listen hear-right").fill("0.51")
    expect(finding).to_contain_text("Nothing remains")


def test_the_fractal_appears_as_the_walk_goes_on(show):
    app = show("/track?domain=mess3&walk=20&time=1&tabs=Reachable+so+far")
    cloud = app.player.locator("canvas.cloud")
    few = cloud.evaluate(PAINTED)
    app.press("End")
    assert cloud.evaluate(PAINTED) > 20 * few > 0


def test_a_card_takes_a_guess_or_is_skipped_by_remote(show):
    app = show("/lessons?lesson=lecture&card=1")
    guess = app.player.locator(".guess")
    expect(app.player).not_to_contain_text(".745")
    app.type("Your guess", "<b>0.85")
    expect(guess).to_contain_text(re.compile(r"You said <b>0\.85.*Answer 0\.745"))
    assert panels(app) == ["World", "Forecast"]
    app.press("PageUp")
    assert panels(app) == ["World"]
    app.press("PageDown")
    expect(guess).to_have_text(re.compile(r"^Answer 0\.745"))
    app.press("PageDown")
    app.url_has("card=2")
    app.settled().press("PageUp")
    expect(guess).to_contain_text("0.745")
    app = show("/lessons?lesson=lecture&card=8")
    app.click("5")
    expect(guess).to_contain_text("✓ Answer 5")


def test_a_graph_shows_its_numbers_when_a_state_is_pointed_at(show):
    app = show("/?domain=shuttle")
    numbers = app.player.locator(".on-demand:visible")
    expect(numbers).to_have_count(0)
    app.player.locator(".state circle").first.hover()
    expect(numbers).to_have_text(["1"])
