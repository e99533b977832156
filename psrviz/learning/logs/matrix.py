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
"""Only so many of the most frequent histories, and tests, are in Z."""


@dataclass(frozen=True)
class LogZ(SampledZ):
    """A log's Z. Its singular values are those of `scaled`, in which rare rows and columns count
    for less. They are the noisiest, and would otherwise set the cutoff."""

    @cached_property
    def scales(self) -> tuple[Floats, Floats]:
        """For each row and column, the square root of its trials as a share of the most."""
        trials = self.trials.sum(axis=0)
        return np.sqrt(self.chances)[:, None], np.sqrt(trials / max(trials.max(), 1))

    @cached_property
    def scaled(self) -> Floats:
        return self.scales[0] * self.filled * self.scales[1]

    @cached_property
    def singular_values(self) -> Floats:
        return np.linalg.svd(self.scaled, compute_uv=False).astype(float)


def rules(counts: LogCounts) -> Rules[LogZ]:
    return Rules(partial(_fill, counts), _cutoff, _select, lambda z: z.estimates)


def _fill(counts: LogCounts, histories: Candidates, tests: Candidates) -> LogZ:
    singles = counts.followers([(step,) for step in counts.alphabet.steps])
    histories, tests = (_offered(each, singles) for each in (histories, tests))
    histories = _most_frequent(histories, counts.occurrences(histories))
    return LogZ.of(counts, histories, _most_frequent(tests, counts.followers(tests)))


def _offered(candidates: Candidates, singles: Ints) -> Candidates:
    """The candidates with the single steps added, and without extensions by a rare step.

    Longer sequences have fewer trials, so without the single steps Z would lose rank as it grew.
    """
    core = candidates.stems
    if () not in core:
        wider = Candidates.around(candidates.alphabet, candidates.side, ((), *core))
        # The null sequence sorts first. It goes last, where it is no part of the core.
        stem = (wider.stem - 1) % len(wider.stems)
        wider = replace(wider, stems=(*wider.stems[1:], ()), core_size=len(core), stem=stem)
        candidates = wider.subset(wider.lengths > 0)
    common = np.argsort(-singles, kind="stable")[:MAX_SIDE]
    return candidates.subset(candidates.kept | np.isin(candidates.step, common))


def _most_frequent(candidates: Candidates, counts: Ints) -> Candidates:
    """The candidates that occur most often, and always the last iteration's core."""
    places = np.argsort(np.argsort(-counts, kind="stable"))
    return candidates.subset(candidates.kept | ((counts > 0) & (places < MAX_SIDE)))


def _cutoff(z: LogZ) -> float:
    # A few trials that all agree would give a variance of 0, so add one at the column's mean.
    smoothed = (z.successes + z.filled.mean(axis=0)) / (z.trials + 1)
    variances = smoothed * (1 - smoothed) / (z.trials + 1) * (z.scales[0] * z.scales[1]) ** 2
    return max(noise_norm(variances.clip(0)), rounding_cutoff(z))


def _select(z: LogZ, rank: int) -> tuple[Ints, Ints]:
    return best_conditioned(z.scaled, rank, *tie_breaks(z))
