"""Learning from samples against the published Table 1: `python -m benchmarks.learning [SEED]`.

Figures are medians over nine seeds, from SEED on. Times are CPU seconds.
"""

import sys
from collections.abc import Iterable
from dataclasses import replace
from statistics import geometric_mean, median
from time import process_time
from typing import NamedTuple

from psrviz.learning.evaluation.error import error_walk
from psrviz.learning.evaluation.experiments import (
    RESET_LEARNING,
    cells,
    outcome,
    scientific,
    table_1,
)
from psrviz.learning.evaluation.published import PUBLISHED
from psrviz.learning.run import ESTIMATORS, LearningOptions, learn_with
from psrviz.systems.catalogue import built_in

SEEDS = 9

METHODS = {
    "chebyshev, inverse": LearningOptions(cutoff="chebyshev", estimator="inverse"),
    **{f"noise, {name}": LearningOptions(estimator=name) for name in ESTIMATORS},
}
PAPER, BEST = "chebyshev, inverse", "noise, refined"


class Runs(NamedTuple):
    """One value for each seed."""

    tests: tuple[int, ...]
    errors: tuple[float, ...]
    resets: tuple[int, ...]
    seconds: tuple[float, ...]

    @property
    def found(self) -> str:
        low, high = min(self.tests), max(self.tests)
        return f"{median(self.tests)}" + f" ({low} to {high})" * (low < high)

    @property
    def error(self) -> float:
        """A run with no PSR counts as the worst."""
        return median(error if error >= 0 else float("inf") for error in self.errors)


def measure(domain: str, options: LearningOptions, first: int) -> Runs:
    def once(seed: int) -> tuple[int, float, int, float]:
        error_walk.cache_clear()  # a single run has to pay for its own walk
        began = process_time()
        run = learn_with(built_in(domain), replace(options, seed=seed))
        return *outcome(run), run.resets, process_time() - began

    return Runs(*zip(*map(once, range(first, first + SEEDS)), strict=True))


def show(title: str, rows: dict[str, Iterable[object]], heads: Iterable[str] = PUBLISHED) -> None:
    heads = list(heads)
    print(f"\n### {title}\n\n| | {' | '.join(heads)} |\n{'|---' * (len(heads) + 1)}|")
    for name, values in rows.items():
        print(f"| {name} | {' | '.join(map(str, values))} |", flush=True)


def discovery_and_learning(first: int) -> None:
    runs = {
        name: [measure(domain, options, first) for domain in PUBLISHED]
        for name, options in METHODS.items()
    }
    published = PUBLISHED.values()
    show(
        "Core tests found at n = 1000",
        {
            "Dimension": (row.core_tests for row in published),
            "Published": (row.tests_found for row in published),
            "chebyshev": (each.found for each in runs[PAPER]),
            "noise": (each.found for each in runs[BEST]),
        },
    )
    ratios = [row.error / each.error for row, each in zip(published, runs[BEST], strict=True)]
    show(
        "Error at n = 1000",
        {
            "Published": (scientific(row.error) for row in published),
            **{name: [scientific(each.error) for each in runs[name]] for name in runs},
            "Published / refined": (f"{ratio:,.1f}" for ratio in ratios),
            "Resets, chebyshev": (scientific(median(each.resets)) for each in runs[PAPER]),
            "Resets, noise": (scientific(median(each.resets)) for each in runs[BEST]),
        },
    )
    print(
        f"\n`refined` is at or below the published error on {sum(r >= 1 for r in ratios)} of "
        f"{len(ratios)}, and {geometric_mean(ratios):.0f} times lower in the geometric mean."
    )
    show(
        "Seconds for one `learn` at n = 1000: median (slowest)",
        {
            name: [f"{median(each.seconds):.1f} ({max(each.seconds):.1f})" for each in runs[name]]
            for name in runs
        },
    )


def more_samples(first: int) -> None:
    powers = range(4, 10)
    options = [LearningOptions(10**power, estimator="inverse", walk=1) for power in powers]
    show(
        "Core tests found by `noise` as n grows",
        {
            f"{domain}, of {PUBLISHED[domain].core_tests}": [
                measure(domain, each, first).found for each in options
            ]
            for domain in ("float-reset", "network")
        },
        (f"1e{power}" for power in powers),
    )


def known_core(first: int) -> None:
    rows: dict[str, Iterable[object]] = {
        "Published reset learning": (scientific(row.reset_error) for row in PUBLISHED.values())
    }
    for name in ESTIMATORS:
        options = replace(RESET_LEARNING, estimator=name)
        rows[name] = [scientific(measure(domain, options, first).error) for domain in PUBLISHED]
    show("Error with a known core at n = 1e8", rows)


def myopic_baseline(seed: int) -> None:
    began = process_time()
    published, computed = zip(*(cells(row)["Myopic"] for row in table_1(seed)), strict=True)
    show("Error of the myopic learner, one run", {"Published": published, "Computed": computed})
    print(f"\nRecomputing all of Table 1 takes {process_time() - began:.0f} s.")


if __name__ == "__main__":
    for section in discovery_and_learning, more_samples, known_core, myopic_baseline:
        section(int(sys.argv[1]) if sys.argv[1:] else 0)
