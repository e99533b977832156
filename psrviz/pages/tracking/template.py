"""What a browser needs to build Tracking's frames with no Python. tracking.js does the rest."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from psrviz.figures.parameters import parameters
from psrviz.pages.shared.pictures import graphs_by_action
from psrviz.pages.tracking.panels import TrackingPanels, forecast_bars
from psrviz.pages.tracking.scene import VECTOR, tracking_scene
from psrviz.systems.pomdp import Pomdp
from psrviz.systems.psr import Psr
from psrviz.systems.sequences import Seq
from psrviz.systems.system import System
from psrviz.systems.tracking import track

MOST_NUMBERS = 300_000
"""In a system's operators."""

SAMPLE_STEPS = 200
"""Of a walk that sets the extent of the axes."""


def prepared_tracking(
    system: System, psr: Psr, is_exact: bool, query: Mapping[str, str], history: Seq
) -> dict[str, object]:
    """The operators, and a scene of one frame as a template. Nothing, for a large system.

    `is_exact` lets the browser put any difference between the two models down to rounding.
    `history` is the one that Python makes of `query`, whose random walk the browser cannot repeat.
    """
    alphabet = system.alphabet
    if len(alphabet.steps) * system.size**2 > MOST_NUMBERS:
        return {}
    sample = system.walk(SAMPLE_STEPS, np.random.default_rng(0))
    panels = TrackingPanels(track(system, psr, sample), VECTOR)
    scene, reachable = tracking_scene(panels), panels.reachable
    return {
        "module": "tracking.js",
        "live": ["history", "walk", "walk_seed", "test"],
        "known": {"query": dict(query), "history": alphabet.write(history)},
        "scene": replace(scene, frames=scene.frames[:1]),
        "stateName": panels.state_name,
        "vectorName": VECTOR,
        "hasBelief": isinstance(system, Pomdp),
        "isExact": is_exact,
        "alphabet": {
            "actions": alphabet.actions,
            "observations": alphabet.observations,
            "written": [alphabet.write((step,)) for step in alphabet.steps],
            "spelled": [alphabet.spell((step,)) for step in alphabet.steps],
            "codes": [alphabet.code((step,)) for step in alphabet.steps],
        },
        "system": _operators(system),
        "psr": _operators(psr),
        "outcomes": reachable.outcomes.tolist(),
        "planes": [plane.matrix.tolist() for plane in reachable.planes],
        "twins": reachable.twins.tolist(),
        "likelySteps": panels.likely_steps.tolist(),
        "graphs": graphs_by_action(system) if isinstance(system, Pomdp) else [],
        "forecasts": [forecast_bars(system, action) for action in range(len(system.actions))],
        "parameters": [parameters(psr, step) for step in alphabet.steps],
    }


def _operators(model: System) -> dict[str, object]:
    """As lists, since arrays are packed in single precision."""
    steps, identity = model.alphabet.steps, np.eye(model.size)
    return {
        "start": model.start.tolist(),
        "operators": [(identity @ model.operators[step]).tolist() for step in steps],
        "oneStep": [model.one_step[step].tolist() for step in steps],
        "floor": model.floor,
    }
