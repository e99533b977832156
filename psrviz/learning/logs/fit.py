"""`fit`: discover a core in a log, and learn a PSR of the rank that held-out steps favour."""

from collections import deque
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from psrviz.data.episodes import Episodes
from psrviz.data.logs.counts import LogCounts
from psrviz.data.logs.reading import read_log
from psrviz.discovery.loop import iterate
from psrviz.discovery.threads import single_threaded_blas
from psrviz.learning.logs import cautions, matrix
from psrviz.learning.logs.by_episode import EpisodeLosses
from psrviz.learning.logs.candidates import hidden_candidates, spectral_candidates
from psrviz.learning.logs.finishing import refitted, tied
from psrviz.learning.logs.following import followed
from psrviz.learning.logs.held_out import HeldOut
from psrviz.learning.logs.hidden_states import in_reading_order
from psrviz.learning.logs.limits import largest_rank
from psrviz.learning.logs.markov import observation_scores
from psrviz.learning.logs.memory import memory_of
from psrviz.learning.logs.result import Fit, FitOptions

__all__ = ["Fit", "FitOptions", "fit", "fit_snapshots"]

SPECTRAL_RANKS = 16
"""Spectral fits are tried up to this rank, or further if discovery found a higher rank or the user
asked for one. They never exceed `largest_rank`."""


def fit(
    episodes: Any,
    *,
    rank: int | None = FitOptions.rank,
    seed: int = FitOptions.seed,
    reset: str = FitOptions.reset,
) -> Fit:
    """Discover and learn a PSR from a log, with or without reset.

    Parameters
    ----------
    episodes : Episodes
        From `read_log` or `record`. Whatever `read_log` takes with no options will do.
    rank : int, optional
        The number of core tests. By default, held-out steps choose it.
    seed : int
        Fixes where the search starts and, in a log of over 5,000 steps, what is held out.
    reset : {"auto", "yes", "no"}
        Whether Z's histories are the starts of episodes, or any suffix. "auto" takes starts if
        the number of episodes is at least 50, and at least their mean length in steps. An episode
        whose first step was not observed is not counted.

    Returns
    -------
    Fit
        The PSR, its held-out log-loss beside the baselines, and notes on how far to trust it.

    Examples
    --------
    >>> run = fit(read_log("geyser"))
    >>> round(run.psr.predict("long", history="long short"), 1)
    1.0
    """
    options = FitOptions(rank, seed, reset)
    return deque(fit_snapshots(read_log(episodes), options), maxlen=1).pop()


def fit_snapshots(log: Episodes, options: FitOptions) -> Iterator[Fit]:
    """Yield the unfinished `Fit` after each piece of work, and finally the finished one."""
    run = Fit.of(log, options)
    rng = np.random.default_rng(options.seed)
    with single_threaded_blas():
        for iteration, z in iterate(log.alphabet, matrix.rules(LogCounts(log, run.reset))):
            iterations, submatrices = (*run.iterations, iteration), (*run.submatrices, z)
            yield (run := replace(run, iterations=iterations, submatrices=submatrices))
        held_out = HeldOut.of(log, rng)
        run = replace(
            run,
            held_out=held_out.description,
            is_cross_validated=held_out.is_cross_validation,
            markov=tuple(observation_scores(held_out)),
            notes=tuple(cautions.on_the_log(held_out, z, run.reset)),
        )
        yield (run := replace(run, stage="Fitting by linear algebra"))
        max_rank = min(largest_rank(log), max(SPECTRAL_RANKS, options.rank or 0, *run.ranks))
        run = replace(run, candidates=tuple(spectral_candidates(held_out, run.reset, max_rank)))
        yield (run := replace(run, stage="Fitting by likelihood"))
        reached = 0
        for candidate in hidden_candidates(held_out, rng, options.rank):
            reached = max(reached, candidate.rank)
            stage = f"Fitting by likelihood, up to rank {reached}"
            yield (run := replace(run, candidates=(*run.candidates, candidate), stage=stage))
        yield (run := replace(run, stage="Finishing the chosen fit"))
        run = _finished(run, held_out)
    yield run


def _finished(run: Fit, held_out: HeldOut) -> Fit:
    """Choose a candidate, refit it to the whole log, and add the diagnostics and the notes."""
    log, wanted, chosen = run.log, run.options.rank, run.best_so_far()
    if chosen.models and not held_out.is_cross_validation:
        simpler = tied(chosen, held_out)
        if not chosen.score.beats(simpler.score) and wanted in (None, simpler.rank):
            chosen, run = simpler, replace(run, candidates=(*run.candidates, simpler))
    psr, hidden = refitted(chosen, log, run.reset, keep_rank=bool(wanted))

    if held_out.is_cross_validation:
        bits = np.full(log.steps, np.nan)
        bits[held_out.times] = held_out.bits_of_psrs(chosen.psrs)
    else:
        bits = np.where(log.observed, -np.log2(followed(psr, log).probabilities), np.nan)
    notes = [
        *run.notes,
        *cautions.on_the_rank(log, psr.size),
        *cautions.on_markov_models(chosen.score, run.markov),
    ]
    if hidden and not hidden.converged:
        notes.append("The fit has not converged: its likelihood was still rising at its last pass.")
    if wanted and psr.size != wanted:
        notes.append(f"No fit had {wanted} independent core tests, so this is the nearest.")
    return replace(
        run,
        chosen=replace(chosen, final=psr),
        psr=psr,
        hidden=hidden and in_reading_order(hidden),
        memory=memory_of(chosen.psrs, held_out),
        by_episode=EpisodeLosses.of(log, bits),
        notes=tuple(notes),
        stage="",
    )
