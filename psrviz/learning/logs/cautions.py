"""What a user should know before trusting a fit. Each is decided by a test on the log."""

from collections.abc import Iterator, Sequence

import numpy as np

from psrviz.data.episodes import Episodes
from psrviz.errors import counted, listed
from psrviz.learning.logs.held_out import HeldOut, Score
from psrviz.learning.logs.markov import action_scores
from psrviz.learning.logs.matrix import LogZ

STEPS_PER_PARAMETER = 30
SHORT = 1000
ENOUGH_HELD_OUT = 30
"""With fewer steps a standard error means nothing, and the log is reported as too short."""


def on_the_log(episodes: Episodes, held_out: HeldOut, reset: bool) -> Iterator[str]:
    if episodes.alphabet.assumption:
        yield episodes.alphabet.assumption
    if len(episodes.alphabet.choices) > 1:
        blind, *reactive = action_scores(held_out)
        if (best := min(reactive, key=lambda score: score.loss)).beats(blind, 3):
            bias = "" if reset else "Z may be biased by that. "
            yield (
                f"The actions depend on the past, by {blind.loss - best.loss:.2g} bits a step. "
                f"{bias}A fit by likelihood is sound if they depend only on what was logged."
            )
    taken = np.bincount(episodes.taken, minlength=len(episodes.actions))
    if untried := [episodes.actions[a] for a in np.flatnonzero(taken == 0)]:
        yield f"Never tried: {listed(untried)}. What the PSR predicts for that is a guess."
    new = [
        names[i]
        for names, trained, tested in (
            (episodes.actions, held_out.training.taken, held_out.testing.taken),
            (episodes.observations, held_out.training.seen, held_out.testing.seen),
        )
        for i in np.flatnonzero(np.bincount(tested))
        if i not in trained
    ]
    if new:
        yield f"First met in the held-out part: {listed(new)}. That raises every model's log-loss."


def on_missing_entries(z: LogZ) -> Iterator[str]:
    if missing := int(z.missing.sum()):
        yield (
            f"Z lacks {missing:,} of its {z.missing.size:,} entries: those actions were never "
            "tried after those histories."
        )


def on_the_rank(episodes: Episodes, rank: int) -> Iterator[str]:
    """A larger rank could show itself only if the log were long enough to fit it."""
    n_actions, n_observations = episodes.alphabet.shape
    parameters = n_actions * (rank + 1) * (rank + n_observations - 1)
    if episodes.steps < (needed := max(SHORT, STEPS_PER_PARAMETER * parameters)):
        yield (
            f"The log is too short for the rank to mean much: {counted(episodes.steps, 'step')}, "
            f"where it would take about {needed:,} to judge rank {rank + 1}."
        )


def on_markov_models(score: Score, markov: Sequence[Score]) -> Iterator[str]:
    order, best = min(enumerate(markov), key=lambda pair: pair[1].loss)
    if score.steps >= ENOUGH_HELD_OUT and not score.beats(best):
        how = "better" if best.beats(score) else "at least as well, to within two standard errors"
        yield (
            f"A Markov model of order {order} does {how}: {best.loss:.3f} bits a step against "
            f"{score.loss:.3f}."
        )
