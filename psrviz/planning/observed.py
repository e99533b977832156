"""Rewards as part of the observation, so that a PSR fitted to a log can be planned on.

Such an observation is named by what was seen and then the reward, as in "hear-left/r=-1".
"""

import re

import numpy as np

from psrviz.arrays import Floats
from psrviz.errors import InputError
from psrviz.planning.model import MAX_STEPS, Model
from psrviz.planning.rewards import rewards_of
from psrviz.systems.sequences import Alphabet
from psrviz.systems.system import System

_REWARDED = re.compile(r"(?:(.*?)[^A-Za-z0-9])?r=([-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d\d?)?)")


def observed_rewards(alphabet: Alphabet) -> Floats | None:
    """The reward that each observation names, or None unless all of them name one."""
    matches = [match for name in alphabet.observations if (match := _REWARDED.fullmatch(name))]
    if len(matches) < len(alphabet.observations):
        return None
    return np.array([float(match[2]) for match in matches])


def is_from_another_world(psr: System, system: System) -> bool:
    """Whether a PSR observes rewards, and does or sees something that `system` cannot."""
    matches = [_REWARDED.fullmatch(name) for name in psr.observations]
    seen = {match[1] for match in matches if match}
    fits = seen <= set(system.observations) and set(psr.actions) <= set(system.actions)
    return all(matches) and not fits


def with_rewards_observed(system: System) -> System:
    """The system that shows each step's expected reward, for sampling a log with rewards."""
    if (rewards := rewards_of(system)) is None:
        raise InputError(f"{system.name} has no rewards to record.")
    paid = [f"r={reward + 0:.12g}" for reward in np.unique(rewards)]
    names = tuple(f"{seen}/{name}" for seen in system.observations for name in dict.fromkeys(paid))
    if len(names) * len(system.actions) > MAX_STEPS:
        raise InputError(f"{system.name} has too many different rewards to record them.")
    world = showing_rewards(Model.of(system, rewards), Alphabet(system.actions, names))
    possible = np.flatnonzero(world.one_step.any(axis=(0, 2)))
    alphabet = Alphabet(system.actions, tuple(world.alphabet.observations[o] for o in possible))
    return System(alphabet, world.start, world.operators[:, possible], name=system.name)


def showing_rewards(world: Model, own: Alphabet) -> Model:
    """A POMDP that shows each step's expected reward, under the names that `own` has for them."""
    matches = [match for name in own.observations if (match := _REWARDED.fullmatch(name))]
    named, shown = np.array([float(match[2]) for match in matches]), world.rewards[..., None]
    if named.size and not np.isclose(shown, named, rtol=1e-6).any():
        shown = named[np.abs(shown - named).argmin(axis=-1, keepdims=True)]  # means of ranges
    names, operators = [], []
    for o, seen in enumerate(world.alphabet.observations):
        unnamed = np.ones(world.rewards.shape, bool)
        for match in matches:
            if match[1] == seen:
                paying = unnamed & np.isclose(shown[..., 0], float(match[2]), rtol=1e-6)
                names.append(match[0])
                operators.append(world.operators[:, o] * paying[..., None])
                unnamed &= ~paying
        names.append(seen)  # with a reward that the log never showed
        operators.append(world.operators[:, o] * unnamed[..., None])
    split = np.stack(operators, axis=1)
    alphabet = Alphabet(world.alphabet.actions, tuple(names))
    return Model(alphabet, world.start, split, split.sum(axis=-1), world.rewards)
