"""DL(n) on a Gymnasium environment, within a budget of steps."""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from psrviz.data.environment import env_name
from psrviz.data.reset.rationing import RationedSimulator
from psrviz.data.reset.stepping import StartOver, SteppedEnvironment
from psrviz.discovery.threads import single_threaded_blas
from psrviz.errors import InputError
from psrviz.learning.dl import Learning, discover_and_learn, estimated
from psrviz.learning.estimators.refined import tree_of
from psrviz.learning.hidden.tree import log_likelihood
from psrviz.learning.options import LearningOptions
from psrviz.options import Options, whole
from psrviz.progress import Progress
from psrviz.systems.psr import LearnedPsr

PILOT_STEPS = 2_000
"""Random steps that show most of the observations before any Z is laid out."""

INTERRUPTED = "It was interrupted."


@dataclass(frozen=True)
class EnvironmentOptions(Options):
    """What DL(n) on an environment needs besides its other options."""

    steps: int = whole(10_000_000, 1, 10**15, "Steps", "The most steps to take in the environment.")


def learn_environment(
    env: Any, options: LearningOptions, observe: Callable[[Any], Any] | None, budget: int
) -> Learning:
    """The run has no `error`, since there is no truth to measure it against."""
    if options.known_core:
        raise InputError("known_core needs a model to find the core in, and not an environment.")
    if not (observe is None or callable(observe)):
        raise InputError("The option observe must be a function of an observation.")
    name = env_name(env, "the environment")
    with Progress(f"Learning {name}") as progress, single_threaded_blas():
        environment = SteppedEnvironment(env, observe, options.seed, budget, progress)
        environment.explore(min(PILOT_STEPS, budget // 10 + 1))
        run = None
        while run is None:
            run = _attempt(environment, options)
    return replace(run, resets=environment.resets, steps=environment.steps, name=name)


def _attempt(environment: SteppedEnvironment, options: LearningOptions) -> Learning | None:
    """None if the run has to start over, which costs no steps that it has already taken."""
    try:
        counts = RationedSimulator(environment, options.samples)
        run = deque(discover_and_learn(counts, options), maxlen=1).pop()
        if not environment.shortage:
            return run
        if not environment.is_stopped:  # the likelihood can use whatever is left of the budget
            environment.explore(environment.budget - environment.steps)
            environment.stop(environment.shortage)
            return None
        return _likeliest(run, counts, environment.shortage)
    except StartOver:
        return None
    except KeyboardInterrupt:
        if environment.shortage == INTERRUPTED:  # a second Ctrl-C does not wait for a result
            raise
        environment.stop(INTERRUPTED)
        return None


def _likeliest(run: Learning, counts: RationedSimulator, shortage: str) -> Learning:
    """Too few trials can spoil the last core, so each rank's PSR is judged by its likelihood."""
    reason = f"{shortage} Some entries have fewer than {counts.samples:,} trials."
    tree, bare, found = tree_of(counts.prefixes), replace(run, psr=None), []
    for core in {at.rank: at for at in run.iterations}.values():
        is_done = core is run.iterations[-1] and run.psr
        if isinstance(psr := run.psr if is_done else estimated(bare, counts, core).psr, LearnedPsr):
            found.append((log_likelihood(psr, tree), core.number, psr))
    if not found:
        return replace(run, psr=None, stopped=f"{reason} There is no PSR.")
    _, number, psr = max(found, key=lambda each: each[:2])
    origin = f"The PSR is the best so far, from iteration {number}."
    return replace(run, psr=psr, stopped=f"{reason} {origin}")
