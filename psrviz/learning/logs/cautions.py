"""Warnings that a user should read before trusting a fit, and the checks that give them."""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy.special import chdtrc

from psrviz.data.episodes import MISSING, Episodes
from psrviz.errors import counted, listed, quoted
from psrviz.learning.logs.held_out import HeldOut
from psrviz.learning.logs.losses import Score
from psrviz.learning.logs.markov import action_scores
from psrviz.learning.logs.matrix import LogZ
from psrviz.systems.observations import observed_rewards

STEPS_PER_PARAMETER, SHORT = 30, 1000
"""A log is reported as too short to judge the rank if it has fewer than STEPS_PER_PARAMETER
observed steps for each parameter, or fewer than SHORT in all."""

ENOUGH_HELD_OUT = 30
"""The fewest held-out steps on which the fit is compared with Markov models. With fewer, a standard
error means nothing, and the log is reported as too short anyway."""

REACTING_ERRORS = 3
"""The threshold, in standard errors, for warning that the actions depend on the past. A Markov
model must predict the actions this much better than their overall frequencies do. The threshold is
high because several orders are tried, and one could win by chance."""

SIGNIFICANCE = 0.001
"""The significance level for warning that unobserved steps depend on the past. It is low because
`on_gaps` makes two tests, and either can give the warning."""

LEAST_EXPECTED = 5
"""The smallest expected count that a chi-squared test usually allows. `on_gaps` pools all contexts
whose expected number of gaps, or of observed steps, is below this."""

TRIES_PER_ACTION = 10
"""An action is reported as never tried after an observation only if that observation was followed
by at least this many steps per action. With fewer, the omission could well be chance."""


def on_the_log(held_out: HeldOut, z: LogZ, reset: bool) -> Iterator[str]:
    """Yield the warnings that depend only on the log and its Z, and not on the fitted PSR."""
    log = held_out.log
    if log.alphabet.assumption:
        yield log.alphabet.assumption
    # If `is_of_subject`, the "action" is a value from the row before, such as the last outcome.
    # It depends on the past by design, and only on what was logged, so it needs no warning.
    if len(log.alphabet.choices) > 1 and not log.is_of_subject:
        order_0, *higher_orders = action_scores(held_out)
        best = min(higher_orders, key=lambda score: score.loss)
        if best.beats(order_0, REACTING_ERRORS):
            bias = "" if reset else "Z may be biased by that. "
            yield (
                f"The actions depend on the past, by {order_0.loss - best.loss:.2g} bits a step. "
                f"{bias}A fit by likelihood is sound if they depend only on what was logged."
            )
    yield from on_gaps(log)
    yield from on_untried_actions(log)
    yield from _on_novel_symbols(held_out)
    # In a log with `has_reset` or `is_of_subject`, one action occurs only as an episode's first
    # step. Entries of Z that need that action later are expected to be missing, so get no warning.
    if (missing := int(z.missing.sum())) and not (log.alphabet.has_reset or log.is_of_subject):
        yield (
            f"Z lacks {missing:,} of its {z.missing.size:,} entries: those actions were never "
            "tried after those histories."
        )


def on_gaps(log: Episodes) -> Iterator[str]:
    """Yield a warning if the chance of a gap, which is an unobserved step, depends on the past.

    Pearson's chi-squared test checks whether the rate of gaps varies with the previous observation,
    and then whether it varies with the step's action. At most one warning is given.
    """
    if log.observed.all():
        return
    previous = np.roll(log.observation_indices, 1)
    tests = (
        (previous, ~log.begins, [*(f"after {quoted(o)}" for o in log.observations), "after a gap"]),
        (
            log.action_indices,
            log.action_indices != MISSING,
            [f"with the action {quoted(a)}" for a in log.actions],
        ),
    )
    for contexts, is_counted, names in tests:
        context, is_gap = contexts[is_counted] % len(names), ~log.observed[is_counted]
        if is_gap.all() or not is_gap.any():
            continue
        steps, gaps = (np.bincount(context, weights, len(names)) for weights in (None, is_gap))
        rate = is_gap.mean()
        is_rare = steps * min(rate, 1 - rate) < LEAST_EXPECTED
        steps, gaps = (np.append(each * ~is_rare, each[is_rare].sum()) for each in (steps, gaps))
        used = np.flatnonzero(steps * min(rate, 1 - rate) >= LEAST_EXPECTED)
        excess = (gaps[used] - rate * steps[used]) / np.sqrt(steps[used] * rate * (1 - rate))
        if len(used) > 1 and chdtrc(len(used) - 1, excess @ excess) < SIGNIFICANCE:
            peak = used[excess.argmax()]
            elsewhere = (is_gap.sum() - gaps[peak]) / (len(is_gap) - steps[peak])
            yield (
                f"Whether a step is missing depends on what came before: "
                f"{gaps[peak] / steps[peak]:.0%} are missing {[*names, 'after rare steps'][peak]}, "
                f"and {elsewhere:.0%} otherwise. The fit is biased if it also depends on the value "
                "that is missing, which no test can rule out."
            )
            return


