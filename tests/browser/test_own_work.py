"""Uploads, edits and drafts outlive the page, the connection and the server, and stay private."""

import json
from pathlib import Path

from playwright.sync_api import expect

import psrviz
from benchmarks import harness
from tests.browser.driver import COIN, Explorer
from tests.support import AWKWARD

LINK_WORDS = """() => {
    [...document.querySelectorAll("button")].find((each) => each.innerText === "Link").click();
    const dialog = document.querySelector("dialog[open]");
    dialog.close();
    return dialog.textContent;
}"""

REFUSING = """() => {
    IDBObjectStore.prototype.put = () => { throw new DOMException("No room", "UnknownError"); };
    const { pushState } = history;
    history.pushState = () => {
        history.pushState = pushState;
        throw new DOMException("Too often", "SecurityError");
    };
}"""


def box_of(app):
    return app.page.get_by_label("The model's text")


def domains(app):
    return app.control("Domain").locator("option", has_text="(yours)")


def test_uploads_are_kept_private_and_removable(show, visit):
    app = show("/?domain=paint")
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


def test_names_stay_text(show, visit):
    app = show("/track")
    app.upload("odd.pomdp", AWKWARD)
    app.settled().player.get_by_label("Action").select_option("<img/src=x/onerror=alert(1)>")
    app.click("Act")
    expect(app.caption).to_contain_text("<img/src=x/onerror=alert(1)>")
    page = app.download("A stand-alone page")
    exported = visit(page.rename(page.with_suffix(".html")).as_uri())
    expect(exported.caption).to_contain_text("<img/src=x/onerror=alert(1)>")


def test_a_bad_edit_loses_nothing(show):
    app = show("/edit")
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
    app.click("Back to the last good text")
    expect(box_of(app)).to_have_value(text)


def test_each_edit_is_a_model_whose_link_opens_for_anyone(show, visit):
    app = show("/edit?domain=tiger")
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
        assert psrviz.load_psr(app.download("as JSON")).size == 3
        app.page.keyboard.press("d")
        expect(app.panel("Cell")).to_contain_text("P(")
        app.url_has(r"/\?domain=yours-.*extend=back&iteration=2")
        app.page.reload()
        expect(box_of(app.settled().go("Edit a model"))).to_have_value(draft)


def test_a_double_click_removes_one_file_and_that_can_be_undone(show):
    app = show("/")
    for number in range(3):
        app.upload("coin.pomdp", f"{COIN}\n# {number}")
    names = [f"coin.pomdp{number} (yours)" for number in ("", " (2)", " (3)")]
    expect(domains(app)).to_have_text(names)
    app.choose("Domain", names[1])
    chosen = app.settled().control("Domain").input_value()
    app.click("Your files")
    app.page.get_by_role("button", name="Remove").first.dblclick(delay=80)
    expect(domains(app.settled())).to_have_text(names[1:])
    expect(app.control("Domain")).to_have_value(chosen)
    app.click("Undo")
    app.settled().page.reload()
    expect(domains(app.settled())).to_have_text(names)


def test_a_draft_survives_a_slow_apply_and_another_tabs(visit):
    app = visit("/edit?domain=tiger")
    other = Explorer(app.page.context.new_page())
    other.page.goto(app.page.url)
    text = box_of(other.settled()).input_value()
    box_of(other).fill(theirs := f"# the other tab\n{text}")
    app.page.bring_to_front()
    box_of(app).fill(f"# applied\n{text}")
    with app.holding("/files?"):
        app.click("Apply")
        box_of(app).fill(later := f"# applied\n# typed since\n{text}")
    app.url_has("domain=text-")
    expect(box_of(app.settled())).to_have_value(later)
    assert "not applied" in app.page.evaluate(LINK_WORDS)
    expect(box_of(app.jump("/edit?domain=tiger"))).to_have_value(theirs)
    box_of(app).fill(f"# a third\n{text}")
    other.page.reload()
    expect(box_of(other)).to_have_value(theirs)
    app.page.go_back()
    expect(box_of(app.settled())).to_have_value(later)


def test_a_browser_that_refuses_to_store_or_once_to_write_the_url_still_works(visit):
    app = visit("/")
    app.page.evaluate(REFUSING)
    app.upload("coin.pomdp", COIN)
    expect(app.problem).to_contain_text("not kept")
    app.url_has("domain=yours-")
    app.go("Tracking").click("toss")
    app.url_has("history=toss")


def test_a_browser_that_is_too_old_is_told_what_is_needed(visit, server):
    app = visit("about:blank", ready=False)
    app.page.add_init_script("delete HTMLElement.prototype.popover")
    app.page.goto(server)
    expect(app.page.get_by_text("Firefox 125")).to_be_visible()


RELEASED = json.loads((Path(__file__).parents[1] / "released/second/browser.json").read_text())

RESTORE = """({ version, ...stores }) => new Promise((done) => {
    const request = indexedDB.open("psrviz", version);
    request.onupgradeneeded = () => {
        for (const [name, entries] of Object.entries(stores)) {
            const store = request.result.createObjectStore(name);
            for (const [key, value] of Object.entries(entries)) {
                store.put(value.blob ? { ...value, blob: new Blob([value.blob]) } : value, key);
            }
        }
    };
    request.onsuccess = () => done(request.result.close());
})"""


def test_what_the_second_release_kept_in_a_browser_and_in_a_link_opens_whole(visit, server):
    app, kept = visit("/_stcore/health", ready=False), RELEASED["indexedDB"]
    app.page.evaluate(RESTORE, kept)
    app.page.goto(server + RELEASED["link"])
    app.says("Ranks by iteration: 1, 1")
    expect(domains(app)).to_have_text(["tiger (edit 1) (yours)", "coin.pomdp (yours)"])
    for reference, file in kept["files"].items():
        app.jump(f"/edit?domain={reference}")
        expect(box_of(app)).to_have_value(kept["drafts"].get(reference, file["blob"]))
        expect(app.problem).to_have_count(0)
    app.click("Your files")
    with app.page.expect_download() as saved:
        app.page.get_by_role("button", name="Save", exact=True).first.click()
    assert saved.value.suggested_filename == "tiger (edit 1).pomdp"
