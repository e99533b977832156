"""What the demonstrations share."""

from collections.abc import Mapping, Sequence

import numpy as np

from psrviz.discovery.analytical import Discovery
from psrviz.errors import InputError
from psrviz.player.scene import Content, Frame, Scene
from psrviz.systems.psr import Psr
from psrviz.systems.sequences import Seq
from psrviz.systems.system import System
from psrviz.views.settings import Settings

MAX_DIMENSION = 130

Slide = tuple[str, str, Mapping[str, Content]]
"""A heading, a caption and the panels."""


def exact_psr(run: Discovery) -> Psr:
    if not (run.psr and run.complete):
        raise InputError(f"This needs an exact PSR of the domain. {run.verdict}")
    if run.psr.size > MAX_DIMENSION:
        raise InputError(
            f"The dimension, {run.psr.size}, is past this page's limit of {MAX_DIMENSION}."
        )
    return run.psr


def walk(system: System, settings: Settings, length: int) -> Seq:
    return system.walk(length, np.random.default_rng(settings.seed))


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
    return Scene(
        subject, grid, areas, frames, opening % len(frames), system.alphabet.legend(), speed
    )
