"""Tracking's layout and buttons, and the data from which the browser builds its frames."""

from dataclasses import replace

import numpy as np

from psrviz.errors import InputError
from psrviz.figures import timeline
from psrviz.figures.words import is_probability, number, probability, vector
from psrviz.pages.base.view import View
from psrviz.pages.shared.pictures import WORLD, key_of_codes
from psrviz.pages.tracking.models import fits_browser, model_data, track_data
from psrviz.pages.tracking.panels import GEOMETRY, LINK, SO_FAR, TrackingPanels
from psrviz.systems.function import FunctionSystem
from psrviz.systems.psr import Psr
from psrviz.systems.sequences import Seq
from psrviz.systems.system import System
from psrviz.systems.tracking import track
from psrviz.web.scene import Folded, Frame, Live, Scene
from psrviz.web.text import Node, button, choice, chooser, row, span

VECTOR = "Prediction vector p(Q|h)"

LIVE = {"history": "", "test": "", "walk": "0", "walk_seed": ""}
"""The options that the browser changes by itself, with their defaults."""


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
    is_fixed = isinstance(system, FunctionSystem)  # a browser cannot ask it about another history
    start = panels.at_start() | {"_controls": _controls(system) if not is_fixed else None}
    shapes = [GEOMETRY, SO_FAR, "Over time", "Updates", "Parameters"]
    areas = {
        "asked": ["_asked"],
        "controls": ["_controls"],
        "picture": [WORLD, "Map", "Graph", "Model", "About"],
        "belief": [panels.state_name],
        "link": [LINK],
        "prediction": [panels.vector_name],
        # A projection that hides most of the variance is not the first thing on offer.
        "past": shapes if panels.geometry.is_faithful else [*shapes[2:], *shapes[:2]],
        "next": ["Next observation", "Difference"],
        "forecast": ["Forecast"],  # not in the grid: it is for a lesson, before any PSR is met
    }
    method = "a learned PSR" if psr.clipped else "the PSR from AD"
    grid, folded = _layouts(panels)
    scene = Scene(
        f"track {system.digest}",
        grid,
        areas,
        [Frame("", start)],
        footnote=key_of_codes(system),
        speed=2,
        source=f"{system.name} · {title or method}",
        live=_live(panels, history, test),
        folded=folded,
    )
    return View.of(scene)


def _layouts(panels: TrackingPanels) -> tuple[str, Folded]:
    """The world, the belief and the prediction vector come first. The rest is a click away."""
    has_world = panels.truth == "belief"

    def grid(**widths: float) -> str:
        shown = {area: width for area, width in widths.items() if has_world or area != "picture"}
        rows = f'"{" controls" * len(shown)}" auto "{" ".join(shown)}" 1fr'
        return f"{rows} / {' '.join(f'{width}fr' for width in shown.values())}"

    if not panels.truth:
        return grid(prediction=1, next=1), Folded("Predictions", {"past": grid(past=1)})
    grids = {
        "past next": grid(past=2, next=1),
        "past": grid(picture=1, past=2.6),
        "next": grid(picture=1, next=1.6),
        "link": grid(belief=0.9, link=1.2, prediction=1.3),
    }
    home = f"{'Belief' if has_world else 'State'} and predictions"
    return grid(picture=1.45, belief=0.85, prediction=1.25), Folded(home, grids)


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
    system, psr, geometry = panels.system, panels.psr, panels.geometry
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
        "outcomes": geometry.outcomes if geometry.system is system else None,
        "planes": [plane.matrix for plane in geometry.planes],
        "growth": geometry.growth,
        "twins": list(geometry.twins),
        "truthControl": row(
            chooser("truth", "True state", ("hidden", "revealed"), 1),
            span("Green is the belief.", "system"),
        ),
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
