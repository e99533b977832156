"""The discovery loop's rules for a log, whose entries differ widely in their numbers of trials."""

from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from psrviz.arrays import Floats, Ints
from psrviz.data.logs.counts import LogCounts
from psrviz.discovery.candidates import Candidates
from psrviz.discovery.loop import Rules, rounding_cutoff
from psrviz.learning.core.cutoffs import noise_norm
from psrviz.learning.core.selection import best_conditioned, tie_breaks
from psrviz.learning.core.submatrix import SampledZ

MAX_SIDE = 300
"""Z keeps up to this many of the most frequent histories, and as many tests. The last iteration's
core is kept too, however rare its members are."""


@dataclass(frozen=True)
class LogZ(SampledZ):
    """A submatrix of Z estimated from a log, with its rows and columns weighted by their trials.

    The singular values are those of `scaled`, in which rare rows and columns count for less. They
    are the noisiest, and would otherwise set the cutoff.
    """

    @cached_property
    def scales(self) -> tuple[Floats, Floats]:
        """The weights of the rows, as [history, 1], and of the columns, as [test].

        A row's weight is the square root of (its history's count / the largest such count). A
        column's weight is the square root of (its total trials / the largest such total).
        """
        trials = self.trials.sum(axis=0)
        return np.sqrt(self.chances)[:, None], np.sqrt(trials / max(trials.max(), 1))

    @cached_property
    def scaled(self) -> Floats:
        """The estimates, with missing entries filled in, multiplied by the `scales`."""
        return self.scales[0] * self.filled * self.scales[1]

    @cached_property
    def singular_values(self) -> Floats:
        """The singular values of `scaled`."""
        return np.linalg.svd(self.scaled, compute_uv=False).astype(float)


def rules(counts: LogCounts) -> Rules[LogZ]:
    """How the discovery loop fills Z from a log's counts, finds its rank and selects a core."""
    return Rules(partial(_fill, counts), _cutoff, _select, lambda z: z.estimates)


def _fill(counts: LogCounts, histories: Candidates, tests: Candidates) -> LogZ:
    step_counts = counts.followers([(step,) for step in counts.alphabet.steps])
    histories, tests = (_with_single_steps(each, step_counts) for each in (histories, tests))
    histories = _most_frequent(histories, counts.occurrences(histories))
    return LogZ.of(counts, histories, _most_frequent(tests, counts.followers(tests)))


def _with_single_steps(candidates: Candidates, step_counts: Ints) -> Candidates:
    """Add the one-step sequences to the candidates, and drop the extensions by a rare step.

    Each iteration's candidates are rebuilt from the last core and its extensions, so short
    sequences can drop out. Longer ones have fewer trials and more noise. Without the single steps,
    the number of Z's singular values above the noise could therefore fall from one iteration to the
    next.

    A step is rare if it is not among the MAX_SIDE with the highest `step_counts`.
    """
    core = candidates.stems
    if () not in core:
        wider = Candidates.around(candidates.alphabet, candidates.side, ((), *core))
        # `around` sorts the null sequence first. Move it last, so that it is outside the core.
        stem = (wider.stem - 1) % len(wider.stems)
        wider = replace(wider, stems=(*wider.stems[1:], ()), core_size=len(core), stem=stem)
        candidates = wider.subset(wider.lengths > 0)
    common = np.argsort(-step_counts, kind="stable")[:MAX_SIDE]
    return candidates.subset(candidates.kept | np.isin(candidates.step, common))


def _most_frequent(candidates: Candidates, counts: Ints) -> Candidates:
    """The candidates that occur most often, and always the last iteration's core."""
    frequency_ranks = np.argsort(np.argsort(-counts, kind="stable"))
    return candidates.subset(candidates.kept | ((counts > 0) & (frequency_ranks < MAX_SIDE)))


def _cutoff(z: LogZ) -> float:
    """The singular value below which a direction of the scaled Z is taken for noise or rounding."""
    # An entry whose few trials all agree would get a variance of 0. To avoid that, each entry gets
    # one imaginary trial, whose result is the mean of its column.
    smoothed = (z.successes + z.filled.mean(axis=0)) / (z.trials + 1)
    variances = smoothed * (1 - smoothed) / (z.trials + 1) * (z.scales[0] * z.scales[1]) ** 2
    return max(noise_norm(variances.clip(0)), rounding_cutoff(z))


def _select(z: LogZ, rank: int) -> tuple[Ints, Ints]:
    return best_conditioned(z.scaled, rank, *tie_breaks(z))
