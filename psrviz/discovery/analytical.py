"""AD and ADL from start to finish: iterate, build the PSR, judge it, and repair it if asked."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from psrviz.arrays import Ints
from psrviz.discovery.candidates import Side
from psrviz.discovery.core import Core, Standing, standing
from psrviz.discovery.dimension import Dimensions, dimensions
from psrviz.discovery.factors import ExactZ
from psrviz.discovery.loop import Iteration, Rules, iterate, rounding_cutoff
from psrviz.discovery.selection import SLACK, pick
from psrviz.discovery.threads import single_threaded_blas
from psrviz.discovery.verdict import Verdict, judge
from psrviz.discovery.witness import DISAGREEMENT, Witness, find_witness
from psrviz.errors import OverBudget
from psrviz.options import Options, choice, flag, number
from psrviz.systems.psr import Psr
from psrviz.systems.system import System

TOLERANCES = (1e-20, 1e-17, 1e-12, 1e-8, 1e-5, 1e-3, 0.01, 0.1, 0.5)


@dataclass(frozen=True)
class DiscoveryOptions(Options):
    """The choices that the paper leaves open in AD."""

    extend: Side = choice(
        "front", ("front", "back"), "Grow tests at the", "The end at which tests gain a step."
    )
    select: str = choice("balanced", SLACK, "Selection rule", "How the core is picked from Z.")
    tolerance: float | None = number(
        None,
        lambda share: share >= 0,
        "a number from 0 up",
        "Cutoff",
        "The cutoff, as a share of the largest singular value. By default, the level of rounding.",
        {None: "rounding"} | {share: f"{share:g} × σ1" for share in TOLERANCES},
    )
    repair: bool = flag("Repair", "Feed each witness back, and go on.")

    def rules(self, system: System) -> Rules[ExactZ]:
        def cutoff(z: ExactZ) -> float:
            if self.tolerance is None:
                return rounding_cutoff(z)
            return self.tolerance * float(z.singular_values[0])

        def select(z: ExactZ, rank: int) -> tuple[Ints, Ints]:
            rows, columns = z.points(rank)
            return pick(rows, SLACK[self.select]), pick(columns, SLACK[self.select])

        return Rules(partial(ExactZ, system), cutoff, select, self.extend)


@dataclass(frozen=True)
class Discovery:
    """A run of AD. While it is still going, it has iterations and nothing else."""

    system: System
    options: DiscoveryOptions
    iterations: tuple[Iteration, ...] = ()
    psr: Psr | None = None
    dimensions: Dimensions | None = None
    verdict: Verdict | None = None
    witness: Witness | None = None

    def __repr__(self) -> str:
        return f"<Discovery on {self.system.name}, ranks {self.ranks}. {self.verdict}>"

    @property
    def ranks(self) -> list[int]:
        return [iteration.rank for iteration in self.iterations]

    @property
    def dimension(self) -> int | None:
        return self.dimensions.dimension if self.dimensions else None

    @property
    def complete(self) -> bool:
        return self.verdict is not None and self.verdict.ending == "complete"

    def stopped(self, reason: str) -> "Discovery":
        kept = f"Iterations finished and kept: {len(self.iterations)}."
        return replace(self, psr=None, witness=None, verdict=Verdict("stopped", f"{reason} {kept}"))


def discover(
    system: System,
    *,
    extend: Side = DiscoveryOptions.extend,
    select: str = DiscoveryOptions.select,
    tolerance: float | None = DiscoveryOptions.tolerance,
    repair: bool = DiscoveryOptions.repair,
) -> Discovery:
    """Run AD and ADL. The cutoff is `tolerance` times the largest singular value."""
    return deque(
        discovering(system, DiscoveryOptions(extend, select, tolerance, repair)), maxlen=1
    ).pop()


def discovering(system: System, options: DiscoveryOptions) -> Iterator[Discovery]:
    """The run so far after each iteration and, last of all, with its verdict."""
    run, rules = Discovery(system, options), options.rules(system)
    loop = iterate(system.alphabet, rules)
    with single_threaded_blas():
        try:
            while True:
                for last, z in loop:
                    del z  # or it would outlive the making of the next
                    yield (run := replace(run, iterations=(*run.iterations, last)))
                judged, worst = _conclude(run)
                if not (options.repair and worst) or (last.fed_back and not last.grew):
                    break
                run = replace(run, dimensions=judged.dimensions)
                loop = iterate(system.alphabet, rules, last, worst.sequence)
        except OverBudget as reason:
            judged = run.stopped(str(reason))
    yield judged


def _conclude(run: Discovery) -> tuple[Discovery, Witness | None]:
    """The run with its PSR and verdict, and what a repair would feed back."""
    system, last = run.system, run.iterations[-1]
    psr = Core(system, last.core_tests, last.core_histories).psr() if last.invertible else None
    try:
        sizes = run.dimensions or dimensions(system)
        verdict = judge(system, last, sizes)
    except OverBudget as reason:
        sizes, verdict = None, Verdict("stopped", f"AD finished, but has no verdict. {reason}")
    worst = find_witness(system, psr) if psr and verdict.ending != "complete" else None
    witness = worst if worst and worst.gap > DISAGREEMENT else None
    run = replace(run, psr=psr, dimensions=sizes, verdict=verdict, witness=witness)
    return run, {"noise": None, "stopped": witness}.get(verdict.ending, worst)


def standings(system: System, at: Iteration, row: int, column: int) -> tuple[Standing, Standing]:
    """Why a row of an iteration's Z, and a column, were kept or dropped."""
    z = ExactZ(system, at.histories, at.tests)
    # R stands in for a tall factor: it gives every combination of columns the same length.
    rows = z.outcomes.triangle() @ z.beliefs[np.append(at.core_rows, row)].T
    columns = z.beliefs.triangle() @ z.outcomes[np.append(at.core_columns, column)].T
    return (
        standing(at.histories[row], rows[:, -1], at.core_histories, rows[:, :-1]),
        standing(at.tests[column], columns[:, -1], at.core_tests, columns[:, :-1]),
    )


def first_difference(one: Discovery, other: Discovery) -> tuple[int, str] | None:
    """The first iteration at which two runs differ, and in what."""
    for a, b in zip(one.iterations, other.iterations, strict=False):
        for what, differ in (
            ("the tests in Z", set(a.tests) != set(b.tests)),
            ("the rank", a.rank != b.rank),
            ("the core tests", set(a.core_tests) != set(b.core_tests)),
            ("the core histories", set(a.core_histories) != set(b.core_histories)),
        ):
            if differ:
                return a.number, what
    counts = len(one.iterations), len(other.iterations)
    return None if counts[0] == counts[1] else (min(counts) + 1, "whether they go on")
