"""Discovery on functions, and DL(n) on environments: python -m benchmarks.black_boxes"""

from statistics import median
from time import process_time

import numpy as np

import psrviz
from benchmarks.boxes import NETWORKS, Wrapped, hidden, network, urn
from benchmarks.learning import SEEDS, show
from psrviz.discovery.function.run import FunctionDiscovery
from psrviz.learning.evaluation.error import prediction_error
from psrviz.learning.evaluation.experiments import scientific
from psrviz.systems.catalogue import EXAMPLES
from psrviz.systems.divergence import Walks
from psrviz.systems.psr import LearnedPsr
from psrviz.systems.system import System

FRESH_WALKS = 2_000


def timed_discovery(system: System) -> tuple[FunctionDiscovery, float]:
    began = process_time()
    run = psrviz.discover(system)
    assert isinstance(run, FunctionDiscovery)
    return run, process_time() - began


def inexact_functions() -> None:
    systems = {f"A network trained on {p.stem}": network(p.stem) for p in NETWORKS.glob("*.json")}
    rows = {}
    for name, system in (systems | {"Pólya's urn": psrviz.from_function(urn, "01")}).items():
        run, seconds = timed_discovery(system)
        assert isinstance(run.psr, LearnedPsr)
        # The run's own walks chose its rank, so they could flatter it.
        fresh = Walks.of(system, FRESH_WALKS, np.random.default_rng(1)).divergence(run.psr)
        divergences = (scientific(run.divergence or 0), scientific(fresh))
        rows[name] = run.psr.size, *divergences, f"{run.calls:,}", f"{seconds:.1f}"
    heads = "Rank", "`divergence`", "On fresh walks", "Calls", "Seconds"
    show("Functions of no exact rank", dict(sorted(rows.items())), heads)


def exact_functions() -> None:
    runs = {name: timed_discovery(hidden(name)) for name in EXAMPLES}
    missed = [
        name
        for name, (run, _) in runs.items()
        if not run.psr or run.psr.size != psrviz.discover(name).dimension
    ]
    calls, seconds = max(run.calls for run, _ in runs.values()), max(s for _, s in runs.values())
    print(f"\nOf {len(runs)} built-ins as functions, the rank is not the dimension on {missed}.")
    print(f"The most calls are {calls:,}, and the most seconds {seconds:.1f}.")


def environment(name: str) -> list[object]:
    """One column of the table. psrviz's own time is what the bare steps and resets do not take."""
    same_ranks, stepped, sampled, own = 0, [], [], []
    for seed in range(SEEDS):
        env, began = Wrapped(name), process_time()
        run = psrviz.learn(env, 1000, seed=seed)
        seconds, began = process_time() - began, process_time()
        for _ in range(run.resets):
            env.reset()
        for _ in range(run.steps):
            env.step(0)
        own.append(1e6 * (seconds - (process_time() - began)) / run.steps)
        other = psrviz.learn(name, 1000, seed=seed)
        assert run.psr
        assert other.psr
        same_ranks += run.psr.size == other.psr.size
        stepped.append(prediction_error(env.model, run.psr, 10_000, seed))
        sampled.append(prediction_error(env.model, other.psr, 10_000, seed))
    errors = scientific(median(stepped)), scientific(median(sampled))
    return [f"{same_ranks} of {SEEDS}", *errors, f"{median(own):.1f}"]


def environments() -> None:
    names = "tiger", "paint", "float-reset"
    rows = (
        "Seeds with the sampler's rank",
        "Error, by stepping",
        "Error, by the sampler",
        "psrviz's own microseconds a step",
    )
    columns = zip(*map(environment, names), strict=True)
    show("DL(1000) on environments", dict(zip(rows, columns, strict=True)), names)


if __name__ == "__main__":
    inexact_functions()
    exact_functions()
    environments()
