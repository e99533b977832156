"""The scene of a fit: the log, discovery on its Z, the choice of rank, and what it means."""

import secrets
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from psrviz.data.episodes import Episodes
from psrviz.data.logs.reading import BUILT_IN
from psrviz.discovery.loop import Iteration
from psrviz.errors import counted
from psrviz.figures.spectrum import Extent, spectrum
from psrviz.figures.theme import Figure
from psrviz.figures.words import number
from psrviz.learning.evaluation.comparison import Comparison, compare
from psrviz.learning.logs.fit import Fit, FitOptions, fit_snapshots
from psrviz.learning.logs.scoring import Scored
from psrviz.pages.base.view import View
from psrviz.pages.data import episode, rank, states, subjects
from psrviz.pages.data.downloads import FITTED, downloads_of
from psrviz.pages.data.episode import FollowOptions
from psrviz.pages.data.preview import FIRST_ROWS, WHAT_WAS_READ, Preview, what_was_read
from psrviz.pages.shared.snapshots import now_and_then
from psrviz.pages.shared.stepping.sampled import ESTIMATE, TRIALS, Sampled
from psrviz.systems.observations import observed_rewards
from psrviz.systems.system import System
from psrviz.web.scene import Answer, Content, Frame, Question, Scene
from psrviz.web.text import Node, block, button, paragraph, row, span, strong

READ_GRID = '"rows z" auto "read z" 1fr "foot foot" auto / 1fr 1.3fr'


@dataclass(frozen=True)
class Shown:
    """A fit, and what else its scene needs."""

    run: Fit
    preview: Preview
    against: Comparison | None = None
    digest: str = field(default_factory=secrets.token_hex)
    """Names this snapshot in the cache, for the views of other episodes that are made from it."""


def fit_views(
    log: Episodes, preview: Preview, options: FitOptions, truth: System | None
) -> Iterator[tuple[Shown | None, View]]:
    """A view as soon as discovery ends, now and then after that, and the last with its fit."""

    def is_urgent(run: Fit) -> bool:
        return not run.stage or not (run.markov or run.iterations[-1].grew)

    for run in now_and_then(fit_snapshots(log, options), is_urgent):
        against = compare(truth, run.psr, log, options.seed) if truth and run.psr else None
        shown = Shown(run, preview, against)
        yield None if run.stage else shown, shown_view(shown, FollowOptions())


def fit_view(run: Fit) -> View:
    return shown_view(Shown(run, Preview.of_episodes(run.log)), FollowOptions())


def shown_view(shown: Shown, follow: FollowOptions, new: Episodes | None = None) -> View:
    """`new` is a second log, to score the PSR on."""
    facts = _facts(shown)
    if shown.run.stage and shown.run.candidates:
        # The user may stop here, so this has to show the PSR that it offers.
        shown = replace(shown, run=shown.run.interrupted())
    run = shown.run
    scored = Scored.of(run, new) if new and run.psr else None
    # Stepping reads only the names from its system, so one with no memory stands in.
    alphabet = run.log.alphabet
    uniform = np.full((*alphabet.shape, 1, 1), 1 / len(alphabet.observations))
    names = System(alphabet, np.ones(1), uniform, name=run.log.name)
    ended = bool(run.markov) or not run.iterations[-1].grew
    stepping = OnLog(
        names, run.iterations, None, ended, run.submatrices, run.reset, _foot(shown), _beside(run)
    )
    view = View.of(_scene(shown, stepping, follow, scored), stepping.answer, **facts)
    view = view.offering(stepping.download("The log's Z", "-log"))
    if run.psr:
        view = view.offering(*downloads_of(run, scored))
    return replace(view, places={}) if run.stage else view  # a link's place may yet come


@dataclass(frozen=True)
class OnLog(Sampled):
    reset: bool
    result: Node
    beside: dict[str, Content]

    @cached_property
    def extent(self) -> Extent:
        top = max(max(at.singular_values[0], at.cutoff, 1e-6) for at in self.iterations)
        low = min(np.log10(max(at.cutoff, 1e-6)) for at in self.iterations)
        bars = Extent.of_run(self.iterations).bars
        return Extent(bars, float(np.floor(low - 1)), float(np.log10(top)) + 0.4)

    def about(self) -> dict[str, Content]:
        return self.beside

    def spectrum(self, at: Iteration, cut: bool) -> Figure:
        cutoff = at.cutoff if cut else None
        return spectrum(at.singular_values, self.extent, cutoff, cutoff_name="noise")

    def filling(self, at: Iteration) -> str:
        where = "episodes that began with it" if self.reset else "places where it occurs"
        missing = int(self.z(at).missing.sum())
        gaps = f" {counted(missing, 'blank cell was', 'blank cells were')} never tried."
        return (
            f"Count. For each history, take the {where}, and see how often each test came next. "
            "Rare sequences are left out, and rows and columns with fewer trials will weigh "
            f"less.{gaps if missing else ''}"
        )

    def foot(self, at: Iteration) -> Node:
        return self.result

    def cell(self, at: Iteration, row_: int, column: int) -> dict[str, Content]:
        return {"Cell": block(*self.counted(at, row_, column))}

    def answer(self, question: Question) -> Answer:
        """The frame of the log's rows comes before the iterations', and shows the first Z."""
        return super().answer(
            {**question, "frame": question["frame"] - 1 if question["frame"] else 1}
        )


