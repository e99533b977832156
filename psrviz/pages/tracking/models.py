"""The system and the PSR as plain numbers, for the browser to follow (see web/live/tracking)."""

from fractions import Fraction
from math import lcm
from typing import Any

import numpy as np

from psrviz.discovery.exact_psr import ExactUpdates
from psrviz.systems.function import FunctionSystem
from psrviz.systems.psr import Psr
from psrviz.systems.sequences import Seq
from psrviz.systems.system import System
from psrviz.systems.tracking import Track

MAX_OPERATOR_ENTRIES = 300_000
"""The most entries in a system's operators that are sent, which keeps a scene under 3 MB.

Python follows a larger system itself, and sends only the states along one history.
"""

NUMERATORS = 6
"""How many entries of p(Q|h) M_ao are sent for a large system. A formula prints no more."""


def fits_browser(system: System) -> bool:
    """Whether the operators are small enough to send, so that a step needs no server."""
    is_small = len(system.alphabet.steps) * system.size**2 <= MAX_OPERATOR_ENTRIES
    return is_small and not isinstance(system, FunctionSystem)


def model_data(model: System, with_operators: bool) -> dict[str, Any]:
    """A `Model` of tracking/types.d.ts. Lists keep the double precision that arrays would lose."""
    steps, identity = model.alphabet.steps, np.eye(model.size)
    one_step = model.one_step.reshape(len(steps), model.size)
    data: dict[str, Any] = {
        "start": model.start.tolist(),
        "floor": model.floor,
        "clipped": isinstance(model, Psr) and model.clipped,
        "oneStep": one_step.tolist() if with_operators else one_step,
    }
    if with_operators:
        data["operators"] = [(identity @ model.operators[step]).tolist() for step in steps]
    if with_operators and isinstance(model, Psr) and not model.clipped:
        scale = model.error_scale
        data["errorScale"] = {"inverse": scale.inverse.tolist(), "largest": scale.largest.tolist()}
        data["exact"] = _exact_data(model)
    return data


def track_data(followed: Track, test: Seq) -> dict[str, Any]:
    """A `Track` of tracking/types.d.ts: what track.js works out itself for a small system."""
    psr, history, width = followed.psr, followed.history, len(followed.system.observations)
    predictions = followed.predictions.copy()
    if followed.rounded_at is not None:
        predictions[followed.rounded_at :] = np.nan
    truth, predicted = followed.system.next_step(followed.beliefs), psr.next_step(predictions)
    has_ended = [False, *(seen in psr.alphabet.terminal for _, seen in history)]
    befores = np.where(np.array(has_ended)[:, None], psr.start, predictions)
    numerators = [p @ psr.operators[step] for p, step in zip(befores, history, strict=False)]
    asked = np.ones((2, len(predictions)))
    if test:
        asked[:] = followed.beliefs @ followed.system.outcome(test), predictions @ psr.outcome(test)
    return {
        "history": [action * width + observation for action, observation in history],
        "test": [action * width + observation for action, observation in test],
        # No panel shows more than six decimals, and short numbers compress well.
        "beliefs": followed.beliefs.round(6) + 0.0,
        "predictions": predictions.round(6) + 0.0,
        "numerators": [each[:NUMERATORS].round(6).tolist() for each in numerators],
        "gaps": np.abs(truth - predicted).max(axis=(1, 2)).tolist(),
        "asked": asked.T.tolist(),
        "clipped": followed.clipped.tolist(),
        "roundedAt": followed.rounded_at,
        "failedAt": followed.failed_at,
        "exactFrom": followed.exact_from,
    }


def _exact_data(psr: Psr) -> dict[str, Any] | None:
    """The factors of each M_ao in whole numbers. They are far shorter than its own fractions."""
    twin = psr.exact_twin
    if not twin or not isinstance(updates := twin.operators, ExactUpdates):
        return None
    return {
        "start": _over_one_denominator(twin.start[None]),
        "toWeights": _over_one_denominator(updates.to_weights),
        "outcomes": _over_one_denominator(updates.outcomes),
        "operators": [
            _over_one_denominator(updates.system.operators[step]) for step in psr.alphabet.steps
        ],
    }


def _over_one_denominator(matrix: Any) -> dict[str, Any]:
    """A matrix of fractions, with its whole numbers as text, since JSON's are too short."""
    common = lcm(*(Fraction(entry).denominator for entry in matrix.flat if entry))
    rows = [[str(int(entry * common)) if entry else "0" for entry in row] for row in matrix]
    return {"numerators": rows, "denominator": str(common)}
