"""The PSRs that are tried on a log, and the choice among them."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import groupby, islice, product
from math import isqrt

import numpy as np

from psrviz.arrays import Floats
from psrviz.data.episodes import MAX_PAIRS, Episodes, split_rewards
from psrviz.learning.estimators.conversion import as_psr
from psrviz.learning.hidden.model import HiddenModel
from psrviz.learning.hidden.search import SMALL_MODEL, Search, affordable_passes
from psrviz.learning.hidden.ties import PARAMETER_PENALTY, TiedTrainer, Ties, with_ties
from psrviz.learning.hidden.training import Trainer
from psrviz.learning.logs.episodic import is_episodic, last_observation_model, with_restarts
from psrviz.learning.logs.held_out import MOST_STEPS, HeldOut, Score
from psrviz.learning.logs.spectral import spectral_models
from psrviz.systems.psr import Psr

MAX_RANK = 128
MAX_PARAMETERS = 2_000_000
"""In a PSR: actions × observations × rank²."""

LEAST_SEARCHED = 8
"""A model too small to gain anything says little of one twice its size, so go at least this far."""


@dataclass(frozen=True, eq=False)
class Candidate:
    """A PSR that was fitted to the training part of a log."""

    psr: Psr
    score: Score
    hidden: HiddenModel | None = None
    """What it was made from, unless it is a spectral fit."""
    ties: Ties = ()

    @property
    def rank(self) -> int:
        return self.psr.size

    @property
    def complexity(self) -> tuple[int, int]:
        return self.rank, self.hidden.parameters if self.hidden else 0


def largest_rank(episodes: Episodes) -> int:
    return min(MAX_RANK, isqrt(MAX_PARAMETERS // len(episodes.alphabet.steps)))


def spectral_candidates(held_out: HeldOut, reset: bool, most: int) -> Iterator[Candidate]:
    for model in spectral_models(held_out.training, reset, most):
        psr = as_psr(with_restarts(model, held_out.training))
        yield Candidate(psr, held_out.score_psr(psr))


def hidden_candidates(
    held_out: HeldOut, rng: np.random.Generator, rank: int | None
) -> Iterator[Candidate]:
    """Of every size up to one that gains nothing more, and of size `rank` if it is given."""
    log = held_out.training
    search, most = Search(Trainer(log), rng), largest_rank(log)
    tried: list[Candidate] = []

    def scored(model: HiddenModel) -> Candidate:
        psr = _psr_of(model, model.visits, log)
        tried.append(Candidate(psr, held_out.score_psr(psr), model))
        return tried[-1]

    # What is seen depends on the state alone, and then also on the action. That needs no more
    # states, so the second search goes past the first one's best size only while it is ahead.
    for shape, by_action in product(_shapes(log), (False, True)[: len(log.actions)]):
        rival = choose(tried) if tried else None
        model = search.one_state(shape, by_action)
        yield (best := scored(model))
        gaining = True
        while model.size < most and (gaining or model.size < max(LEAST_SEARCHED, rank or 0)):
            model = search.grown(model, min(most, model.size + min(model.size, _stride(model))))
            yield (candidate := scored(model))
            gaining = candidate.score.beats(best.score)
            if rival and model.size >= rival.rank:
                gaining &= candidate.score.beats(rival.score)
            best = min(best, candidate, key=_loss)
        if rank or not rival or model.size <= LEAST_SEARCHED or _may_win(best, rival):
            yield from map(scored, search.shrinking(model, rank))

    if is_episodic(log) and len(log.observations) < most:
        yield scored(search.trainer.em(last_observation_model(log)))

    # Merging can end in a poor optimum, so look once more around the size that is ahead.
    ahead = choose([each for each in tried if each.rank == rank] or tried).hidden
    assert ahead
    for size in ahead.size + 1, ahead.size + 3:
        if size <= min(most, SMALL_MODEL):
            yield scored(model := search.grown(ahead, size))
            yield from map(scored, islice(search.shrinking(model, None), size - ahead.size))


def _may_win(best: Candidate, rival: Candidate) -> bool:
    """A model with a table of rewards that only draws level may do so with far fewer states."""
    if best.hidden and best.hidden.rewards is not None:
        return not rival.score.beats(best.score)
    return best.score.beats(rival.score)


def _shapes(log: Episodes) -> Iterator[tuple[int, ...]]:
    """The alphabet's and, with rewards, also (actions, what else is seen, rewards).

    A reward often depends on the state left. A model that emits it from the state entered has to
    remember that state, and so needs up to the square of the states.
    """
    yield log.alphabet.shape
    if log.has_reward_column:
        seen, paid = (int(part.max()) + 1 for part in split_rewards(log.alphabet))
        if paid > 1 and len(log.actions) * seen * paid <= MAX_PAIRS:
            yield len(log.actions), seen, paid


def choose(candidates: Iterable[Candidate]) -> Candidate:
    """The simplest that is within two standard errors of the best, and that none outdoes.

    A spectral fit is the noisier, so it must beat every other by one standard error.
    """
    ordered = sorted(candidates, key=lambda candidate: (candidate.complexity, _loss(candidate)))
    best, hidden = min(ordered, key=_loss), [each for each in ordered if each.hidden]
    if hidden and not best.score.beats(min(hidden, key=_loss).score, 1):
        ordered, best = hidden, min(hidden, key=_loss)
    return next(
        each
        for each in ordered
        if not (best.score.beats(each.score) or any(_outdoes(other, each) for other in hidden))
    )


def best_by_rank(candidates: Iterable[Candidate]) -> dict[int, Candidate]:
    ordered = sorted(candidates, key=lambda candidate: candidate.rank)
    return {rank: choose(same) for rank, same in groupby(ordered, lambda each: each.rank)}


def _outdoes(one: Candidate, other: Candidate) -> bool:
    """A few held-out steps seldom prove a small gain, which the many training steps can."""
    if not (one.hidden and other.hidden and one.score.loss < other.score.loss):
        return False
    added = max(one.hidden.parameters - other.hidden.parameters, 0)
    return one.hidden.log_likelihood - other.hidden.log_likelihood > PARAMETER_PENALTY * (added + 1)


def tied(candidate: Candidate, held_out: HeldOut) -> Candidate:
    """Fitted further, and with the rows tied that the training steps cannot tell apart."""
    assert candidate.hidden
    log, model = held_out.training, candidate.hidden
    model = Trainer(log).maximised(model, affordable_passes(model, log.steps, 2e10, 200))
    model, ties = with_ties(log, model, affordable_passes(model, log.steps, 5e9, 100))
    psr = _psr_of(model, _visits(model, log), log)
    return Candidate(psr, held_out.score_psr(psr), model, ties)


def refitted(candidate: Candidate, episodes: Episodes, reset: bool) -> tuple[Psr, bool]:
    """The same kind of model fitted to the whole log, and whether that fit converged."""
    if not (model := candidate.hidden):
        *_, linear = spectral_models(episodes, reset, candidate.rank)
        return as_psr(with_restarts(linear, episodes)), True
    trainer = TiedTrainer(episodes, candidate.ties) if candidate.ties else Trainer(episodes)
    model = trainer.maximised(model, affordable_passes(model, episodes.steps, 8e10, 400))
    return _psr_of(model, _visits(model, episodes), episodes), model.converged


def plain_spectral(candidates: Iterable[Candidate], episodes: Episodes, reset: bool) -> Psr:
    """What linear algebra alone would give, with its rank chosen in the same way."""
    return refitted(choose(each for each in candidates if not each.hidden), episodes, reset)[0]


def _visits(model: HiddenModel, episodes: Episodes) -> Floats:
    """Counted afresh, since tied rows share their counts."""
    return Trainer(episodes).em(model, MOST_STEPS).visits


def _psr_of(model: HiddenModel, visits: Floats, episodes: Episodes) -> Psr:
    """One trajectory tells next to nothing of its start, so that is the stationary state."""
    stationary = visits / visits.sum()
    start = stationary + model.start if len(episodes) > 1 else stationary * episodes.steps
    if is_episodic(episodes):
        # A plan's return is counted from the start, so no prior may move that nearer to the goal.
        start = model.start * episodes.steps
    return as_psr(with_restarts(replace(model, start=start).system(episodes.alphabet), episodes))


def _stride(model: HiddenModel) -> int:
    return max(SMALL_MODEL, model.size) // 2


def _loss(candidate: Candidate) -> float:
    return candidate.score.loss
