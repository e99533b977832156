"""Two agents in the same world under the same seed: one keeps a belief, the other a PSR's state."""

import numpy as np

from psrviz.figures import bars, domain
from psrviz.figures.acting import earnings, with_agent
from psrviz.figures.heatmap import Labels
from psrviz.figures.theme import BLUE, ORANGE, Figure, restyled
from psrviz.pages.act.common import (
    RETURNS,
    Chosen,
    downloads_of,
    facts_of,
    returns_table,
    verdict_panels,
    written,
)
from psrviz.pages.base.view import View
from psrviz.planning.episodes import Episode, action_values, episode, first_parting, imagined
from psrviz.planning.observed import observed_rewards
from psrviz.planning.run import Plan, world_for
from psrviz.systems.pomdp import Pomdp
from psrviz.systems.sequences import Alphabet
from psrviz.web.scene import Content, Frame, Scene

STEPS = 40
LONGEST_NAME = 48
"""Of a core test, in the wide panel of an agent that is alone. Past it, codes are used."""
BELIEF, PSR, STATE, EARNED = "Belief agent", "PSR agent", "The PSR agent's state", "Reward so far"
KEY = "An outline marks the true state, and shading the belief."


def agents_view(run: Plan, chosen: Chosen, seed: int) -> View:
    system, policy = run.system, chosen.policy(run)
    assert isinstance(system, Pomdp)
    world = world_for(policy.model, run.world)
    first = episode(run.world, run.policies["belief"], STEPS + 1, seed)
    second = episode(world, policy, STEPS + 1, seed)
    parting = first_parting(first, second)
    picture = domain.maze(system) if system.map else domain.graph(system)
    earned = earnings({"belief": first.rewards, "PSR": second.rewards}, parting)
    verdict, states = verdict_panels(run), _states(run, chosen, second)
    fixed: dict[str, Content] = {RETURNS: returns_table(run, chosen), **verdict}
    frames = []
    for t in range(STEPS + 1):
        if parting is None or t < parting:
            caption = f"Both agents choose {_outcome(system.alphabet, first, t)}."
            caption += (
                f" They agree at all {STEPS + 1} steps of this episode." if parting is None else ""
            )
        elif t == parting:
            caption = _parting(run, first, second, t)
        else:
            caption = (
                f"The belief agent chooses {_outcome(system.alphabet, first, t)}. The PSR agent "
                f"chooses {_outcome(world.alphabet, second, t)}."
            )
        panels = {
            BELIEF: with_agent(picture, first.states[t], first.hidden[t]),
            PSR: with_agent(picture, np.zeros(system.size), second.hidden[t]),
            STATE: states[t],
            EARNED: earned | {"cursor": t},
        }
        heading = f"Step {t} of {STEPS}{' · they part' if t == parting else ''}"
        frames.append(Frame(caption, panels | fixed, heading, {"time": t}, t))
    areas = {"belief": [BELIEF], "psr": [PSR], "state": [STATE], "earned": [EARNED]}
    scene = Scene(
        f"agents {system.name}",
        '"belief psr state" 1.15fr "earned returns verdict" 1fr / 1fr 1fr 1.15fr',
        areas | {"returns": [RETURNS], "verdict": list(verdict)},
        frames,
        parting or 0,
        f"{KEY} Returns have the discount {run.discount:g}. {chosen.psr.alphabet.legend()}",
        2,
        source=chosen.described(run),
    )
    facts = facts_of(run) | {"parting": "none" if parting is None else parting}
    return View.of(scene, None, **facts).offering(*downloads_of(run, chosen))


def alone_view(run: Plan, chosen: Chosen, seed: int) -> View:
    """With no true model, the agent acts in the world that its own PSR predicts."""
    alphabet = chosen.psr.alphabet
    paid = observed_rewards(alphabet)
    assert paid is not None
    steps = imagined(chosen.policy(run), paid, STEPS + 1, seed)
    in_full = max(len(alphabet.spell(test)) for test in chosen.psr.tests) <= LONGEST_NAME
    earned, states = earnings({"PSR": steps.rewards}, None), _states(run, chosen, steps, in_full)
    returns = returns_table(run, chosen)
    warning = (
        f"There is no true model here, so the return of {written(run.returns['given'])} is the "
        "PSR's own estimate, and this episode is one that it imagines."
    )
    frames = [
        Frame(
            f"{warning} The agent chooses {_outcome(alphabet, steps, t)}.",
            {STATE: states[t], EARNED: earned | {"cursor": t}, RETURNS: returns},
            f"Step {t} of {STEPS}",
            {"time": t},
            t,
        )
        for t in range(STEPS + 1)
    ]
    areas = {"state": [STATE], "earned": [EARNED], "returns": [RETURNS]}
    grid = '"state earned" 2fr "state returns" 1fr / 1fr 1fr'
    footnote = f"Returns have the discount {run.discount:g}. {'' if in_full else alphabet.legend()}"
    scene = Scene("alone", grid, areas, frames, 0, footnote, 2, source=chosen.described(run))
    return View.of(scene, None, **facts_of(run)).offering(*downloads_of(run, chosen))


def _outcome(alphabet: Alphabet, steps: Episode, t: int) -> str:
    action, seen = alphabet.actions[steps.actions[t]], alphabet.observations[steps.observations[t]]
    return f"{action}, for a reward of {written(steps.rewards[t])} and the observation {seen}"


def _parting(run: Plan, first: Episode, second: Episode, t: int) -> str:
    values = action_values(run.policies["belief"], first.states[t], run.discount)
    one, other = (run.system.actions[each.actions[t]] for each in (first, second))
    better, worse = (written(values[each.actions[t]]) for each in (first, second))
    worth = (
        f"both are worth {better}" if better == worse else f"they are worth {better} and {worse}"
    )
    return (
        f"After the same history, the belief agent chooses {one} and the PSR agent {other}. By "
        f"the belief agent's plan, {worth}."
    )


def _states(run: Plan, chosen: Chosen, steps: Episode, in_full: bool = False) -> list[Figure]:
    """The agent's state at each time. Expected rewards stand apart from the predictions."""
    entries, states = chosen.entries(run), steps.states.round(12)
    names = [(entry.spell if in_full else entry.code)(chosen.psr.alphabet) for entry in entries]
    span = min(0, 1.4 * states.min()), max(1, states.max())
    colours = [BLUE if entry.action is None else ORANGE for entry in entries]
    labels = Labels("entry", names, [entry.spell(chosen.psr.alphabet) for entry in entries])
    base = bars.with_names(bars.vector(names, states[0], BLUE, span=span), labels)
    base = restyled(base, {"marker": {"color": colours}})
    return [bars.with_values(base, state) for state in states]
