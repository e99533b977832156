"""The moves of a random walk through the app or the site, and what must hold after each.

The link must name what is on show: every control has the link's value, and a second tab on that
link has the same words, controls and PSR. The `visit` fixture also fails a test on any status 500.
"""

from urllib.parse import parse_qsl, urlsplit

import pytest

import psrviz
from tests.browser.driver import Explorer

PAGES = (
    *("Discovery", "Tracking", "Learning", "Your data", "Act"),
    *("Check your work", "Edit a model", "Theory", "Your turn"),
)
DOMAINS = ("tiger", "paint", "float-reset", "cycle-5")
OPTIONS = {
    "Grow tests at the": ("front", "back"),
    "Selection rule": ("balanced", "pivoted"),
    "Estimator": ("inverse", "weighted"),
    "Samples n": ("100", "3000"),
    "Which PSR": ("discovered", "learned"),
    "Discount": ("0.5", "0.9"),
    "Your work": ("", "transposed", "joint"),
    "Exercise": ("rank", "columns", "update"),
}
STOPPED = "Nothing was finished"

CONTROLS = """() => Object.fromEntries([...document.querySelectorAll(".psr-shell :is(select, input)")]
    .map((each) => [each.kind?.split(",")[1], each.type === "checkbox" ? `${+each.checked}` : each.value, each])
    .filter(([option, , each]) => option && each.type !== "file" && !(option === "domain" && each.type === "number"))
    .map((entry) => entry.slice(0, 2)))"""  # noqa: E501

SLOW_REPLIES = """(milliseconds) => {
    window.quickFetch ??= window.fetch;
    const pause = () => new Promise((go) => setTimeout(go, milliseconds));
    window.fetch = (...given) => quickFetch(...given).finally(pause);
}"""


def change_option(app, rng):
    offered = [name for name in OPTIONS if app.page.locator(f'select[aria-label="{name}"]').count()]
    if offered:
        app.choose(label := rng.choice(offered), rng.choice(OPTIONS[label]))


def pick_domain(app, rng, domains=DOMAINS):
    if app.page.locator('select[aria-label="Domain"]').count():
        app.choose("Domain", rng.choice(domains))


def upload(app, rng):
    """A file of each kind has the same name every time, and other contents."""
    accuracy = rng.randrange(55, 95) / 100
    rows = f"{accuracy} {1 - accuracy:.2f} 0.2 0.8"
    files = {
        "Model": f"states: 2 actions: 1 observations: 2 T: * identity O: * {rows}",
        "Log": " ".join(rng.choices(["dry", "wet", "wet"], k=60)),
        "Your work": psrviz.discover(rng.choice(DOMAINS)).psr.to_json(),
    }
    offered = app.page.locator("label.upload strong").all_text_contents()
    if kinds := [kind for kind in files if f"{kind}. " in offered]:
        app.upload("mine.txt", files[kind := rng.choice(kinds)], f"{kind}. ")


def press_twice(app, rng):
    """Any of the view's own buttons, or of those in Your files."""
    if rng.random() < 0.4 and app.page.locator("#psr-your-files .row").count():
        app.click("Your files")
        buttons = app.page.locator("#psr-your-files .row button:last-child")
    else:
        buttons = app.player.locator(":is(.note, .text, .steps, .tabs) button:visible:enabled")
    if buttons.count():
        buttons.nth(rng.randrange(buttons.count())).dblclick(force=True)
    app.settled().page.evaluate("document.querySelector(':popover-open')?.hidePopover()")
    app.press("Home")  # this also pauses a walk that has begun to play


def hurry(app, rng):
    """Several moves while the replies to the earlier ones are still on their way."""
    app.page.evaluate(SLOW_REPLIES, 300)
    for _ in range(3):
        app.page.get_by_role("link", name=rng.choice(PAGES), exact=True).click()
    back(app, rng)
    app.page.evaluate(SLOW_REPLIES, 0)


def stop(app, rng):
    """The run that was stopped must not be taken for another's."""
    app.jump(f"/track?domain=cycle-{rng.randrange(950, 999)}&repair=1", wait=False)
    app.click("Stop")
    app.says(STOPPED)
    app.page.go_back()


def back(app, _):
    if app.page.evaluate("navigation.canGoBack"):
        app.page.go_back()


def step(app, rng):
    app.press(*["ArrowRight"] * rng.randrange(1, 5))


def reload(app, _):
    app.page.reload()


def on_show(app):
    saved = app.page.locator("#psr-download button", has_text="PSR, as JSON").count()
    return {
        "words": [part.all_inner_texts() for part in (app.heading, app.caption)],
        "controls": app.page.evaluate(CONTROLS),
        "psr": saved and app.download("PSR, as JSON").read_bytes(),
    }


def walk(app, moves, rng):
    twin = Explorer(app.page.context.new_page())
    twin.page.goto(app.page.url)
    twin.settled()
    for number, move in enumerate(rng.sample(moves, len(moves))):
        app.page.bring_to_front()  # a tab at the back is painted only once a second
        move(app, rng)
        link = app.settled().link()
        shown, address = on_show(app), urlsplit(link)
        query = dict(parse_qsl(urlsplit(address.fragment).query or address.query))
        named = {key: query[key] for key in query.keys() & shown["controls"].keys()}
        assert named.items() <= shown["controls"].items(), (number, link)
        if STOPPED in app.player.inner_text():
            # A run stays stopped only in the tab that stopped it, so the twin would compute it.
            assert query["domain"].startswith("cycle-9"), (number, link)
            continue
        twin.page.bring_to_front()
        assert shown == on_show(twin.jump(link)), (number, link)
    twin.page.close()


def seeds(count):
    return [0, *(pytest.param(seed, marks=pytest.mark.sweep) for seed in range(1, count))]


def going_to(page):
    return lambda app, _: app.go(page)
