"""`learn`: simulate a system, run DL(n) on the counts, and score the result against the system."""

from collections import deque
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from psrviz.data.reset.simulator import Simulator
from psrviz.discovery.analytical import DiscoveryOptions, discovery_snapshots
from psrviz.discovery.loop import Iteration
from psrviz.discovery.threads import single_threaded_blas
from psrviz.errors import InputError, OverBudget
from psrviz.learning.core.selection import check_rank
from psrviz.learning.dl import Learning, discover_and_learn
from psrviz.learning.environment import EnvironmentOptions, learn_environment
from psrviz.learning.evaluation.error import WALK, scored
from psrviz.learning.options import LearningOptions
from psrviz.systems.catalogue import Domain, load
from psrviz.systems.function import FunctionSystem
from psrviz.systems.system import System

__all__ = ["Learning", "LearningOptions", "learn", "learn_with", "learning_snapshots"]

MOST_CALLS = 1_000_000
"""The most histories that sampling asks a function about. Their answers take about 400 MB."""


def learn(
    system: Domain | Any,
    samples: int = LearningOptions.samples,
    *,
    seed: int = LearningOptions.seed,
    cutoff: str = LearningOptions.cutoff,
    estimator: str = LearningOptions.estimator,
    certainty: float = LearningOptions.certainty,
    known_core: bool = LearningOptions.known_core,
    observe: Callable[[Any], Any] | None = None,
    steps: int | None = None,
) -> Learning:
    """Discover and learn a PSR by resetting a system and acting on it: DL(n).

    Parameters
    ----------
    system : System, str, path or gymnasium.Env
        What to sample. The learner sees counts only. An environment needs discrete actions, and
        is really reset and stepped.
    samples : int
        n, the least number of trials of any entry of Z: from 50 to 1e9.
    seed : int
        Fixes the samples, and the walk on which the error is measured.
    cutoff : {"noise", "chebyshev"}
        What tells singular values from noise. "chebyshev" is the paper's.
    estimator : {"refined", "inverse", "weighted", "grown"}
        How the parameters are fitted. "inverse" is the paper's. "grown" is the slowest, and lets
        held-out episodes choose more core tests than the cutoff found.
    certainty : float
        With which the Chebyshev cutoff bounds the error of an entry.
    known_core : bool
        Take the core from analytical discovery, and learn only the parameters.
    observe : callable, optional
        For an environment: from its observation to a symbol. Continuous ones need it.
    steps : int, optional
        For an environment: the most steps to take, by default 10,000,000. At that budget, or on
        Ctrl-C, the run ends with the best PSR so far.

    Returns
    -------
    Learning
        The iterations, the PSR, its error and the cost of the samples.

    Examples
    --------
    >>> import psrviz
    >>> run = psrviz.learn("tiger", 1000, estimator="weighted")
    >>> run.ranks[-1], run.error < 1e-3
    (2, True)
    """
    options = LearningOptions(samples, seed, cutoff, estimator, certainty, known_core)
    if hasattr(system, "reset") and hasattr(system, "step"):
        budget = EnvironmentOptions.steps if steps is None else EnvironmentOptions(steps).steps
        return learn_environment(system, options, observe, budget)
    if observe is not None or steps is not None:
        raise InputError("The options observe and steps are for a Gymnasium environment.")
    if isinstance(system := load(system), FunctionSystem):
        return _learn_function(system, options)
    return learn_with(system, options)


def _learn_function(system: FunctionSystem, options: LearningOptions) -> Learning:
    if options.known_core:
        raise system.needs_table()
    with system.answers.limited(MOST_CALLS, f"Learning {system.name}"):
        run = deque(learning_snapshots(system, options), maxlen=1).pop()
    return scored(run, system)


def learn_with(system: System, options: LearningOptions, walk: int = WALK) -> Learning:
    """The finished run, with its error over a walk of this length."""
    return scored(deque(learning_snapshots(system, options), maxlen=1).pop(), system, walk)


def learning_snapshots(system: System, options: LearningOptions) -> Iterator[Learning]:
    """The run after each iteration and, last of all, finished. It is not scored."""
    simulator = Simulator.of(system, options.samples, np.random.default_rng(options.seed))
    with single_threaded_blas():
        try:
            core = _known_core(system) if options.known_core else None
        except OverBudget as reason:
            yield Learning(system.alphabet, options, stopped=str(reason))
        else:
            yield from discover_and_learn(simulator, options, core)


def _known_core(system: System) -> Iteration:
    """Section 4.2 assumes perfect discovery, so AD is repaired where it stops early."""
    for run in discovery_snapshots(system, DiscoveryOptions(repair=True)):
        check_rank(max(run.ranks, default=0))
    if run.psr is None:
        raise OverBudget(f"AD gave no core to learn on. {run.verdict}")
    return run.iterations[-1]
