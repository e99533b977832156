"""Figure 2 and Table 1 of the discovery paper, recomputed."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from math import isnan, nan

from psrviz.data.sampling import SampleOptions, sample
from psrviz.discovery.dimension import dimensions
from psrviz.discovery.run import discover
from psrviz.errors import InputError
from psrviz.learning.evaluation.error import prediction_error
from psrviz.learning.evaluation.published import (
    DL_WALK,
    FIRST_SAMPLES,
    PUBLISHED,
    RESET_WALK,
    SAMPLES,
    Columns,
)
from psrviz.learning.options import MAX_SAMPLES
from psrviz.learning.run import Learning, LearningOptions, learn_with
from psrviz.systems.catalogue import built_in
from psrviz.systems.system import System

AS_PUBLISHED = LearningOptions(SAMPLES, cutoff="chebyshev", estimator="inverse")
REFINED = LearningOptions(SAMPLES, cutoff="noise", estimator="refined")
RESET_LEARNING = LearningOptions(10**8, estimator="inverse", known_core=True)

MYOPIC_STEPS = 10_000_000

WARNING = (
    "The paper warns that its errors for reset learning and for myopic learning cannot be compared "
    "directly: only the first may reset the system."
)

DIFFERENCES = (
    WARNING,
    "The paper's n is a lower bound and it reports no sample totals, so errors cannot be matched "
    "like for like. The resets used here are shown.",
    "The paper gives no certainty for its Chebyshev cutoff, and no strength for its bias toward "
    f"likely histories. Here the certainty is {AS_PUBLISHED.certainty}.",
    "The paper does not say how it measures conditioning. Here the best-conditioned block is the "
    "one whose smallest singular value is largest.",
    f"The paper gives no n for reset learning. Here it is {RESET_LEARNING.samples:,}.",
    "The paper quotes its myopic errors from earlier work, without the number of steps. Here the "
    f"myopic learner gets {MYOPIC_STEPS:,}, with a rate that is halved at even intervals.",
    "Learned states and predictions are clipped to [0, 1]. The paper does not say if it clips.",
    f"Each figure is one run. As in the paper, errors are over {RESET_WALK:,} steps with a known "
    f"core and {DL_WALK:,} for DL({SAMPLES}).",
    "“Refined” is not in the paper. It is the noise cutoff with a fit of hidden states by "
    "likelihood, at the same n.",
)


@dataclass(frozen=True)
class CurvePoint:
    """One n of Figure 2, with one value for each seed."""

    samples: int
    fractions: tuple[float, ...]
    """Core tests found, as a share of the system's dimension."""
    errors: tuple[float, ...]
    """NaN where a run gave no PSR."""


@dataclass(frozen=True)
class Row:
    domain: str
    published: Columns
    computed: Columns
    """By the paper's method."""
    resets: int
    """What its DL(1000) cost."""
    refined: Columns
    """As `computed`, but with the last two columns by the noise cutoff and refined estimator."""
    refined_resets: int


def curve(
    system: System, options: LearningOptions, seeds: int = 5, doublings: int = 8
) -> Iterator[CurvePoint]:
    """Figure 2: n is 50, and is then doubled so many times."""
    most = (MAX_SAMPLES // FIRST_SAMPLES).bit_length() - 1
    if seeds < 1 or not 0 <= doublings <= most:
        raise InputError(f"A curve takes at least one seed, and from 0 to {most} doublings.")
    dimension = dimensions(system).dimension
    for doubling in range(doublings + 1):
        samples = FIRST_SAMPLES << doubling
        variants = (replace(options, samples=samples, seed=options.seed + i) for i in range(seeds))
        tests, errors = zip(*(outcome(learn_with(system, each)) for each in variants), strict=True)
        yield CurvePoint(samples, tuple(found / dimension for found in tests), errors)


def table_1(seed: int = 0) -> Iterator[Row]:
    return (table_row(domain, seed) for domain in PUBLISHED)


def table_row(domain: str, seed: int = 0) -> Row:
    system = built_in(domain)
    reset, paper, refined = (
        learn_with(system, replace(options, seed=seed), walk)
        for options, walk in (
            (RESET_LEARNING, RESET_WALK),
            (AS_PUBLISHED, DL_WALK),
            (REFINED, DL_WALK),
        )
    )
    computed = Columns(
        dimensions(system).dimension,
        *system.alphabet.shape,
        outcome(reset)[1],
        myopic_error(system, seed),
        discover(system).complete,
        *outcome(paper),
    )
    tests, error = outcome(refined)
    improved = replace(computed, tests_found=tests, error=error)
    return Row(domain, PUBLISHED[domain], computed, paper.resets, improved, refined.resets)


def outcome(run: Learning) -> tuple[int, float]:
    """The core tests that a run ended with, and its error or NaN."""
    if run.psr is None or run.error is None:
        return run.ranks[-1] if run.ranks else 0, nan
    return run.psr.size, run.error


def myopic_error(system: System, seed: int) -> float:
    from psrviz.learning.estimators.myopic import myopic  # loads Numba

    walk = sample(system, SampleOptions(MYOPIC_STEPS, seed=seed))
    psr = myopic(discover(system).iterations[-1].core_tests, walk)
    return prediction_error(system, psr, RESET_WALK, seed)


def cells(row: Row) -> dict[str, tuple[str, str]]:
    """From a column's heading to its published and its computed text."""
    published, computed, refined = map(_texts, (row.published, row.computed, row.refined))
    return {
        **{heading: (published[heading], computed[heading]) for heading in published},
        "DL resets": ("", scientific(row.resets)),
        "Refined tests": ("", refined["DL tests"]),
        "Refined error": ("", refined["DL error"]),
        "Refined resets": ("", scientific(row.refined_resets)),
    }


def scientific(number: float, significant: int = 2) -> str:
    """A number as in Table 1: 3.5e-7."""
    if isnan(number):
        return "no PSR"
    digits, exponent = f"{number:.{significant - 1}e}".split("e")
    return f"{digits}e{int(exponent)}"


def _texts(columns: Columns) -> dict[str, str]:
    return {
        "Core tests": str(columns.core_tests),
        "Actions": str(columns.actions),
        "Observations": str(columns.observations),
        "Reset learning": scientific(columns.reset_error),
        "Myopic": scientific(columns.myopic_error),
        "AD complete": "yes" if columns.discovered else "no",
        "DL tests": str(columns.tests_found),
        "DL error": scientific(columns.error),
    }
