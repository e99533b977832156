"""`fit`: discover a core in a log, and learn a PSR of the rank that held-out steps favour."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from psrviz.data.episodes import Episodes, check_pairs
from psrviz.data.logs.counts import LogCounts
from psrviz.data.logs.reading import read_log
from psrviz.discovery.loop import Iteration, iterate
from psrviz.discovery.threads import single_threaded_blas
from psrviz.errors import InputError
from psrviz.learning.logs import cautions, matrix
from psrviz.learning.logs.candidates import (
    MAX_RANK,
    Candidate,
    best_by_rank,
    choose,
    hidden_candidates,
    largest_rank,
    refitted,
    spectral_candidates,
    tied,
)
from psrviz.learning.logs.held_out import HeldOut, Score
from psrviz.learning.logs.markov import observation_scores
from psrviz.options import Options, choice, random_seed, whole
from psrviz.systems.psr import Psr

MIN_STEPS = 2
MANY_EPISODES = 50
SPECTRAL_RANKS = 16

RESETS = {
    "auto": "By the number of episodes",
    "yes": "Yes: starts of episodes",
    "no": "No: any suffix",
}


@dataclass(frozen=True)
class FitOptions(Options):
    """The choices in fitting a log."""

    rank: int | None = whole(
        None, 1, MAX_RANK, "Rank", "The number of core tests. By default, held-out steps choose it."
    )
    seed: int = random_seed()
    reset: str = choice(
        "auto", RESETS, "Reset", "Whether Z's histories are starts of episodes, or any suffix."
    )


@dataclass(frozen=True)
class Fit:
    """The result of `fit`.

    Attributes
    ----------
    psr : Psr
        Fitted to the whole log.
    log_loss : float
        In bits a step on the held-out steps, of the same model before it had seen them.
    baselines : dict of str to float
        The same for Markov models of each order, and for the best plain spectral fit.
    losses : dict of int to float
        The same for each rank that was tried.
    iterations : tuple
        Discovery on the log's Z, as in a `Learning`.
    ranks : list of int
        How many singular values were above the noise in each iteration.
    episodes, steps : int
        How much was read.
    notes : tuple of str
        What to know before trusting the fit.
    message : str
        The finding in words, with the notes.

    Examples
    --------
    >>> run = fit(["a b c " * 200])
    >>> run.steps, run.psr.size, round(run.log_loss, 2)
    (600, 3, 0.0)
    """

    log: Episodes
    options: FitOptions
    reset: bool
    """Whether Z's histories are starts of episodes."""
    iterations: tuple[Iteration, ...] = ()
    submatrices: tuple[matrix.LogZ, ...] = ()
    held_out: str = ""
    """What was held out, in words."""
    markov: tuple[Score, ...] = ()
    """By order."""
    candidates: tuple[Candidate, ...] = ()
    chosen: Candidate | None = None
    psr: Psr | None = None
    notes: tuple[str, ...] = ()
    stage: str = "Counting"
    """What is being done, or nothing once the fit is finished."""

    @classmethod
    def of(cls, episodes: Episodes, options: FitOptions) -> "Fit":
        """A fit that has not begun."""
        if episodes.steps < MIN_STEPS:
            raise InputError(
                f"A fit needs at least {MIN_STEPS} steps, so that one can be held out."
            )
        check_pairs(episodes.alphabet)
        if (options.rank or 0) > (most := largest_rank(episodes)):
            raise InputError(
                f"With this many actions and observations, the rank is {most} at most."
            )
        plenty = len(episodes) >= max(MANY_EPISODES, episodes.lengths.mean())
        reset = bool(plenty) if options.reset == "auto" else options.reset == "yes"
        return cls(episodes, options, reset)

    def __repr__(self) -> str:
        return f"<Fit. {self.summary}>"

    @property
    def episodes(self) -> int:
        return len(self.log)

    @property
    def steps(self) -> int:
        return self.log.steps

    @property
    def ranks(self) -> list[int]:
        return [iteration.rank for iteration in self.iterations]

    @property
    def log_loss(self) -> float | None:
        return self.chosen.score.loss if self.chosen else None

    @property
    def by_rank(self) -> dict[int, Candidate]:
        """The best PSR of each rank that the search by likelihood has reached."""
        best = best_by_rank(self.candidates)
        if searched := {each.rank for each in self.candidates if each.hidden}:
            best = {rank: each for rank, each in best.items() if rank in searched}
        return dict(
            sorted((best | ({self.chosen.rank: self.chosen} if self.chosen else {})).items())
        )

    @property
    def losses(self) -> dict[int, float]:
        return {rank: candidate.score.loss for rank, candidate in self.by_rank.items()}

    @property
    def baselines(self) -> dict[str, float]:
        losses = {f"markov-{order}": score.loss for order, score in enumerate(self.markov)}
        if spectral := [each.score.loss for each in self.candidates if not each.hidden]:
            losses["spectral"] = min(spectral)
        return losses

    @property
    def about_z(self) -> list[str]:
        """What Z's rank means, why the PSR's differs, and which histories it has."""
        rank = max(self.ranks, default=0)
        lines = [f"Z has rank {rank} above its noise, which is a lower bound on the dimension."]
        if self.psr and self.psr.size > rank and not self.options.rank:
            lines.append(
                f"The PSR has rank {self.psr.size} since that predicts better: noise can hide "
                "part of Z's rank, and a fit can need more states than the dimension."
            )
        if self.reset:
            lines.append(
                "Z's histories are the starts of episodes. The option reset can make them any "
                "suffix, which gives more trials and may show a higher rank."
            )
        elif len(self.log) >= MANY_EPISODES:
            lines.append("Z's histories are any suffix, unless the option reset says otherwise.")
        return lines

    @property
    def summary(self) -> str:
        if not (self.psr and self.chosen):
            return "There is no PSR yet."
        return (
            f"A PSR of rank {self.psr.size}{', as asked,' if self.options.rank else ''} has a "
            f"held-out log-loss of {self.chosen.score.loss:.3f} bits a step, on {self.held_out}."
        )

    @property
    def message(self) -> str:
        return " ".join((self.summary, *self.about_z, *self.notes))

    def interrupted(self) -> "Fit":
        """The best PSR so far, marked as such."""
        if not self.candidates:
            return replace(self, notes=(*self.notes, "Stopped before any PSR was fitted."))
        chosen = _choice(self)
        note = "Stopped early: this is the best PSR so far, and it has not seen the held-out steps."
        return replace(self, chosen=chosen, psr=chosen.psr, notes=(*self.notes, note))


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
        Fixes which episodes are held out, and where the search starts.
    reset : {"auto", "yes", "no"}
        Whether Z's histories are the starts of episodes, or any suffix. "auto" takes starts if
        there are at least 50 episodes, and more episodes than steps in each.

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


