"""An agent's steps in a world, for showing: one episode, or the states of many."""

from dataclasses import dataclass

import numpy as np

from psrviz.arrays import Floats, Ints
from psrviz.planning.evaluation import Agent
from psrviz.planning.model import Model, draw
from psrviz.planning.value_iteration import Policy

WALKS, WALK_STEPS = 40, 12


@dataclass(frozen=True)
class Episode:
    """Each array has a row for every time. The actions and observations are the world's."""

    states: Floats
    """The agent's own, before it acts."""
    hidden: Ints
    """The world's true state; -1 where the world is a PSR."""
    actions: Ints
    observations: Ints
    rewards: Floats


def episode(world: Model, policy: Policy, steps: int, seed: int) -> Episode:
    """In a POMDP. Two policies meet the same random numbers under the same seed."""
    agent, uniform = Agent.of(policy, world), np.random.default_rng(seed).random((steps + 1, 1))
    hidden, state, rows = draw(world.start[None], uniform[0])[0], policy.model.start[None], []
    for number in uniform[1:]:
        action = agent.actions[choice := policy.act(state)][0]
        outcomes = world.operators[action, :, hidden].reshape(1, -1)
        seen, entered = np.divmod(draw(outcomes, number), world.size)
        rows.append((state[0], hidden, action, seen[0], world.rewards[action, hidden]))
        hidden, state = entered[0], agent.advance(state, choice, seen)
    return Episode(*map(np.array, zip(*rows, strict=True)))


def imagined(policy: Policy, paid: Floats, steps: int, seed: int) -> Episode:
    """In the policy's own model, whose observations each pay a reward."""
    model, rows = policy.model, []
    state = model.start[None]
    for number in np.random.default_rng(seed).random((steps, 1)):
        action = policy.act(state)
        seen = draw(model.probabilities(state, action), number)
        rows.append((state[0], -1, action[0], seen[0], paid[seen[0]]))
        state = model.advance(state, action, seen)
    return Episode(*map(np.array, zip(*rows, strict=True)))


def first_parting(one: Episode, other: Episode) -> int | None:
    """The first time at which two agents choose differently."""
    differ = np.flatnonzero(one.actions != other.actions)
    return int(differ[0]) if differ.size else None


def visited(world: Model, policy: Policy) -> tuple[Floats, Floats]:
    """The world's beliefs along random walks, and the policy's states at the same times."""
    agent, rng = Agent.of(policy, world), np.random.default_rng(0)
    beliefs, states = ([np.tile(each.start, (WALKS, 1))] for each in (world, policy.model))
    for _ in range(WALK_STEPS):
        actions = agent.actions[choices := rng.integers(len(agent.actions), size=WALKS)]
        seen = draw(world.probabilities(beliefs[-1], actions), rng.random(WALKS))
        beliefs.append(world.advance(beliefs[-1], actions, seen))
        states.append(agent.advance(states[-1], choices, seen))
    return np.concatenate(beliefs), np.concatenate(states)


def action_values(policy: Policy, state: Floats, discount: float) -> Floats:
    """What each action is worth from a state, if the policy's values hold after it."""
    model = policy.model
    onward = np.max(state @ model.operators @ policy.vectors.T, axis=-1).sum(axis=1)
    return model.rewards @ state + discount * onward
