"""The address, the menu, Back and Forward, and what is downloaded."""

import numpy as np
import pytest
from playwright.sync_api import expect

import psrviz
from tests.released.links import LINKS

BAD = {
    "/?domain=/etc/passwd": "There is no domain",
    "/?tolerance=abc": "Ignored tolerance 'abc'",
    "/?domain=tiger&tolerance=1e308": "Ignored tolerance '1e308'",
    "/?iteration=99": "There is no iteration '99'",
    "/track?history=listen+roar": "Unknown observation 'roar'",
    "/matrix?length=9": "limit",
    "/lessons?card=99": "There is no card 99",
    "/?domain=text-eNrLZ": "cut short",
}


def test_a_bad_value_in_the_url_gets_a_message_and_a_view(show):
    app = show(next(iter(BAD)))
    expect(app.problem).to_have_count(1)
    for address, message in BAD.items():
        expect(app.jump(address).problem, address).to_contain_text(message)
        expect(app.player.locator(".area:visible").first).to_be_visible()


@pytest.mark.sweep
def test_released_links_open_their_views(show):
    app = show("/")
    for link, heading in LINKS.items():
        app.jump(link)
        expect(app.heading, link).to_contain_text(heading)
        expect(app.problem, link).to_have_count(0)


def test_released_links_to_tracking_open_at_their_steps(show):
    """Their frames are built in the browser. tests/released opens all the others without one."""
    for link in (each for each in LINKS if each.startswith("/track")):
        app = show(link)
        expect(app.heading, link).to_contain_text(LINKS[link])
        expect(app.problem, link).to_have_count(0)


@pytest.mark.sweep
def test_a_refused_upload_leaves_the_cell_and_the_zoom(show):
    app = show(f"/?domain=cheese&iteration=2&{(place := 'cell=1%2C1&zoom=0%2C8%2C0%2C8')}")
    # So long a file takes a while to refuse, and meanwhile its progress replaces the view.
    app.upload(
        "long.pomdp",
        "states: 2 actions: 1 observations: 1\n" + "T: 0 identity\n" * 150_000 + "T: x",
    )
    expect(app.problem).to_contain_text("long.pomdp")
    app.settled().url_has(f"domain=cheese&iteration=2.*{place}")


def test_the_domain_stays_and_back_and_forward_walk_through_the_views(visit):
    app = visit("/?domain=paint&iteration=2&embed=true")
    app.choose("Domain", "cheese")
    app.url_has("domain=cheese")
    app.settled().jump("/?domain=cheese&iteration=2&step=cut&cell=1,1&zoom=0,8,0,8&embed=true")
    views = [app.link()]  # the address bar itself is written only a few times a second
    app.choose("Grow tests at the", "back")
    app.url_has("extend=back")
    views.append(app.settled().link())
    views.append(app.go("Tracking").link())
    assert views[-1].endswith("/track?domain=cheese&time=0&embed=true")
    for url in reversed(views[:-1]):
        app.page.go_back()
        expect(app.settled().page).to_have_url(url)
    app.url_has("cell=1%2C1&zoom=0%2C8%2C0%2C8")
    expect(app.line).to_contain_text("P(")
    expect(app.control("Grow tests at the")).to_have_value("front")
    app.page.go_forward()
    expect(app.control("Grow tests at the")).to_have_value("back")
    app.page.go_forward()
    app.at("Step 0 of 0")
    app.page.go_back()
    app.settled().page.evaluate("history.go(-3)")
    expect(app.control("Domain")).to_have_value("paint")


def test_a_pages_example_goes_along_and_a_page_is_found_as_it_was_left(visit):
    app = visit("/learn?estimator=inverse&iteration=1")
    app.go("Tracking").url_has(r"track\?domain=network")
    app.go("Learning").url_has("domain=network&estimator=inverse&iteration=1")


def test_any_member_of_a_family_can_be_picked(show):
    app = show("/?domain=cycle-5")
    app.control("N").fill("12")
    app.press("Enter")
    app.url_has("domain=cycle-12")
    app.control("N").fill("1")
    app.press("Enter")
    expect(app.problem).to_contain_text("from 2 to 1000")
    expect(app.control("N")).to_have_value("12")


def test_a_changed_option_is_named_on_the_page(show):
    app = show("/track?domain=float-reset&extend=back&repair=1")
    options = app.page.get_by_role("button", name="Options")
    expect(options).to_contain_text("grow tests at the back, repair")


def test_a_typed_history_survives_a_click_and_the_controls_keep_their_state(show):
    app = show("/track?domain=tiger")
    app.player.get_by_label("and see").select_option(label="force hear-left")
    app.page.get_by_role("textbox", name="Type a history").fill("listen hear-right")
    app.click("listen")
    app.at("Step 2 of 2")
    app.press("Enter", "Enter")
    app.url_has(r"history=listen\+hear-right(\+listen\+hear-left){3}&")


def test_undo_takes_one_step_back_and_redo_restores_it(show):
    app = show("/track?domain=float-reset&history=F0+F0+F0+R1&time=0")
    app.click("Undo")
    app.at("Step 0 of 3")
    app.click("Redo")
    app.at("Step 0 of 4")
    app.click("float")
    app.at("Step 1 of 1")
    app.click("Start again")
    app.at("Step 0 of 0")
    for label, heading in ("Undo", "1 of 1"), ("Undo", "0 of 4"), ("Redo", "1 of 1"):
        app.click(label)
        app.at(f"Step {heading}")


@pytest.mark.parametrize(
    ("address", "run"),
    [
        ("/?domain=float-reset&extend=back", lambda: psrviz.discover("float-reset", extend="back")),
        ("/linear?domain=cycle-5", lambda: psrviz.discover("cycle-5", repair=True)),
        ("/learn?estimator=inverse", lambda: psrviz.learn("network", estimator="inverse")),
        (
            "/track?domain=paint&psr=learned&estimator=inverse&seed=3",
            lambda: psrviz.learn("paint", estimator="inverse", seed=3),
        ),
    ],
)
def test_the_psr_that_is_downloaded_is_the_one_on_show(show, address, run):
    saved, expected = psrviz.load_psr(show(address).download("as JSON")), run().psr
    assert saved.core_tests == expected.core_tests
    np.testing.assert_allclose(saved.one_step, expected.one_step, atol=1e-9)


def test_the_z_that_is_downloaded_is_that_of_the_iteration_on_show(show):
    app = show("/?domain=tiger&iteration=1")
    assert len(app.download("as CSV").read_text("utf-8").splitlines()) == 1 + 7
    app.press("Shift+ArrowRight")
    assert len(app.download("as CSV").read_text("utf-8").splitlines()) == 1 + 14
    assert psrviz.load(app.download("The model")).discount == 0.75


def test_the_theme_follows_the_system_and_streamlits_menu(visit):
    app = visit("/?iteration=1", color_scheme="light")
    text = app.plot("Singular values").locator(".ytick text").first
    expect(text).to_have_css("fill", "rgb(28, 36, 51)")
    app.page.get_by_test_id("stMainMenu").get_by_role("button").click()
    app.page.get_by_role("menuitemradio", name="Dark").click()
    expect(text).to_have_css("fill", "rgb(238, 241, 246)")
    expect(app.caption).to_have_css("color", "rgb(238, 241, 246)")
