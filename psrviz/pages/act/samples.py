"""Return against samples: how much of a learned PSR's prediction error matters."""

from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import product
from typing import NamedTuple

import numpy as np

from psrviz.errors import counted
from psrviz.figures.returns import returns_against
from psrviz.figures.words import number
from psrviz.learning.options import LearningOptions
from psrviz.learning.run import learn_with
from psrviz.pages.act.common import facts_of, plan_download, written
from psrviz.pages.base.view import View
from psrviz.pages.shared.tables import table_download
from psrviz.planning.plan import Plan
from psrviz.planning.quality import is_psr_at_fault
from psrviz.planning.run import given_snapshots
from psrviz.web.scene import Frame, Scene

SAMPLES, SEEDS = (50, 200, 1_000, 10_000, 100_000), 3
SMALLEST_ERROR = 1e-12
BY_SAMPLES, BY_ERROR = "Return against samples", "Return against prediction error"


class Trial(NamedTuple):
    """One learned PSR, and the return of the policy planned on it."""

    samples: int
    seed: int
    tests: int
    error: float
    value: float
    standard_error: float


def samples_views(run: Plan, options: LearningOptions) -> Iterator[View]:
    """The plot so far, after each PSR has been learned and planned on."""
    trials: list[Trial] = []
    yield _view(run, options, trials, 0)
    for done, (offset, samples) in enumerate(product(range(SEEDS), SAMPLES), 1):
        seed = options.seed + offset
        learned = learn_with(run.system, replace(options, samples=samples, seed=seed))
        if learned.psr and learned.error is not None:
            judged = deque(given_snapshots(run, learned.psr), maxlen=1).pop().judged["given"]
            size, error = learned.psr.size, learned.error
            trials.append(Trial(samples, seed, size, error, judged.value, judged.standard_error))
        yield _view(run, options, trials, done)


def _view(run: Plan, options: LearningOptions, trials: Sequence[Trial], done: int) -> View:
    returns = run.returns
    levels = {"belief": returns["belief"], "discovered": returns["psr"]}
    values = [trial.value for trial in trials]
    # Where random actions are far worse than all else, their line would flatten the rest.
    if min([returns["psr"], *values]) < (returns["belief"] + returns["random"]) / 2:
        levels["random"] = returns["random"]
    errors = [max(trial.error, SMALLEST_ERROR) for trial in trials]
    reach = np.log10(errors or [1e-3])
    panels = {
        BY_SAMPLES: returns_against(
            [trial.samples for trial in trials], values, "samples n", (1.4, 5.3), levels
        ),
        BY_ERROR: returns_against(
            errors, values, "prediction error", (reach.min() - 0.5, reach.max() + 0.5), levels
        ),
    }
    sentences = ["Each point is a PSR learned from samples, then planned on."]
    sizes = sorted({trial.samples for trial in trials})
    for samples in dict.fromkeys(sizes[:1] + sizes[-1:]):
        error, value = np.median(
            [(t.error, t.value) for t in trials if t.samples == samples], axis=0
        )
        sentences.append(
            f"At n = {samples:,} the median error is {number(error, 1)} and the return "
            f"{written(value)}."
        )
    sentences.append(
        f"The discovered PSR earns {written(returns['psr'])}, and random actions "
        f"{written(returns['random'])}."
    )
    judged = run.judged
    if not run.reward_is_linear and is_psr_at_fault(
        run.policies["psr"], judged["psr"], judged["belief"]
    ):
        sentences.append("The reward is not linear in its state, which no samples can mend.")
    if failed := done - len(trials):
        sentences.append(f"{counted(failed, 'run')} gave no PSR.")
    scene = Scene(
        f"samples {run.system.name}",
        '"samples error" 1fr / 1fr 1fr',
        {"samples": [BY_SAMPLES], "error": [BY_ERROR]},
        [Frame(" ".join(sentences), panels, f"{done} of {SEEDS * len(SAMPLES)} runs")],
        footnote="The rewards are taken from the model, so that only the predictions are in error.",
        source=f"{run.system.name}; {options.method()}, discount {run.discount:g}",
    )
    header = "samples", "seed", "core_tests", "error", "return", "standard_error"
    table = table_download("These points", "-returns", [header, *trials])
    return View.of(scene, None, **facts_of(run)).offering(table, plan_download(run))