def _scene(shown: Shown, stepping: OnLog, follow: FollowOptions, new: Scored | None) -> Scene:
    run, log = shown.run, shown.run.log
    source = f"{log.name} · {log.summary}, seed {run.options.seed}"
    scene = stepping.scene(f"fit {log.digest}", (ESTIMATE, TRIALS), False, source)
    filled = scene.frames[1].panels
    read = Frame(
        f"Read {log.summary}. Counting what followed what gives the table Z beside it.",
        {
            FIRST_ROWS: shown.preview.table(),
            WHAT_WAS_READ: what_was_read(log, BUILT_IN.get(log.name, "")),
            **{name: filled[name] for name in (ESTIMATE, TRIALS, "_foot")},
        },
        "The log",
        {"iteration": "log", "step": "read"},
        step="Read",
        grid=READ_GRID,
    )
    frames, chapter = [read, *scene.frames], len(run.iterations) + 1
    if run.psr:
        figure, foot = stepping.beside[rank.LOSS], _foot(shown, is_there=True)
        frames.append(rank.rank_frame(run, dict(figure), foot, chapter))
        meanings = (
            states.states_frame(run, foot, chapter),
            None if run.stage else episode.episode_frame(run, follow, chapter),
            states.memory_frame(run, foot, chapter),
            _episodes_frame(run, new, foot, chapter),
        )
        frames += filter(None, meanings)
    side = [*scene.areas["side"]]
    areas = {
        **scene.areas,
        "side": list(dict.fromkeys([*side[:3], rank.LOSS, *side[3:]])),
        "rows": [FIRST_ROWS],
        "read": ["Cell", WHAT_WAS_READ],
        **rank.AREAS,
        **states.AREAS,
        **episode.AREAS,
        **subjects.AREAS,
    }
    return replace(scene, areas=areas, frames=frames)


def _episodes_frame(run: Fit, new: Scored | None, foot: Node, chapter: int) -> Frame | None:
    if new:
        result = f"has a log-loss of {new.overall}" if new.overall else "can score no step"
        opening = f"On {new.log.name}, which it was not fitted to, the PSR {result}."
        notes = [*new.notes, *(note for note in new.log.notes if note not in run.log.notes)]
        return subjects.episodes_frame(new.by_episode, opening, notes, False, foot, chapter)
    if not run.by_episode or len(run.log) == 1:
        return None
    opening = (
        "Each step is scored by a fit from which it was held out."
        if run.is_cross_validated
        else "Each episode is scored by the final PSR, which was fitted to them all."
    )
    return subjects.episodes_frame(run.by_episode, opening, [], True, foot, chapter)


def _beside(run: Fit) -> dict[str, Content]:
    figure = rank.loss_figure(run)
    key = block(paragraph(run.log.alphabet.legend()[:20_000] or "The symbols need no codes."))
    return {"About": key} | ({rank.LOSS: figure} if figure else {})


def _foot(shown: Shown, is_there: bool = False) -> Node:
    run = shown.run
    cautions = f" {counted(len(run.notes), 'caution')}." if run.notes and not is_there else ""
    result = run.summary
    if run.stage:
        best = f" The best so far has rank {run.psr.size}." if run.psr else ""
        result = f"The fit is not finished: {counted(len(run.candidates), 'PSR')} tried.{best}"
    go = button("See the fit", {"goes": {"iteration": "fit", "step": "rank"}}, "primary")
    plan = None
    if not run.stage and observed_rewards(run.log.alphabet) is not None:
        message = {"download": FITTED, "into": ["act", "psr"]}
        plan = button("Plan with this PSR", message)
    return row(
        paragraph(
            strong(result, "psr"),
            span(cautions, "warning"),
            span(f" {shown.against}", "system") if shown.against else None,
        ),
        go if run.candidates and not is_there else None,
        plan,
    )


def _facts(shown: Shown) -> dict[str, object]:
    """The numbers that a lesson's card can quote."""
    run, gains = shown.run, {}
    for order, score in enumerate(run.markov):
        gain = "{:.3f} ± {:.3f}".format(*score.difference(run.chosen.score)) if run.chosen else ""
        gains[f"gain_over_markov_{order}"] = gain.replace("-", "−") or "not known"
    return {
        **gains,
        "ranks": "{} to {}".format(*run.rank_range) if run.rank_range else "not known",
        "steps": f"{run.steps:,}",
        "rank": run.psr.size if run.psr else "not known",
        "z_rank": max(run.ranks),
        "log_loss": f"{run.log_loss:.3f}" if run.psr else "not known",
        "error": number(shown.against.error, 2) if shown.against else "not known",
        **{f"markov_{order}": f"{score.loss:.3f}" for order, score in enumerate(run.markov)},
    }
