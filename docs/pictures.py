"""Take the docs' pictures, of the app and of examples/: python -m docs.pictures"""

import contextlib
import io
import runpy
import subprocess
import sys
import tempfile
from pathlib import Path

from PIL import Image
from playwright.sync_api import Browser, Page

from benchmarks import harness

DOCS = Path(__file__).resolve().parent

ADDRESSES = {
    "lesson": "/lessons?lesson=weights&card=4&present=1",
    "discovery": "/?domain=float-reset&iteration=2&step=cut",
    "tracking": "/track?domain=paint&history=inspect+clean+inspect+blemish",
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
}
"""Each example writes a page, and this is the place to open it at."""


def photograph(page: Page) -> Image.Image:
    """The explorer's view, once it is finished."""
    page.wait_for_selector(harness.SETTLED, state="attached", timeout=120_000)
    return screenshot(page)


def screenshot(page: Page) -> Image.Image:
    """The window, in few enough colours to keep its file small."""
    picture = Image.open(io.BytesIO(page.screenshot())).convert("RGB")
    return picture.quantize(128, Image.Quantize.FASTOCTREE)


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


def main() -> None:
    with (
        tempfile.TemporaryDirectory() as folder,
        harness.explorer() as server,
        harness.chromium() as browser,
        contextlib.chdir(folder),
    ):
        urls = {name: server.url + address for name, address in ADDRESSES.items()}
        for name, place in EXAMPLES.items():
            runpy.run_path(str(DOCS.parent / "examples" / f"{name}.py"))
            urls[name] = Path(f"{name}.html").resolve().as_uri() + place
        for name, url in urls.items():
            page = harness.opened(browser, url)
            photograph(page).save(DOCS / "images" / f"{name}.png", optimize=True)
            page.close()
        runpy.run_path(str(DOCS.parent / "examples" / "t_maze.py"), run_name="__main__")
        t_maze(browser, server.url).save(DOCS / "images" / "t_maze.png", optimize=True)
        maze(browser, server.url).save(DOCS / "images" / "maze.png", optimize=True)
        homework(browser).save(DOCS / "images" / "homework.png", optimize=True)
        with harness.streamlit_run(DOCS.parent / "examples" / "streamlit_app.py") as example:
            page = harness.opened(browser, example.url, ".canvas")
            page.locator(".heading").first.click()
            for key in "ds":  # these select a cell
                page.keyboard.press(key)
            page.get_by_text("has probability 0.745").wait_for()
            photograph(page).save(DOCS / "images" / "streamlit_app.png", optimize=True)


if __name__ == "__main__":
    main()
