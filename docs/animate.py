"""Record the README's animation from the real app: python -m docs.animate"""

from pathlib import Path

from benchmarks.harness import chromium, explorer, opened
from docs.pictures import MOTION, photograph, screenshot

SCENES = (
    # An address, the key to press, how often, and milliseconds for each picture.
    ("/track?domain=tiger&history=Lhl+Lhl+Lhr+Lhl&time=0", "ArrowRight", 4, 900),
    ("/?domain=float-reset&iteration=1&step=select", "ArrowRight", 12, 600),
    ("/lessons?lesson=rank&card=2", "PageDown", 2, 1200),
    ("/track?domain=cheese&walk=40&walk_seed=3&time=0", "ArrowRight", 7, 500),
    ("/track?domain=mess3&walk=9&time=0&tabs=Reachable so far", "ArrowRight", 9, 450),
)

IN_MOTION = 3
"""The most pictures that are taken while Z grows."""


def main() -> None:
    pictures, durations = [], []
    with explorer() as server, chromium() as browser:
        for address, key, presses, pause in SCENES:
            page = opened(browser, server.url + address)
            for press in range(presses + 1):
                for _ in range(IN_MOTION):
                    if page.locator(".growing").count():
                        pictures.append(screenshot(page))
                        durations.append(MOTION // IN_MOTION)
                pictures.append(photograph(page))
                durations.append(max(pause, 1800) if press in (0, presses) else pause)
                page.keyboard.press(key)
            page.close()
    first, *rest = pictures
    path = Path(__file__).with_name("images") / "explorer.gif"
    first.save(path, save_all=True, append_images=rest, duration=durations, loop=0, optimize=True)


if __name__ == "__main__":
    main()
