"""Stepping and playback in Chromium: python -m benchmarks.browser"""

from pathlib import Path
from statistics import mean

from playwright.sync_api import Page

from benchmarks.harness import chromium, explorer, opened, streamlit_run

FRAMES, OPENING, ITERATION = 12, 5, 6
TABS = "Matrix Z", "Whole Z"
PAUSE = 500
"""Milliseconds between steps, as from a quick hand. The player draws the next frame in them."""

# From the input to the first frame that is painted after the figures have changed.
TIMED = """async ([act, done]) => {
    const painted = () => new Promise((go) => requestAnimationFrame(() => setTimeout(go)));
    const began = performance.now();
    eval(act);
    do await painted(); while (!eval(done));
    return performance.now() - began;
}"""
SCRUB = """const scrub = document.querySelector('[aria-label=Position]');
    scrub.value = {}; scrub.dispatchEvent(new Event('input'))"""
CLICK = "[...document.querySelectorAll('button')].find((b) => b.innerText == 'Forward').click()"
SHOWN = """document.body.innerText.includes('frame {};')
    && document.querySelectorAll('.js-plotly-plot .xtick:first-child').length >= 2"""

PLAYBACK = """async () => {
    document.querySelector('[aria-label="Steps a second"]').value = 60;
    const [scrub, began] = [document.querySelector('[aria-label=Position]'), performance.now()];
    document.querySelector('[aria-label=Play]').click();
    while (scrub.value != scrub.max) await new Promise((go) => setTimeout(go, 50));
    return 1000 * scrub.max / (performance.now() - began);
}"""


def milliseconds(page: Page, by: int, act: str, done: str) -> tuple[float, float]:
    """The mean time of a step of `by` frames: to a frame not yet seen, and in a second round."""
    frames, times = [(OPENING + by * (i + 1)) % FRAMES for i in range(2 * FRAMES)], []
    for frame in frames:
        page.wait_for_timeout(PAUSE)
        times.append(page.evaluate(TIMED, [act.format(frame), done.format(frame)]))
    page.close()
    return float(mean(times[: FRAMES // by - 1])), float(mean(times[FRAMES:]))


def main() -> None:
    cases = [(tab, 1) for tab in TABS] + [(TABS[1], ITERATION)]
    with chromium() as browser:
        with streamlit_run(Path(__file__).parent / "fragment_app.py") as server:
            addresses = (f"{server.url}/?by={by}&tab={tab}" for tab, by in cases)
            pages = (opened(browser, address, ".hm") for address in addresses)
            baselines = [
                milliseconds(page, by, CLICK, SHOWN)[1]
                for page, (_, by) in zip(pages, cases, strict=True)
            ]
        with explorer() as server:
            print(
                "| On bridge-repair | Cached fragment, ms | Player, ms | Times as fast "
                "| First visit, ms | Times as fast |\n|---|---|---|---|---|---|"
            )
            for (tab, by), baseline in zip(cases, baselines, strict=True):
                page = opened(browser, f"{server.url}/?domain=bridge-repair&iteration=1&tabs={tab}")
                first, later = milliseconds(page, by, SCRUB, "true")
                name = f"{tab}, {'one step' if by == 1 else 'a whole iteration'}"
                ours = " | ".join(f"{each:.0f} | {baseline / each:.1f}" for each in (later, first))
                print(f"| {name} | {baseline:.0f} | {ours} |")
            print()
            print("| Tracking 200 steps | Steps a second, with none skipped |\n|---|---|")
            for domain in "tiger", "cheese", "network", "bridge-repair":
                page = opened(browser, f"{server.url}/track?domain={domain}&walk=200&time=0")
                print(f"| {domain} | {page.evaluate(PLAYBACK):.0f} |")
                page.close()


if __name__ == "__main__":
    main()
