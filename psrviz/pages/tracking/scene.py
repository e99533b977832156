"""Tracking's layout and buttons, and the data from which the browser builds its frames."""

from dataclasses import replace

import numpy as np

from psrviz.errors import InputError
from psrviz.figures import timeline
from psrviz.figures.transitions import MOST_STATES
from psrviz.figures.words import is_probability, number, probability, vector
from psrviz.pages.base.view import View
from psrviz.pages.shared.pictures import key_of_codes
from psrviz.pages.tracking.models import fits_browser, model_data, track_data
from psrviz.pages.tracking.panels import LINK, TrackingPanels
from psrviz.systems.pomdp import Pomdp
from psrviz.systems.psr import Psr
from psrviz.systems.sequences import Seq
from psrviz.systems.system import System
from psrviz.systems.tracking import track
from psrviz.web.scene import Frame, Live, Scene
from psrviz.web.text import Node, button, choice, row, span

VECTOR = "Prediction vector p(Q|h)"

LIVE = {"history": "", "test": "", "walk": "0", "walk_seed": ""}
"""The options that the browser changes by itself, with their defaults."""

GRID = """
    "controls controls controls controls" auto
    "picture belief link prediction" 1fr
    "past past past next" 1fr / 1.5fr 0.9fr 1fr 1.45fr"""
TALL_GRID = """
    "controls controls controls controls" auto
    "picture belief link prediction" 1fr
    "picture past past next" 1fr / 1.5fr 0.95fr 1.2fr 1.25fr"""
"""For a graph with many states, which stand in one column."""

ALONE_GRID = '"controls controls" auto "prediction next" 1fr / 1fr 1fr'
"""For a PSR with no true system to compare it with."""

MAX_STEPS = 1_200
"""The longest history that can be played."""


def check_length(steps: int) -> None:
    """Refuse a history that is too long to play."""
    if steps > MAX_STEPS:
        raise InputError(f"A history can have at most {MAX_STEPS:,} steps.")


def tracking_view(
    system: System, psr: Psr, title: str = "", history: Seq = (), test: Seq = ()
) -> View:
    """`title` names the prediction vector, if the PSR is not AD's.

    The history and the test are used only for a system that is too large for the browser to follow.
    """
    panels = TrackingPanels(system, psr, title or VECTOR)
    areas = {
        "asked": ["_asked"],
        "controls": ["_controls"],
        "picture": ["Map", "Graph", "Model", "About"],
        "belief": [panels.state_name],
        "link": [LINK],
        "prediction": [panels.vector_name],
        "past": ["Geometry", "Over time", "Updates", "Parameters"],
        "next": ["Next observation", "Difference"],
        "forecast": ["Forecast"],  # not in the grid: it is for a lesson, before any PSR is met
    }
    method = "a learned PSR" if psr.clipped else "the PSR from AD"
    is_tall = isinstance(system, Pomdp) and not system.map and 3 < system.size <= MOST_STATES
    scene = Scene(
        f"track {system.digest}",
        (TALL_GRID if is_tall else GRID) if panels.truth else ALONE_GRID,
        areas,
        [Frame("", panels.at_start() | {"_controls": _controls(system)})],
        footnote=key_of_codes(system),
        speed=2,
        source=f"{system.name} · {title or method}",
        live=_live(panels, history, test),
    )
    return View.of(scene)


def with_history(view: View, length: int, facts: dict[str, object]) -> View:
    """Add a history's times and facts to the view, so that links and lessons can be checked."""
    times = {"time": set(map(str, range(length + 1)))}
    return replace(view, places=view.places | times, facts=facts)


def tracking_facts(system: System, psr: Psr, history: Seq, test: Seq) -> dict[str, object]:
    """The numbers that a lesson's card can quote. An impossible history is refused."""
    followed = track(system, psr, history)
    last, (truth, predicted) = followed.predictions[-1], followed.next_steps()
    is_valid = followed.rounded_at is None and is_probability(last)
    gaps = np.abs(truth - predicted)[: followed.rounded_at]
    return {
        "states": system.size,
        "rank": psr.size,
        "core_tests": "; ".join(map(system.alphabet.spell, psr.tests[:12])),
        "belief": vector(followed.beliefs[-1]),
        "prediction": vector(last) if is_valid else "not valid",
        "probability": probability(followed.beliefs[-1] @ system.outcome(test)),
        "difference": number(np.nanmax(gaps, initial=0), 2),
    }


def _live(panels: TrackingPanels, history: Seq, test: Seq) -> Live:
    """The data is a `TrackingData` of web/live/tracking/types.d.ts."""
    system, psr, reachable = panels.system, panels.psr, panels.reachable
    is_small = fits_browser(system)
    forecast_actions = range(len(system.actions)) if is_small else [a for a, _ in test[:1]]
    data = {
        "grammar": system.alphabet.grammar(),
        "system": model_data(system, is_small),
        "psr": model_data(psr, is_small),
        "track": None if is_small else track_data(track(system, psr, history), test),
        "truth": panels.truth,
        "maxSteps": MAX_STEPS,
        "stateName": panels.state_name,
        "vectorName": panels.vector_name,
        "outcomes": reachable.outcomes,
        "planes": [plane.matrix for plane in reachable.planes],
        "twins": list(reachable.twins),
        "likelySteps": panels.likely_steps.tolist(),
        "graphs": panels.graphs,
        "forecasts": {str(action): panels.forecast(action) for action in forecast_actions},
        "parameters": panels.parameters(history),
        # One has an axis for differences as small as rounding, and the other for real ones.
        "differences": [timeline.difference(np.full(1, gap), np.ones(1) > 0, 0) for gap in (0, 1)],
    }
    return Live("tracking", LIVE if is_small else {}, data)


def _controls(system: System) -> Node:
    if sum(len(action) + 4 for action in system.actions) <= 56:
        acting = [
            span("Act:"),
            *(
                button(action, {"do": "act", "action": a}, "primary")
                for a, action in enumerate(system.actions)
            ),
        ]
    else:
        actions = {str(a): action for a, action in enumerate(system.actions)}
        acting = [
            choice("action", "Action", actions),
            button("Act", {"do": "act"}, "primary"),
        ]
    forced = {str(o): f"force {name}" for o, name in enumerate(system.observations)}
    return row(
        *acting,
        choice("observation", "and see", {"any": "what the system answers"} | forced),
        button("Undo", {"do": "undo"}),
        button("Redo", {"do": "redo"}),
        button("Random walk", {"do": "walk"}),
        button("Start again", {"set": {"history": "", "walk": 0}, "place": {"time": 0}}),
    )
