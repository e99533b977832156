"""Worlds that show their rewards, for an agent whose PSR was fitted to a log with rewards."""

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
"""The most pairs of an action and an observation with its reward, in a model that is sampled."""


def observes_rewards(own: Alphabet, world: Alphabet) -> bool:
    """Whether an agent's observations hold rewards that the world's do not."""
    return observed_rewards(own) is not None and observed_rewards(world) is None


def is_from_another_world(psr: System, system: System) -> bool:
    """Whether a PSR observes rewards, and does or sees something that `system` cannot."""
    seen = set(seen_names(psr.alphabet)) - {""}
    fits = seen <= set(system.observations) and set(psr.alphabet.choices) <= set(system.actions)
    return observed_rewards(psr.alphabet) is not None and not fits


def showing_rewards(world: BeliefModel) -> tuple[BeliefModel, list[tuple[str, float]]]:
    """The world that also shows each step's expected reward, and what each observation shows."""
    arcs, alphabet = world.arcs, world.alphabet
    # The action `reset`, if there is one, comes last and earns nothing.
    rewards = np.vstack([world.rewards, np.zeros(world.size)])[arcs.action, arcs.source]
    values, levels = np.unique(rewards, return_inverse=True)
    names = [with_reward("", value) for value in values]
    levels = np.array([names.index(name) for name in names])[levels]  # Equal names are one level.
    pairs, labels = np.unique(
        arcs.observation.astype(int) * len(values) + levels, return_inverse=True
    )
    seen, level = np.divmod(pairs, len(values))
    shown = [(alphabet.observations[o], float(values[r])) for o, r in zip(seen, level, strict=True)]
    alphabet = replace(
        alphabet,
        observations=tuple(with_reward(*each) for each in shown),
        terminal=tuple(np.flatnonzero(np.isin(seen, alphabet.terminal)).tolist()),
    )
    return world.relabelled(alphabet, labels), shown


def with_rewards_observed(system: System) -> System:
    """The system that shows each step's expected reward, for sampling a log with rewards."""
    if (rewards := rewards_of(system)) is None:
        raise InputError(f"{system.name} has no rewards to record.")
    assert isinstance(system, Pomdp)
    if len(np.unique(rewards)) * len(system.alphabet.steps) > MAX_RECORDED_STEPS:
        raise InputError(f"{system.name} has too many different rewards to record them.")
    world, _ = showing_rewards(BeliefModel.of(system, rewards))
    return System(world.alphabet, world.start, world.operators, name=system.name)
