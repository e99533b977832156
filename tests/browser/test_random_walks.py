"""Seeded random walks through the app. At each step, the link must name the run that is on show:
a fresh tab opened on it has the same words, and downloads the same PSR."""

import random
from urllib.parse import parse_qsl, urlsplit

import pytest

import psrviz
from tests.browser.driver import Explorer

PAGES = ("Discovery", "Tracking", "Learning", "Theory", "Edit a model", "Check your work")
DOMAINS = ("tiger", "paint", "float-reset", "cycle-5", "network")
OPTIONS = {
    "Grow tests at the": ("front", "back"),
    "Selection rule": ("balanced", "pivoted"),
    "Cutoff": ("", "0.1"),
    "Estimator": ("inverse", "weighted"),
    "Samples n": ("100", "3000"),
    "Which PSR": ("discovered", "learned"),
}


def change_option(app, rng):
    if offered := [
        label for label in OPTIONS if app.page.locator(f'select[aria-label="{label}"]').count()
    ]:
        label = rng.choice(offered)
        app.choose(label, rng.choice(OPTIONS[label]))


def upload(app, rng):
    accuracy = rng.randrange(55, 95) / 100
    rows = f"{accuracy} {1 - accuracy:.2f} 0.2 0.8"
    app.upload(
        f"{accuracy}.pomdp", f"states: 2 actions: 1 observations: 2 T: * identity O: * {rows}"
    )


def stop(app, rng):
    """The run that was stopped must not be taken for another's, nor outlive its page."""
    app.jump(f"/track?domain=cycle-{rng.randrange(950, 999)}&repair=1", wait=False)
    app.click("Stop")
    app.says("Nothing was finished")
    app.page.go_back()


def back(app, _):
    if app.page.evaluate("navigation.canGoBack"):
        app.page.go_back()


MOVES = {
    lambda app, rng: app.go(rng.choice(PAGES)): 4,
    lambda app, rng: app.choose("Domain", rng.choice(DOMAINS)): 3,
    lambda app, rng: app.press(*["ArrowRight"] * rng.randrange(1, 8)): 2,
    lambda app, _: app.page.reload(): 1,
    change_option: 4,
    upload: 1,
    stop: 1,
    back: 2,
}


def on_show(app):
    saved = app.page.locator("#psr-download button", has_text="as JSON").count()
    return {
        "heading": app.heading.inner_text(),
        "caption": app.caption.inner_text(),
        "domain": app.control("Domain").input_value(),
        "psr": saved and app.download("as JSON").read_bytes(),
    }


@pytest.mark.parametrize("seed", range(3))
def test_the_caption_the_link_and_the_download_name_one_run(visit, seed, tmp_path):
    rng, app = random.Random(seed), visit("/?domain=paint&iteration=1")
    twin = Explorer(app.page.context.new_page())
    twin.page.goto(app.page.url)
    twin.settled()
    for _ in range(20):
        (move,) = rng.choices(list(MOVES), list(MOVES.values()))
        app.page.bring_to_front()  # a tab at the back is painted only once a second
        move(app, rng)
        link = app.settled().link()
        shown = on_show(app)
        twin.page.bring_to_front()
        assert shown == on_show(twin.jump(link)), link
        address = urlsplit(link)
        query = dict(parse_qsl(address.query))
        assert shown["domain"] == query["domain"]
        if address.path == "/" and query["domain"] in DOMAINS and shown["psr"]:
            options = {key: query[key] for key in ("extend", "select", "tolerance") if key in query}
            (tmp_path / "saved").write_bytes(shown["psr"])
            expected = psrviz.discover(query["domain"], **options).psr
            assert psrviz.load_psr(tmp_path / "saved").core_tests == expected.core_tests