def on_untried_actions(log: Episodes) -> Iterator[str]:
    """Yield warnings about actions that were never tried, at all or after some observation.

    Actions untried after an observation are reported only if the log has rewards, since a planner
    may then rely on the predictions for them.
    """
    tries = np.bincount(log.action_indices[log.observed], minlength=len(log.actions))
    if untried := [log.actions[a] for a in np.flatnonzero(tries == 0)]:
        yield f"Never tried: {listed(untried)}. What the PSR predicts for that is a guess."
    if observed_rewards(log.alphabet) is None:
        return
    # A planner will consider every action after every observation.
    follows = (~log.begins & log.observed)[1:] & log.observed[:-1]
    pairs = np.zeros(log.alphabet.shape[::-1], int)
    np.add.at(pairs, (log.observation_indices[:-1][follows], log.action_indices[1:][follows]), 1)
    choices = np.flatnonzero(tries[: len(log.alphabet.choices)])
    is_common = pairs.sum(axis=1) >= TRIES_PER_ACTION * len(choices)
    if len(unseen := np.argwhere((pairs[:, choices] == 0) & is_common[:, None])):
        observation, action = log.observations[unseen[0, 0]], log.actions[choices[unseen[0, 1]]]
        more = f", and likewise for {len(unseen) - 1:,} more pairs" if len(unseen) > 1 else ""
        yield (
            f"The action {quoted(action)} was never tried after {quoted(observation)}{more}. What "
            "the PSR predicts there is a guess, and so is a plan that goes there."
        )


def _on_novel_symbols(held_out: HeldOut) -> Iterator[str]:
    """Yield a warning about symbols that a fold has in its held-out steps but not in training."""
    log, names = held_out.log, []
    for fold in held_out.folds:
        times = fold.tested[fold.novel > 0]
        new_actions = np.setdiff1d(log.action_indices[times], fold.training.action_indices).tolist()
        names += [log.actions[a] for a in new_actions if a not in log.stand_ins]
        names += [
            log.observations[o]
            for o in np.setdiff1d(log.observation_indices[times], fold.training.observation_indices)
        ]
    if names:
        yield (
            f"Met in only one held-out part: {listed(names)}. The PSR has learned from those "
            "steps, but its predictions of them are untested, and they raise every log-loss alike."
        )


def on_the_rank(episodes: Episodes, rank: int) -> Iterator[str]:
    """Yield a warning if the log is too short to fit a model of the next higher rank.

    Such a log could not reveal that the true rank is above `rank`.
    """
    n_actions, n_observations = episodes.alphabet.shape
    n_actions -= len(episodes.stand_ins)
    parameters = n_actions * (rank + 1) * (rank + n_observations - 1)
    steps = int(episodes.observed.sum())
    if steps < (needed := max(SHORT, STEPS_PER_PARAMETER * parameters)):
        yield (
            f"The log is too short for the rank to mean much: {counted(steps, 'step')}, "
            f"where it would take about {needed:,} to judge rank {rank + 1}."
        )


def on_markov_models(score: Score, markov: Sequence[Score]) -> Iterator[str]:
    """Yield a warning if the PSR's `score` does not clearly beat the best Markov model's.

    `markov` has the score of each order, from 0. No warning is given if fewer than ENOUGH_HELD_OUT
    steps were scored.
    """
    order, best = min(enumerate(markov), key=lambda pair: pair[1].loss)
    if score.steps >= ENOUGH_HELD_OUT and not score.beats(best):
        how = "better" if best.beats(score) else "at least as well, to within two standard errors"
        excess, error = best.difference(score)
        yield (
            f"A Markov model of order {order} does {how}: {best.loss:.3f} bits a step against "
            f"{score.loss:.3f}, a difference of {abs(excess):.3f} ± {error:.3f}."
        )
