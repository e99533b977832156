"""Which steps of a log are held out from which fit, and the score of predictions on them.

A short log is cross-validated: each of five parts is held out in turn, so that every step is
scored. In a long log, a single held-out part has enough steps.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from psrviz.arrays import Bools, Floats, Ints
from psrviz.data.episodes import MISSING, Episodes
from psrviz.errors import counted
from psrviz.learning.hidden.search import searched_steps
from psrviz.learning.logs.following import followed
from psrviz.learning.logs.losses import MANY_EPISODES, Score, units_of
from psrviz.systems.psr import Psr

FOLDS = 5
CROSS_VALIDATED_STEPS = 5_000
"""A log with up to this many observed steps is cross-validated. That repeats the search for a model
in each of the FOLDS folds, so a longer log has only one held-out part."""

MOST_HELD_OUT = 200_000
"""Roughly the most steps that are held out. Scoring more would cost time and tell little more."""

LEAD_IN = 1000
"""The most steps that a model reads before a held-out block, to find its state. They are not
scored."""

LEAST_BLOCK, MOST_BLOCKS_IN_FOLD = 60, 5
"""In cross-validation by blocks, each fold holds out as many blocks of about LEAST_BLOCK observed
steps as the log allows, up to MOST_BLOCKS_IN_FOLD. A longer log gets longer blocks. A very short
log gets one block per fold, however short that is.

A fold's blocks are spread along the log, so that what happens in only a part of the log is both
learned and scored. Blocks are kept long because each cut loses a little information.
"""

SPREAD_BLOCKS = 100
"""The number of blocks into which `_spread_blocks` cuts a long log. That split is the fallback when
holding out episodes, or their ends, would leave no observed step to score, or would give the model
search too few occurrences of some symbol (see LATE_SHARE)."""

LONG_EPISODE_DIVISOR = 3
"""Whole episodes are held out only if none has more than the log's steps divided by this. A fold
that held out one very long episode would leave little to train on."""

LATE_SHARE, LATE_COUNT = 0.25, 10
"""Thresholds for detecting a symbol that the model search would miss, because it reads only the
first training steps of a long log. A symbol is missed if it occurs at least LATE_COUNT times in the
log, but its frequency in those first steps is below LATE_SHARE times its overall frequency."""


@dataclass(frozen=True, eq=False)
class Fold:
    """One split of a log into training steps and held-out steps."""

    held: Bools
    """[time]: whether each step of the log is held out."""
    training: Episodes
    testing: Episodes
    """The held-out steps, each block with up to LEAD_IN steps before it. A step with a symbol that
    the training steps lack is marked as not observed here."""
    tested: Ints
    """The time in the log of each step of `testing`."""
    novel: Floats
    """[time in `testing`]: a fixed probability that replaces every model's prediction at a step
    whose symbol the training steps lack. It is 0 at all other steps."""

    @classmethod
    def of(cls, log: Episodes, held: Bools, training: Episodes | None = None) -> "Fold":
        """Hold out the steps marked in `held`. By default, `training` is the rest, in order."""
        training = training or log.spans(*_runs(log, ~held))
        starts, stops = _runs(log, held)
        episode_starts = log.bounds[np.searchsorted(log.bounds, starts, side="right") - 1]
        edges = np.zeros(log.steps + 1, np.int32)
        np.add.at(edges, np.maximum(starts - LEAD_IN, episode_starts), 1)
        np.add.at(edges, stops, -1)
        is_read = edges.cumsum()[:-1] > 0
        testing = log.spans(*_runs(log, is_read))

        # A *new* symbol is one that the training steps lack. The probability that a model gives it
        # depends on the model's size and not on its quality, so all models get a fixed one instead.
        # With n training steps, the new observations share a probability of 1 / (n + 1) equally.
        # After a new action, a known observation gets 1 / the number of observations.
        new_actions, new_observations = _absent(training)
        novel = np.where(new_actions[testing.action_indices], 1 / len(log.observations), 0.0)
        share = 1 / ((training.steps + 1) * max(new_observations.sum(), 1))
        novel = (
            np.where(new_observations[testing.observation_indices], share, novel) * testing.observed
        )
        actions = np.where(
            new_actions[testing.action_indices], MISSING, testing.action_indices
        ).astype(np.int32)
        observations = np.where(novel > 0, MISSING, testing.observation_indices).astype(np.int32)
        testing = replace(testing, action_indices=actions, observation_indices=observations)
        return cls(held, training, testing, np.flatnonzero(is_read), novel)


@dataclass(frozen=True, eq=False)
class HeldOut:
    """The folds of a log. No step is held out in more than one."""

    log: Episodes
    folds: tuple[Fold, ...]
    description: str
    """Completes the phrase "each model is scored on …"."""

    @classmethod
    def of(cls, log: Episodes, rng: np.random.Generator) -> "HeldOut":
        """Split the log into folds, in a way that suits its length and its episodes.

        A short log is cross-validated. A long one holds out some whole episodes, or else the end of
        each. But the model search reads only the first training steps, so if some symbol is too
        rare there, the log is split into shuffled blocks instead.
        """
        by_episode = (
            len(log) >= MANY_EPISODES and log.lengths.max() <= log.steps / LONG_EPISODE_DIVISOR
        )
        if log.observed.sum() <= CROSS_VALIDATED_STEPS:
            return _cross_validation(log, by_episode)
        share = min(1 / FOLDS, MOST_HELD_OUT / log.steps)
        held_out = _some_episodes(log, share, rng) if by_episode else _ends(log, share)
        if _misses_symbols(log, held_out.folds[0]) or not held_out.times.size:
            held_out = _spread_blocks(log, share, rng)
        return held_out if held_out.times.size else _cross_validation(log, by_episode)

    @property
    def is_cross_validation(self) -> bool:
        """Whether there are several folds."""
        return len(self.folds) > 1

    @cached_property
    def times(self) -> Ints:
        """The steps of the log that are scored: those that are held out and were observed."""
        return np.flatnonzero(
            np.any([fold.held for fold in self.folds], axis=0) & self.log.observed
        )

    @cached_property
    def units(self) -> Ints:
        """For each of `times`, its unit: steps that a standard error treats as one sample."""
        return units_of(np.searchsorted(self.log.bounds, self.times, side="right"))

    @cached_property
    def places(self) -> list[tuple[Ints, Ints]]:
        """For each fold, two arrays that locate its scored steps.

        The first indexes the fold's `testing`, and the second indexes `times`.
        """
        in_testing = [np.flatnonzero((f.held & self.log.observed)[f.tested]) for f in self.folds]
        pairs = zip(self.folds, in_testing, strict=True)
        return [
            (indices, np.searchsorted(self.times, fold.tested[indices])) for fold, indices in pairs
        ]

    def bits(self, probabilities: Sequence[Floats]) -> Floats:
        """The loss in bits at each of `times`.

        `probabilities` has an array for each fold, with the probability of each step of `testing`.
        """
        bits = np.empty(len(self.times))
        for fold, predicted, (in_testing, in_times) in zip(
            self.folds, probabilities, self.places, strict=True
        ):
            bits[in_times] = -np.log2(np.where(fold.novel > 0, fold.novel, predicted)[in_testing])
        return bits

    def bits_of_psrs(self, psrs: Sequence[Psr]) -> Floats:
        """The loss at each of `times`, from the PSR that was fitted to each fold's `training`."""
        pairs = zip(psrs, self.folds, strict=True)
        return self.bits([followed(psr, fold.testing).probabilities for psr, fold in pairs])

    def score(self, bits: Floats) -> Score:
        """Summarise the loss at each of `times` as a `Score`."""
        return Score.of(bits, self.units)


