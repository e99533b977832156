"""Two agents in the same world under the same seed: one keeps a belief, the other a PSR's state."""

from collections.abc import Callable

import numpy as np

from psrviz.arrays import Floats
from psrviz.figures import bars, domain
from psrviz.figures.acting import earnings, with_agent
from psrviz.figures.heatmap import Labels
from psrviz.figures.theme import BLUE, ORANGE, Figure, restyled
from psrviz.figures.worlds.drawing import world
from psrviz.pages.act.common import (
    NOTES,
    RETURNS,
    Chosen,
    downloads_of,
    facts_of,
    returns_table,
    verdict_panels,
    written,
)
from psrviz.pages.base.view import View
from psrviz.pages.shared.pictures import drawing_of
from psrviz.planning.episodes import (
    Steps,
    acted_steps,
    action_values,
    first_parting,
    imagined_steps,
)
from psrviz.planning.plan import Plan
from psrviz.planning.quality import is_psr_at_fault
from psrviz.systems.observations import observed_rewards, split_name
from psrviz.systems.pomdp import Pomdp
from psrviz.web.scene import Content, Frame, Scene

STEPS = 40

LONGEST_NAME = 48
"""An agent that acts alone has a wide panel, which fits core tests of this many characters. If any
is longer, they are all written as codes."""

BELIEF, PSR, STATE, EARNED = "Belief agent", "PSR agent", "The PSR agent's state", "Reward so far"
KEY = "Orange or full colour marks the true state, and green the belief. Rewards are expected ones."


def agents_view(run: Plan, chosen: Chosen, seed: int) -> View:
    system, policy = run.system, chosen.policy(run)
    assert isinstance(system, Pomdp)
    first = acted_steps(run.world, run.policies["belief"], STEPS + 1, seed)
    second = acted_steps(run.world, policy, STEPS + 1, seed)
    parting = first_parting(first, second)
    earned = earnings(
        {"belief": (first.rewards, first.ends), "PSR": (second.rewards, second.ends)}, parting
    )
    picture = _pictures(system)
    verdict, states = verdict_panels(run), _states(run, chosen, second)
    fixed: dict[str, Content] = {RETURNS: returns_table(run, chosen), **verdict}
    frames = []
    for t in range(STEPS + 1):
        if parting is None or t < parting:
            caption = f"{_start(run, first, t)}Both agents choose {_outcome(run, first, t)}."
            caption += f" They agree at all {STEPS + 1} steps on show." if parting is None else ""
        elif t == parting:
            caption = _parting(run, chosen, first, second, t)
        else:
            caption = " ".join(
                f"{_start(run, steps, t, f' for the {name} agent')}The {name} agent chooses "
                f"{_outcome(run, steps, t)}."
                for name, steps in (("belief", first), ("PSR", second))
            )
        panels = {
            BELIEF: picture(first, t, first.states[t]),
            PSR: picture(second, t, np.zeros(system.size)),
            STATE: states[t],
            EARNED: earned | {"cursor": t},
        }
        heading = _heading(second, t) + (" · they part" if t == parting else "")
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
    rewards = observed_rewards(alphabet)
    assert rewards is not None
    steps = imagined_steps(chosen.policy(run), rewards, STEPS + 1, seed)
    in_full = max(len(alphabet.spell(test)) for test in chosen.psr.tests) <= LONGEST_NAME
    earned = earnings({"PSR": (steps.rewards, steps.ends)}, None)
    states, returns = _states(run, chosen, steps, in_full), returns_table(run, chosen)
    notes = {NOTES: verdict_panels(run)[NOTES]}
    warning = (
        f"There is no true model here, so the return of {written(run.returns['given'])} is the "
        "PSR's own estimate, and these steps are ones that it imagines."
    )
    frames = [
        Frame(
            f"{_start(run, steps, t)}The agent chooses {_outcome(run, steps, t)}. {warning}",
            {STATE: states[t], EARNED: earned | {"cursor": t}, RETURNS: returns} | notes,
            _heading(steps, t),
            {"time": t},
            t,
        )
        for t in range(STEPS + 1)
    ]
    areas = {"state": [STATE], "earned": [EARNED], "returns": [RETURNS, NOTES]}
    grid = '"state earned" 2fr "state returns" 1fr / 1fr 1fr'
    footnote = f"Returns have the discount {run.discount:g}. {'' if in_full else alphabet.legend()}"
    scene = Scene("alone", grid, areas, frames, 0, footnote, 2, source=chosen.described(run))
    return View.of(scene, None, **facts_of(run)).offering(*downloads_of(run, chosen))


