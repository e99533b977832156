"""A frame for each time of a history, with its caption and the buttons that act."""

from dataclasses import replace

import numpy as np

from psrviz.errors import InputError
from psrviz.figures.transitions import MOST_STATES
from psrviz.figures.words import after, is_probability, number, probability, vector
from psrviz.pages.base.view import View
from psrviz.pages.shared.pictures import key_of_codes
from psrviz.pages.tracking.panels import LINK, TrackingPanels
from psrviz.systems.pomdp import Pomdp
from psrviz.systems.psr import Psr
from psrviz.systems.sequences import Seq
from psrviz.systems.system import System
from psrviz.systems.tracking import Track, track
from psrviz.web.scene import Frame, Scene
from psrviz.web.text import Node, button, choice, paragraph, row, span, strong

VECTOR = "Prediction vector p(Q|h)"

AGREEING = 1e-8
"""Two probabilities this close differ by rounding alone."""

GRID = """
    "controls controls controls controls" auto
    "picture belief link prediction" 1fr
    "past past past next" 1fr / 1.5fr 0.9fr 1fr 1.45fr"""
TALL_GRID = """
    "controls controls controls controls" auto
    "picture belief link prediction" 1fr
    "picture past past next" 1fr / 1.5fr 0.95fr 1.2fr 1.25fr"""
"""For a graph with many states, which stand in one column."""

MAX_STEPS = 1_200
"""The longest history that can be played."""


def check_length(steps: int) -> None:
    """Refuse a history that is too long to play."""
    if steps > MAX_STEPS:
        raise InputError(f"A history can have at most {MAX_STEPS:,} steps.")


def tracking_view(
    system: System,
    psr: Psr,
    history: Seq,
    test: Seq = (),
    title: str = "",
    opening: int | None = None,
) -> View:
    """Follow a history. `title` names the prediction vector, if the PSR is not AD's."""
    followed = _without_rounding_errors(track(system, psr, history))
    panels = TrackingPanels(followed, title or VECTOR, test)
    last = followed.predictions[-1]
    return View.of(
        tracking_scene(panels, opening),
        states=system.size,
        rank=psr.size,
        core_tests="; ".join(map(system.alphabet.spell, psr.tests[:12])),
        belief=vector(followed.beliefs[-1]),
        prediction=vector(last) if is_probability(last) else "not valid",
        probability=probability(followed.probabilities(test)[0][-1]),
        difference=number(np.nanmax(panels.gaps, initial=0), 2),
    )


def tracking_scene(panels: TrackingPanels, opening: int | None = None) -> Scene:
    """A frame for each time. By default it opens at the last."""
    followed, test = panels.followed, panels.test
    system, history = followed.system, followed.history
    method = "the PSR from AD" if panels.vector_name == VECTOR else panels.vector_name
    truth, predicted, outside = followed.probabilities(test)
    controls = _controls(system, history)

    def frame(t: int) -> Frame:
        asked = _asked(system, test, truth[t], predicted[t], outside[t]) if test else None
        on_test = (np.inf if outside[t] else abs(truth[t] - predicted[t])) if test else 0
        return Frame(
            _caption(followed, t, panels.gaps[t], on_test),
            {**panels.at(t), "_controls": controls, "_asked": asked},
            f"Step {t} of {len(history)}",
            {"time": t},
            t // 10,
            brief=after(system.alphabet, history[max(0, t - 3) : t]),
        )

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
    is_tall = isinstance(system, Pomdp) and not system.map and 3 < system.size <= MOST_STATES
    grid = TALL_GRID if is_tall else GRID
    return Scene(
        f"track {system.digest}",
        f'"asked asked asked asked" auto {grid}' if test else grid,
        areas,
        [frame(t) for t in range(len(history) + 1)],
        len(history) if opening is None else opening,
        key_of_codes(system),
        speed=2,
        source=f"{system.name} · {method}",
    )


def _without_rounding_errors(followed: Track) -> Track:
    """The track with no prediction vectors from the time that rounding has taken over."""
    if followed.rounded_at is None:
        return followed
    predictions = followed.predictions.copy()
    predictions[followed.rounded_at :] = np.nan
    return replace(followed, predictions=predictions)


def _caption(followed: Track, t: int, gap: float, on_test: float) -> str:
    """`gap` is the largest difference on the next observation, and `on_test` that on the test."""
    system, history, prediction = followed.system, followed.history, followed.predictions[t]
    if followed.rounded_at is not None and t >= followed.rounded_at:
        return (
            f"✕ Rounding has taken over, from step {followed.rounded_at} on. The PSR's update has "
            "magnified its rounding errors so far that its numbers mean nothing, and none is shown."
        )
    if (failed_at := followed.failed_at) is not None and t >= failed_at:
        step = history[failed_at - 1]
        chance = followed.beliefs[failed_at - 1] @ system.one_step[step]
        return (
            f"✕ The PSR has failed: it took step {failed_at}, {system.alphabet.spell((step,))}, to "
            f"be impossible, where the system gave it {probability(chance)}, and cannot go on."
        )
    when = after(system.alphabet, history[:t])
    clipped = " (it had to be clipped)" if followed.clipped[t] else ""
    state = f"is {vector(prediction)}{clipped}"
    if not is_probability(prediction):
        state = "has left the range of probabilities, so this PSR is wrong"
    own = "belief" if isinstance(system, Pomdp) else "system's own state (it has no belief)"
    if gap >= AGREEING:
        finding = f"differ by up to {number(gap, 2)}"
    elif on_test >= AGREEING or not is_probability(prediction):
        finding = "still match, but not on every test"
    else:
        finding = f"agree to within {number(10 ** np.ceil(np.log10(max(gap, 1e-15))))}"
    fractions = ""
    if followed.exact_from is not None and t >= followed.exact_from:
        fractions = (
            f" Rounding would take over at step {followed.exact_from}, so it uses fractions."
        )
    return (
        f"{when}, the prediction vector {state}. On the next observation, the PSR and the {own} "
        f"{finding}.{fractions}"
    )


def _asked(system: System, test: Seq, truth: float, predicted: float, outside: bool) -> Node:
    by_psr = "no valid probability" if outside else probability(predicted, 8)
    return paragraph(
        f"P({system.alphabet.spell(test)} | h) = ",
        strong(probability(truth, 8), "system"),
        span(" by the system, and "),
        strong(by_psr, "psr"),
        span(" by the PSR."),
    )


def _controls(system: System, history: Seq) -> Node:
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
        last = str(history[-1][0]) if history else ""
        acting = [
            choice("action", "Action", actions, last),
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
