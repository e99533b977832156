"""Views that are still computing, stopped, or whose worker has died."""

import psutil
import pytest
from playwright.sync_api import expect

from benchmarks import harness


def test_stop_before_any_result_shows_no_other_run(show):
    app = show("/?domain=paint&iteration=2")
    app.jump("/track?domain=cycle-999&repair=1", wait=False)
    app.click("Stop")
    app.says("Nothing was finished")
    expect(app.heading).not_to_contain_text("Iteration")
    app.go("Lessons").page.go_back()
    expect(app.status).to_contain_text("stopped")
    app.click("Run again")
    expect(app.page.get_by_role("button", name="Stop")).to_be_visible()
    app.page.go_back()
    app.at("Iteration 2 of 2")


@pytest.mark.sweep
def test_a_stopped_run_keeps_its_iterations_while_others_go_on(visit):
    app = visit("/?domain=cycle-1000&repair=1", ready=False)
    expect(app.heading).to_contain_text("so far", timeout=120_000)
    visit("/learn?domain=tiger&estimator=inverse&seed=41&iteration=1").at("Iteration 1 of 2")
    app.click("Stop")
    expect(app.status).to_contain_text("stopped")
    heading = app.heading.inner_text()
    app.go("Lessons").go("Discovery")
    expect(app.status).to_contain_text("stopped")
    app.at(heading)
    app.press("Home")
    expect(app.heading).to_contain_text("Iteration 1 of")
    app.jump("/?domain=tiger")
    app.page.go_back()
    expect(app.status).to_contain_text("stopped")
    expect(app.heading).to_contain_text("so far")


@pytest.mark.sweep
def test_on_a_cold_server_a_link_keeps_its_place_and_a_dead_worker_is_replaced(visit):
    with harness.explorer() as server:
        place = "iteration=3&step=cut&cell=1%2C1&zoom=0%2C8%2C0%2C8"
        app = visit(f"{server.url}/learn?domain=network&samples=100000&{place}")
        app.url_has(place)
        expect(app.line).to_contain_text("P(")

        app.jump("/table-1", wait=False)
        expect(app.status).to_contain_text("Recomputing")
        for child in psutil.Process(server.process.pid).children():
            for worker in child.children():
                worker.kill()
        expect(app.problem).to_contain_text("cut short")
        app.click("Run again")
        expect(app.status).to_contain_text("Recomputing")
        expect(app.problem).to_have_count(0)
        app.jump("/learn?domain=tiger&estimator=inverse&iteration=1")
        app.at("Iteration 1 of 2")


@pytest.mark.sweep
def test_a_card_that_is_computing_or_stopped_keeps_its_buttons(visit, tmp_path):
    lesson = tmp_path / "mine.toml"
    views = "/table-1", "/track?history=roar", "/?domain=yours", "/?domain=4x3"
    cards = (f'[[card]]\ntext = "{{rank}} {{nothing}}"\nview = "{view}"\n' for view in views)
    lesson.write_text('title = "Mine"\n' + "".join(cards))
    with harness.explorer("--lesson", str(lesson)) as server:
        app = visit(f"{server.url}/lessons", ready=False)
        app.click("Stop")
        expect(app.status).to_contain_text("stopped")
        app.click("Next")
        expect(app.problem.filter(has_text="roar")).to_be_visible()
        app.click("Next")
        expect(app.problem.filter(has_text="Your files")).to_be_visible()
        expect(app.page.get_by_role("button", name="Your files")).to_be_visible()
        app.click("Next")
        expect(app.note).to_contain_text("10 {nothing}")
