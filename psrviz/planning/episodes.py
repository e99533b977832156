"""An agent's steps in a world, for showing: one run of episodes, or the states of many walks."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from psrviz.arrays import Bools, Floats, Ints
from psrviz.planning.beliefs import BeliefModel
from psrviz.planning.model import Model, draw
from psrviz.planning.pairing import Pairing
from psrviz.planning.policy import Policy

WALKS, WALK_STEPS = 40, 12
"""The number and length of the random walks whose states are drawn."""


@dataclass(frozen=True)
class Steps:
    """An agent's steps, with a row for each time. When an episode ends, the next one starts."""

    states: Floats
    """The agent's own state, before it acts."""
    hidden: Ints
    """The world's true state; -1 where the world is a PSR."""
    actions: Ints
    """As the world numbers them."""
    observations: tuple[str, ...]
    rewards: Floats
    ends: Bools
    """Whether the step ends its episode."""
    first_observations: tuple[str, ...]
    """What the agent was shown just before the step, if it is the first of an episode."""


def acted_steps(world: Model, policy: Policy, count: int, seed: int) -> Steps:
    """Steps in a POMDP. Two policies meet the same random numbers under the same seed."""
    pairing = Pairing.of(policy, world)
    world = pairing.world
    assert isinstance(world, BeliefModel)
    arcs, names, reset = world.arcs, world.alphabet.observations, world.alphabet.reset
    rng, absorbing = np.random.default_rng(seed), _absorbing_states(world)
    uniform, for_starts = rng.random((count + 1, 1)), rng.random((count, 1))
    for_starts[0] = uniform[0]

    def move(source: int, action: int, number: Floats) -> tuple[Ints, int]:
        own = np.flatnonzero((arcs.source == source) & (arcs.action == action))
        arc = own[draw(world.weights[own][None], number)]
        return arcs.observation[arc], int(arcs.target[arc[0]])

    rows, ended = [], True
    for time in range(count):
        first = ""
        if ended:
            hidden = int(draw(world.start[None], for_starts[time])[0])
            state = policy.model.start[None]
            if reset is not None:
                seen, hidden = move(hidden, reset, for_starts[time])
                state = pairing.first_states()[world.first.observations == seen[0]]
                first = names[seen[0]]
        action = int(pairing.actions[choice := policy.act(state)][0])
        seen, entered = move(hidden, action, uniform[time + 1])
        ended = seen[0] in world.alphabet.terminal or absorbing[entered]
        reward = world.rewards[action, hidden]
        rows.append((state[0], hidden, action, names[seen[0]], reward, ended, first))
        hidden, state = entered, pairing.advance(state, choice, seen)
    return _steps_of(rows)


def imagined_steps(policy: Policy, rewards: Floats, count: int, seed: int) -> Steps:
    """Steps in the policy's own model, in which each observation pays one of `rewards`."""
    model, rows, ended = policy.model, [], True
    names, rng = model.alphabet.observations, np.random.default_rng(seed)
    for number, for_start in zip(*rng.random((2, count, 1)), strict=True):
        first = ""
        if ended:
            drawn = draw(model.first.probabilities[None], for_start)
            state = model.first.states[drawn]
            first = names[model.first.observations[drawn[0]]] if model.alphabet.has_reset else ""
        action = policy.act(state)
        seen = draw(model.probabilities(state, action), number)
        ended = seen[0] in model.alphabet.terminal
        rows.append((state[0], -1, action[0], names[seen[0]], rewards[seen[0]], ended, first))
        state = model.advance_all(state, action, seen)
    return _steps_of(rows)


def first_parting(one: Steps, other: Steps) -> int | None:
    """The first time at which two agents choose differently."""
    differ = np.flatnonzero(one.actions != other.actions)
    return int(differ[0]) if differ.size else None


def visited(pairing: Pairing) -> tuple[Floats, Floats]:
    """The world's beliefs along random walks, and the agent's states at the same times."""
    world, rng = pairing.world, np.random.default_rng(0)
    starts = draw(np.tile(world.first.probabilities, (WALKS, 1)), rng.random(WALKS))
    beliefs, states = [world.first.states[starts]], [pairing.first_states()[starts]]
    for _ in range(WALK_STEPS):
        choices = rng.integers(len(pairing.actions), size=len(states[-1]))
        actions = pairing.actions[choices]
        seen = draw(world.probabilities(beliefs[-1], actions), rng.random(len(actions)))
        going = ~np.isin(seen, world.alphabet.terminal)
        beliefs.append(world.advance_all(beliefs[-1][going], actions[going], seen[going]))
        states.append(pairing.advance(states[-1][going], choices[going], seen[going]))
    return np.concatenate(beliefs), np.concatenate(states)


def action_values(policy: Policy, state: Floats, discount: float) -> Floats:
    """What each action is worth from a state, if the policy's values hold after it."""
    model = policy.model
    branches = model.all_branches(state[None])
    onward = branches.probabilities * policy.values(branches.states)
    return model.rewards @ state + discount * np.bincount(
        branches.parents, onward, model.action_count
    )


def _absorbing_states(world: BeliefModel) -> Bools:
    """The states that are never left and pay nothing. That is how a model file says "the end"."""
    arcs = world.arcs
    leaves = (arcs.source != arcs.target) & (arcs.action < world.action_count)
    return ~(np.isin(np.arange(world.size), arcs.source[leaves]) | world.rewards.any(axis=0))


def _steps_of(rows: Sequence[tuple[object, ...]]) -> Steps:
    states, hidden, actions, observations, rewards, ends, first = zip(*rows, strict=True)
    return Steps(
        np.array(states),
        np.array(hidden),
        np.array(actions),
        tuple(map(str, observations)),
        np.array(rewards),
        np.array(ends),
        tuple(map(str, first)),
    )
