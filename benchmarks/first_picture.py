"""From asking for the page to its first figure, on loopback: python -m benchmarks.first_picture

Each load is in a new browser profile, so nothing is cached there. The two pages take turns.
"""

import time
from pathlib import Path
from statistics import median

from playwright.sync_api import Browser

from benchmarks.harness import chromium, explorer, opened, streamlit_run

LOADS = 7
FIGURE = ".js-plotly-plot .cartesianlayer .subplot, .direct .xtick"
"""Part of a figure, whether Plotly or the player drew it."""


def seconds(browser: Browser, url: str) -> float:
    began = time.perf_counter()
    page = opened(browser, url, FIGURE)
    taken = time.perf_counter() - began
    page.close()
    return taken


def main() -> None:
    baseline = Path(__file__).parent / "bare_app.py"
    with chromium() as browser, streamlit_run(baseline) as bare, explorer() as ours:
        loads = [[seconds(browser, each.url) for each in (bare, ours)] for _ in range(1 + LOADS)]
    print("| The first picture | Bare Streamlit, s | psrviz, s | Ratio |\n|---|---|---|---|")
    warm = [median(each) for each in zip(*loads[1:], strict=True)]
    for name, (theirs, own) in ("Cold server", loads[0]), (f"Median of {LOADS} more", warm):
        print(f"| {name} | {theirs:.2f} | {own:.2f} | {own / theirs:.2f} |")


if __name__ == "__main__":
    main()
