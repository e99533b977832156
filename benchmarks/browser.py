"""Stepping and playback in Chromium, and the size of scenes: python -m benchmarks.browser"""

from pathlib import Path
from statistics import mean

import numpy as np
from playwright.sync_api import Browser, Page

import psrviz
from benchmarks.harness import MODELS, chromium, explorer, opened, streamlit_run
from psrviz.pages.discovery.scene import discovery_view
from psrviz.pages.tracking.scene import tracking_view
from psrviz.systems.catalogue import EXAMPLES

FRAMES, ITERATION = 12, 6
CASES = ("Matrix Z", 1), ("Whole Z", 1), ("Whole Z", ITERATION)
"""The tab on show, and the frames in one step."""

PAUSE = 500
"""Milliseconds between steps, as from a quick hand. The player may draw ahead in them."""

ROUNDS = 5
"""The fragment and the player take turns, since a shared machine's speed keeps changing."""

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


def milliseconds(page: Page, by: int, pause: int, act: str, done: str) -> tuple[float, float]:
    """The mean time of a step of `by` frames: to a frame not yet seen, and in later rounds."""
    frames, times = [by * (i + 1) % FRAMES for i in range(3 * FRAMES // by)], []
    for frame in frames:
        page.wait_for_timeout(pause)
        times.append(page.evaluate(TIMED, [act.format(frame), done.format(frame)]))
    page.close()
    return float(mean(times[: FRAMES // by - 1])), float(mean(times[FRAMES // by :]))


def scene_sizes() -> None:
    print("\n| MB as sent (unpacked) | Discovery | Tracking 200 steps | Tracking 1,200 steps |")
    print("|---|---|---|---|")
    mit = MODELS / "files" / "mit.POMDP"
    for domain in "tiger", "bridge-repair", "mess3", *([str(mit)] if mit.exists() else []):
        run = psrviz.discover(domain)
        assert run.psr
        walk = run.system.walk(1_200, np.random.default_rng(1))
        tracked = (tracking_view(run.system, run.psr, "", walk[:steps]) for steps in (200, 1_200))
        views = discovery_view(run), *tracked
        sizes = (f"{len(v.compressed) / 1e6:.2f} ({len(v.packed) / 1e6:.2f})" for v in views)
        print(f"| {run.system.name} | {' | '.join(sizes)} |")


def one_round(browser: Browser, fragment: str, ours: str, tab: str, by: int) -> list[float]:
    """Return the milliseconds of a step for each column of the table.

    The last column is a step that does nothing, which is the best that any player could do with no
    pause. Right after another step, it still has to wait for the screen's next frame.
    """
    page = opened(browser, f"{fragment}/?by={by}&tab={tab}", ".xtick")
    _, baseline = milliseconds(page, by, PAUSE, CLICK, SHOWN)
    address = f"{ours}/?domain=bridge-repair&iteration=1&step=extend&tabs={tab}"
    (new, _), (hurried, seen) = (
        milliseconds(opened(browser, address), by, pause, SCRUB, "true") for pause in (PAUSE, 0)
    )
    idle, _ = milliseconds(opened(browser, address), by, 0, "", "true")
    return [baseline, seen, new, hurried, idle]


def stepping(browser: Browser, fragment: str, ours: str) -> None:
    columns = "Fragment", "Seen before", "New", "New, with no pause", "Doing nothing"
    print(f"| On bridge-repair | {' | '.join(columns)} |\n|---|{'---|' * len(columns)}")
    for tab, by in CASES:
        times = np.array([one_round(browser, fragment, ours, tab, by) for _ in range(ROUNDS)])
        ratios = times[:, :1] / times[:, 1:]
        baseline, *medians = np.median(times, axis=0)
        cells = " | ".join(
            f"{ms:.0f} ({np.median(each):.1f}; {each.min():.1f} to {each.max():.1f})"
            for ms, each in zip(medians, ratios.T, strict=True)
        )
        name = f"{tab}, {'one step' if by == 1 else 'a whole iteration'}"
        print(f"| {name} | {baseline:.0f} | {cells} |", flush=True)


def playback(browser: Browser, ours: str) -> None:
    print("\n| Tracking 200 steps | Steps a second, with none skipped |\n|---|---|")
    for domain in *EXAMPLES, "mess3&tabs=Geometry":
        page = opened(browser, f"{ours}/track?domain={domain}&walk=200&time=0")
        print(f"| {domain} | {page.evaluate(PLAYBACK):.0f} |")
        page.close()


def main() -> None:
    with chromium() as browser, explorer() as server:
        with streamlit_run(Path(__file__).parent / "fragment_app.py") as fragment:
            stepping(browser, fragment.url, server.url)
        playback(browser, server.url)
    scene_sizes()


if __name__ == "__main__":
    main()