def fit_snapshots(episodes: Episodes, options: FitOptions) -> Iterator[Fit]:
    """The fit so far after each piece of work and, last of all, finished."""
    run = Fit.of(episodes, options)
    reset = run.reset
    rng = np.random.default_rng(options.seed)
    with single_threaded_blas():
        for last, z in iterate(episodes.alphabet, matrix.rules(LogCounts(episodes, reset))):
            iterations, submatrices = (*run.iterations, last), (*run.submatrices, z)
            yield (run := replace(run, iterations=iterations, submatrices=submatrices))
        held_out = HeldOut.of(episodes, rng)
        notes = *cautions.on_the_log(episodes, held_out, reset), *cautions.on_missing_entries(z)
        markov = tuple(observation_scores(held_out))
        run = replace(run, held_out=held_out.description, markov=markov, notes=notes)
        yield (run := replace(run, stage="Fitting by linear algebra"))
        most = min(largest_rank(episodes), max(SPECTRAL_RANKS, options.rank or 0, *run.ranks))
        run = replace(run, candidates=tuple(spectral_candidates(held_out, reset, most)))
        yield (run := replace(run, stage="Fitting by likelihood"))
        reached = 0
        for candidate in hidden_candidates(held_out, rng, options.rank):
            reached = max(reached, candidate.rank)
            stage = f"Fitting by likelihood, up to rank {reached}"
            yield (run := replace(run, candidates=(*run.candidates, candidate), stage=stage))
        chosen = _choice(run)
        yield (run := replace(run, stage="Finishing the chosen fit"))
        if chosen.hidden:
            simpler = tied(chosen, held_out)
            if not chosen.score.beats(simpler.score) and options.rank in (None, simpler.rank):
                chosen, run = simpler, replace(run, candidates=(*run.candidates, simpler))
        psr, converged = refitted(chosen, episodes, reset)
    notes += (*cautions.on_the_rank(episodes, psr.size),)
    notes += (*cautions.on_markov_models(chosen.score, markov),)
    if not converged:
        notes += ("The fit has not converged: its likelihood was still rising at its last pass.",)
    if options.rank and psr.size != options.rank:
        notes += (f"No fit had {options.rank} independent core tests, so this is the nearest.",)
    yield replace(run, chosen=chosen, psr=psr, notes=notes, stage="")


def _choice(run: Fit) -> Candidate:
    if not (wanted := run.options.rank):
        return choose(run.candidates)
    nearest = min(run.by_rank, key=lambda rank: abs(rank - wanted))
    return run.by_rank[nearest]
