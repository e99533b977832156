"""Checking a PSR that was fitted to a log against a model of the same system."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy.special import xlogy

from psrviz.arrays import Ints
from psrviz.data.episodes import MISSING, Episodes
from psrviz.data.sampling import SampleOptions, sample
from psrviz.errors import InputError, quoted, suggestion
from psrviz.learning.evaluation.error import WALK, WALK_STREAM, predictions_along
from psrviz.learning.logs.finishing import plain_spectral
from psrviz.learning.logs.fit import fit
from psrviz.systems.clipping import clipped_probabilities
from psrviz.systems.scoring import squared_error
from psrviz.systems.system import System

BURN_IN = 100
"""A PSR from one trajectory starts in the stationary state, so its first steps are not scored."""


@dataclass(frozen=True)
class Comparison:
    """On fresh steps of the model, under uniformly random actions."""

    error: float
    """The paper's measure."""
    model_loss: float
    """In bits a step."""
    psr_loss: float

    def __str__(self) -> str:
        return (
            f"Against the model, on fresh steps, its error is {self.error:.1e} and it loses "
            f"{self.psr_loss - self.model_loss:.2g} bits a step more."
        )


def in_terms_of(model: System, episodes: Episodes) -> Episodes:
    """The log with the model's actions and observations, matched by name."""
    ours = model.actions if len(model.actions) == len(episodes.actions) == 1 else episodes.actions
    taken = _places("action", ours, model.actions)[episodes.action_indices]
    seen = _places("observation", episodes.observations, model.observations)[
        episodes.observation_indices
    ]
    return replace(
        episodes,
        alphabet=model.alphabet,
        action_indices=taken,
        observation_indices=seen,
        stand_ins=(),
    )


def compare(model: System, psr: System, log: Episodes, seed: int) -> Comparison:
    """On episodes as long as the log's, up to 10,000 steps in all."""
    rng = np.random.default_rng([seed, WALK_STREAM])
    length, skipped = (WALK, BURN_IN) if len(log) == 1 else (min(WALK, log.lengths.max()), 0)
    walks = [model.walk(length + skipped, rng) for _ in range(WALK // length)]
    true, predicted = (
        np.concatenate([predictions_along(each, walk)[skipped:] for walk in walks])
        for each in (model, psr)
    )
    model_loss, psr_loss = (
        float(0 - xlogy(true, chances).sum(axis=1).mean() / np.log(2))
        for chances in (true, clipped_probabilities(predicted))
    )
    return Comparison(squared_error(true, predicted), model_loss, psr_loss)


class LogPoint(NamedTuple):
    steps: int
    rank: int
    error: float
    spectral_error: float


def log_curve(model: System, lengths: Sequence[int], seed: int) -> Iterator[LogPoint]:
    """Fits to ever more of one walk, each against the model that it came from."""
    walk = sample(model, SampleOptions(max(lengths), seed=seed))
    for steps in lengths:
        run = fit(log := walk.span(0, steps), seed=seed)
        assert run.psr
        psrs = run.psr, plain_spectral(run.candidates, log, run.reset)
        yield LogPoint(steps, run.psr.size, *(compare(model, psr, log, seed).error for psr in psrs))


def _places(kind: str, names: tuple[str, ...], known: tuple[str, ...]) -> Ints:
    if unknown := [name for name in names if name not in known]:
        hint = suggestion(unknown[0], known)
        raise InputError(f"The model has no {kind} {quoted(unknown[0])}, as the log has. {hint}")
    return np.array([*map(known.index, names), MISSING], np.int32)
