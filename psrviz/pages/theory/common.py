"""What the demonstrations share."""

from collections.abc import Mapping, Sequence
from decimal import ROUND_UP, Context
from functools import partial

import numpy as np

from psrviz.discovery.analytical import Discovery
from psrviz.errors import InputError
from psrviz.figures.words import number
from psrviz.pages.base.view import Download, Place
from psrviz.pages.shared.downloads import MAX_CELLS, z_csv
from psrviz.pages.shared.pictures import key_of_codes
from psrviz.systems.psr import Psr
from psrviz.systems.sequences import Seq
from psrviz.systems.system import System
from psrviz.web.scene import Content, Frame, Scene

MAX_DIMENSION = 130
ROUNDING = 1e-9
"""Two predictions that differ by less are taken to agree."""

Slide = tuple[str, str, Mapping[str, Content]]
"""A heading, a caption and the panels."""


def exact_psr(run: Discovery) -> Psr:
    """The run's PSR, if it is complete and small enough to draw."""
    name = run.system.name
    if not (run.psr and run.complete):
        raise InputError(f"This chapter needs a complete PSR of {name}. {run.verdict}")
    if run.psr.size > MAX_DIMENSION:
        raise InputError(
            f"The dimension of {name}, {run.psr.size}, is past this chapter's limit of "
            f"{MAX_DIMENSION}."
        )
    return run.psr


def walk(system: System, seed: int, length: int) -> Seq:
    return system.walk(length, np.random.default_rng(seed))


def typed_test(system: System, text: str, limit: int) -> Seq:
    test = system.alphabet.parse(text)
    if len(test) > limit:
        raise InputError(f"A test of {len(test)} steps is past this chapter's limit of {limit}.")
    return test


def agreement(gap: float) -> str:
    """Completes "They …", given their largest difference."""
    bound = number(float(Context(1, ROUND_UP).create_decimal(repr(float(gap)))), 1)
    if gap > ROUNDING:
        return f"differ by up to {bound}, because rounding has grown"
    return f"agree to within {bound}" if gap else "agree to the last digit"


def scene(
    system: System,
    grid: str,
    areas: Mapping[str, Sequence[str]],
    slides: Sequence[Slide],
    opening: int = 0,
    speed: int = 1,
) -> Scene:
    frames = [
        Frame(caption, panels, heading, {"frame": i}, i)
        for i, (heading, caption, panels) in enumerate(slides)
    ]
    subject = f"{system.name} {list(areas)} {len(frames)}"
    key, source = key_of_codes(system), f"{system.name}; exact probabilities"
    return Scene(subject, grid, areas, frames, opening % len(frames), key, speed, source=source)


def matrix_download(system: System, histories: Sequence[Seq], tests: Sequence[Seq]) -> Download:
    return Download("This part of Z, as CSV", "-Z.csv", partial(_csv, system, histories, tests))


def _csv(system: System, histories: Sequence[Seq], tests: Sequence[Seq], _: Place) -> bytes:
    if len(histories) * len(tests) > MAX_CELLS:
        raise InputError(f"This part of Z is past the limit of {MAX_CELLS:,} cells.")
    return z_csv(system.alphabet, histories, tests, system.matrix(histories, tests))
