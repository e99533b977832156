"""From the chosen candidate to the PSR that is fitted to the whole log."""

from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

from psrviz.arrays import Floats
from psrviz.data.episodes import Episodes
from psrviz.learning.estimators.conversion import as_psr
from psrviz.learning.hidden.model import HiddenModel
from psrviz.learning.hidden.search import affordable_passes
from psrviz.learning.hidden.ties import TiedTrainer, Ties, with_ties
from psrviz.learning.hidden.training import Trainer
from psrviz.learning.logs.candidates import candidate_of, psr_of, started
from psrviz.learning.logs.choice import Candidate, choose
from psrviz.learning.logs.episodic import untried_actions, with_restarts
from psrviz.learning.logs.held_out import HeldOut
from psrviz.learning.logs.spectral import spectral_models
from psrviz.systems.psr import Psr

# Budgets for L-BFGS in the three stages of finishing: the fit before similar rows are tied, each
# attempt at tying them, and the last fit. Each budget is (most multiplications, most passes over
# the log). 1e9 multiplications take about a second.
BEFORE_TYING = 2e10, 200
EACH_TYING = 5e9, 100
LAST_FIT = 8e10, 400

VISITS_COUNTED = 200_000
"""The most steps from which the stationary distribution is estimated."""


class Finished(NamedTuple):
    """The PSR that was fitted to the whole log, and the model behind it."""

    psr: Psr
    hidden: HiddenModel | None
    """The hidden-state model that was converted to the PSR, or None for a spectral fit."""


def tied(candidate: Candidate, held_out: HeldOut) -> Candidate:
    """Fit a candidate's model further, tie its similar rows, and score it again.

    The candidate must be a hidden-state model, and `held_out` must have just one fold.
    """
    (model,), log = candidate.models, held_out.folds[0].training
    model, ties = _with_ties(_maximised(Trainer(log), model, BEFORE_TYING), log)
    return replace(candidate_of([model], held_out, _visits(model, log)), ties=ties)


def refitted(candidate: Candidate, log: Episodes, reset: bool, keep_rank: bool = False) -> Finished:
    """Fit a model of the candidate's kind and size to the whole log.

    `reset` says whether a spectral fit's histories are starts of episodes. With `keep_rank`, a
    cross-validated candidate is left untied if tying would lower its rank.
    """
    if not candidate.models:
        *_, linear = spectral_models(log, reset, candidate.rank)
        return Finished(as_psr(with_restarts(linear, log), log.stand_ins), None)
    model, ties = candidate.models[0], candidate.ties
    if len(candidate.models) > 1:
        # Start from every fold's model, since one fold may have missed what another has learned.
        fitted = (_maximised(Trainer(log), each, BEFORE_TYING) for each in candidate.models)
        untied = max(fitted, key=lambda each: each.log_likelihood)
        model, ties = _with_ties(untied, log)
        if keep_rank and psr_of(model, log).size < candidate.rank:
            model, ties = untied, ()
    model = _maximised(TiedTrainer(log, ties) if ties else Trainer(log), model, LAST_FIT)
    model = started(model, _visits(model, log), log)
    return Finished(psr_of(model, log), model)


def plain_spectral(candidates: Iterable[Candidate], log: Episodes, reset: bool) -> Psr:
    """Choose among the spectral candidates only, and refit the chosen one to the whole log."""
    return refitted(choose(each for each in candidates if not each.models), log, reset).psr


def _maximised(trainer: Trainer, model: HiddenModel, budget: tuple[float, int]) -> HiddenModel:
    return trainer.maximised(model, affordable_passes(model, trainer.length, *budget))


def _with_ties(model: HiddenModel, log: Episodes) -> tuple[HiddenModel, Ties]:
    """Tie similar rows, unless that would invent the outcome of an action that was never tried."""
    if len(untried_actions(log)):
        return model, ()
    return with_ties(log, model, affordable_passes(model, log.steps, *EACH_TYING))


def _visits(model: HiddenModel, log: Episodes) -> Floats:
    """[state]: the expected number of visits in the log's first VISITS_COUNTED steps.

    `model.visits` will not do, since tying replaces the counts of tied rows with their mean.
    """
    return Trainer(log).em(model, VISITS_COUNTED).visits
