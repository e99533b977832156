"""At a projector's 1280 x 720, no text is small, cut or covered.

The default run takes each page on a domain that is extreme for it, and walks the lessons once.
`pytest -m sweep` takes every built-in on every page, and the lessons on every kind of screen.
"""

from pathlib import Path

import pytest
from playwright.sync_api import expect

import psrviz
from psrviz.pages import menu
from psrviz.systems.catalogue import EXAMPLES
from psrviz.teaching.lesson import built_in_lessons
from tests.browser.driver import PATIENCE

MEASURE = Path(__file__).with_name("legibility.js").read_text(encoding="utf-8")

# Quick runs of the slow pages, and a history to track.
QUERIES = {"track": "&walk=12", "learn": "&estimator=inverse", "sample": "&steps=1000"}

EXPERIMENTS = {"figure-2": "estimator=inverse", "sample-curve": "most=3000"}
"""Dozens of runs each. They are measured at their end on one domain, and at their start on all."""

PAGES = [page for entry in menu.entries() for page in entry.pages if page.path not in EXPERIMENTS]
WITH_A_DOMAIN = [page.path for page in PAGES if page.example]
SLOW = {"", "track", "learn", "sample", "act"}
ONCE = [
    *(f"/{path}?{query}" for path, query in EXPERIMENTS.items()),
    *(f"/{p.path}?" for p in PAGES if not p.example and p.path != "lessons"),
]

PAINTED = "new Promise((go) => requestAnimationFrame(() => requestAnimationFrame(go)))"
TABS = "[...document.querySelectorAll(':is(.tabs, .folds) [aria-pressed=false]')]"
SEEK = """(index) => {
    const scrub = document.querySelector('[aria-label=Position]');
    scrub.value = index;
    scrub.dispatchEvent(new Event('input'));
}"""


def faults_of(app, where):
    return [f"{where}: {fault}" for fault in app.page.evaluate(MEASURE)[:4]]


def faults_in_scene(app, address):
    """The opening frame, the first and last few, and every tab."""
    opening, last = app.page.get_by_label("Position", exact=True).evaluate(
        "(s) => [+s.value, +s.max]"
    )
    is_discovery = address.startswith("/?")
    frames = {0, 1, last, *range(max(0, last - 9), last + 1, 2)} if is_discovery else {0, last}
    faults = []
    for frame in sorted(frames - {opening}):
        app.page.evaluate(SEEK, frame)
        faults += faults_of(app, f"{address} frame {frame}")
    app.page.evaluate(SEEK, max(0, last - 7) if is_discovery else opening)
    faults += faults_of(app, address)
    if "present" in address:
        return faults
    for name in dict.fromkeys(app.page.evaluate(f"{TABS}.map((tab) => tab.textContent)")):
        app.page.evaluate(
            f"(name) => {TABS}.find((tab) => tab.textContent === name)?.click()", name
        )
        faults += faults_of(app, f"{address} tab {name}")
    return faults


def faults_at(app, addresses):
    """Each address in turn, in one browser tab, as it is and when presenting."""
    faults = []
    for address in addresses:
        for shown in address, f"{address}&present=1":
            app.jump(shown)
            faults += faults_in_scene(app, shown)
    return faults


EXTREME = [
    "/?domain=bridge-repair",  # the most actions, and the longest key of codes
    "/?domain=lake&present=1",  # the most core tests
    "/track?domain=network&walk=12",  # the most crowded graph
    "/track?domain=bridge-repair&walk=12&present=1",
    "/track?domain=probability-clock&walk=12&present=1",  # no belief
    "/learn?domain=network&estimator=inverse&present=1",
    *(f"/{path}?domain=bridge-repair&present=1" for path in WITH_A_DOMAIN if path not in SLOW),
]


def test_each_page_can_be_read_on_an_extreme_domain(show):
    app = show("/")
    faults = [fault for each in EXTREME for fault in faults_in_scene(app.jump(each), each)]
    assert not faults, "\n".join(faults)


