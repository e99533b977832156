"""The PSRs that are tried on a log: spectral fits, and models with hidden states of each size."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice, product
from math import isqrt

import numpy as np

from psrviz.arrays import Floats
from psrviz.data.episodes import MAX_PAIRS, Episodes, split_rewards
from psrviz.learning.estimators.conversion import as_psr
from psrviz.learning.hidden.model import HiddenModel
from psrviz.learning.hidden.search import SMALL_MODEL, Search
from psrviz.learning.hidden.training import Trainer
from psrviz.learning.logs import episodic
from psrviz.learning.logs.choice import Candidate, choose
from psrviz.learning.logs.episodic import is_episodic, with_restarts
from psrviz.learning.logs.held_out import HeldOut
from psrviz.learning.logs.spectral import spectral_models
from psrviz.systems.psr import Psr

MAX_RANK = 128
MAX_PARAMETERS = 2_000_000
"""The most numbers in a PSR's update matrices: actions × observations × rank²."""

LEAST_SEARCHED = 8
"""The search goes up to at least this many states, since a model that is too small to gain anything
says little about one of twice its size."""

LAST_TRIES = 1, 3
"""At the end, the best model is grown by so many states and merged back to its size."""


def largest_rank(log: Episodes) -> int:
    return min(MAX_RANK, isqrt(MAX_PARAMETERS // len(log.alphabet.steps)))


def spectral_candidates(held_out: HeldOut, reset: bool, most: int) -> Iterator[Candidate]:
    logs = [fold.training for fold in held_out.folds]
    for models in zip(*(spectral_models(log, reset, most) for log in logs), strict=False):
        psrs = tuple(map(as_psr, map(with_restarts, models, logs)))
        yield Candidate(psrs, held_out.score(held_out.bits_of_psrs(psrs)))


def hidden_candidates(
    held_out: HeldOut, rng: np.random.Generator, rank: int | None
) -> Iterator[Candidate]:
    """Models of every size up to one that gains nothing more, and of size `rank` if it is given.

    Each fold has a search of its own, which never sees its held-out steps. The searches go through
    the same sizes together, so that each size is scored on all folds.
    """
    log, most = held_out.log, largest_rank(held_out.log)
    thrifty = held_out.is_cross_validation
    searches = [Search(Trainer(fold.training), rng, thrifty) for fold in held_out.folds]
    tried: list[Candidate] = []

    def scored(models: Iterable[HiddenModel]) -> Candidate:
        tried.append(candidate_of(tuple(models), held_out))
        return tried[-1]

    def grown(candidate: Candidate, size: int) -> Candidate:
        return scored(s.grown(m, size) for s, m in zip(searches, candidate.models, strict=True))

    def shrinking(candidate: Candidate, wanted: int | None) -> Iterator[Candidate]:
        each = (s.shrinking(m, wanted) for s, m in zip(searches, candidate.models, strict=True))
        return map(scored, zip(*each, strict=True))

    def by_last_observation() -> Candidate:
        trainers = (search.trainer for search in searches)
        return scored(t.em(episodic.last_observation_model(t.episodes)) for t in trainers)

    may_show_its_state = is_episodic(log) and len(log.observations) < most
    if may_show_its_state and not rank and episodic.is_deterministic(log):
        yield (last := by_last_observation())
        if not len(episodic.untried_actions(log)):
            yield from shrinking(last, None)
        return

    # First the observation depends on the state alone, and then also on the action. The second
    # kind needs no more states, so it goes past the first kind's best size only while it is ahead.
    for shape, by_action in product(_shapes(log), (False, True)[: len(log.actions)]):
        rival = choose(tried) if tried else None
        best = last = scored(search.one_state(shape, by_action) for search in searches)
        yield best
        gaining = True
        while last.states < most and (gaining or last.states < max(LEAST_SEARCHED, rank or 0)):
            added = min(last.states, max(SMALL_MODEL, last.states) // 2)
            yield (last := grown(last, min(most, last.states + added)))
            gaining = last.score.beats(best.score)
            if rival and last.states >= rival.rank:
                gaining &= last.score.beats(rival.score)
            best = min(best, last, key=lambda each: each.score.loss)
        if rank or not rival or last.states <= LEAST_SEARCHED or _may_win(best, rival):
            yield from shrinking(last, rank)

    if may_show_its_state:
        yield by_last_observation()
    leader, cues = choose(tried), episodic.first_observations(log)
    if 0 < len(cues) * leader.states <= min(most, episodic.MAX_COPIED_STATES):
        yield (
            copies := scored(
                s.trainer.em(episodic.remembering_first_observation(m, s.trainer.episodes, cues))
                for s, m in zip(searches, leader.models, strict=True)
            )
        )
        if copies.score.beats(leader.score):
            yield from shrinking(copies, rank)

    # Merging can end in a poor optimum, so look once more around the size that is ahead.
    ahead = choose([each for each in tried if each.rank == rank] or tried)
    for added in LAST_TRIES:
        if ahead.states + added <= min(most, SMALL_MODEL):
            yield (larger := grown(ahead, ahead.states + added))
            yield from islice(shrinking(larger, None), added)


def candidate_of(
    models: Sequence[HiddenModel], held_out: HeldOut, visits: Floats | None = None
) -> Candidate:
    """From the model that was fitted to each fold. `visits` is for a single one with tied rows."""
    psrs = tuple(
        psr_of(started(model, model.visits if visits is None else visits, log), log)
        for model, log in zip(models, (fold.training for fold in held_out.folds), strict=True)
    )
    return Candidate(psrs, held_out.score(held_out.bits_of_psrs(psrs)), tuple(models))


def started(model: HiddenModel, visits: Floats, log: Episodes) -> HiddenModel:
    """The model with the start that its PSR gets.

    One trajectory tells next to nothing about its start, so that becomes the stationary state. With
    several episodes, the stationary state counts as one more start.
    """
    stationary = visits / visits.sum()
    start = stationary + model.start if len(log) > 1 else stationary * log.steps
    if is_episodic(log):
        # A plan's return is counted from the start, so no prior may move that nearer to the goal.
        start = model.start * log.steps
    return replace(model, start=start)


def psr_of(model: HiddenModel, log: Episodes) -> Psr:
    if is_episodic(log):
        model = episodic.sharpened(episodic.without_wishful_guesses(model, log))
    return as_psr(with_restarts(model.system(log.alphabet), log), log.stand_ins)


def _may_win(best: Candidate, rival: Candidate) -> bool:
    """Whether the best of a kind of model is worth merging down, given the best of earlier kinds.

    A model with a table of rewards need only draw level, since it may do so with far fewer states.
    """
    if best.models[0].rewards is not None:
        return not rival.score.beats(best.score)
    return best.score.beats(rival.score)


def _shapes(log: Episodes) -> Iterator[tuple[int, ...]]:
    """The numbers of actions and observations and, for a log with rewards, a second shape.

    A reward often depends on the state left. A model that emits it from the state entered has to
    remember that state, and so needs up to the square of the states. The second shape gives the
    rewards a table of their own: it counts the actions, what else is observed, and the rewards.
    """
    yield log.alphabet.shape
    if log.has_reward_column:
        symbols, rewards = (int(part.max()) + 1 for part in split_rewards(log.alphabet))
        if rewards > 1 and len(log.actions) * symbols * rewards <= MAX_PAIRS:
            yield len(log.actions), symbols, rewards
