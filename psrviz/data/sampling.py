"""Turning a system into a log."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from psrviz.arrays import Floats
from psrviz.data.episodes import MAX_STEPS, Episodes, check_steps
from psrviz.options import Options, random_seed, whole
from psrviz.systems.system import System


@dataclass(frozen=True)
class SampleOptions(Options):
    """The size of a sampled log."""

    steps: int = whole(
        10_000,
        1,
        MAX_STEPS,
        "Steps",
        "The random steps in each episode.",
        {n: f"{n:,}" for n in (300, 1000, 3000, 10_000, 30_000, 100_000, 1_000_000)},
    )
    episodes: int = whole(1, 1, MAX_STEPS, "Episodes", "How many times to begin at the start.")
    seed: int = random_seed()


def sample(system: System, options: SampleOptions, policy: Floats | None = None) -> Episodes:
    """Sample a log of episodes from the system.

    `policy[o, a]` is the probability of action a after observation o, and an episode's first action
    uses row 0. By default, actions are uniformly random.
    """
    from psrviz.data.walks import walk

    check_steps(options.steps * options.episodes)
    n_actions, n_observations = system.alphabet.shape
    if policy is None:
        policy = np.full((n_observations, n_actions), 1 / n_actions)
    stacked = sparse.vstack([sparse.csr_array(system.operators[s]) for s in system.alphabet.steps])
    operators = stacked.data.astype(float), stacked.indices.astype(int), stacked.indptr.astype(int)
    one_step = np.ascontiguousarray(system.one_step.swapaxes(1, 2), float)
    rng = np.random.default_rng(options.seed)
    actions, observations = np.empty((2, options.episodes, options.steps), np.int32)
    walk(
        system.start.astype(float),
        one_step,
        operators,
        system.floor,
        policy,
        rng,
        actions,
        observations,
    )
    bounds = np.arange(options.episodes + 1) * options.steps
    return Episodes(system.alphabet, actions.ravel(), observations.ravel(), bounds, system.name)
