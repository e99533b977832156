"""Record the README's animation from the real app: python -m docs.animate"""

import io
from pathlib import Path

from PIL import Image

from benchmarks.harness import chromium, explorer, opened

SCENES = (
    # An address, how many steps to take from it, and milliseconds for each.
    ("/?domain=float-reset&iteration=1", 18, 550),
    ("/track?domain=cheese&walk=40&seed=3&time=0", 14, 450),
)


def main() -> None:
    pictures, durations = [], []
    with explorer() as server, chromium() as browser:
        for address, steps, pause in SCENES:
            page = opened(browser, server.url + address)
            for step in range(steps + 1):
                page.wait_for_timeout(500)
                picture = Image.open(io.BytesIO(page.screenshot())).convert("RGB")
                pictures.append(picture.quantize(128, Image.Quantize.FASTOCTREE))
                durations.append(pause * (4 if step in (0, steps) else 1))
                page.keyboard.press("ArrowRight")
    first, *rest = pictures
    path = Path(__file__).with_name("explorer.gif")
    first.save(path, save_all=True, append_images=rest, duration=durations, loop=0, optimize=True)


if __name__ == "__main__":
    main()
