"""Uploads, edits and drafts outlive the page, the connection and the server, and stay private."""

from playwright.sync_api import expect

import psrviz
from benchmarks import harness
from tests.browser.driver import COIN
from tests.support import AWKWARD


def box_of(app):
    return app.page.get_by_label("The model's text")


def domains(app):
    return app.control("Domain").locator("option", has_text="(yours)")


def test_uploads_are_kept_private_and_removable(visit):
    app = visit("/?domain=paint")
    app.upload("bad.pomdp", "states: a a")
    expect(app.problem).to_contain_text("Line 1: Among the states, 'a' is repeated")
    app.url_has("domain=paint")
    app.upload("coin.pomdp", COIN)
    app.settled().upload("<b>odd.pomdp", AWKWARD)
    app.settled().press("Shift+ArrowRight")
    app.url_has("domain=yours-.*iteration=2")
    app.page.reload()
    app.at("Iteration 2 of 3")
    expect(domains(app)).to_have_text(["coin.pomdp (yours)", "<b>odd.pomdp (yours)"])
    app.click("Link")
    app.says("the file has to be sent along")
    app.press("Escape")

    stranger = visit(app.page.url)
    expect(stranger.problem).to_contain_text("has to be sent along")
    expect(stranger.page.locator(".psr-shell")).not_to_contain_text("odd.pomdp")
    stranger.upload("renamed.pomdp", AWKWARD)
    stranger.at("Iteration 2 of 3")

    app.jump("/?domain=yours&iteration=2")
    app.at("Iteration 2 of 3")
    app.click("Your files")
    app.page.get_by_role("button", name="Remove").last.click()
    app.url_has("domain=tiger")
    app.page.reload()
    expect(domains(app.settled())).to_have_text(["coin.pomdp (yours)"])


def test_names_stay_text(visit):
    app = visit("/track")
    app.upload("odd.pomdp", AWKWARD)
    app.settled().player.get_by_label("Action").select_option("<img/src=x/onerror=alert(1)>")
    app.click("Act")
    expect(app.caption).to_contain_text("<img/src=x/onerror=alert(1)>")
    page = app.download("A stand-alone page")
    exported = visit(page.rename(page.with_suffix(".html")).as_uri())
    expect(exported.caption).to_contain_text("<img/src=x/onerror=alert(1)>")


def test_a_bad_edit_loses_nothing(visit):
    app = visit("/edit")
    text = box_of(app).input_value()
    line = text.splitlines().index("0.85 0.15") + 1
    box_of(app).fill(bad := text.replace("0.85 0.15", "0.85 0.05"))
    app.click("Apply")
    expect(app.problem).to_contain_text(f"Line {line} reads: 0.85 0.05")
    expect(box_of(app)).to_have_value(bad)
    assert (
        box_of(app).evaluate("(b) => b.value.slice(b.selectionStart, b.selectionEnd)")
        == "0.85 0.05"
    )
    app.says("Ranks by iteration: 2, 2")
    assert app.download("The model").read_text("utf-8") == bad
    app.upload("other.pomdp", "\nstates: a a")
    expect(app.problem).to_contain_text("Line 2 reads: states: a a")
    app.page.reload()
    expect(box_of(app)).to_have_value(bad)
    expect(domains(app)).to_have_count(0)


def test_each_edit_is_a_model_whose_link_opens_for_anyone(visit):
    app = visit("/edit?domain=tiger")
    text = box_of(app).input_value()
    box_of(app).fill(deaf := text.replace("0.85", "0.5").replace("0.15", "0.5"))
    app.click("Apply")
    app.says("Ranks by iteration: 1, 1")
    link = app.settled().page.url
    box_of(app).fill(text)
    app.click("Apply")
    app.says("Ranks by iteration: 2, 2")
    expect(box_of(app)).to_have_value(text)
    assert psrviz.load(app.download("The model")).predict("Lhl", "Lhl") > 0.7
    app.choose("Domain", "tiger")
    app.url_has("domain=tiger")
    expect(box_of(app)).to_have_value(text)
    expect(domains(app)).to_have_text(["tiger (edit 1) (yours)", "tiger (edit 2) (yours)"])
    stranger = visit(link)
    stranger.says("Ranks by iteration: 1, 1")
    expect(box_of(stranger)).to_have_value(deaf)


def test_work_outlives_the_connection_and_the_server(visit):
    port = harness.free_port()
    with harness.explorer(port=port) as server:
        app = visit(f"{server.url}/edit")
        app.upload("odd.pomdp", AWKWARD)
        expect(box_of(app)).to_have_value(AWKWARD)
        box_of(app).fill(draft := f"# not applied\n{AWKWARD}")
        app.go("Discovery").press("Shift+ArrowRight")
        app.url_has("iteration=2")
    app.choose("Grow tests at the", "back")
    expect(app.status).to_contain_text("No connection")
    with harness.explorer(port=port):
        app.url_has(r"/\?domain=yours-.*extend=back&iteration=2")
        expect(app.settled().status).to_be_empty()
    with harness.explorer(port=port):
        expect(app.page.get_by_test_id("stApp")).to_have_attribute(
            "data-test-connection-state", "CONNECTED"
        )
        app.page.keyboard.press("d")
        expect(app.plot("Factors")).to_be_visible()
        app.url_has(r"/\?domain=yours-.*extend=back&iteration=2")
        app.page.reload()
        expect(box_of(app.settled().go("Edit a model"))).to_have_value(draft)
