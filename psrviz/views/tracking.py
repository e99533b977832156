"""The Tracking page: a PSR's prediction vector beside the belief, along one history."""

from functools import cache

import numpy as np

from psrviz.arrays import Floats
from psrviz.figures import bars, timeline
from psrviz.figures.domain import with_belief
from psrviz.figures.heatmap import Labels, Scale, heatmap
from psrviz.figures.parameters import parameters
from psrviz.figures.theme import BLUE, GREEN, PURPLES, Figure, restyled
from psrviz.player.scene import Content, Frame, Scene
from psrviz.player.text import Node, button, choice, paragraph, row, span, strong
from psrviz.systems.pomdp import Pomdp
from psrviz.systems.psr import Psr
from psrviz.systems.sequences import Seq
from psrviz.systems.system import System
from psrviz.systems.tracking import track
from psrviz.views.stepping import pictures
from psrviz.views.updates import updates
from psrviz.views.view import View
from psrviz.views.words import number, probability, vector

MOST_SHOWN = 120
"""States or tests in U(Q), and steps among the next observations."""

GRID = """
    "controls controls controls controls" auto
    "picture belief link prediction" 1.1fr
    "past past past next" 1fr / 1fr 1fr 1fr 1.55fr"""


def tracking_view(
    system: System,
    psr: Psr,
    history: Seq,
    test: Seq = (),
    title: str = "",
    opening: int | None = None,
) -> View:
    followed = track(system, psr, history)
    alphabet, failed_at = system.alphabet, followed.failed_at
    truth, predicted = (steps.reshape(len(steps), -1) for steps in followed.next_steps())
    gaps = np.abs(truth - predicted).max(axis=1)
    outcomes = system.outcomes(psr.tests).T
    products = followed.beliefs @ outcomes
    codes = [
        f"{name}: {alphabet.code(q, 16)}" for name, q in zip(psr.states, psr.tests, strict=True)
    ]
    has_belief = isinstance(system, Pomdp)
    state_name, letter = ("Belief b(h)", "b") if has_belief else ("Own state w(h)", "w")
    vector_name = title or "Prediction vector p(Q|h)"

    about = pictures(system)
    span_ = min(0, followed.beliefs.min()), max(1, followed.beliefs.max())
    belief_bars = bars.vector(system.states, followed.beliefs[0], GREEN, span=span_)
    psr_bars = bars.vector(codes, psr.start, BLUE, (f"{letter}(h) U(Q)", products[0]))
    likely = np.sort(np.argsort(-truth.max(axis=0), kind="stable")[:MOST_SHOWN])
    steps = [alphabet.code((alphabet.steps[i],)) for i in likely]
    labels = 30 if len(steps) <= 30 else min(30, len(system.actions))  # each action's first
    next_bars = bars.paired(steps, BLUE, "PSR", "belief" if has_belief else "system", labels)
    over_time = timeline.states_over_time(followed)
    difference = timeline.difference(gaps, followed.clipped, failed_at)
    fixed = {"× U(Q) =": _link(system, psr, outcomes), "About": about["About"]}
    weights, controls = cache(lambda step: parameters(psr, step)), _controls(system, history)
    asked = followed.beliefs @ system.outcome(test), followed.predictions @ psr.outcome(test)

    def caption(t: int) -> str:
        lately = f"{'…, ' * (t > 2)}{alphabet.spell(history[max(0, t - 2) : t])}"
        did = f"After {lately}" if t else "At the start"
        if failed_at is not None and t >= failed_at:
            step = history[failed_at - 1]
            chance = followed.beliefs[failed_at - 1] @ system.one_step[step]
            return (
                f"✕ The PSR has failed: it gave step {failed_at}, {alphabet.spell((step,))}, "
                f"probability 0 where the system gave it {probability(chance)}, and cannot go on."
            )
        how = "agree to within" if gaps[t] < 1e-8 else "differ by up to"
        own = "belief" if has_belief else "system's own state (it has no belief)"
        return (
            f"{did}, the prediction vector is {vector(followed.predictions[t])}"
            f"{' (it had to be clipped)' * bool(followed.clipped[t])}. On the next observation, "
            f"the PSR and the {own} {how} {number(max(gaps[t], 1e-16), 2)}."
        )

    def frame(t: int) -> Frame:
        belief = followed.beliefs[t]
        panels: dict[str, Content | None] = {
            **{k: with_belief(v, belief) for k, v in about.items() if isinstance(v, dict)},
            **fixed,
            state_name: bars.with_values(belief_bars, belief),
            vector_name: bars.with_values(psr_bars, followed.predictions[t], products[t]),
            "Over time": over_time | {"cursor": t},
            "Updates": updates(followed, t, letter),
            "Parameters": weights(history[t - 1] if t else alphabet.steps[0]),
            "Next observation": restyled(
                next_bars, {"y": predicted[t, likely]}, {"y": truth[t, likely]}
            ),
            "Difference": difference | {"cursor": t},
            "_controls": controls,
            "_asked": _asked(system, test, asked[0][t], asked[1][t]) if test else None,
        }
        return Frame(caption(t), panels, f"Step {t} of {len(history)}", {"time": t}, t // 10)

    areas = {
        "controls": ["_controls"],
        "picture": ["Map", "Graph", "About"],
        "belief": [state_name],
        "link": ["× U(Q) ="],
        "prediction": [vector_name],
        "past": ["Over time", "Updates", "Parameters"],
        "next": ["Next observation", "Difference"],
    }
    grid = GRID
    if test:
        grid, areas = f'"asked asked asked asked" auto {GRID}', {"asked": ["_asked"]} | areas
    frames = [frame(t) for t in range(len(history) + 1)]
    scene = Scene(
        f"track {system.digest}",
        grid,
        areas,
        frames,
        len(history) if opening is None else opening,
        alphabet.legend(),
        2,
    )
    return View.of(
        scene,
        states=system.size,
        rank=psr.size,
        core_tests="; ".join(map(alphabet.spell, psr.tests[:12])),
        belief=vector(followed.beliefs[-1]),
        prediction=vector(followed.predictions[-1]),
        probability=probability(asked[0][-1]),
        difference=number(np.nanmax(gaps), 2),
    )


def _link(system: System, psr: Psr, outcomes: Floats) -> Figure:
    states = system.states[:MOST_SHOWN]
    rows = Labels("state", [""] * len(states), states)
    names = [system.alphabet.spell(test) for test in psr.tests[:MOST_SHOWN]]
    columns = Labels(
        "core test", [f"{'q' * (psr.size < 8)}{j + 1}" for j in range(len(names))], names
    )
    scale = Scale(PURPLES, sentence="From {row}, the test {column} has probability {value}")
    drawn = heatmap(
        outcomes[:MOST_SHOWN, :MOST_SHOWN],
        rows,
        columns,
        scale,
        (bars.LABELLED, 12 if psr.size <= 12 else 6),
    )
    # Its rows line up with the belief's bars, so its labels go underneath.
    layout = drawn["layout"]
    layout["xaxis"] |= {"side": "bottom", "tickangle": 0}
    layout["margin"] = {"l": 2, "r": 2, "t": bars.TOP, "b": bars.BOTTOM}
    return drawn


def _asked(system: System, test: Seq, truth: float, predicted: float) -> Node:
    by_psr = "nothing" if np.isnan(predicted) else probability(predicted, 8)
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
            span("Act:", "needs-page"),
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