@pytest.mark.sweep
@pytest.mark.parametrize("path", WITH_A_DOMAIN)
def test_every_built_in_can_be_read(show, path):
    addresses = [f"/{path}?domain={domain}{QUERIES.get(path, '')}" for domain in EXAMPLES]
    assert not (faults := faults_at(show("/"), addresses)), "\n".join(faults)


COUNTS = """(canvas) => {
    const count = (selector) => canvas.querySelectorAll(selector).length;
    const { width, height } = canvas.querySelector(".cells");
    const hasNumbers = count(".numbers text") > 0;
    return [count(".ytick") >= height, count(".xtick") >= width, hasNumbers];
}"""


@pytest.mark.parametrize("domains", [["lake"], pytest.param(EXAMPLES, marks=pytest.mark.sweep)])
def test_the_default_z_has_all_its_labels_and_numbers(show, domains):
    app, lacking = show("/"), []
    for domain in domains:
        for at in psrviz.discover(psrviz.load(domain)).iterations:
            app.jump(f"/?domain={domain}&iteration={at.number}&tabs=Matrix Z")
            if not all(found := app.plot("Matrix Z").evaluate(COUNTS)):
                lacking.append((domain, at.number, found))
    assert lacking == []


@pytest.mark.sweep
def test_the_other_pages_can_be_read(show):
    assert not (faults := faults_at(show("/"), ONCE)), "\n".join(faults)


@pytest.mark.sweep
@pytest.mark.parametrize("path", EXPERIMENTS)
def test_every_built_ins_experiment_can_be_read_as_it_fills(visit, path):
    app, faults = visit("/"), []
    for domain in EXAMPLES:
        app.jump("/").jump(f"/{path}?domain={domain}&{EXPERIMENTS[path]}", wait=False)
        app.player.locator(".area:only-child .canvas").wait_for(timeout=4 * PATIENCE)
        faults += faults_of(app, domain)
        app.click("Present")
        app.page.evaluate(PAINTED)
        faults += faults_of(app, f"{domain}, presenting")
    assert not faults, "\n".join(faults)


POSITION = "[...document.querySelectorAll('input[type=range], .slides')].map((s) => s.value).join()"
LESSONS = built_in_lessons()


def faults_in_lesson(app, name, present):
    """Play every card and each of its steps from a remote."""
    cards, faults = LESSONS[name].cards, []
    app.jump(f"/lessons?lesson={name}{'&present=1' if present else ''}")
    for number, card in enumerate(cards, 1):
        app.settled()
        opening = f"{number}/{len(cards)} {card.text.split('{')[0]}".strip()
        expect(app.note).to_contain_text(opening)
        assert app.problem.count() == 0
        if card.answer:  # the remote's first press shows the answer
            faults += faults_of(app, f"{name}, card {number}, before its answer")
            app.press("PageDown")
            expect(app.player.locator(".guess .answer")).to_be_visible()
        if card.show:
            wanted = set(card.then or card.show) - {"Caption"}
            for panel in wanted:  # the answer about a cell comes after the screen
                expect(app.panel(panel)).to_be_visible()
            expect(app.player.get_by_role("group")).to_have_count(len(wanted))
        seen = set()
        for _ in range(abs(card.steps) + 1):
            faults += faults_of(app.settled(), f"{name}, card {number}")
            seen.add(app.page.evaluate(POSITION))
            app.press("PageDown")
        assert len(seen) == abs(card.steps) + 1
    return faults


@pytest.mark.parametrize(
    "screen", ["projector", *(pytest.param(s, marks=pytest.mark.sweep) for s in ("desk", "phone"))]
)
def test_every_card_plays_from_a_remote_and_can_be_read(visit, screen):
    size = {"width": 390, "height": 800} if screen == "phone" else {"width": 1280, "height": 720}
    app = visit("/lessons", viewport=size)
    faults = [
        each for name in LESSONS for each in faults_in_lesson(app, name, screen == "projector")
    ]
    assert not faults, "\n".join(faults)
