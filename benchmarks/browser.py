"""Stepping and playback in Chromium: python -m benchmarks.browser"""

from pathlib import Path
from statistics import mean

from playwright.sync_api import Page

from benchmarks.harness import chromium, explorer, opened, streamlit_run

FRAMES, OPENING, ITERATION = 12, 5, 6
STEPS = 3 * FRAMES
"""The first round is a warm-up."""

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
    && document.querySelectorAll('.js-plotly-plot .xtick:first-child').length >= 3"""

PLAYBACK = """async () => {
    document.querySelector('[aria-label="Steps a second"]').value = 60;
    const [scrub, began] = [document.querySelector('[aria-label=Position]'), performance.now()];
    document.querySelector('[aria-label=Play]').click();
    while (scrub.value != scrub.max) await new Promise((go) => setTimeout(go, 50));
    return 1000 * scrub.max / (performance.now() - began);
}"""


def milliseconds(page: Page, by: int, act: str, done: str) -> float:
    """The mean time of a step, where each goes `by` frames on."""
    frames = [(OPENING + by * (i + 1)) % FRAMES for i in range(STEPS)]
    times = [page.evaluate(TIMED, [act.format(frame), done.format(frame)]) for frame in frames]
    page.close()
    return float(mean(times[FRAMES:]))


def main() -> None:
    with chromium() as browser:
        with streamlit_run(Path(__file__).parent / "fragment_app.py") as server:
            pages = (
                (by, opened(browser, f"{server.url}/?by={by}", ".hm")) for by in (1, ITERATION)
            )
            baseline = {by: milliseconds(page, by, CLICK, SHOWN) for by, page in pages}
        with explorer() as server:
            print(
                "| On bridge-repair | Cached fragment, ms | Player, ms | Times as fast "
                "|\n|---|---|---|---|"
            )
            for by, name in (1, "One step"), (ITERATION, "A whole iteration at once"):
                page = opened(browser, f"{server.url}/?domain=bridge-repair")
                ours = milliseconds(page, by, SCRUB, "true")
                print(f"| {name} | {baseline[by]:.0f} | {ours:.0f} | {baseline[by] / ours:.1f} |")
            print()
            print("| Tracking 200 steps | Steps a second, with none skipped |\n|---|---|")
            for domain in "tiger", "cheese", "network", "bridge-repair":
                page = opened(browser, f"{server.url}/track?domain={domain}&walk=200&time=0")
                print(f"| {domain} | {page.evaluate(PLAYBACK):.0f} |")
                page.close()


if __name__ == "__main__":
    main()
