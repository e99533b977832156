"""DL(n) from start to finish: discover a core from samples, estimate the PSR, measure its error."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from psrviz.discovery.analytical import DiscoveryOptions, discovering
from psrviz.discovery.loop import Iteration, Rules, iterate
from psrviz.discovery.threads import single_threaded_blas
from psrviz.errors import OverBudget
from psrviz.learning.collector import Collector
from psrviz.learning.cutoffs import chebyshev_cutoff, noise_cutoff
from psrviz.learning.error import prediction_error
from psrviz.learning.estimators import Evidence, inverse, invertible, weighted
from psrviz.learning.model import LearnedPsr
from psrviz.learning.refinement import refined
from psrviz.learning.sampler import Sampler
from psrviz.learning.selection import check_rank, select
from psrviz.learning.submatrix import SampledZ
from psrviz.options import Options, choice, flag, number, random_seed, whole
from psrviz.systems.psr import Psr
from psrviz.systems.system import System

CUTOFFS = ("chebyshev", "noise")
ESTIMATORS = ("inverse", "weighted", "refined")

MIN_SAMPLES, MAX_SAMPLES = 50, 10**9
SAMPLES = (MIN_SAMPLES, *(digit * 10**power for power in range(2, 9) for digit in (1, 3)), 10**9)


@dataclass(frozen=True)
class LearningOptions(Options):
    """The choices in DL(n)."""

    samples: int = whole(
        1000,
        MIN_SAMPLES,
        MAX_SAMPLES,
        "Samples n",
        "The least number of trials of any entry.",
        {n: f"{n:,}" for n in SAMPLES},
    )
    seed: int = random_seed()
    cutoff: str = choice("noise", CUTOFFS, "Cutoff rule", "What tells singular values from noise.")
    estimator: str = choice("refined", ESTIMATORS, "Estimator", "How the parameters are fitted.")
    certainty: float = number(
        0.8,
        lambda certainty: 0 < certainty < 1,
        "between 0 and 1",
        "Certainty",
        "The certainty with which the Chebyshev cutoff bounds the error of an entry.",
    )
    known_core: bool = flag("Known core", "Take the core from AD; learn only the parameters.")
    walk: int = 10_000
    """L: the steps over which the error is measured."""

    def rules(self, collector: Collector) -> Rules[SampledZ]:
        def cutoff(z: SampledZ) -> float:
            if self.cutoff == "noise":
                return noise_cutoff(z)
            return chebyshev_cutoff(z, self.certainty)

        return Rules(collector.fill, cutoff, select)


@dataclass(frozen=True)
class Learning:
    """A run of DL(n). It is finished once it has a PSR, or a reason for having none."""

    system: System
    options: LearningOptions
    iterations: tuple[Iteration, ...] = ()
    submatrices: tuple[SampledZ, ...] = ()
    """One for each iteration."""
    psr: Psr | None = None
    error: float | None = None
    resets: int = 0
    steps: int = 0
    stopped: str | None = None
    """Why there is no PSR."""

    def __repr__(self) -> str:
        ending = self.stopped or (f"Error {self.error:.2g}." if self.psr else "Still going.")
        return f"<DL({self.options.samples}) on {self.system.name}, ranks {self.ranks}. {ending}>"

    @property
    def ranks(self) -> list[int]:
        return [iteration.rank for iteration in self.iterations]

    @property
    def finished(self) -> bool:
        return self.psr is not None or self.stopped is not None


_SINGULAR = (
    "The sampled core block is singular, so it gives no PSR. More samples, or another seed, may "
    "tell the core tests apart."
)


class _NoPsr(Exception):
    """The samples, or AD, gave no core that parameters can be solved for."""


def learn(
    system: System,
    samples: int = LearningOptions.samples,
    *,
    seed: int = LearningOptions.seed,
    cutoff: str = LearningOptions.cutoff,
    estimator: str = LearningOptions.estimator,
    certainty: float = LearningOptions.certainty,
    known_core: bool = LearningOptions.known_core,
) -> Learning:
    """Run DL(n), with at least `samples` trials of every entry that it uses."""
    options = LearningOptions(samples, seed, cutoff, estimator, certainty, known_core)
    return learned(system, options)


def learned(system: System, options: LearningOptions) -> Learning:
    """The finished run."""
    return deque(learning(system, options), maxlen=1).pop()


def learning(system: System, options: LearningOptions) -> Iterator[Learning]:
    """The run so far after each iteration and, last of all, finished."""
    run = Learning(system, options)
    collector = Collector(Sampler(system, np.random.default_rng(options.seed)), options.samples)

    def costed(run: Learning) -> Learning:
        return replace(run, resets=collector.counts.resets, steps=collector.counts.steps)

    with single_threaded_blas():
        try:
            if not options.known_core:
                for last, z in iterate(system.alphabet, options.rules(collector)):
                    iterations, submatrices = (*run.iterations, last), (*run.submatrices, z)
                    run = replace(run, iterations=iterations, submatrices=submatrices)
                    yield costed(run)
            core = _known_core(system) if options.known_core else _found_core(run.iterations[-1])
            psr = _estimate(collector, core, options.estimator)
            error = prediction_error(system, psr, options.walk, options.seed)
            run = replace(run, psr=psr, error=error)
        except (OverBudget, _NoPsr) as reason:
            kept = f" Iterations finished and kept: {len(run.iterations)}." * bool(run.iterations)
            run = replace(run, stopped=f"{reason}{kept}")
    yield costed(run)


def _found_core(last: Iteration) -> Iteration:
    if not last.rank:
        raise _NoPsr(
            f"No singular value is above the cutoff of {last.cutoff:.3g}, so there are no core "
            "tests and no PSR. More samples lower the cutoff."
        )
    if not last.invertible:
        raise _NoPsr(_SINGULAR)
    return last


def _known_core(system: System) -> Iteration:
    """Section 4.2 assumes perfect discovery, so AD is repaired where it stops early."""
    for run in discovering(system, DiscoveryOptions(repair=True)):
        check_rank(max(run.ranks, default=0))
    if run.psr is None:
        raise _NoPsr(f"AD gave no core to learn on. {run.verdict}")
    return run.iterations[-1]


def _estimate(collector: Collector, core: Iteration, estimator: str) -> LearnedPsr:
    evidence = Evidence(collector, core.core_tests, core.core_histories)
    if not invertible(evidence.values[: core.rank, : core.rank]):
        raise _NoPsr(_SINGULAR)
    if estimator == "refined":
        return refined(evidence)
    return weighted(evidence)[0] if estimator == "weighted" else inverse(evidence)
