"""AD against its baselines: python -m benchmarks.discovery

Each measurement has a process of its own, so that its peak memory is its own.
"""

import resource
import subprocess
import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from typing import NamedTuple

import numpy as np

import psrviz
from benchmarks import baselines
from benchmarks.harness import MODELS
from psrviz.discovery.analytical import DiscoveryOptions
from psrviz.discovery.loop import iterate
from psrviz.discovery.threads import single_threaded_blas
from psrviz.systems.system import System


class Measure(NamedTuple):
    seconds: float
    megabytes: float
    result: object


def ad_alone(system: System) -> object:
    with single_threaded_blas():
        return [at.rank for at, _ in iterate(system.alphabet, DiscoveryOptions().rules(system))][-1]


def baseline(decompose: baselines.Decompose, system: System) -> object:
    return baselines.ranks(system, decompose)[-1]


def with_verdict(system: System) -> object:
    run = psrviz.discover(system, repair=True)
    return f"{run.ranks[-1]} of {run.dimension}"


def random_sparse(size: int) -> System:
    """Three actions and four observations; each move has three possible ends."""
    rng = np.random.default_rng(size)
    moves = np.zeros((3, size, size))
    for row in moves.reshape(-1, size):
        row[rng.choice(size, 3, replace=False)] = rng.dirichlet(np.ones(3))
    return psrviz.from_arrays(moves, rng.dirichlet(np.full(4, 0.5), (3, size)))


def _measure(task: Callable[[System], object], load: Callable[[], System], repeats: int) -> Measure:
    system, times = load(), []
    for _ in range(repeats):
        began = time.perf_counter()
        result = task(system)
        times.append(time.perf_counter() - began)
    return Measure(min(times), resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024, result)


def report(
    name: str,
    task: Callable[[System], object],
    load: Callable[[], System],
    repeats: int = 3,
    against: float = 0,
) -> float:
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        seconds, megabytes, result = pool.submit(_measure, task, load, repeats).result()
    ratio = f"{against / seconds:.1f}" if against else ""
    print(f"| {name} | {result} | {seconds:.3g} | {ratio} | {megabytes:.0f} |", flush=True)
    return seconds


def main() -> None:
    paths = [
        MODELS / "files" / name for name in ("tiger-grid.POMDP", "mit.POMDP", "TagAvoid.pomdp")
    ]
    grid, mit, tag = (partial(psrviz.load, path) for path in paths)
    print("| Run | Rank | Seconds | Times as fast | Peak MB |\n|---|---|---|---|---|")
    slow = report("tiger-grid: dense Z, full SVD", partial(baseline, baselines.dense), grid, 1)
    report("tiger-grid: AD", ad_alone, grid, against=slow)
    slow = report("mit: untuned factored loop", partial(baseline, baselines.factored), mit, 1)
    report("mit: AD", ad_alone, mit, against=slow)
    for flags in [], ["--json"]:
        began = time.perf_counter()
        command = [sys.executable, "-m", "psrviz", "discover", str(paths[1]), *flags]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        seconds = time.perf_counter() - began
        name = " ".join(["psrviz discover", *flags])
        print(f"| mit: all of `{name}` | | {seconds:.3g} | {slow / seconds:.1f} | |")
    report("TagAvoid: AD and verdict", with_verdict, tag, 1)
    for size in 30, 300:
        report(f"cycle-{size}: repaired", with_verdict, partial(psrviz.load, f"cycle-{size}"))
        report(
            f"random sparse, {size} states: repaired", with_verdict, partial(random_sparse, size)
        )


if __name__ == "__main__":
    main()
