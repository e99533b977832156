"""The PSRs that are tried on a log: spectral fits, and models with hidden states of each size."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice, product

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
from psrviz.learning.logs.limits import largest_rank
from psrviz.learning.logs.spectral import spectral_models
from psrviz.systems.psr import Psr

LEAST_SEARCHED = 8
"""Models are grown to at least this many states, if `largest_rank` allows, even if the held-out
loss has stopped improving. One size may gain nothing over the size before it, and yet twice that
size may gain a lot."""

LAST_TRIES = 1, 3
"""Numbers of states for the search's last attempts to escape a poor optimum. Each attempt adds that
many states to the best model, and merges back down to the original size. It is skipped if the
larger model would exceed SMALL_MODEL states or `largest_rank`."""


def spectral_candidates(held_out: HeldOut, reset: bool, most: int) -> Iterator[Candidate]:
    """Yield a spectral fit of each rank up to `most`, scored on the held-out steps."""
    logs = [fold.training for fold in held_out.folds]
    for models in zip(*(spectral_models(log, reset, most) for log in logs), strict=False):
        psrs = tuple(map(as_psr, map(with_restarts, models, logs)))
        yield Candidate(psrs, held_out.score(held_out.bits_of_psrs(psrs)))


def hidden_candidates(
    held_out: HeldOut, rng: np.random.Generator, rank: int | None
) -> Iterator[Candidate]:
    """Yield hidden-state models of many sizes, each scored on the held-out steps.

    Models grow until the held-out loss stops improving, or further if that is needed to reach
    `rank` states, and are then merged down again. Each fold has a search of its own, which never
    sees its held-out steps. The searches go through the same sizes together, so that each size is
    scored on all folds.
    """
    log, max_states = held_out.log, largest_rank(held_out.log)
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

    may_be_fully_observable = episodic.may_be_fully_observable(log)
    if may_be_fully_observable and not rank and episodic.is_deterministic(log):
        yield (last := by_last_observation())
        if not len(episodic.untried_actions(log)):
            yield from shrinking(last, None)
        return

    # Each kind of model is searched in turn: first with observations that depend on the state
    # alone, and then with observations that also depend on the action. `rival` is the model chosen
    # from the earlier kinds. A later kind should need no more states than the rival. So once it
    # reaches the rival's rank, it counts as improving only while it also beats the rival.
    for shape, by_action in product(_shapes(log), (False, True)[: len(log.actions)]):
        rival = choose(tried) if tried else None
        best = last = scored(search.one_state(shape, by_action) for search in searches)
        yield best
        is_improving = True
        while last.states < max_states and (
            is_improving or last.states < max(LEAST_SEARCHED, rank or 0)
        ):
            # The size doubles until it reaches SMALL_MODEL, and then grows by half each time.
            added = min(last.states, max(SMALL_MODEL, last.states) // 2)
            yield (last := grown(last, min(max_states, last.states + added)))
            is_improving = last.score.beats(best.score)
            if rival and last.states >= rival.rank:
                is_improving &= last.score.beats(rival.score)
            best = min(best, last, key=lambda each: each.score.loss)
        if rank or not rival or last.states <= LEAST_SEARCHED or _is_worth_merging(best, rival):
            yield from shrinking(last, rank)

    if may_be_fully_observable:
        yield by_last_observation()
    leader, first_observations = choose(tried), episodic.first_observations(log)
    if 0 < len(first_observations) * leader.states <= min(max_states, episodic.MAX_COPIED_STATES):
        trainers = (search.trainer for search in searches)
        copies = scored(
            t.em(episodic.remembering_first_observation(model, t.episodes, first_observations))
            for t, model in zip(trainers, leader.models, strict=True)
        )
        yield copies
        if copies.score.beats(leader.score):
            yield from shrinking(copies, rank)

    # Merging can end in a poor optimum, so grow the best model a little and merge it back.
    ahead = choose([each for each in tried if each.rank == rank] or tried)
    for added in LAST_TRIES:
        if ahead.states + added <= min(max_states, SMALL_MODEL):
            yield (larger := grown(ahead, ahead.states + added))
            yield from islice(shrinking(larger, None), added)


def candidate_of(
    models: Sequence[HiddenModel], held_out: HeldOut, visits: Floats | None = None
) -> Candidate:
    """Convert each fold's model to a PSR, and score the PSRs on the held-out steps.

    `visits` has the expected visits to each state, from which the PSR's start is estimated. The
    default is `model.visits`, which is wrong for a model with tied rows, as tying averages counts.
    """
    psrs = tuple(
        psr_of(started(model, model.visits if visits is None else visits, log), log)
        for model, log in zip(models, (fold.training for fold in held_out.folds), strict=True)
    )
    return Candidate(psrs, held_out.score(held_out.bits_of_psrs(psrs)), tuple(models))


def started(model: HiddenModel, visits: Floats, log: Episodes) -> HiddenModel:
    """The model with its start counts replaced by those that its PSR should start from.

    One trajectory tells next to nothing about its start, so the start becomes the stationary
    distribution, which is estimated from the `visits` to each state. With several episodes, that
    distribution is added to the fitted start with the weight of one episode. An episodic log (see
    `is_episodic`) keeps its fitted start.
    """
    stationary = visits / visits.sum()
    start = stationary + model.start if len(log) > 1 else stationary * log.steps
    if is_episodic(log):
        # Scaling up the counts makes the pseudo-counts negligible. They would give every state some
        # start probability, even states near the goal, and so inflate a plan's return.
        start = model.start * log.steps
    return replace(model, start=start)


def psr_of(model: HiddenModel, log: Episodes) -> Psr:
    """Convert a fitted model to a PSR, with the adjustments of `episodic` if the log needs them."""
    if is_episodic(log):
        model = episodic.sharpened(episodic.without_wishful_guesses(model, log))
    return as_psr(with_restarts(model.system(log.alphabet), log), log.stand_ins)


def _is_worth_merging(best: Candidate, rival: Candidate) -> bool:
    """Whether a kind of model is good enough to be worth shrinking by merging its states.

    `best` is the best model of this kind, and `rival` is the model chosen from the earlier kinds.
    Usually `best` must beat the rival. A model with a table of rewards need only avoid losing to
    it, since merging may reach the same loss with far fewer states.
    """
    if best.models[0].rewards is not None:
        return not rival.score.beats(best.score)
    return best.score.beats(rival.score)


def _shapes(log: Episodes) -> Iterator[tuple[int, ...]]:
    """Yield the shapes of model to search, in the form that `Search.one_state` takes.

    The first is (actions, observations). A log with rewards may also get (actions, observations
    without their rewards, rewards), which gives the rewards a table of their own. The reason is
    that a reward often depends on the state before the step. A model that emits it from the state
    after the step must remember the earlier state, which can square the number of states.
    """
    yield log.alphabet.shape
    if log.has_reward_column:
        symbols, rewards = (int(part.max()) + 1 for part in split_rewards(log.alphabet))
        if rewards > 1 and len(log.actions) * symbols * rewards <= MAX_PAIRS:
            yield len(log.actions), symbols, rewards