def _pictures(system: Pomdp) -> Callable[[Steps, int, Floats], Content]:
    """Draws an agent at a time, with its belief and the action that it chooses."""
    if drawing := drawing_of(system):
        return lambda steps, t, belief: world(
            drawing, belief, truth=int(steps.hidden[t]), action=int(steps.actions[t])
        )
    plain = domain.maze(system) if system.map else domain.graph(system)
    return lambda steps, t, belief: with_agent(plain, belief, steps.hidden[t])


def _heading(steps: Steps, t: int) -> str:
    episode = f" · episode {steps.ends[:t].sum() + 1}" if steps.ends.any() else ""
    return f"Step {t} of {STEPS}{episode}"


def _start(run: Plan, steps: Steps, t: int, whose: str = "") -> str:
    """A sentence for a step that is the first of its episode, where there is anything to say."""
    first = _shown(run, steps.first_observations[t])
    if not (first or (t and steps.ends[t - 1])):
        return ""
    return f"{'A new' if t else 'An'} episode starts{whose}{first and f', showing {first}'}. "


def _outcome(run: Plan, steps: Steps, t: int) -> str:
    action, seen = run.system.actions[steps.actions[t]], _shown(run, steps.observations[t])
    observation = seen and f" and the observation {seen}"
    end = ", which ends the episode" if steps.ends[t] else ""
    return f"{action}, for a reward of {written(steps.rewards[t])}{observation}{end}"


def _shown(run: Plan, observation: str) -> str:
    """An observation without its reward, which the caption gives in words."""
    is_the_domains = observation in run.system.observations and not run.own_estimate
    return observation if is_the_domains else split_name(observation)[0]


def _parting(run: Plan, chosen: Chosen, first: Steps, second: Steps, t: int) -> str:
    values = action_values(run.policies["belief"], first.states[t], run.discount)
    one, other = (run.system.actions[each.actions[t]] for each in (first, second))
    better, worse = (written(values[each.actions[t]]) for each in (first, second))
    worth = (
        f"both are worth {better}" if better == worse else f"they are worth {better} and {worse}"
    )
    at_fault = is_psr_at_fault(chosen.policy(run), run.judged[chosen.key], run.judged["belief"])
    doubt = "" if at_fault else " The returns do not show the PSR to be at fault."
    return (
        f"After the same history, the belief agent chooses {one} and the PSR agent {other}. By "
        f"the belief agent's plan, {worth}.{doubt}"
    )


def _states(run: Plan, chosen: Chosen, steps: Steps, in_full: bool = False) -> list[Figure]:
    """The agent's state at each time. Expected rewards stand apart from the predictions."""
    entries, states = chosen.entries(run), steps.states.round(12)
    names = [(entry.spell if in_full else entry.code)(chosen.psr.alphabet) for entry in entries]
    span = min(0, 1.4 * states.min()), max(1, states.max())
    colours = [BLUE if entry.action is None else ORANGE for entry in entries]
    labels = Labels("entry", names, [entry.spell(chosen.psr.alphabet) for entry in entries])
    base = bars.with_names(bars.vector(names, states[0], BLUE, span=span), labels)
    base = restyled(base, {"marker": {"color": colours}})
    return [bars.with_values(base, state) for state in states]
