"""Choosing among the PSRs that were tried, by their losses on held-out steps."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import groupby

import numpy as np

from psrviz.learning.hidden.model import HiddenModel
from psrviz.learning.hidden.ties import PARAMETER_PENALTY, Ties
from psrviz.learning.logs.episodic import used_parameters
from psrviz.learning.logs.losses import Score
from psrviz.systems.psr import Psr

RANGE_ERRORS = 2
"""A rank counts as no worse than the best if its loss is within this many standard errors of the
lowest loss."""

CHOICE_ERRORS = 1.5
"""Under cross-validation, a simpler model is chosen if its loss is within this many standard errors
of the lowest.

It is below RANGE_ERRORS, so that the rank chosen with one seed is still in the range of ranks
reported with another. It is above 1, so that a single block or episode cannot decide the choice: a
gain that comes entirely from one block or episode measures about 1 standard error."""

SPECTRAL_ERRORS = 1
"""A spectral fit is noisier than a hidden-state model, so spectral fits are considered only if one
beats every hidden-state model by this many standard errors."""


@dataclass(frozen=True, eq=False)
class Candidate:
    """One kind and size of model, fitted to the training steps of each fold."""

    psrs: tuple[Psr, ...]
    """One PSR for each fold."""
    score: Score
    """The loss of those PSRs, each on the held-out steps of its fold."""
    models: tuple[HiddenModel, ...] = ()
    """The hidden-state model behind each PSR. It is empty for a spectral fit."""
    ties: Ties = ()
    """Which rows of the model are tied, if any."""
    final: Psr | None = None
    """The PSR refitted to the whole log, which only the chosen candidate has. The refit may tie
    similar rows of the model, so its rank can be lower than that of `psrs`."""

    @property
    def psr(self) -> Psr:
        """The final PSR if there is one, and otherwise the largest of the folds' PSRs."""
        return self.final or max(self.psrs, key=lambda psr: psr.size)

    @property
    def rank(self) -> int:
        """The number of core tests of `psr`."""
        return self.psr.size

    @property
    def states(self) -> int:
        """The number of hidden states, which may be more than the rank."""
        return self.models[0].size

    @property
    def parameters(self) -> int:
        """The number of free parameters of the hidden-state model, or 0 for a spectral fit.

        For a log with terminal observations, such as a maze, only nonzero parameters are counted.
        `used_parameters` explains why.
        """
        if not self.models:
            return 0
        model, alphabet = self.models[0], self.psr.alphabet
        return used_parameters(model) if alphabet.terminal else model.parameters


def choose(candidates: Iterable[Candidate]) -> Candidate:
    """Choose the simplest candidate whose held-out loss is close to the lowest.

    This is the standard-error rule of Breiman, Friedman, Olshen and Stone (1984), "Classification
    and Regression Trees", on paired differences. A candidate is also passed over if another has a
    lower held-out loss and a training likelihood high enough to justify any extra parameters.
    """
    ordered = sorted(candidates, key=lambda each: (each.rank, each.parameters, _loss(each)))
    best, hidden = min(ordered, key=_loss), [each for each in ordered if each.models]
    if hidden and not best.score.beats(min(hidden, key=_loss).score, SPECTRAL_ERRORS):
        ordered, best = hidden, min(hidden, key=_loss)
    errors = CHOICE_ERRORS if len(best.psrs) > 1 else RANGE_ERRORS
    return next(
        each
        for each in ordered
        if not best.score.beats(each.score, errors)
        and not any(_justifies_its_parameters(other, each) for other in hidden)
    )


def best_by_rank(candidates: Iterable[Candidate]) -> dict[int, Candidate]:
    """For each rank, the candidate that `choose` picks among those of that rank."""
    ordered = sorted(candidates, key=lambda candidate: candidate.rank)
    return {rank: choose(same) for rank, same in groupby(ordered, lambda each: each.rank)}


def ranks_near_the_best(by_rank: Mapping[int, Candidate]) -> list[int]:
    """The ranks whose losses the data cannot tell from the lowest."""
    best = min(by_rank.values(), key=_loss).score
    return [rank for rank, each in by_rank.items() if not best.beats(each.score, RANGE_ERRORS)]


def _justifies_its_parameters(one: Candidate, other: Candidate) -> bool:
    """Whether `one` is better than `other` in both held-out loss and penalised training likelihood.

    The held-out steps are often too few to show that a small gain is real, so the more numerous
    training steps are used as evidence too.
    """
    if not (one.models and other.models and one.score.loss < other.score.loss):
        return False
    added = max(one.parameters - other.parameters, 0)
    ours, theirs = (np.mean([m.log_likelihood for m in each.models]) for each in (one, other))
    return bool(ours - theirs > PARAMETER_PENALTY * (added + 1))


def _loss(candidate: Candidate) -> float:
    return candidate.score.loss
