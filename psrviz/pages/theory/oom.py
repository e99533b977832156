"""With no choice of action, a PSR converts to an OOM of the same size, and back."""

from dataclasses import dataclass

import numpy as np

from psrviz.discovery.analytical import Discovery
from psrviz.discovery.core import Core
from psrviz.discovery.run import discover
from psrviz.errors import InputError, counted, quoted
from psrviz.figures import bars, timeline
from psrviz.figures.bars import prediction_bars
from psrviz.figures.theme import PURPLE
from psrviz.options import Options, random_seed, text
from psrviz.pages.base.view import View
from psrviz.pages.shared.downloads import psr_download
from psrviz.pages.theory.common import Slide, agreement, exact_psr, scene, walk
from psrviz.systems.names import Names
from psrviz.systems.psr import Psr
from psrviz.systems.sequences import Alphabet, Seq
from psrviz.systems.system import System
from psrviz.theory.oom import Oom, richest_action, to_oom, uncontrolled
from psrviz.web.text import block, paragraph, strong

STEPS = 40
VECTOR, STATE, EVENTS = "Prediction vector", "OOM state", "Events: the future begins with"


@dataclass(frozen=True)
class OomOptions(Options):
    action: str = text("Action", "The action taken for ever. By default, the one that shows most.")
    seed: int = random_seed("Picks the walk.")


def view(run: Discovery, options: OomOptions) -> View:
    actions = Names("action", run.system.actions)
    action = actions.index(options.action) if options.action else richest_action(run.system)
    system, name = uncontrolled(run.system, action), run.system.actions[action]
    system.name = f"{run.system.name} under the action {quoted(name)}"
    psr = exact_psr(discover(system, repair=True))
    if not (oom := to_oom(psr)):
        raise InputError(f"The tests of {system.name} are too nearly dependent to make an OOM.")
    opening = f"With {name} taken for ever, the" if len(actions) > 1 else "The"
    caption = (
        f"{opening} PSR has {counted(psr.size, 'core test')}. An OOM of the same size holds the "
        "probabilities of events, just one of which will happen, and converts back to a PSR."
    )
    back = Core(oom.system, psr.tests, psr.histories).psr()
    return side_by_side(system, psr, oom, options.seed, caption, {"back to a PSR": back})


def side_by_side(
    system: System, psr: Psr, oom: Oom, seed: int, caption: str, others: dict[str, Psr]
) -> View:
    """A PSR, its OOM and any other models, along one random walk."""
    alphabet, history = system.alphabet, walk(system, seed, STEPS)
    models = {"PSR": psr, "OOM": oom.system, **others}
    prefixes = [history[:t] for t in range(STEPS + 1)]
    states = {name: model.states_after(prefixes) for name, model in models.items()}
    next_steps = {name: model.next_step(states[name]) for name, model in models.items()}
    gap = np.ptp(list(next_steps.values()), axis=0).max()
    a, o = alphabet.steps[int(next_steps["PSR"].std(axis=0).round(9).argmax())]
    over_time = timeline.lines(
        {name: each[:, a, o] for name, each in next_steps.items()}, range=[-0.05, 1.05]
    )
    psr_bars = prediction_bars(psr, psr.start)
    oom_bars = bars.vector(oom.system.states, oom.system.start, PURPLE)
    events = block(
        *(
            paragraph(strong(f"{name}: "), _any_of(alphabet, union))
            for name, union in zip(oom.system.states, oom.unions, strict=True)
        )
    )
    predicted = f"P({alphabet.code(((a, o),))} | h) by each"
    slides: list[Slide] = [
        (
            f"Step {t} of {STEPS}",
            f"{caption} Its state sums to {states['OOM'][t].sum():.6f}, and along this walk all "
            f"their predictions {agreement(gap)}.",
            {
                VECTOR: bars.with_probabilities(psr_bars, states["PSR"][t]),
                STATE: bars.with_probabilities(oom_bars, states["OOM"][t]),
                EVENTS: events,
                predicted: over_time | {"cursor": t},
            },
        )
        for t in range(STEPS + 1)
    ]
    areas = {"psr": [VECTOR], "oom": [STATE], "events": [EVENTS], "time": [predicted]}
    grid = '"psr oom events" 1.6fr "time time events" 1fr / 1fr 1fr 1fr'
    return View.of(
        scene(system, grid, areas, slides, 0, 2), rank=psr.size, dimension=psr.size
    ).offering(psr_download(psr, "The PSR"))


def _any_of(alphabet: Alphabet, tests: list[Seq], most: int = 4) -> str:
    more = [counted(len(tests) - most, "other")] if len(tests) > most else []
    return " or ".join([*map(alphabet.code, tests[:most]), *more])
