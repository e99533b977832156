"""The value function and each action's region, over beliefs and over prediction vectors."""

from collections.abc import Callable, Sequence

import numpy as np

from psrviz.arrays import Floats, Ints
from psrviz.figures.theme import Figure
from psrviz.figures.values import value_line, value_points
from psrviz.pages.act.common import Chosen, downloads_of, facts_of
from psrviz.pages.base.view import View
from psrviz.planning.episodes import visited
from psrviz.planning.evaluation import Agent
from psrviz.planning.run import Plan, world_for
from psrviz.web.scene import Frame, Scene

BELIEFS, VECTORS = "Value by belief", "Value by prediction"
LINE_POINTS = 401

Drawing = Callable[[Floats, Floats, Ints, Sequence[str], str], Figure]


def values_view(run: Plan, chosen: Chosen) -> View:
    system, belief_policy, policy = run.system, run.policies["belief"], chosen.policy(run)
    world = world_for(policy.model, run.world)
    agent, (beliefs, states) = Agent.of(policy, world), visited(world, policy)
    j = int(np.ptp(states[:, : chosen.psr.size], axis=0).round(9).argmax())
    test = f"prediction of {chosen.psr.alphabet.spell(chosen.psr.tests[j])}"
    same = np.mean(belief_policy.act(beliefs) == agent.actions[policy.act(states)])

    def over_beliefs(draw: Drawing, x: Floats, points: Floats, title: str) -> Figure:
        values, actions = belief_policy.values(points), belief_policy.act(points)
        return draw(x, values, actions, system.actions, title)

    if system.size == 2:
        # The state whose belief rises with that prediction, so that the two panels run alike.
        rising = int(np.argmax((states[:, j] - states[:, j].mean()) @ beliefs))
        line = np.linspace(np.eye(2)[1 - rising], np.eye(2)[rising], LINE_POINTS)
        left = over_beliefs(value_line, line[:, rising], line, f"belief in {system.states[rising]}")
        shape = "A belief is one number here, so the whole value function is a line."
    else:
        left = over_beliefs(value_points, states[:, j], beliefs, test)
        shape = f"A belief has {system.size} numbers, so each one visited is a point."
    draw, points = value_points, states
    if policy.model.size == 2:
        whole_line = system.size == 2 and chosen.key != "given"
        corners = system.outcomes(chosen.psr.tests).T if whole_line else states
        low, high = corners[corners[:, j].argmin()], corners[corners[:, j].argmax()]
        draw, points = value_line, np.linspace(low, high, LINE_POINTS)
    actions = agent.actions[policy.act(points)]
    right = draw(points[:, j], policy.values(points), actions, system.actions, test)
    share = "all" if same == 1 else f"{np.floor(100 * same):.0f}%"
    caption = (
        f"What each plan expects to earn, coloured by its action. {shape} The plan on "
        f"{chosen.name} acts as the belief's does at {share} of {len(states)} random steps."
    )
    scene = Scene(
        f"values {system.name}",
        '"beliefs vectors" 1fr / 1fr 1fr',
        {"beliefs": [BELIEFS], "vectors": [VECTORS]},
        [Frame(caption, {BELIEFS: left, VECTORS: right}, "Values and actions")],
        source=chosen.described(run),
    )
    return View.of(scene, None, **facts_of(run)).offering(*downloads_of(run, chosen))
