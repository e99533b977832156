"""The Learning page: DL(n) step by step, with what is sampled beside what is true."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

import numpy as np

from psrviz.discovery.dimension import dimensions
from psrviz.errors import OverBudget
from psrviz.figures.parameters import parameters
from psrviz.figures.words import number
from psrviz.learning.dl import Learning
from psrviz.learning.evaluation.error import scored
from psrviz.learning.evaluation.spectra import forecast
from psrviz.learning.options import LearningOptions
from psrviz.learning.run import learning_snapshots
from psrviz.pages.base.view import View, notice
from psrviz.pages.learning.stepping import TABS, WithoutTruth, WithTruth, result_row
from psrviz.pages.shared.downloads import psr_download
from psrviz.pages.shared.pictures import key_of_codes
from psrviz.pages.shared.snapshots import now_and_then
from psrviz.pages.shared.stepping.sampled import ESTIMATE, TRIALS
from psrviz.systems.function import FunctionSystem
from psrviz.systems.system import System
from psrviz.web.scene import Frame, Scene

MOST_STATES = 300
"""In a system whose dimension is worked out for the page."""

MOST_PARAMETER_FRAMES = 120


def learning_views(system: System, options: LearningOptions) -> Iterator[View]:
    """Now and then while the run goes on, and at its end."""
    for run in now_and_then(learning_snapshots(system, options), lambda run: run.finished):
        yield learning_view(scored(run, system))


def learning_view(run: Learning) -> View:
    """Of a run that has been scored, or of one on an environment, which has no truth."""
    source = f"{run.name} · {run.options.describe()}"
    if run.iterations and not run.truth:
        stepping = WithoutTruth(_stand_in(run), run.iterations, None, True, run.submatrices, run)
        scene = stepping.scene(f"DL {id(run)}", (ESTIMATE, TRIALS), True, source)
        view = View.of(scene, stepping.answer)
    elif run.iterations and run.truth:
        view = _stepping_view(run, run.truth, source)
    elif run.psr:
        view = View.of(_known_core(run, source), **_facts(run))
    else:
        view = View.of(notice(str(run.stopped)))
    if run.psr:
        view = view.offering(psr_download(run.psr, "The learned PSR", "-learned.psr.json"))
    return view if run.finished else replace(view, places={})  # a link's iteration may yet come


def _stepping_view(run: Learning, system: System, source: str) -> View:
    dimension = None
    if system.size <= MOST_STATES and not isinstance(system, FunctionSystem):
        with suppress(OverBudget):
            dimension = dimensions(system).dimension
    is_short = run.finished and run.ranks[-1] < (dimension or 0)
    more = forecast(run, system) if is_short else None
    ended = run.finished or not run.iterations[-1].grew
    stepping = WithTruth(system, run.iterations, dimension, ended, run.submatrices, run, more)
    return View.of(
        stepping.scene(f"DL {system.digest}", TABS, True, source),
        stepping.answer,
        **_facts(run),
        rank=run.ranks[-1],
        dimension=dimension,
        hidden=max(stepping.spectra[-1].true_rank - run.ranks[-1], 0),
        reveal=f"{more.samples:,}" if more and more.rank > run.ranks[-1] else "no n that was tried",
        cutoff=number(run.iterations[-1].cutoff, 2),
    ).offering(stepping.download("The sampled Z", "-sampled"))


def _facts(run: Learning) -> dict[str, object]:
    return {
        "samples": f"{run.options.samples:,}",
        "error": "not known" if run.error is None else number(run.error, 2),
        "resets": f"{run.resets:,}",
    }


def _stand_in(run: Learning) -> System:
    """A system with the environment's names, for a run that may have no PSR to lend them."""
    alphabet = run.alphabet
    uniform = np.full((*alphabet.shape, 1, 1), 1 / len(alphabet.observations))
    return System(alphabet, np.ones(1), uniform, name=run.name)


def _known_core(run: Learning, source: str) -> Scene:
    """There is no discovery to step through, so the frames are the learned parameters."""
    assert run.psr
    assert run.truth
    foot = result_row(run)
    frames = [
        Frame(
            "The core tests are given, by discovery on the model itself, and only the parameters "
            f"are learned from samples. These are for {run.alphabet.spell((step,))}.",
            {"Learned parameters": parameters(run.psr, step), "_foot": foot},
            heading="Known core",
            place={"frame": i},
        )
        for i, step in enumerate(run.alphabet.steps[:MOST_PARAMETER_FRAMES])
    ]
    areas = {"main": ["Learned parameters"], "foot": ["_foot"]}
    grid, key = '"main" 1fr "foot" auto', key_of_codes(run.truth)
    return Scene("known core", grid, areas, frames, footnote=key, source=source)
