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
"""The data cannot tell a rank from the best one if it is within so many standard errors of it."""

CHOICE_ERRORS = 1.5
"""Under cross-validation, a simpler model is chosen if it is within so many standard errors of the
best. That is less than RANGE_ERRORS, so that a rank which one seed only just chooses is still in
another seed's range. It is more than 1, which is what a gain on a single block or episode has."""

SPECTRAL_ERRORS = 1
"""A spectral fit is noisier, so it is chosen only if it beats all others by so many errors."""


@dataclass(frozen=True, eq=False)
class Candidate:
    """One kind and size of model, fitted to the training steps of each fold."""

    psrs: tuple[Psr, ...]
    score: Score
    models: tuple[HiddenModel, ...] = ()
    """What the PSRs were made from. A spectral fit has none."""
    ties: Ties = ()
    final: Psr | None = None
    """For the chosen one, its fit to the whole log. Tying rows there can lower the rank."""

    @property
    def psr(self) -> Psr:
        """One of the PSRs, to stand for them all."""
        return self.final or max(self.psrs, key=lambda psr: psr.size)

    @property
    def rank(self) -> int:
        return self.psr.size

    @property
    def states(self) -> int:
        """The number of hidden states, which may be more than the rank."""
        return self.models[0].size

    @property
    def parameters(self) -> int:
        if not self.models:
            return 0
        model, alphabet = self.models[0], self.psr.alphabet
        return used_parameters(model) if alphabet.terminal else model.parameters


def choose(candidates: Iterable[Candidate]) -> Candidate:
    """The simplest candidate whose loss is close to the best, unless a larger one earns its size.

    This is the standard-error rule of Breiman, Friedman, Olshen and Stone (1984), "Classification
    and Regression Trees", on paired differences.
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
        and not any(_earns_its_parameters(other, each) for other in hidden)
    )


def best_by_rank(candidates: Iterable[Candidate]) -> dict[int, Candidate]:
    ordered = sorted(candidates, key=lambda candidate: candidate.rank)
    return {rank: choose(same) for rank, same in groupby(ordered, lambda each: each.rank)}


def ranks_near_the_best(by_rank: Mapping[int, Candidate]) -> list[int]:
    """The ranks whose losses the data cannot tell from the lowest."""
    best = min(by_rank.values(), key=_loss).score
    return [rank for rank, each in by_rank.items() if not best.beats(each.score, RANGE_ERRORS)]


def _earns_its_parameters(one: Candidate, other: Candidate) -> bool:
    """Whether `one` has the lower loss, and a training likelihood that pays for its added size.

    Held-out steps alone seldom prove a small gain, which the training likelihood can.
    """
    if not (one.models and other.models and one.score.loss < other.score.loss):
        return False
    added = max(one.parameters - other.parameters, 0)
    ours, theirs = (np.mean([m.log_likelihood for m in each.models]) for each in (one, other))
    return bool(ours - theirs > PARAMETER_PENALTY * (added + 1))


def _loss(candidate: Candidate) -> float:
    return candidate.score.loss
