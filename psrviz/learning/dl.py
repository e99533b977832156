"""DL(n): discover a core from counts, and estimate the PSR. Nothing here sees a true system."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial

from psrviz.data.reset.simulator import ResetCounts
from psrviz.discovery.loop import Iteration, Rules, iterate
from psrviz.errors import OverBudget
from psrviz.learning.core.cutoffs import CUTOFFS
from psrviz.learning.core.selection import select
from psrviz.learning.core.submatrix import SampledZ
from psrviz.learning.estimators import ESTIMATORS
from psrviz.learning.estimators.evidence import Evidence
from psrviz.learning.estimators.linear import invertible
from psrviz.learning.options import LearningOptions
from psrviz.systems.psr import Psr
from psrviz.systems.sequences import Alphabet
from psrviz.systems.system import System

SINGULAR = (
    "The sampled core block is singular, so it gives no PSR. More samples, or another seed, may "
    "tell the core tests apart."
)


@dataclass(frozen=True)
class Learning:
    """The result of `learn`: a run of DL(n).

    Attributes
    ----------
    iterations : tuple
        Each has `rows`, `columns`, `rank`, `cutoff`, `singular_values` and `condition`.
    ranks : list of int
        The rank found by each iteration.
    psr : Psr or None
        The learned PSR.
    error : float or None
        The paper's error measure for `psr`, against the system that was sampled. None for an
        environment.
    resets, steps : int
        What the sampling cost.
    stopped : str or None
        Why there is no PSR, or why `psr` is only the best one so far.

    Examples
    --------
    >>> import psrviz
    >>> run = psrviz.learn("tiger", estimator="inverse")
    >>> run.psr.size, run.stopped
    (2, None)
    """

    alphabet: Alphabet
    options: LearningOptions
    iterations: tuple[Iteration, ...] = ()
    submatrices: tuple[SampledZ, ...] = ()
    """One for each iteration."""
    psr: Psr | None = None
    error: float | None = None
    resets: int = 0
    steps: int = 0
    stopped: str | None = None
    truth: System | None = None
    """What `error` was measured against. Only scoring sets it."""
    name: str = ""
    """Of what was sampled."""

    def __repr__(self) -> str:
        subject = f" on {self.name}" if self.name else ""
        notes = [f"DL({self.options.samples}){subject}, ranks {self.ranks}."]
        if self.error is not None:
            notes.append(f"Error {self.error:.2g}.")
        if self.stopped or not self.psr:
            notes.append(self.stopped or "Still going.")
        return f"<{' '.join(notes)}>"

    @property
    def ranks(self) -> list[int]:
        return [iteration.rank for iteration in self.iterations]

    @property
    def finished(self) -> bool:
        return self.psr is not None or self.stopped is not None


def discover_and_learn(
    counts: ResetCounts, options: LearningOptions, core: Iteration | None = None
) -> Iterator[Learning]:
    """The run after each iteration and, last of all, finished. A given core skips discovery."""
    run = Learning(counts.alphabet, options)

    def with_cost(run: Learning) -> Learning:
        return replace(run, resets=counts.prefixes.resets, steps=counts.prefixes.steps)

    try:
        if core is None:
            for core, z in iterate(counts.alphabet, _rules(counts, options)):
                iterations, submatrices = (*run.iterations, core), (*run.submatrices, z)
                run = replace(run, iterations=iterations, submatrices=submatrices)
                yield with_cost(run)
        assert core
        run = estimated(run, counts, core)
    except OverBudget as reason:
        run = _best_so_far(run, counts, f"Stopped at its budget. {reason}")
    yield with_cost(run)


def _rules(counts: ResetCounts, options: LearningOptions) -> Rules[SampledZ]:
    cutoff = partial(CUTOFFS[options.cutoff].rule, certainty=options.certainty)
    return Rules(partial(SampledZ.of, counts), cutoff, select, lambda z: z.estimates)


def estimated(run: Learning, counts: ResetCounts, core: Iteration) -> Learning:
    """The run with the PSR of this core, or with the reason why it has none."""
    if not core.rank:
        return replace(
            run,
            stopped=f"No singular value is above the cutoff of {core.cutoff:.3g}, so there are no "
            "core tests and no PSR. More samples lower the cutoff.",
        )
    if not core.invertible:
        return replace(run, stopped=SINGULAR)
    evidence = Evidence(counts, core.core_tests, core.core_histories, run.options.seed)
    if not invertible(evidence.values[: core.rank, : core.rank]):
        return replace(run, stopped=SINGULAR)
    return replace(run, psr=ESTIMATORS[run.options.estimator](evidence))


def _best_so_far(run: Learning, counts: ResetCounts, reason: str) -> Learning:
    """The PSR of the latest core whose parameters can be sampled within the budget."""
    for core in reversed(run.iterations):
        try:
            psr = estimated(run, counts, core).psr
        except OverBudget:
            continue
        if psr:
            origin = f"The PSR is the best so far, from iteration {core.number}."
            return replace(run, psr=psr, stopped=f"{reason} {origin}")
    return replace(run, stopped=f"{reason} There is no PSR.")
