"""Draw the pictures of examples/ for the docs: python -m docs.pictures"""

import contextlib
import runpy
import tempfile
from pathlib import Path

from benchmarks import harness

DOCS = Path(__file__).resolve().parent
PLACES = {
    "debug_your_own": "",
    "frozen_lake": "?iteration=6&tabs=Map",
    "fitted_hmm": "?iteration=2",
}


def main() -> None:
    with (
        tempfile.TemporaryDirectory() as folder,
        contextlib.chdir(folder),
        harness.chromium() as browser,
    ):
        page = browser.new_page(viewport={"width": 1280, "height": 680})
        for name, place in PLACES.items():
            runpy.run_path(str(DOCS.parent / "examples" / f"{name}.py"))
            page.goto(Path(f"{name}.html").resolve().as_uri() + place)
            page.wait_for_selector(".psr-player .canvas .main-svg")
            page.screenshot(path=DOCS / f"{name}.png")


if __name__ == "__main__":
    main()
