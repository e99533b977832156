"""An interpretable IO-OOM sees one sequence of actions, which may not be enough."""

from dataclasses import dataclass

import numpy as np

from psrviz.discovery.analytical import Discovery
from psrviz.errors import InputError, counted, quoted
from psrviz.figures import bars
from psrviz.figures.heatmap import Labels, heatmap
from psrviz.figures.theme import ORANGE, restyled
from psrviz.figures.words import probability
from psrviz.options import Options, text
from psrviz.pages.base.view import View
from psrviz.pages.theory.common import exact_psr, matrix_download, scene
from psrviz.pages.theory.oom import side_by_side
from psrviz.systems.sequences import Seq
from psrviz.systems.system import System
from psrviz.theory import dynamics
from psrviz.theory.oom import indistinguishable, interpretable, outcomes_of

MAX_ACTIONS, MOST_HISTORIES = 40, 16
SEEN = "What the IO-OOM's state can see"


@dataclass(frozen=True)
class IoOomOptions(Options):
    actions: str = text("Actions, such as: a b", "The actions whose outcomes make the state.")


def view(run: Discovery, options: IoOomOptions) -> View:
    system, psr = run.system, exact_psr(run)
    names = options.actions.replace(",", " ").split()
    if len(names) > MAX_ACTIONS:
        raise InputError(f"A sequence of {len(names)} actions is past the limit of {MAX_ACTIONS}.")
    actions = list(map(system.alphabet.action, names)) or [0]
    chosen = quoted(" ".join(system.actions[a] for a in actions))
    words = outcomes_of(psr, actions)
    if (rank := dynamics.rank(system, psr.histories, words)) < psr.size:
        caption = (
            f"The outcomes of {chosen} have rank {rank}, but the dimension is {psr.size}, so no "
            "interpretable IO-OOM on these actions is exact."
        )
        return _failure(run, words, caption, rank)
    if not (oom := interpretable(psr, words)):
        raise InputError(f"The outcomes of {chosen} are too nearly dependent to make an IO-OOM.")
    caption = (
        f"The outcomes of {chosen} span the PSR's {counted(psr.size, 'dimension')}, so an "
        "interpretable IO-OOM exists: its state is their probabilities."
    )
    return side_by_side(system, psr, oom, 0, caption, {})


def _failure(run: Discovery, words: list[Seq], caption: str, rank: int) -> View:
    system, psr, alphabet = run.system, exact_psr(run), run.system.alphabet
    histories = _distinct(system, [*psr.histories, *run.iterations[-1].histories])
    labels = [_name(system, history) for history in histories]
    tests = [*((step,) for step in alphabet.steps), *(t for t in psr.tests if len(t) > 1)]
    seen, truth = system.matrix(histories, words), system.matrix(histories, tests)
    rows = Labels("history", labels, labels)
    panels = {SEEN: heatmap(seen, rows, Labels.of("test", alphabet, words))}
    if pair := indistinguishable(seen, truth):
        *two, column = pair
        test, values = alphabet.spell(tests[column]), truth[two, column]
        caption += (
            f" {labels[two[0]]} and {labels[two[1]]} look the same to it, yet “{test}” has "
            f"probability {' and '.join(map(probability, values))} there."
        )
        both = bars.paired([labels[i] for i in two], ORANGE, "IO-OOM, at best", "the truth")
        panels[f"P({test})"] = restyled(both, {"y": np.full(2, values.mean())}, {"y": values})
    else:
        caption += " It confuses no two of the histories on show, but it does confuse mixtures."
        panels["The core tests"] = heatmap(
            system.matrix(histories, psr.tests),
            rows,
            Labels.of("test", alphabet, psr.tests),
        )
    areas = {area: [name] for area, name in zip(("seen", "fails"), panels, strict=True)}
    slides = [("No IO-OOM on these actions", caption, panels)]
    shown = scene(system, '"seen fails" 1fr / 1.4fr 1fr', areas, slides)
    return View.of(shown, rank=rank, dimension=psr.size).offering(
        matrix_download(system, histories, words)
    )


def _distinct(system: System, histories: list[Seq]) -> list[Seq]:
    """The shortest history to each state that they reach."""
    histories = sorted(histories[:2000], key=lambda history: (len(history), history))
    first = np.unique(system.states_after(histories).round(10) + 0, axis=0, return_index=True)[1]
    return [histories[i] for i in sorted(first)[:MOST_HISTORIES]]


def _name(system: System, history: Seq) -> str:
    """The state that the history leads to, if that is certain; else the history."""
    belief = system.state_after(history)
    certain = np.count_nonzero(belief) == 1
    return system.states[int(belief.argmax())] if certain else f"[{system.alphabet.code(history)}]"
