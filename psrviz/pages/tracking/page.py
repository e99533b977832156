"""Tracking: a PSR beside the belief, along a history that the user makes."""

from dataclasses import dataclass, replace

import numpy as np

from psrviz.discovery.analytical import Discovery, DiscoveryOptions
from psrviz.errors import InputError
from psrviz.learning.options import LearningOptions
from psrviz.learning.run import Learning
from psrviz.options import Options, choice, text, whole
from psrviz.pages.base.context import Context, is_light
from psrviz.pages.base.controls import bare_select, control
from psrviz.pages.base.page import MenuEntry, Page, Request
from psrviz.pages.base.view import View
from psrviz.pages.discovery.page import REPAIRED, discovered
from psrviz.pages.learning.page import learned
from psrviz.pages.shared.downloads import psr_download
from psrviz.pages.shared.picked_core import CoreOptions, own_core
from psrviz.pages.tracking.models import fits_browser
from psrviz.pages.tracking.scene import (
    LIVE,
    MAX_STEPS,
    check_length,
    tracking_facts,
    tracking_view,
    with_history,
)
from psrviz.systems.psr import Psr
from psrviz.systems.sequences import Seq
from psrviz.systems.system import System
from psrviz.systems.tracking import random_steps
from psrviz.web.text import Node, button

LIGHT_STEPS = 250
"""A history of up to this many steps is followed too quickly to need a worker."""

SOURCES: dict[str, type[Options]] = {
    "discovered": DiscoveryOptions,
    "learned": LearningOptions,
    "own": CoreOptions,
}
"""The PSRs that can be tracked, and the options that shape each."""


@dataclass(frozen=True)
class TrackingOptions(CoreOptions, LearningOptions, DiscoveryOptions):
    psr: str = choice(
        "discovered",
        {"discovered": "PSR: discovered", "learned": "PSR: learned", "own": "PSR: your core"},
        "Which PSR",
        "The PSR to follow.",
    )
    history: str = text("Type a history: a o a o", "Actions and observations in turn.")
    test: str = text("Ask for a test: a o a o", "A test to predict at every step.")
    walk: int = whole(0, 0, MAX_STEPS, "Random steps", "Steps at random, after the history.")
    walk_seed: int | None = whole(
        None, 0, np.inf, "Seed of the walk", "Fixes the walk alone. By default, the seed does."
    )

    def applies(self, name: str) -> bool:
        for source, kind in SOURCES.items():
            if name in kind.declared() and name != "seed":
                return self.psr == source and self.part(kind).applies(name)
        return True

    def without_history(self) -> "TrackingOptions":
        """Only the options that shape the PSR."""
        seed = self.seed if self.psr == "learned" else 0
        return replace(self, history="", test="", walk=0, walk_seed=None, seed=seed)

    @property
    def steps_seed(self) -> int:
        return self.seed if self.walk_seed is None else self.walk_seed


def history_of(system: System, options: TrackingOptions) -> Seq:
    """The typed history, and then the seeded walk."""
    typed = system.alphabet.parse(options.history)
    check_length(len(typed) + options.walk)
    return typed + random_steps(
        system, options.walk, np.random.default_rng(options.steps_seed), typed
    )


def _view(request: Request[TrackingOptions], context: Context) -> View:
    system, options = request.system, request.options
    steps = len(system.alphabet.parse(options.history)) + options.walk
    check_length(steps)
    run: Discovery | Learning
    if options.psr == "learned":
        run = learned(system, options.part(LearningOptions), context)
    else:
        chosen = REPAIRED if options.psr == "own" else options.part(DiscoveryOptions)
        run = discovered(system, chosen, context)
    # A small system's view is the same for every history, so one copy serves all its users.
    shaping = options.without_history() if fits_browser(system) else options
    light = is_light(system) and steps <= LIGHT_STEPS
    view = context.compute("Drawing", _drawn, system, run, shaping, light=light)
    return with_history(
        view, steps, context.compute("Tracking", _facts, system, run, options, light=light)
    )


def _drawn(system: System, run: Discovery | Learning, options: TrackingOptions) -> View:
    psr, title, label = _psr(run, options)
    history, test = history_of(system, options), system.alphabet.parse(options.test)
    return tracking_view(system, psr, title, history, test).offering(psr_download(psr, label))


def _facts(
    system: System, run: Discovery | Learning, options: TrackingOptions
) -> dict[str, object]:
    history, test = history_of(system, options), system.alphabet.parse(options.test)
    return tracking_facts(system, _psr(run, options)[0], history, test)


def _psr(run: Discovery | Learning, options: TrackingOptions) -> tuple[Psr, str, str]:
    """The PSR to track, the title of its panel, and the name of its download."""
    if isinstance(run, Learning):
        if not run.psr:
            raise InputError(f"There is no learned PSR to track. {run.stopped}")
        return run.psr, f"Learned by {run.options.describe()}", "The learned PSR"
    if options.psr == "own":
        psr = own_core(run, options.tests, options.histories).psr()
        return psr, "Your core's predictions", "Your core's PSR"
    if not run.psr:
        raise InputError(f"There is no PSR to track; see the Discovery page. {run.verdict}")
    return run.psr, "", "The discovered PSR"


def _toolbar(request: Request[TrackingOptions]) -> list[Node | str]:
    options, sources = request.options, TrackingOptions.declared()["psr"]
    controls: list[Node | str] = [
        bare_select("psr", sources.label, sources.offered, options.psr),
        control(options, "history", {"set": {"walk": 0}, "place": {}}),
        "test",
        button("New walk", {"do": "new walk"}),
        # This message keeps the walk, which otherwise follows the seed too.
        control(options, "seed", {"do": "keep walk"}) if options.psr == "learned" else "",
    ]
    return [each for each in controls if each]


TRACKING = Page(
    "track",
    "Tracking",
    TrackingOptions,
    _view,
    _toolbar,
    per_domain=("psr", "walk", "repair"),
    live=tuple(LIVE),
    undoable=("history", "walk", "walk_seed"),
)
ENTRY = MenuEntry(30, "Tracking", (TRACKING,))
