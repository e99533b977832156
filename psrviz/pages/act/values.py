"""The value function and each action's region, over beliefs and over prediction vectors."""

import numpy as np

from psrviz.arrays import Floats
from psrviz.figures.theme import Figure
from psrviz.figures.values import value_line, value_points
from psrviz.pages.act.common import RETURNS, Chosen, downloads_of, facts_of, returns_table
from psrviz.pages.base.view import View
from psrviz.planning.episodes import visited
from psrviz.planning.pairing import Pairing
from psrviz.planning.plan import Plan
from psrviz.planning.policy import Policy
from psrviz.planning.search import converged_at
from psrviz.web.scene import Content, Frame, Scene

BELIEFS, VECTORS = "Value by belief", "Value by prediction"

LINE_POINTS = 401

LINE_BACKUPS, POINT_BACKUPS = 100, 8
"""A plan is backed up only where its agent goes, so it is backed up again at every state that is
drawn. On a line that is cheap, and goes on until it converges. In more dimensions it is not."""


def values_view(run: Plan, chosen: Chosen) -> View:
    system, belief_policy, policy = run.system, run.policies["belief"], chosen.policy(run)
    pairing = Pairing.of(policy, run.world)
    beliefs, states = visited(pairing)
    j, test = _widest_prediction(chosen, states)
    same = np.mean(belief_policy.act(beliefs) == pairing.actions[policy.act(states)])
    if system.size == 2:
        # The state whose belief rises with that prediction, so that the two panels run alike.
        rising = int(np.argmax((states[:, j] - states[:, j].mean()) @ beliefs))
        title = f"belief in {system.states[rising]}"
        left = _line(run, belief_policy, np.eye(2), rising, title)
        shape = "A belief is one number here, so the whole value function is a line."
    else:
        left = _points(run, belief_policy, beliefs, states[:, j], test)
        shape = f"A belief has {system.size} numbers, so each one visited is a point."
    whole_line = system.size == policy.model.size == chosen.psr.size == 2 and chosen.key != "given"
    reach = system.outcomes(chosen.psr.tests).T if whole_line else states
    right = _over_predictions(run, chosen, reach, j, test)
    share = "all" if same == 1 else f"{np.floor(100 * same):.0f}%"
    caption = (
        f"What each plan expects to earn, coloured by its action. {shape} The plan on "
        f"{chosen.name} acts as the belief's does at {share} of {len(states)} random steps."
    )
    return _view(run, chosen, caption, {BELIEFS: left, VECTORS: right}, "1fr 1fr")


def own_values_view(run: Plan, chosen: Chosen) -> View:
    """With no true model there is no belief, so only the PSR's own values are drawn."""
    _, states = visited(Pairing.of(chosen.policy(run), run.world))
    figure = _over_predictions(run, chosen, states, *_widest_prediction(chosen, states))
    caption = (
        f"What the plan expects to earn, coloured by its action, over the states of random walks "
        f"that {chosen.name} imagines. With no true model, these values are its own estimates."
    )
    return _view(
        run, chosen, caption, {VECTORS: figure, RETURNS: returns_table(run, chosen)}, "2fr 1fr"
    )


def _view(run: Plan, chosen: Chosen, caption: str, panels: dict[str, Content], widths: str) -> View:
    left, right = panels
    scene = Scene(
        f"values {run.system.name}",
        f'"left right" 1fr / {widths}',
        {"left": [left], "right": [right]},
        [Frame(caption, panels, "Values and actions")],
        source=chosen.described(run),
    )
    return View.of(scene, None, **facts_of(run)).offering(*downloads_of(run, chosen))


def _widest_prediction(chosen: Chosen, states: Floats) -> tuple[int, str]:
    """The core test whose prediction varies the most, and its title as an axis."""
    j = int(np.ptp(states[:, : chosen.psr.size], axis=0).round(9).argmax())
    return j, f"prediction of {chosen.psr.alphabet.spell(chosen.psr.tests[j])}"


def _over_predictions(run: Plan, chosen: Chosen, states: Floats, j: int, title: str) -> Figure:
    policy = chosen.policy(run)
    if policy.model.size == 2:
        return _line(run, policy, states, j, title)
    return _points(run, policy, states, states[:, j], title)


def _line(run: Plan, policy: Policy, states: Floats, j: int, title: str) -> Figure:
    """The values between the two states in which entry j is the least and the largest."""
    line = np.linspace(states[states[:, j].argmin()], states[states[:, j].argmax()], LINE_POINTS)
    policy = converged_at(policy, line, run.discount, LINE_BACKUPS)
    actions = Pairing.of(policy, run.world).actions[policy.act(line)]
    return value_line(line[:, j], policy.values(line), actions, run.system.actions, title)


def _points(run: Plan, policy: Policy, states: Floats, x: Floats, title: str) -> Figure:
    policy = converged_at(policy, states, run.discount, POINT_BACKUPS)
    actions = Pairing.of(policy, run.world).actions[policy.act(states)]
    return value_points(x, policy.values(states), actions, run.system.actions, title)
