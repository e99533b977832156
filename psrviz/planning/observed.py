"""Adding rewards to a world's observations, to match a PSR fitted to a log with rewards."""

from dataclasses import replace

import numpy as np

from psrviz.errors import InputError
from psrviz.planning.beliefs import BeliefModel
from psrviz.planning.rewards import rewards_of
from psrviz.systems.observations import observed_rewards, seen_names, with_reward
from psrviz.systems.pomdp import Pomdp
from psrviz.systems.sequences import Alphabet
from psrviz.systems.system import System

MAX_RECORDED_STEPS = 1_000
"""The limit on actions × observations × distinct rewards in `with_rewards_observed`."""


def observes_rewards(own: Alphabet, world: Alphabet) -> bool:
    """Whether the agent's alphabet `own` has rewards in its observations and `world` does not."""
    return observed_rewards(own) is not None and observed_rewards(world) is None


def is_from_another_world(psr: System, system: System) -> bool:
    """Whether a PSR observes rewards, and has an action or observation that `system` lacks."""
    actions, observations = set(psr.alphabet.choices), set(seen_names(psr.alphabet)) - {""}
    fits = actions <= set(system.actions) and observations <= set(system.observations)
    return observed_rewards(psr.alphabet) is not None and not fits


def showing_rewards(world: BeliefModel) -> tuple[BeliefModel, list[tuple[str, float]]]:
    """Return a copy of the world whose observations include each step's expected reward.

    The second result gives, for each new observation, the original observation's name and the
    reward.
    """
    arcs, alphabet = world.arcs, world.alphabet
    # Look up each arc's reward. The extra row of zeros is for the action `reset`, if there is one,
    # which is numbered last and has no row in `world.rewards`.
    rewards = np.vstack([world.rewards, np.zeros(world.size)])[arcs.action, arcs.source]
    values, levels = np.unique(rewards, return_inverse=True)
    names = [with_reward("", value) for value in values]
    # A reward becomes part of an observation's name, so merge rewards that print the same.
    levels = np.array([names.index(name) for name in names])[levels]
    pairs, labels = np.unique(
        arcs.observation.astype(int) * len(values) + levels, return_inverse=True
    )
    originals, level = np.divmod(pairs, len(values))
    parts = [
        (alphabet.observations[o], float(values[r])) for o, r in zip(originals, level, strict=True)
    ]
    alphabet = replace(
        alphabet,
        observations=tuple(with_reward(*each) for each in parts),
        terminal=tuple(np.flatnonzero(np.isin(originals, alphabet.terminal)).tolist()),
    )
    return world.relabelled(alphabet, labels), parts


def with_rewards_observed(system: System) -> System:
    """Return the system with each step's expected reward in its observations, for sampling logs."""
    if (rewards := rewards_of(system)) is None:
        raise InputError(f"{system.name} has no rewards to record.")
    assert isinstance(system, Pomdp)
    if len(np.unique(rewards)) * len(system.alphabet.steps) > MAX_RECORDED_STEPS:
        raise InputError(f"{system.name} has too many different rewards to record them.")
    world, _ = showing_rewards(BeliefModel.of(system, rewards))
    return System(world.alphabet, world.start, world.operators, name=system.name)
