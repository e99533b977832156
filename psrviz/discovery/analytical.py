"""AD and ADL from start to finish: iterate, build the PSR, judge it, and repair it if asked."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial

from psrviz.arrays import Floats, Ints
from psrviz.discovery.candidates import Candidates, Side
from psrviz.discovery.core import Core
from psrviz.discovery.dimension import Dimensions, dimensions
from psrviz.discovery.factors import ExactZ
from psrviz.discovery.loop import Iteration, Rules, iterate, rounding_cutoff
from psrviz.discovery.selection import SLACK, pick
from psrviz.discovery.threads import single_threaded_blas
from psrviz.discovery.verdict import Verdict, judge, undecided, visible_rank
from psrviz.discovery.witness import DISAGREEMENT, Witness, find_witness
from psrviz.errors import OverBudget
from psrviz.options import Options, choice, flag, number
from psrviz.systems.arithmetic import NOISE
from psrviz.systems.psr import Psr
from psrviz.systems.system import System

TOLERANCES = (1e-20, 1e-17, 1e-12, 1e-8, 1e-5, 1e-3, 0.01, 0.1, 0.5)


@dataclass(frozen=True)
class DiscoveryOptions(Options):
    """The choices that the paper leaves open in AD."""

    extend: Side = choice(
        "front", ("front", "back"), "Grow tests at the", "The end at which tests gain a step."
    )
    select: str = choice(
        "balanced", tuple(SLACK), "Selection rule", "How the core is picked from Z."
    )
    tolerance: float | None = number(
        None,
        lambda share: 0 <= share <= 1e9,
        "a number from 0 to 1e9",
        "Cutoff",
        "The cutoff, as a share of the largest singular value. By default, the level of rounding.",
        {None: "rounding"} | {share: f"{share:g} × σ1" for share in TOLERANCES},
    )
    repair: bool = flag("Repair", "Feed each witness back, and go on.")

    def rules(self, system: System) -> Rules[ExactZ]:
        def cutoff(z: ExactZ) -> float:
            if self.tolerance is None:
                return rounding_cutoff(z, system.size)
            return self.tolerance * float(z.singular_values[0])

        def select(z: ExactZ, rank: int) -> tuple[Ints, Ints]:
            rows, columns = z.points(rank)
            return pick(rows, SLACK[self.select]), pick(columns, SLACK[self.select])

        def entries(z: ExactZ) -> Callable[[Ints, Ints], Floats]:
            """Worked out again on demand, since the factors are too large to keep."""
            return partial(_entries, system, z.histories, z.tests)

        return Rules(partial(ExactZ, system), cutoff, select, entries, self.extend)


@dataclass(frozen=True)
class Discovery:
    """A run of AD, as `discover` returns it.

    Attributes
    ----------
    iterations : tuple of Iteration
        Each has `rows`, `columns`, `rank`, `cutoff`, `singular_values` and `condition`.
    psr : Psr or None
        None if the core block is singular, or the run has not finished.
    verdict : Verdict
        Whether the core is complete and, if not, why. Print it.
    witness : Witness or None
        A shortest sequence that the PSR gets wrong. For a function, the worst step on its walks.
    divergence : float or None
        For a function: the mean Kullback-Leibler divergence from it to the PSR, in bits a step.
    divergences : dict
        For a function: the divergence of a PSR of each rank.

    Examples
    --------
    >>> import psrviz
    >>> psrviz.discover("tiger")
    <Discovery on tiger, ranks [2, 2]. Complete. AD found 2 of 2 core tests.>
    """

    system: System
    options: DiscoveryOptions
    iterations: tuple[Iteration, ...] = ()
    psr: Psr | None = None
    dimensions: Dimensions | None = None
    verdict: Verdict | None = None
    witness: Witness | None = None
    divergence: float | None = None
    divergences: dict[int, float] = field(default_factory=dict)

    def __repr__(self) -> str:
        verdict = self.verdict or "Unfinished."
        return f"<Discovery on {self.system.name}, ranks {self.ranks}. {verdict}>"

    @property
    def ranks(self) -> list[int]:
        """The rank of Z at each iteration."""
        return [iteration.rank for iteration in self.iterations]

    @property
    def dimension(self) -> int | None:
        """The system's linear dimension, found without AD."""
        return self.dimensions.dimension if self.dimensions else None

    @property
    def complete(self) -> bool:
        """Whether there are as many independent core tests as the dimension."""
        return self.verdict is not None and self.verdict.ending == "complete"

    def stopped(self, reason: str) -> "Discovery":
        kept = f"Iterations finished and kept: {len(self.iterations)}."
        return replace(self, psr=None, witness=None, verdict=Verdict("stopped", f"{reason} {kept}"))


def discovery_snapshots(system: System, options: DiscoveryOptions) -> Iterator[Discovery]:
    """The run so far after each iteration and, last of all, with its verdict."""
    run, rules = Discovery(system, options), options.rules(system)
    loop = iterate(system.alphabet, rules)
    with single_threaded_blas():
        try:
            while True:
                for last, z in loop:
                    del z  # frees it before the next one is filled
                    yield (run := replace(run, iterations=(*run.iterations, last)))
                judged, worst = _conclude(run)
                if not (options.repair and worst) or (last.fed_back and not last.grew):
                    break
                run = replace(run, dimensions=judged.dimensions)
                loop = iterate(system.alphabet, rules, last, worst.sequence)
        except OverBudget as reason:
            judged = run.stopped(str(reason))
    yield judged


def _entries(system: System, histories: Candidates, tests: Candidates, i: Ints, j: Ints) -> Floats:
    return system.matrix(histories.subset(i), tests.subset(j))


def _conclude(run: Discovery) -> tuple[Discovery, Witness | None]:
    """The run with its PSR and verdict, and what a repair would feed back."""
    system, last = run.system, run.iterations[-1]
    psr = Core(system, last.core_tests, last.core_histories).psr() if last.invertible else None
    try:
        sizes = (run.dimensions or dimensions(system)).at_least(visible_rank(system, last))
        verdict = judge(system, last, sizes)
    except OverBudget as reason:
        sizes, verdict = None, Verdict("stopped", f"AD finished, but has no verdict. {reason}")
    worst = find_witness(system, psr) if psr and verdict.ending != "complete" else None
    witness = worst if worst and worst.gap > DISAGREEMENT else None
    is_above_rounding = witness and witness.before * witness.gap > NOISE
    if verdict.ending == "early" and sizes and not (sizes.exact or is_above_rounding):
        verdict = undecided(last, sizes)
    run = replace(run, psr=psr, dimensions=sizes, verdict=verdict, witness=witness)
    if verdict.ending == "noise":  # more tests would only add to it
        return run, None
    return run, witness if verdict.ending == "stopped" else worst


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
