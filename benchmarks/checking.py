"""A check of a PSR against its discovery: python -m benchmarks.checking"""

import time
import timeit
from collections.abc import Callable
from functools import partial

import psrviz
from benchmarks.harness import MODELS
from psrviz.checking.completion import weights_of


def seconds(task: Callable[[], object]) -> float:
    return min(timeit.repeat(task, timer=time.process_time, number=1, repeat=5))


def main() -> None:
    print("| Model | Tests | Discovery, s | Right, s | Transposed, s | One wrong weight, s |")
    print("|---|---|---|---|---|---|")
    for name in "tiger-grid", "hallway", "hallway2":
        system = psrviz.load(MODELS / "files" / f"{name}.POMDP")
        psr = psrviz.discover(system).psr
        assert psr
        core = {"core_tests": psr.core_tests, "core_histories": psr.core_histories}
        right = weights_of(psr)
        nudged = right.update.copy()
        nudged[1, 1, 0, 0] += 0.01
        updates = right.update, right.update.swapaxes(2, 3), nudged
        works = [core | right._replace(update=update)._asdict() for update in updates]
        assert [psrviz.check(system, work).ok for work in works] == [True, False, False]
        tasks: list[Callable[[], object]] = [
            partial(psrviz.discover, system),
            *(partial(psrviz.check, system, w) for w in works),
        ]
        print(f"| {name} | {psr.size} | {' | '.join(f'{seconds(task):.2f}' for task in tasks)} |")


if __name__ == "__main__":
    main()
