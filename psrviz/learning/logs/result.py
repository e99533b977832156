"""The options and the result of fitting a log, and the sentences that describe the result."""

from dataclasses import dataclass, replace
from functools import cached_property

import orjson

from psrviz.data.episodes import Episodes, check_pairs
from psrviz.discovery.loop import Iteration
from psrviz.errors import InputError
from psrviz.learning.hidden.model import HiddenModel
from psrviz.learning.logs import matrix
from psrviz.learning.logs.by_episode import EpisodeLosses
from psrviz.learning.logs.choice import Candidate, best_by_rank, choose, ranks_near_the_best
from psrviz.learning.logs.episodic import untried_actions
from psrviz.learning.logs.limits import MAX_RANK, largest_rank
from psrviz.learning.logs.losses import Score
from psrviz.learning.logs.memory import Memory
from psrviz.options import Options, choice, random_seed, whole
from psrviz.systems.psr import Psr, to_json
from psrviz.systems.system import System

MIN_STEPS = 2
"""The fewest observed steps that can be fitted: one to train on, and one to hold out."""

EPISODES_FOR_RESET = 50
"""The fewest episodes for which reset="auto" takes Z's histories from the starts of episodes. With
fewer, each history would have too few trials."""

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
        The held-out loss, in bits a step. Since `psr` has seen every step, this is measured on a
        model of the same kind and size that was fitted without the held-out steps.
    standard_error : float
        The standard error of `log_loss`.
    rank_range : tuple of int
        The lowest and the highest rank that the data cannot tell from the best.
    baselines : dict of str to float
        The log-loss of Markov models of each order, and of the best plain spectral fit.
    losses : dict of int to float
        The log-loss of each rank that was tried.
    iterations : tuple
        One record for each iteration of the search for core tests in the log's Z.
    ranks : list of int
        How many singular values were above the noise in each iteration.
    episodes, steps : int
        The size of the log.
    notes : tuple of str
        What to know before trusting the fit.
    message : str
        The finding in words, with the notes.

    Examples
    --------
    >>> from psrviz import fit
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
    is_cross_validated: bool = False
    markov: tuple[Score, ...] = ()
    """The held-out score of the Markov model of each order, from 0."""
    candidates: tuple[Candidate, ...] = ()
    chosen: Candidate | None = None
    psr: Psr | None = None
    hidden: HiddenModel | None = None
    """The hidden-state model that was converted to the PSR, or None for a spectral fit."""
    memory: Memory | None = None
    by_episode: EpisodeLosses | None = None
    """The loss on each episode. It is a held-out loss if the log was cross-validated, and otherwise
    the final PSR's loss on all steps."""
    notes: tuple[str, ...] = ()
    stage: str = "Counting"
    """The work in progress, in words. It is empty once the fit is finished."""

    @classmethod
    def of(cls, episodes: Episodes, options: FitOptions) -> "Fit":
        """Check the log and the options, and return a fit that has not begun."""
        if episodes.observed.sum() < MIN_STEPS:
            raise InputError(
                f"A fit needs at least {MIN_STEPS} steps that were observed, to hold one out."
            )
        check_pairs(episodes.alphabet)
        if (options.rank or 0) > (most := largest_rank(episodes)):
            raise InputError(
                f"With this many actions and observations, the rank is {most} at most."
            )
        starts = episodes.observed[episodes.begins].sum()
        has_many_episodes = starts >= max(EPISODES_FOR_RESET, episodes.lengths.mean())
        reset = bool(has_many_episodes) if options.reset == "auto" else options.reset == "yes"
        return cls(episodes, options, reset)

    def __repr__(self) -> str:
        return f"<Fit. {self.summary}>"

    @property
    def episodes(self) -> int:
        """The number of episodes in the log."""
        return len(self.log)

    @property
    def steps(self) -> int:
        """The number of steps in the log."""
        return self.log.steps

    @property
    def ranks(self) -> list[int]:
        """The rank of Z above its noise, in each iteration of discovery."""
        return [iteration.rank for iteration in self.iterations]

    @property
    def log_loss(self) -> float | None:
        """The chosen model's held-out loss in bits a step, or None until one is chosen."""
        return self.chosen.score.loss if self.chosen else None

    @property
    def standard_error(self) -> float | None:
        """The standard error of `log_loss`."""
        return self.chosen.score.standard_error if self.chosen else None

    @property
    def rank_range(self) -> tuple[int, int] | None:
        """The lowest and highest rank that are not clearly worse than the best, once finished."""
        if not self.psr or self.stage:
            return None
        # Unless the user fixed the rank, the final PSR was chosen for a loss close to the lowest,
        # so its rank belongs in the range.
        ranks = ranks_near_the_best(self.by_rank) + ([] if self.options.rank else [self.psr.size])
        return min(ranks), max(ranks)

    @property
    def hidden_system(self) -> System | None:
        """The hidden-state model as a `System`, if there is one."""
        return self.hidden.system(self.log.alphabet) if self.hidden else None

    @cached_property
    def by_rank(self) -> dict[int, Candidate]:
        """The best candidate of each rank, in order of rank.

        Once the search by likelihood has begun, ranks that only a spectral fit has are left out,
        unless that fit is the chosen one.
        """
        best = best_by_rank(self.candidates)
        if searched := {each.rank for each in self.candidates if each.models}:
            best = {rank: each for rank, each in best.items() if rank in searched}
        return dict(
            sorted((best | ({self.chosen.rank: self.chosen} if self.chosen else {})).items())
        )

    @property
    def losses(self) -> dict[int, float]:
        """The held-out loss of each rank, in bits a step."""
        return {rank: candidate.score.loss for rank, candidate in self.by_rank.items()}

    @property
    def best_score(self) -> Score:
        """The score of the rank with the lowest loss, with which other scores are compared."""
        return min((each.score for each in self.by_rank.values()), key=lambda score: score.loss)

    @property
    def scores(self) -> dict[str, Score]:
        """The score of each rank and each baseline, with keys such as "rank-2" and "markov-1"."""
        scores = {f"rank-{rank}": each.score for rank, each in self.by_rank.items()}
        scores |= {f"markov-{order}": score for order, score in enumerate(self.markov)}
        if spectral := [each.score for each in self.candidates if not each.models]:
            scores["spectral"] = min(spectral, key=lambda score: score.loss)
        return scores

    @property
    def baselines(self) -> dict[str, float]:
        """The held-out loss of each Markov model and of the best spectral fit, in bits a step."""
        return {name: each.loss for name, each in self.scores.items() if "rank" not in name}

    @property
    def about_z(self) -> list[str]:
        """Sentences on what Z's rank means, and on which histories Z has.

        If the rank chosen for the PSR is higher than Z's, one of them explains why.
        """
        rank = max(self.ranks, default=0)
        lines = [f"Z reached rank {rank} above its noise, a lower bound on the dimension."]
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
        elif len(self.log) >= EPISODES_FOR_RESET:
            lines.append("Z's histories are any suffix, unless the option reset says otherwise.")
        return lines

    @property
    def summary(self) -> str:
        """One sentence with the PSR's rank and its held-out loss."""
        if not (self.psr and self.chosen):
            return "There is no PSR yet."
        return (
            f"A PSR of rank {self.psr.size}{', as asked,' if self.options.rank else ''} has a "
            f"held-out log-loss of {self.chosen.score}, on {self.held_out}."
        )

    @property
    def about_rank(self) -> str:
        """Which ranks the data allow, as a sentence."""
        if not self.rank_range:
            return ""
        low, high = self.rank_range
        if len(self.by_rank) == 1:
            return f"The search by likelihood tried no rank but {low}."
        if low == high:
            return f"Rank {low} predicts clearly better than every other rank that was tried."
        ranks = f"{low} and {high}" if high == low + 1 else f"{low} to {high}"
        largest = ", the largest tried" if high == max(self.by_rank) else ""
        lower = " Lower ranks predict clearly worse." if low > min(self.by_rank) else ""
        return f"The data cannot tell apart ranks {ranks}{largest}.{lower}"

    @property
    def message(self) -> str:
        """The whole finding in words, followed by the notes."""
        return " ".join(filter(None, (self.summary, self.about_rank, *self.about_z, *self.notes)))

    def saved_psr(self) -> bytes:
        """The PSR as a JSON file. If the fit is unfinished, the file has `"stopped": true`."""
        assert self.psr
        saved = self.psr.to_json()
        return to_json(orjson.loads(saved) | {"stopped": True}) if self.stage else saved

    def best_so_far(self) -> Candidate:
        """The candidate that would be chosen now."""
        if wanted := self.options.rank:
            return self.by_rank[min(self.by_rank, key=lambda rank: abs(rank - wanted))]
        # If an action was never tried after some observation, a spectral fit would predict that it
        # earns what the tried actions did, and no held-out step could show this to be wrong. So for
        # such a log, only the hidden-state models compete.
        hidden = [each for each in self.candidates if each.models]
        return choose(hidden if hidden and len(untried_actions(self.log)) else self.candidates)

    def interrupted(self) -> "Fit":
        """The fit as it stands when stopped early: the best PSR so far, and a note saying so."""
        if not self.candidates:
            return replace(self, notes=(*self.notes, "Stopped before any PSR was fitted."))
        chosen = self.best_so_far()
        note = "Not finished: this is the best PSR so far, fitted to only a part of the log."
        return replace(self, chosen=chosen, psr=chosen.psr, notes=(*self.notes, note))
