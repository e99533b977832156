import pytest
from playwright.sync_api import expect

MARKS = """() => [...document.querySelectorAll('.bars .point > path, .scatter path.point')]
    .map((mark) => mark.getBoundingClientRect()).flatMap((box) => [box.right, box.top])"""


def test_acting_forcing_typing_and_undoing(show):
    app = show("/track?domain=float-reset")
    app.click("float")
    app.at("Step 1 of 1")
    app.player.get_by_label("and see").select_option("force 1")
    app.click("float")
    expect(app.problem).to_contain_text("'float' gives '1' with probability 0")
    app.at("Step 1 of 1")
    app.click("reset")
    app.url_has(r"history=float\+0\+reset\+1&time=2")
    app.click("Undo")
    app.at("Step 1 of 1")
    app.type("Type a history", "float 0 float 0 float 0")
    app.at("Step 3 of 3")
    app.type("Type a history", "float 0 flaot 0")
    expect(app.problem).to_contain_text("Did you mean 'float'")
    expect(app.page.get_by_role("textbox", name="Type a history")).to_have_value("float 0 flaot 0")
    app.at("Step 3 of 3")
    app.type("Ask for a test", "reset 1")
    app.says("P(reset 1 | h) = 0.375 by the system, and 0.375 by the PSR")


def test_the_formulas_have_the_steps_numbers(show):
    app = show("/track?domain=tiger&history=listen+hear-left&tabs=Updates")
    app.says("[0.425, 0.075]0.5 = [0.85, 0.15]")
    app.says("= [0.745, 0.255]")


def test_a_seeded_walk_plays_and_is_the_same_elsewhere(show):
    app = show("/track?domain=4x3&seed=7")
    app.click("Random walk")
    expect(app.heading).to_contain_text("Step 1")
    app.press("End", "Shift+ArrowLeft")
    app.url_has("seed=7.*walk=200.*time=190")
    link, caption = app.link(), app.caption.inner_text()
    expect(show(link).caption).to_have_text(caption)


def test_playback_ends_on_the_figures_that_a_link_draws(show):
    app = show("/track?domain=network&walk=20&time=0")
    app.press(*["ArrowRight"] * 9)
    played = app.page.evaluate(MARKS)
    app.jump("/track?domain=tiger").jump("/track?domain=network&walk=20&time=9")
    assert played == pytest.approx(app.page.evaluate(MARKS), abs=1.5)


def test_fast_playback_shows_one_graph_and_then_puts_the_others_away(show):
    app = show("/track?domain=network&walk=40&time=0&tabs=Graph")
    app.page.get_by_label("Steps a second").select_option("60")
    app.click("Play")
    app.at("Step 40 of 40")
    graphs = app.player.get_by_role("group", name="Graph").locator(".canvas")
    expect(graphs.and_(app.page.locator(":not(.waiting)"))).to_have_count(1)
    app.press("ArrowLeft")
    expect(graphs).to_have_count(1)
    expect(graphs).to_have_css("opacity", "1")


def test_keys_and_the_pointer_reach_u_and_light_the_bars(show):
    app = show("/track?domain=tiger&tabs=× U(Q) =")
    app.press("d", "s")
    expect(app.line).to_contain_text(
        "From tiger-right, the test listen hear-left has probability 0.15"
    )
    for panel in "Belief b(h)", "Prediction vector p(Q|h)":
        expect(app.player.get_by_role("group", name=panel).locator(".band")).to_have_count(1)


def test_a_system_with_no_belief_says_so(show):
    show("/track?domain=probability-clock&walk=5").says("it has no belief")


def test_a_step_needs_no_server(show):
    app = show("/track?domain=tiger")
    app.page.context.set_offline(True)
    app.type("Type a history", "Lhl×25 Lhr×25")
    app.says("the prediction vector is [0.5, 0.5]")
    app.click("listen")
    app.at("Step 51 of 51")
    app.click("New walk")
    app.url_has("walk=200")


LABELLED = """(plot) => {
    const shown = [...plot.querySelectorAll(".xtick")].map((tick) => tick.style.visibility !== "hidden");
    const tall = [...plot.querySelectorAll(".bars .point > path")].map((bar) => bar.getBBox().height > 20);
    return [shown.includes(false), tall.map((is, i) => !is || shown[i])];
}"""  # noqa: E501


def test_among_crowded_bars_the_tall_ones_have_their_labels(visit):
    address = "/track?domain=cheese&walk=30&tabs=Over time,Next observation"
    app = visit(address, viewport={"width": 900, "height": 720})
    for _ in range(5):
        is_crowded, labelled = app.plot("Next observation").evaluate(LABELLED)
        assert is_crowded
        assert all(labelled)
        app.press("ArrowLeft")


def test_a_new_seed_for_a_learned_psr_keeps_the_walk(show):
    app = show("/track?domain=tiger&psr=learned&estimator=inverse&samples=100&walk=9&seed=3")
    app.control("Seed").fill("4")
    app.press("Enter")
    app.url_has("seed=4.*walk_seed=3")
