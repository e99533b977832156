"""Learning from samples against Table 1: `python -m benchmarks.learning [SECTION]...`.

Figures are medians over nine seeds. Times are CPU seconds.
"""

import sys
from collections.abc import Iterable
from dataclasses import replace
from statistics import median
from time import process_time
from typing import NamedTuple

from psrviz.learning.evaluation.error import error_walk
from psrviz.learning.evaluation.experiments import (
    RESET_LEARNING,
    myopic_error,
    outcome,
    scientific,
    table_1,
)
from psrviz.learning.evaluation.published import PUBLISHED
from psrviz.learning.run import LearningOptions, learn_with
from psrviz.systems.catalogue import built_in

SEEDS = 9

SAME_CORE = "inverse", "weighted", "refined"

METHODS = {
    "chebyshev, inverse": LearningOptions(cutoff="chebyshev", estimator="inverse"),
    **{f"noise, {name}": LearningOptions(estimator=name) for name in SAME_CORE},
}
PAPER, REFINED = "chebyshev, inverse", "noise, refined"


class Runs(NamedTuple):
    """One value for each seed."""

    tests: tuple[int, ...]
    errors: tuple[float, ...]
    resets: tuple[int, ...]
    seconds: tuple[float, ...]

    @property
    def found(self) -> str:
        low, high = min(self.tests), max(self.tests)
        return f"{median(self.tests)}" + (f" ({low} to {high})" if low < high else "")

    @property
    def error(self) -> float:
        """A run with no PSR counts as the worst."""
        return median(error if error >= 0 else float("inf") for error in self.errors)


def measure(domain: str, options: LearningOptions) -> Runs:
    def once(seed: int) -> tuple[int, float, int, float]:
        error_walk.cache_clear()  # a single run has to pay for its own walk
        began = process_time()
        run = learn_with(built_in(domain), replace(options, seed=seed))
        return *outcome(run), run.resets, process_time() - began

    return Runs(*zip(*map(once, range(SEEDS)), strict=True))


def show(title: str, rows: dict[str, Iterable[object]], heads: Iterable[str] = PUBLISHED) -> None:
    heads = list(heads)
    print(f"\n### {title}\n\n| | {' | '.join(heads)} |\n{'|---' * (len(heads) + 1)}|")
    for name, values in rows.items():
        print(f"| {name} | {' | '.join(map(str, values))} |", flush=True)


def discovery_and_learning() -> None:
    runs = {
        name: [measure(domain, options) for domain in PUBLISHED]
        for name, options in METHODS.items()
    }
    published = PUBLISHED.values()
    show(
        "Core tests found at n = 1000",
        {
            "Dimension": (row.core_tests for row in published),
            "Published": (row.tests_found for row in published),
            "chebyshev": (each.found for each in runs[PAPER]),
            "noise": (each.found for each in runs[REFINED]),
        },
    )
    show(
        "Error at n = 1000",
        {
            "Published": (scientific(row.error) for row in published),
            **{name: [scientific(each.error) for each in runs[name]] for name in runs},
            "Resets, chebyshev": (scientific(median(each.resets)) for each in runs[PAPER]),
            "Resets, noise": (scientific(median(each.resets)) for each in runs[REFINED]),
        },
    )
    show(
        "Seconds for one `learn` at n = 1000: median (slowest)",
        {
            name: [f"{median(each.seconds):.1f} ({max(each.seconds):.1f})" for each in runs[name]]
            for name in runs
        },
    )


def more_samples() -> None:
    powers = range(4, 10)
    options = [LearningOptions(10**power, estimator="inverse") for power in powers]
    show(
        "Core tests found by `noise` as n grows",
        {
            f"{domain}, of {PUBLISHED[domain].core_tests}": [
                measure(domain, each).found for each in options
            ]
            for domain in ("float-reset", "network")
        },
        (f"1e{power}" for power in powers),
    )


def known_core() -> None:
    rows: dict[str, Iterable[object]] = {
        "Published reset learning": (scientific(row.reset_error) for row in PUBLISHED.values())
    }
    for name in SAME_CORE:
        options = replace(RESET_LEARNING, estimator=name)
        rows[name] = [scientific(measure(domain, options).error) for domain in PUBLISHED]
    show("Error with a known core at n = 1e8", rows)


def more_states() -> None:
    domains, rows = ("float-reset", "network"), {}
    for name in "refined", "grown":
        runs = [measure(domain, LearningOptions(estimator=name)) for domain in domains]
        rows[f"{name}: error"] = [scientific(each.error) for each in runs]
        rows[f"{name}: core tests"] = [each.found for each in runs]
    show("Letting held-out episodes choose the size, at n = 1000", dict(rows), domains)


def myopic_baseline() -> None:
    errors = [[myopic_error(built_in(domain), seed) for seed in range(3)] for domain in PUBLISHED]
    published = [row.myopic_error for row in PUBLISHED.values()]
    show(
        "Error of the myopic learner, over three seeds",
        {
            "Published": map(scientific, published),
            "Computed, median": (scientific(median(each)) for each in errors),
            "Worst seed / published": (
                f"{max(each) / theirs:.2g}" for each, theirs in zip(errors, published, strict=True)
            ),
        },
    )


def whole_table() -> None:
    began = process_time()
    rows = list(table_1())
    print(f"\nRecomputing the {len(rows)} rows of Table 1 takes {process_time() - began:.0f} s.")


SECTIONS = {
    "errors": discovery_and_learning,
    "samples": more_samples,
    "known": known_core,
    "grown": more_states,
    "myopic": myopic_baseline,
    "table": whole_table,
}

if __name__ == "__main__":
    for section in sys.argv[1:] or SECTIONS:
        SECTIONS[section]()