def _cross_validation(log: Episodes, by_episode: bool) -> HeldOut:
    """Split the log into FOLDS folds, of whole episodes if `by_episode` and otherwise of blocks.

    A log with fewer than FOLDS observed steps gets one fold for each step. The folds do not depend
    on the seed, so that the choice of rank seldom does.
    """
    if by_episode:
        # Shuffle, or a log that cycles through conditions could put one condition in one fold.
        order = np.random.default_rng(0).permutation(len(log))
        fold_of = np.repeat(np.argsort(order) % FOLDS, log.lengths)
        folds = []
        for number in range(FOLDS):
            kept = order[np.arange(len(log)) % FOLDS != number]
            training = log.spans(log.bounds[kept], log.bounds[kept + 1])
            folds.append(Fold.of(log, fold_of == number, training))
        if all(fold.training.observed.any() for fold in folds):
            return HeldOut(log, tuple(folds), "each fifth of the episodes in turn")
    n_observed = int(log.observed.sum())
    n_folds = min(FOLDS, n_observed)
    blocks = n_folds * int(
        np.clip(round(n_observed / (FOLDS * LEAST_BLOCK)), 1, MOST_BLOCKS_IN_FOLD)
    )
    fold_of = (np.cumsum(log.observed) - 1).clip(0) * blocks // n_observed % n_folds
    folds = [Fold.of(log, fold_of == number) for number in range(n_folds)]
    return HeldOut(
        log, tuple(folds), f"each {'fifth' if n_folds == FOLDS else 'part'} of the log in turn"
    )


