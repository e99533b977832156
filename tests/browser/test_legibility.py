"""Every built-in on every page, at a projector's 1280 x 720: no text small, cut or covered."""

from pathlib import Path

import pytest

from psrviz import pages
from psrviz.systems.catalogue import EXAMPLES
from psrviz.teaching.lesson import built_in_lessons

MEASURE = Path(__file__).with_name("legibility.js").read_text(encoding="utf-8")

WITH_A_DOMAIN = [path for path, page in pages.by_path().items() if page.example]
WITHOUT = [path for path, page in pages.by_path().items() if not page.example and path != "lessons"]

# Quick runs of the slow pages, and a history to track.
QUERIES = {"track": "&walk=12", "learn": "&estimator=inverse"}

# As Back would, which spares loading the page again.
OPEN = """(url) => {
    History.prototype.pushState.call(history, null, "", url);
    dispatchEvent(new PopStateEvent("popstate"));
}"""

SEEK = """(index) => {
    const scrub = document.querySelector('[aria-label=Position]');
    scrub.value = index;
    scrub.dispatchEvent(new Event('input'));
}"""


def faults_of(app, where):
    return [f"{where}: {fault}" for fault in app.page.evaluate(MEASURE)[:4]]


def faults_in_scene(app, address):
    """The opening frame, the first and last few, and every tab of the opening frame."""
    scrub = app.page.get_by_label("Position")
    opening, last = int(scrub.input_value()), int(scrub.get_attribute("max"))
    is_discovery = address.startswith("/?")
    frames = {0, 1, *range(max(0, last - 10), last + 1)} if is_discovery else {0, last}
    faults = []
    for frame in sorted(frames - {opening}):
        app.page.evaluate(SEEK, frame)
        faults += faults_of(app, f"{address} frame {frame}")
    app.page.evaluate(SEEK, max(0, last - 7) if is_discovery else opening)
    faults += faults_of(app, address)
    tabs = app.player.locator(".tabs button[aria-pressed=false]")
    for name in dict.fromkeys(tabs.all_inner_texts()):
        tab = app.player.locator(".tabs").get_by_role("button", name=name, exact=True).first
        tab.dispatch_event("click")
        faults += faults_of(app, f"{address} tab {name}")
    return faults


def faults_at(app, server, addresses):
    """Each address in turn, in one browser tab, as it is and when presenting."""
    faults = []
    for address in addresses:
        for shown in address, f"{address}&present=1":
            app.page.evaluate(OPEN, server + shown)
            app.settled()
            faults += faults_in_scene(app, shown)
    return faults


@pytest.mark.parametrize("path", WITH_A_DOMAIN)
def test_every_built_in_can_be_read(visit, server, path):
    domains = pages.by_path()[path].only or EXAMPLES
    addresses = [f"/{path}?domain={domain}{QUERIES.get(path, '')}" for domain in domains]
    assert not (faults := faults_at(visit("/"), server, addresses)), "\n".join(faults)


@pytest.mark.parametrize("path", WITHOUT)
def test_a_page_with_no_domain_can_be_read(visit, server, path):
    assert not (faults := faults_at(visit("/"), server, [f"/{path}?"])), "\n".join(faults)


@pytest.mark.parametrize("screen", ["desk", "projector", "phone"])
@pytest.mark.parametrize("name", built_in_lessons())
def test_every_card_can_be_read(visit, name, screen):
    size = {"width": 390, "height": 800} if screen == "phone" else {"width": 1280, "height": 720}
    present = "&present=1" if screen == "projector" else ""
    app, faults = visit(f"/lessons?lesson={name}{present}", viewport=size), []
    for number, card in enumerate(built_in_lessons()[name].cards, 1):
        for _ in range(abs(card.steps) + 1):
            faults += faults_of(app, f"card {number}")
            app.press("PageDown")
            app.settled()
    assert not faults, "\n".join(faults)
