"""Nonlinear PSRs beside the linear ones that they are smaller than."""

import numpy as np

from psrviz.discovery.analytical import Discovery
from psrviz.discovery.dimension import dimensions
from psrviz.errors import InputError
from psrviz.figures import bars, timeline
from psrviz.figures.theme import BLUE, ORANGE
from psrviz.systems.catalogue import built_in
from psrviz.theory.nonlinear import CompactRegister, NonlinearPsr, TwoTestFloatReset
from psrviz.views.settings import Settings
from psrviz.views.theory.common import Slide, exact_psr, scene, walk
from psrviz.views.view import View
from psrviz.views.words import count, number

BITS = range(1, 8)
DOMAINS = ("float-reset", *(f"rotate-register-{k}" for k in BITS))
STEPS, MAX_TEST = 40, 200
SIZES, BOTH = "Tests needed by a register of k bits", "One test, by both"


def view(run: Discovery, settings: Settings) -> View:
    system, psr, alphabet = run.system, exact_psr(run), run.system.alphabet
    if system.name == "float-reset":
        model: NonlinearPsr = TwoTestFloatReset()
        example, how = "float 0 float 0 reset 1", "look up how many floats have passed"
    else:
        model = CompactRegister(DOMAINS.index(system.name))
        example, how = "left 0 flip 1 right 0", "multiply the chances of single bits"
    test, history = alphabet.parse(settings.test or example), walk(system, settings, STEPS)
    if len(test) > MAX_TEST:
        raise InputError(f"A test of {len(test)} steps is past this page's limit of {MAX_TEST}.")
    linear, compact = np.array(list(psr.follow(history))), model.follow(history)
    by_linear = linear @ psr.outcome(test)
    by_compact = np.array([model.predict(state, test) for state in compact])
    caption = (
        f"{count(len(model.tests), 'prediction')} are state enough, where a linear PSR needs "
        f"{psr.size}, if the update may {how}. On {alphabet.code(test, 30)} the two agree to "
        f"within {number(max(np.abs(by_linear - by_compact).max(), 1e-16), 1)}; type any other "
        "test."
    )
    sizes = {
        "linear": [np.nan, *(dimensions(built_in(name)).dimension for name in DOMAINS[1:])],
        "nonlinear": [np.nan, *(len(CompactRegister(k).start) for k in BITS)],
    }
    against_k = timeline.lines({name: np.array(values) for name, values in sizes.items()}, "k")
    both = timeline.lines({"linear": by_linear, "nonlinear": by_compact}, range=[-0.05, 1.05])
    large, small = (
        f"Linear: {count(psr.size, 'test')}",
        f"Nonlinear: {count(len(model.tests), 'test')}",
    )
    large_bars = bars.vector(list(map(alphabet.code, psr.tests)), psr.start, BLUE)
    small_bars = bars.vector(model.tests, model.start, ORANGE)
    slides: list[Slide] = [
        (
            f"Step {t} of {STEPS}" + f" · {alphabet.spell(history[t - 1 : t])}" * bool(t),
            caption,
            {
                large: bars.with_values(large_bars, linear[t]),
                small: bars.with_values(small_bars, compact[t]),
                SIZES: against_k,
                BOTH: both | {"cursor": t},
            },
        )
        for t in range(STEPS + 1)
    ]
    areas = {"large": [large], "small": [small], "sizes": [SIZES], "both": [BOTH]}
    grid = '"large small sizes" 1.4fr "both both both" 1fr / 1fr 1fr 1fr'
    return View.of(
        scene(system, grid, areas, slides, 0, 2), rank=psr.size, compact=len(model.tests)
    )
