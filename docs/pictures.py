"""Take the docs' pictures, of the app and of examples/: python -m docs.pictures"""

import contextlib
import io
import runpy
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from PIL import Image
from playwright.sync_api import Browser, Page

import psrviz
from benchmarks import harness

DOCS = Path(__file__).resolve().parent

MOTION = 500
"""The milliseconds within which any motion ends."""

ADDRESSES = {
    "discovery": "/?domain=float-reset&iteration=2&step=cut",
    "tracking": "/track?domain=tiger&history=listen+hear-left+listen+hear-left",
    "geometry": "/track?domain=mess3&walk=6&tabs=Geometry",
    "theory": "/factors?domain=paint",
    "learning": "/learn?domain=network",
    "log": "/sample?domain=tiger&steps=3000&iteration=fit&step=rank",
    "log_states": "/data?iteration=fit&step=states",
    "planning": "/act?domain=load-unload&time=8",
}
EXAMPLES = {
    "debug_your_own": "",
    "frozen_lake": "?iteration=6&tabs=Map",
    "fitted_hmm": "?iteration=2",
    "trained_network": "",
}
"""Each example writes a page, and this is the place to open it at."""


def photograph(page: Page) -> Image.Image:
    """The explorer's view, once it is finished."""
    page.wait_for_selector(harness.SETTLED, state="attached", timeout=120_000)
    page.wait_for_timeout(MOTION)
    return screenshot(page)


def screenshot(page: Page) -> Image.Image:
    """The window, in few enough colours to keep its file small."""
    picture = Image.open(io.BytesIO(page.screenshot())).convert("RGB")
    return picture.quantize(128, Image.Quantize.FASTOCTREE)


def lesson(browser: Browser, url: str) -> Image.Image:
    """The lecture's first card, after a guess."""
    page = harness.opened(browser, f"{url}/lessons?lesson=lecture&present=1")
    page.get_by_label("Your guess").fill("0.85")
    page.keyboard.press("Enter")
    return photograph(page)


def reading(browser: Browser, url: str) -> Image.Image:
    """The page Your data, as it first shows a small table with gaps."""
    Path("sky.csv").write_text("step,observation\n3,\n1,dry\n2,wet\n6,dry\n7,dry\n8,wet\n")
    page = harness.opened(browser, f"{url}/data")
    page.locator("label.upload", has_text="Log").locator("input").set_input_files("sky.csv")
    page.get_by_text("are absent").first.wait_for()
    return photograph(page)


def site(browser: Browser) -> Image.Image:
    """The first page of a static site, which is written in the current folder."""
    subprocess.run([sys.executable, "-m", "psrviz", "site", "course"], check=True)
    return screenshot(harness.opened(browser, Path("course/index.html").resolve().as_uri(), "h1"))


def fractals(browser: Browser) -> Image.Image:
    """The figure that examples/trained_network.py saved in the current folder."""
    page = harness.opened(browser, Path("fractals.html").resolve().as_uri(), ".main-svg")
    return screenshot(page)


def t_maze(browser: Browser, url: str) -> Image.Image:
    """The Act page, with the PSR that examples/t_maze.py saved in the current folder."""
    page = harness.opened(browser, f"{url}/act")
    files = {"A saved PSR": Path("t_maze.psr.json"), "Model": DOCS.parent / "examples/t_maze.pomdp"}
    for kind, path in files.items():
        page.locator("label.upload", has_text=kind).locator("input").set_input_files(path)
        page.get_by_text(path.name).first.wait_for(state="attached")
        page.wait_for_selector(harness.SETTLED, state="attached")
    for key in "Escape", *["ArrowRight"] * 8:
        page.keyboard.press(key)
    page.get_by_text("episode 3").wait_for()
    return photograph(page)


def maze(browser: Browser, url: str) -> Image.Image:
    """The first maze of the editor, with its door walled up."""
    page = harness.opened(browser, f"{url}/edit")
    page.get_by_role("button", name="Draw a maze").click()
    page.get_by_role("button", name="d2, floor").click()
    page.get_by_text("20 cells").wait_for()
    page.mouse.move(0, 0)
    return photograph(page)


def homework(browser: Browser) -> Image.Image:
    """A student's page, which is written in the current folder, partly filled in."""
    Path("names.csv").write_text("Name\nStudent A\n")
    command = "sheet tiger --roster names.csv --output week-3 --seed 1"
    subprocess.run([sys.executable, "-m", "psrviz", *command.split()], check=True)
    address = Path("week-3/students/001-Student-A.html").resolve().as_uri()
    page = harness.opened(browser, address, "article")
    page.get_by_label("Answer 1").fill("2")
    for column in "Lhl", "Lhr":
        page.get_by_role("button", name=column, exact=True).click()
    page.locator("article").nth(1).evaluate("(problem) => problem.scrollIntoView()")
    return screenshot(page)


def streamlit_app(browser: Browser) -> Image.Image:
    """examples/streamlit_app.py, with a cell selected."""
    with harness.streamlit_run(DOCS.parent / "examples" / "streamlit_app.py") as example:
        page = harness.opened(browser, example.url, ".canvas")
        page.locator(".heading").first.click()
        page.keyboard.press("d")
        page.get_by_text("has probability 0.745").wait_for()
        return photograph(page)


def pictures(browser: Browser, url: str) -> Iterator[tuple[str, Image.Image]]:
    """By name. The examples write their files in the current folder."""
    urls = {name: url + address for name, address in ADDRESSES.items()}
    results = {
        name: runpy.run_path(str(DOCS.parent / "examples" / f"{name}.py"), run_name="__main__")
        for name in (*EXAMPLES, "t_maze")
    }
    report = psrviz.check("mess3", results["trained_network"]["network"])
    psrviz.show(report).save("departures.html")
    for name, place in (EXAMPLES | {"departures": ""}).items():
        urls[name] = Path(f"{name}.html").resolve().as_uri() + place
    for name, address in urls.items():
        yield name, photograph(page := harness.opened(browser, address))
        page.close()
    yield from ((take.__name__, take(browser, url)) for take in (lesson, t_maze, maze, reading))
    for take in fractals, homework, site, streamlit_app:
        yield take.__name__, take(browser)


def main() -> None:
    with (
        tempfile.TemporaryDirectory() as folder,
        harness.explorer() as server,
        harness.chromium() as browser,
        contextlib.chdir(folder),
    ):
        for name, picture in pictures(browser, server.url):
            picture.save(DOCS / "images" / f"{name}.png", optimize=True)


if __name__ == "__main__":
    main()
