"""Tracking: a PSR beside the belief, along a history that the user makes."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from psrviz.discovery.analytical import Discovery, DiscoveryOptions
from psrviz.errors import InputError
from psrviz.learning.options import LearningOptions
from psrviz.learning.run import Learning
from psrviz.options import Options, choice, text, whole
from psrviz.pages.base.context import Context, is_light
from psrviz.pages.base.controls import bare_select, control
from psrviz.pages.base.page import MenuEntry, Message, Page, Request
from psrviz.pages.base.view import View
from psrviz.pages.discovery.page import REPAIRED, discovered
from psrviz.pages.learning.page import learned
from psrviz.pages.shared.downloads import psr_download
from psrviz.pages.shared.picked_core import CoreOptions, own_core
from psrviz.pages.tracking.scene import MAX_STEPS, check_length, tracking_view
from psrviz.pages.tracking.template import prepared_tracking
from psrviz.systems.psr import Psr
from psrviz.systems.sequences import Seq
from psrviz.systems.system import System
from psrviz.web.text import Node, button

WALK, LIGHT_STEPS = 200, 250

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

    @property
    def steps_seed(self) -> int:
        return self.seed if self.walk_seed is None else self.walk_seed


def history_of(system: System, options: TrackingOptions) -> Seq:
    """The typed history, and then the seeded walk."""
    typed = system.alphabet.parse(options.history)
    check_length(len(typed) + options.walk)
    return typed + system.walk(options.walk, np.random.default_rng(options.steps_seed), typed)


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
    light = is_light(system) and steps <= LIGHT_STEPS
    return context.compute("Tracking", _tracked, system, run, options, light=light)


def _tracked(system: System, run: Discovery | Learning, options: TrackingOptions) -> View:
    psr, title, label = _psr(run, options)
    history, test = history_of(system, options), system.alphabet.parse(options.test)
    view = tracking_view(system, psr, history, test, title).offering(psr_download(psr, label))
    if options.psr != "discovered" or not isinstance(run, Discovery):
        return view
    prepared = partial(prepared_tracking, system, psr, run.complete, options.query(), history)
    return replace(view, prepared=prepared)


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


def _respond(request: Request[TrackingOptions], message: Message) -> Message:
    """Actions and walks go on from the step on show. Undo takes one step off the end."""
    system, options = request.system, request.options
    history, walk = history_of(system, options), 0
    time = min(int(message["from"].get("time", 0)), len(history))
    if message["do"] == "undo":
        history = history[:-1]
        time = min(time, len(history))
    elif message["do"] == "walk":
        history, walk = history[:time], min(WALK, MAX_STEPS - time)
    else:
        check_length(time + 1)
        action, observation = int(message["action"]), message["observation"]
        if observation == "any":
            rng = np.random.default_rng([options.steps_seed, time, action])
            observation = system.observe(system.state_after(history[:time]), action, rng)
        history, time = (*history[:time], (action, int(observation))), time + 1
        system.state_after(history)  # refuses an impossible observation, and says why
    place = {"time": time, "play": 10} if walk else {"time": time}
    return {"set": {"history": system.alphabet.write(history), "walk": walk}, "place": place}


def _toolbar(request: Request[TrackingOptions]) -> list[Node | str]:
    options, sources = request.options, TrackingOptions.declared()["psr"]
    return [
        bare_select("psr", sources.label, sources.offered, options.psr),
        control(options, "history", {"set": {"walk": 0}, "place": {}}),
        "test",
        button(
            "New walk", {"set": {"walk_seed": options.steps_seed + 1, "walk": options.walk or WALK}}
        ),
    ]


TRACKING = Page(
    "track",
    "Tracking",
    TrackingOptions,
    _view,
    _toolbar,
    per_domain=("psr", "walk", "repair"),
    respond=_respond,
    undoable=("history", "walk", "walk_seed"),
)
ENTRY = MenuEntry(30, "Tracking", (TRACKING,))
