"""Record the README's animation from the real app: python -m docs.animate"""

from pathlib import Path

from benchmarks.harness import chromium, explorer, opened
from docs.pictures import photograph

SCENES = (
    # An address, the key to press, how often, and milliseconds for each picture.
    ("/?domain=float-reset&iteration=1&step=select", "ArrowRight", 13, 600),
    ("/?domain=tiger&step=block", "ArrowRight", 4, 1500),
    ("/lessons?lesson=rank&card=7", "PageDown", 7, 350),
    ("/track?domain=cheese&walk=40&seed=3&time=0", "ArrowRight", 8, 500),
)


def main() -> None:
    pictures, durations = [], []
    with explorer() as server, chromium() as browser:
        for address, key, presses, pause in SCENES:
            page = opened(browser, server.url + address)
            for press in range(presses + 1):
                pictures.append(photograph(page))
                durations.append(max(pause, 1800) if press in (0, presses) else pause)
                page.keyboard.press(key)
            page.close()
    first, *rest = pictures
    path = Path(__file__).with_name("images") / "explorer.gif"
    first.save(path, save_all=True, append_images=rest, duration=durations, loop=0, optimize=True)


if __name__ == "__main__":
    main()
