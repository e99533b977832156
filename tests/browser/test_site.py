"""The static site and the single-file export, with no Python behind them."""

import random
import re
import sys

import pytest
from playwright.sync_api import expect

import psrviz
from benchmarks import harness
from psrviz.teaching.exercises import pose
from psrviz.teaching.lesson import built_in_lessons
from tests.browser import walks
from tests.browser.driver import Explorer, new_user
from tests.browser.sites import SMALL, command, small_site


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    return small_site(tmp_path_factory.getbasetemp())


@pytest.fixture(scope="module")
def open_site(browser, site):
    page = new_user(browser, faults := [], offline=True)
    page.goto((site / "explorer.html").as_uri())
    yield Explorer(page).settled(), faults
    page.context.close()


@pytest.fixture
def app(open_site):
    explorer, faults = open_site
    explorer.page.bring_to_front()
    yield explorer.jump("#/")
    assert not faults


def test_it_has_one_plotly_and_names_no_folder_of_this_machine(site):
    files = [path for path in site.rglob("*") if path.is_file()]
    assert [path.name for path in files if path.stat().st_size > 3e6] == ["plotly.min.js"]
    assert str(site.parent) not in (site / "explorer.html").read_text("utf-8")


def test_from_a_folder_of_a_web_host_it_loads_only_what_is_opened(visit, site):
    port = harness.free_port()
    host = [sys.executable, "-m", "http.server", str(port), "--bind", "127.0.0.1"]
    with harness.running(host, port, site.parent) as server:
        app = visit(f"{server.url}/a%20course/", ready=False)
        for lesson in SMALL.values():
            expect(app.page.get_by_role("link", name=lesson.title, exact=True)).to_be_visible()
        app.go("Mine <b>")
        expect(app.note).to_contain_text("My model has rank 3.")
        loaded = app.page.evaluate("performance.getEntriesByType('resource').map((r) => r.name)")
        assert len([url for url in loaded if "/views/" in url]) <= 4


def test_a_lesson_marks_its_exercise_and_a_link_restores_the_card(app, visit):
    app.jump("#/lessons?lesson=mine&card=2")
    app.click("Hint")
    expect(app.note).to_contain_text("Hint: ")
    app.type("Your answer", "1")
    expect(app.note).to_contain_text("Not yet")
    app.type("Your answer", "3")
    expect(app.note).to_contain_text("✓ Right")
    app.click("Next")
    expect(app.note).to_contain_text("The belief is [0.85, 0.15].")
    app.click("listen")
    expect(app.note).to_contain_text("You have changed the view")
    app.press("ArrowLeft")
    other = visit(app.link(), offline=True)
    other.at("Step 1 of 2")
    expect(other.note).to_contain_text("3/3")
    app.click("Back to the card")
    app.at("Step 1 of 1")


def test_the_cards_of_a_lesson_open(app):
    check_cards(app, SMALL)


@pytest.mark.sweep
def test_the_whole_course_is_small_and_every_card_opens(visit, tmp_path):
    command("site", tmp_path)
    assert sum(path.stat().st_size for path in tmp_path.rglob("*")) < 30e6
    check_cards(visit((tmp_path / "explorer.html").as_uri(), offline=True), built_in_lessons())


def check_cards(app, lessons):
    for name, lesson in lessons.items():
        for number, card in enumerate(lesson.cards, 1):
            app.jump(f"#/lessons?lesson={name}&card={number}")
            expect(app.note).to_contain_text(f"{number}/{len(lesson.cards)}")
            expect(app.player.locator(".area:visible").first).to_be_visible()
            if "cell" in card.query:
                expect(app.line).to_contain_text("P(")
            assert (name, number, app.problem.count()) == (name, number, 0)


def test_cells_histories_and_chapters(app):
    app.jump("#/?domain=tiger&iteration=1&cell=1,0")
    app.says("P(listen hear-left | listen hear-left) = 0.745")
    app.click("Track this history")
    app.at("Step 1 of 1")
    history = "listen hear-left listen hear-left"
    app.type("Type a history", history)
    app.type("Ask for a test", "listen hear-left")
    app.says(f"{psrviz.load('tiger').predict('listen hear-left', history):.6f}")
    app.type("Type a history", "listen roar")
    expect(app.problem).to_contain_text("roar")
    app.at("Step 2 of 2")
    app.click("Undo")
    app.at("Step 1 of 1")
    app.jump("#/?domain=cycle-5&iteration=2")
    app.click("Repair")
    app.at(re.compile("Iteration 3 of 4"))
    app.go("Theory").choose("Chapter", "markov")
    app.url_has(r"#/markov\?domain=cycle-5")
    expect(app.problem).to_have_count(0)


def test_what_needs_python_says_so(app):
    app.jump("#/?domain=yours&iteration=2").choose("Cutoff", "0.1")
    expect(app.problem).to_contain_text("“psrviz app odd.pomdp”")
    expect(app.problem).to_contain_text("/?domain=yours&tolerance=0.1")
    app.at("Iteration 2 of 3")
    app.go("Edit a model")
    expect(app.problem).to_contain_text("needs Python")


def test_an_export_is_as_interactive(visit, tmp_path):
    command("export", "cheese", "--samples", "100", "--output", page := tmp_path / "cheese.html")
    app = visit(f"{page.as_uri()}?iteration=2", offline=True)
    app.at("Iteration 2 of 4")
    app.press("Shift+ArrowRight", "d")
    app.at("Iteration 3 of 4")
    expect(app.plot("Factors")).to_be_visible()
    app.go("Tracking").press("ArrowRight")
    app.at("Step 1 of 100")
    app.click("north")
    app.at("Step 2 of 2")
    app.go("Learning").says("DL(100)")


def test_the_site_tracks_an_unlikely_history_as_the_app_does(app, visit):
    address = "/track?domain=tiger&history=Lhl×25+Lhr×25&walk=9&seed=0&time=50"
    served = visit(address)
    app.jump(f"#{address}").says("the prediction vector is [0.5, 0.5]")
    for _ in range(2):
        assert app.caption.inner_text() == served.caption.inner_text()
        app.press("End")
        served.press("End")


def test_another_problem_has_its_own_matrix_and_there_is_always_one_more(app):
    app.jump("#/lessons?lesson=discovery&card=9")
    run = psrviz.discover("float-reset", repair=True)
    for seed in 1, 2, 0:
        app.click("Another")
        problem = pose(run, "rank", seed)
        expect(app.note).to_contain_text(problem.question)
        numbers = app.plot("Matrix Z").locator(".numbers text")
        expect(numbers).to_have_text([cell for row in problem.table.cells for cell in row])
        app.type("Your answer", problem.solution)
        expect(app.note).to_contain_text("✓ Right")


@pytest.mark.parametrize("seed", walks.seeds(3))
def test_on_a_random_walk_the_words_the_controls_and_the_link_name_one_view(app, seed):
    moves = [*map(walks.going_to, ("Tracking", "Your turn", "Theory", "Discovery"))]
    moves += [*[walks.press_twice] * 4, walks.change_option, walks.pick_domain, walks.step]
    walks.walk(app, [*moves, walks.back], random.Random(seed))