def _some_episodes(log: Episodes, share: float, rng: np.random.Generator) -> HeldOut:
    """Hold out a random `share` of the episodes."""
    # The training episodes stay shuffled, so that each batch of stepwise EM gets a mix of them even
    # if the log is sorted by condition.
    held, kept = np.split(rng.permutation(len(log)), [round(share * len(log)) or 1])
    training = log.spans(log.bounds[kept], log.bounds[kept + 1])
    fold = Fold.of(log, np.repeat(np.isin(np.arange(len(log)), held), log.lengths), training)
    return HeldOut(log, (fold,), f"{len(held):,} of the {len(log):,} episodes")


def _ends(log: Episodes, share: float) -> HeldOut:
    """Hold out the last `share` of each episode's steps."""
    cuts = log.bounds[1:] - np.round(share * log.lengths).astype(int)
    held = np.arange(log.steps) >= np.repeat(cuts, log.lengths)
    whose = "the" if len(log) == 1 else "the episodes'"
    return HeldOut(log, (Fold.of(log, held),), f"{whose} last {counted(int(held.sum()), 'step')}")


def _spread_blocks(log: Episodes, share: float, rng: np.random.Generator) -> HeldOut:
    """Hold out a random `share` of SPREAD_BLOCKS blocks, from all along the log.

    The model search reads only the first training steps. So for each symbol, the block in which it
    occurs most often is moved to the front of the training steps.
    """
    edges: Ints = np.arange(SPREAD_BLOCKS + 1) * log.steps // SPREAD_BLOCKS
    if len(log) >= SPREAD_BLOCKS and log.lengths.max() <= log.steps / SPREAD_BLOCKS:
        edges = log.bounds[np.arange(SPREAD_BLOCKS + 1) * len(log) // SPREAD_BLOCKS]
    block = np.repeat(np.arange(SPREAD_BLOCKS), np.diff(edges))
    richest = np.zeros(SPREAD_BLOCKS, bool)
    for symbols, size in zip(
        (log.action_indices, log.observation_indices), log.alphabet.shape, strict=True
    ):
        counts = np.bincount(
            block * (size + 1) + symbols - MISSING, None, SPREAD_BLOCKS * (size + 1)
        )
        richest[counts.reshape(SPREAD_BLOCKS, -1)[:, 1:].argmax(axis=0)] = True
    # The last blocks in this order are held out, so blocks with no observed step are put early.
    is_blank = np.bincount(block, log.observed) == 0
    order = np.lexsort((rng.random(SPREAD_BLOCKS), ~is_blank, ~richest))
    is_held = np.isin(block, order[-max(round(share * SPREAD_BLOCKS), 1) :])
    starts, stops = _runs(log, ~is_held, edges)
    by_block = np.argsort(np.argsort(order)[block[starts]], kind="stable")
    fold = Fold.of(log, is_held, log.spans(starts[by_block], stops[by_block]))
    return HeldOut(log, (fold,), f"{counted(int(is_held.sum()), 'step')} from all along the log")


def _misses_symbols(log: Episodes, fold: Fold) -> bool:
    """Whether the search would read too few occurrences of some symbol: see LATE_SHARE."""
    searched = searched_steps(fold.training.steps)
    for whole, part in (
        (log.action_indices, fold.training.action_indices),
        (log.observation_indices, fold.training.observation_indices),
    ):
        counts = np.bincount(whole - MISSING)[1:]
        read = np.bincount(part[:searched] - MISSING, minlength=len(counts) + 1)[1:]
        if ((counts >= LATE_COUNT) & (read < LATE_SHARE * counts * searched / log.steps)).any():
            return True
    return False


def _absent(log: Episodes) -> tuple[Bools, Bools]:
    """Two masks, of the actions and of the observations that no observed step of the log has.

    Each has an extra last entry of False, so that it can be indexed by MISSING.
    """
    actions, observations = (
        np.append(np.bincount(symbols[log.observed], minlength=size) == 0, False)
        for symbols, size in zip(
            (log.action_indices, log.observation_indices), log.alphabet.shape, strict=True
        )
    )
    return actions, observations


def _runs(log: Episodes, marked: Bools, cuts: Ints | None = None) -> tuple[Ints, Ints]:
    """The starts and stops of the runs of consecutive marked steps.

    A run is also broken at the start of an episode, and at each time in `cuts`.
    """
    is_first = np.append(log.begins | (marked != np.roll(marked, 1)), True)
    if cuts is not None:
        is_first[cuts] = True
    edges = np.flatnonzero(is_first)
    return edges[:-1][marked[edges[:-1]]], edges[1:][marked[edges[:-1]]]
