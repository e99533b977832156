"""Nonlinear PSRs beside the linear ones that they are smaller than."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from psrviz.discovery.analytical import Discovery
from psrviz.discovery.dimension import dimensions
from psrviz.errors import counted
from psrviz.figures import bars, timeline
from psrviz.figures.bars import prediction_bars
from psrviz.figures.theme import ORANGE, Figure
from psrviz.options import Options, random_seed, text
from psrviz.pages.base.view import View
from psrviz.pages.shared.downloads import psr_download
from psrviz.pages.theory.common import (
    Slide,
    agreement,
    exact_psr,
    scene,
    typed_test,
    walk,
)
from psrviz.systems.catalogue import built_in
from psrviz.systems.system import System
from psrviz.theory.nonlinear import CompactRegister, NonlinearPsr, TwoTestFloatReset

REGISTERS = {f"rotate-register-{k}": k for k in range(1, 8)}
STEPS, MAX_TEST = 40, 200
SIZES, BOTH = "Tests for a register of k bits", "One test, by both"


@dataclass(frozen=True)
class NonlinearOptions(Options):
    test: str = text("Type a test: a o a o", "The test that both models predict.")
    seed: int = random_seed("Picks the walk.")


def view(run: Discovery, options: NonlinearOptions) -> View:
    system, alphabet = run.system, run.system.alphabet
    name = system.name
    if name not in ("float-reset", *REGISTERS) or system.digest != built_in(name).digest:
        return _without_a_model(system)
    if name in REGISTERS:
        model: NonlinearPsr = CompactRegister(REGISTERS[name])
        example, how = "left 0 flip 1 right 0", "multiply the probabilities of single bits"
    else:
        model = TwoTestFloatReset()
        example, how = "float 0 float 0 reset 1", "look up how many floats have passed"
    psr, history = exact_psr(run), walk(system, options.seed, STEPS)
    test = typed_test(system, options.test, MAX_TEST) or alphabet.parse(example)
    linear = psr.states_after(history[:t] for t in range(STEPS + 1))
    compact = model.follow(history)
    by_linear = linear @ psr.outcome(test)
    by_compact = np.array([model.predict(state, test) for state in compact])
    caption = (
        f"{counted(len(model.tests), 'prediction')} are state enough, where a linear PSR needs "
        f"{psr.size}, if the update may {how}. On {alphabet.code(test, 30)} the two "
        f"{agreement(np.abs(by_linear - by_compact).max())}; type any other test."
    )
    both = timeline.lines({"linear": by_linear, "nonlinear": by_compact}, range=[-0.05, 1.05])
    large = f"Linear: {counted(psr.size, 'test')}"
    small = f"Nonlinear: {counted(len(model.tests), 'test')}"
    large_bars = prediction_bars(psr, psr.start)
    small_bars = bars.vector(model.tests, model.start, ORANGE)
    slides: list[Slide] = [
        (
            f"Step {t} of {STEPS}" + (f" · {alphabet.spell(history[t - 1 : t])}" if t else ""),
            caption,
            {
                large: bars.with_probabilities(large_bars, linear[t]),
                small: bars.with_probabilities(small_bars, compact[t]),
                SIZES: _sizes(),
                BOTH: both | {"cursor": t},
            },
        )
        for t in range(STEPS + 1)
    ]
    areas = {"large": [large], "small": [small], "sizes": [SIZES], "both": [BOTH]}
    grid = '"large small sizes" 1.6fr "both both both" 1fr / 1fr 1fr 1fr'
    return View.of(
        scene(system, grid, areas, slides, 0, 2), rank=psr.size, compact=len(model.tests)
    ).offering(psr_download(psr, "The linear PSR"))


def _without_a_model(system: System) -> View:
    caption = (
        f"A nonlinear PSR is designed for one system, and there is none here for {system.name}. "
        f"Choose float-reset, or rotate-register-1 to {len(REGISTERS)}, to see one run. On the "
        "register, each bit doubles the linear PSR and adds one test to the nonlinear one."
    )
    slides: list[Slide] = [("How much smaller", caption, {SIZES: _sizes()})]
    return View.of(scene(system, '"sizes" 1fr / 1fr', {"sizes": [SIZES]}, slides))


@cache
def _sizes() -> Figure:
    sizes = {
        "linear": [dimensions(built_in(name)).dimension for name in REGISTERS],
        "nonlinear": [len(CompactRegister(k).start) for k in REGISTERS.values()],
    }
    return timeline.lines({name: np.append(np.nan, each) for name, each in sizes.items()}, "k")
