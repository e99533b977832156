"""Simulations of an agent for display: a run of episodes, or the states along random walks."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from psrviz.arrays import Bools, Floats, Ints
from psrviz.planning.beliefs import BeliefModel
from psrviz.planning.model import Model, draw
from psrviz.planning.pairing import Pairing
from psrviz.planning.policy import Policy

WALKS, WALK_STEPS = 40, 12
"""The number of random walks that `visited` takes, and the most steps in each."""


@dataclass(frozen=True)
class Steps:
    """An agent's steps, with a row for each time. When an episode ends, the next one starts."""

    states: Floats
    """[time, entry]: the agent's state just before it acts."""
    hidden: Ints
    """The world's hidden state, or -1 if the simulation ran in a PSR, which has no such state."""
    actions: Ints
    """The actions taken, as indices into the world's alphabet."""
    observations: tuple[str, ...]
    rewards: Floats
    ends: Bools
    """Whether the step ends its episode."""
    first_observations: tuple[str, ...]
    """The observation that `reset` gave just before the step. It is "" unless the step is the first
    of an episode and the world has the action `reset`."""


def acted_steps(world: Model, policy: Policy, count: int, seed: int) -> Steps:
    """Simulate `count` steps of a policy in the POMDP `world`.

    The random numbers depend only on the seed and `count`, so two policies can be compared on the
    same random numbers.
    """
    pairing = Pairing.of(policy, world)
    world = pairing.world
    assert isinstance(world, BeliefModel)
    arcs, names, reset = world.arcs, world.alphabet.observations, world.alphabet.reset
    rng, absorbing = np.random.default_rng(seed), _absorbing_states(world)
    uniform, start_uniform = rng.random((count + 1, 1)), rng.random((count, 1))
    start_uniform[0] = uniform[0]
    reset_uniform = rng.random((count, 1))

    def move(source: int, action: int, number: Floats) -> tuple[Ints, int]:
        """Sample an arc with the random `number`, and return ([observation], next state)."""
        candidates = np.flatnonzero((arcs.source == source) & (arcs.action == action))
        arc = candidates[draw(world.weights[candidates][None], number)]
        return arcs.observation[arc], int(arcs.target[arc[0]])

    rows, ended = [], True
    for time in range(count):
        first_observation = ""
        if ended:
            hidden = int(draw(world.start[None], start_uniform[time])[0])
            state = policy.model.start[None]
            if reset is not None:
                observation, hidden = move(hidden, reset, reset_uniform[time])
                state = pairing.first_states()[world.first.observations == observation[0]]
                first_observation = names[observation[0]]
        action = int(pairing.actions[choice := policy.act(state)][0])
        observation, entered = move(hidden, action, uniform[time + 1])
        ended = observation[0] in world.alphabet.terminal or absorbing[entered]
        reward = world.rewards[action, hidden]
        rows.append(
            (state[0], hidden, action, names[observation[0]], reward, ended, first_observation)
        )
        hidden, state = entered, pairing.advance(state, choice, observation)
    return _steps_of(rows)


def imagined_steps(policy: Policy, rewards: Floats, count: int, seed: int) -> Steps:
    """Simulate `count` steps of a policy in the model that it was planned on.

    `rewards` holds the reward that comes with each observation.
    """
    model, rows, ended = policy.model, [], True
    names, rng = model.alphabet.observations, np.random.default_rng(seed)
    for number, start_number in zip(*rng.random((2, count, 1)), strict=True):
        first_observation = ""
        if ended:
            drawn = draw(model.first.probabilities[None], start_number)
            state = model.first.states[drawn]
            first_observation = (
                names[model.first.observations[drawn[0]]] if model.alphabet.has_reset else ""
            )
        action = policy.act(state)
        observation = draw(model.probabilities(state, action), number)
        ended = observation[0] in model.alphabet.terminal
        rows.append(
            (
                state[0],
                -1,
                action[0],
                names[observation[0]],
                rewards[observation[0]],
                ended,
                first_observation,
            )
        )
        state = model.advance_all(state, action, observation)
    return _steps_of(rows)


def first_parting(one: Steps, other: Steps) -> int | None:
    """Return the first time at which two agents choose different actions, or None."""
    differ = np.flatnonzero(one.actions != other.actions)
    return int(differ[0]) if differ.size else None


def visited(pairing: Pairing) -> tuple[Floats, Floats]:
    """Return the world's beliefs along random walks, and the agent's states at the same times."""
    world, rng = pairing.world, np.random.default_rng(0)
    starts = draw(np.tile(world.first.probabilities, (WALKS, 1)), rng.random(WALKS))
    beliefs, states = [world.first.states[starts]], [pairing.first_states()[starts]]
    for _ in range(WALK_STEPS):
        choices = rng.integers(len(pairing.actions), size=len(states[-1]))
        actions = pairing.actions[choices]
        observations = draw(world.probabilities(beliefs[-1], actions), rng.random(len(actions)))
        continues = ~np.isin(observations, world.alphabet.terminal)
        beliefs.append(
            world.advance_all(beliefs[-1][continues], actions[continues], observations[continues])
        )
        states.append(
            pairing.advance(states[-1][continues], choices[continues], observations[continues])
        )
    return np.concatenate(beliefs), np.concatenate(states)


def action_values(policy: Policy, state: Floats, discount: float) -> Floats:
    """Return each action's expected reward at `state`, plus γ × the expected next value."""
    model = policy.model
    branches = model.all_branches(state[None])
    future = branches.probabilities * policy.values(branches.states)
    return model.rewards @ state + discount * np.bincount(
        branches.parents, future, model.action_count
    )


def _absorbing_states(world: BeliefModel) -> Bools:
    """Return a mask of the states that are never left and have no reward.

    Model files use such states to mark the end of an episode.
    """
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
