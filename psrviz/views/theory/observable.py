"""OOMs, which match uncontrolled PSRs, and IO-OOMs, which fall short of controlled ones."""

import numpy as np

from psrviz.discovery.analytical import Discovery, discover
from psrviz.figures import bars, timeline
from psrviz.figures.heatmap import Lines, heatmap
from psrviz.figures.theme import BLUE, ORANGE, PURPLE, restyled
from psrviz.player.text import block, paragraph, strong
from psrviz.systems.psr import Psr
from psrviz.systems.sequences import Names, Seq
from psrviz.systems.system import System
from psrviz.theory.oom import (
    Oom,
    confused,
    interpretable,
    outcomes_of,
    rank_of,
    to_oom,
    uncontrolled,
)
from psrviz.views.settings import Settings
from psrviz.views.theory.common import Slide, exact_psr, scene, walk
from psrviz.views.view import View
from psrviz.views.words import count, listing, number, probability

STEPS, MOST_HISTORIES = 40, 60
VECTOR, STATE, UNIONS = "Prediction vector", "OOM state", "Union tests"


def oom_view(run: Discovery, settings: Settings) -> View:
    exact_psr(run)
    action = Names("action", run.system.actions).index(settings.action or run.system.actions[0])
    system = uncontrolled(run.system, action)
    system.name = f"{run.system.name} {action}"
    psr = exact_psr(discover(system, repair=True))
    oom = to_oom(psr)
    back = exact_psr(discover(oom.system, repair=True))
    opening = (
        f"With {system.actions[0]} taken for ever, the" if len(run.system.actions) > 1 else "The"
    )
    caption = (
        f"{opening} PSR has {count(psr.size, 'core test')}. An OOM of the same size holds the "
        "chances of union tests, which sum to 1, and converts back to a PSR (Theorem 8)."
    )
    return _side_by_side(system, psr, oom, settings, caption, {"back to a PSR": back})


def io_oom_view(run: Discovery, settings: Settings) -> View:
    system, psr, alphabet = run.system, exact_psr(run), run.system.alphabet
    names = settings.actions.replace(",", " ").split() or system.actions[:1]
    actions = [Names("action", system.actions).index(name) for name in names]
    chosen = " ".join(system.actions[a] for a in actions)
    if oom := interpretable(psr, actions):
        caption = (
            f"The outcomes of “{chosen}” span all {count(psr.size, 'dimension')} here, so an "
            "interpretable IO-OOM exists: its state is their chances, and it is as exact as the "
            "PSR."
        )
        return _side_by_side(system, psr, oom, settings, caption, {})
    words, weights = outcomes_of(psr, actions)
    histories = _distinct(system, [*psr.histories, *run.iterations[-1].histories])
    labels = [_name(system, history) for history in histories]
    seen = system.matrix(histories, words)
    steps: list[Seq] = [(step,) for step in alphabet.steps]
    steps += [test for test in psr.tests if len(test) > 1]
    truth = system.matrix(histories, steps)
    caption = (
        f"The outcomes of “{chosen}” have rank {rank_of(weights)}, but the dimension is "
        f"{psr.size}, so no IO-OOM on these actions is exact (Theorem 9)."
    )
    rows = Lines("history", labels, labels)
    panels = {
        "What the IO-OOM's state can see": heatmap(
            seen, rows, Lines.of("test", alphabet, words), room=(16, 26)
        )
    }
    facts: dict[str, object] = {"rank": rank_of(weights), "dimension": psr.size}
    if pair := confused(seen, truth):
        *two, column = pair
        exact = psr.matrix([histories[i] for i in two], [steps[column]])[:, 0]
        caption += (
            f" {labels[two[0]]} and {labels[two[1]]} look the same to it, yet "
            f"“{alphabet.spell(steps[column])}” has probability "
            f"{' and '.join(probability(p) for p in truth[two, column])} there."
        )
        both = bars.paired(
            [labels[i] for i in two], ORANGE, "IO-OOM, at its best", "PSR, and the truth"
        )
        best = np.full(2, truth[two, column].mean())
        panels[f"P({alphabet.spell(steps[column])}) fails"] = restyled(
            both, {"y": best}, {"y": exact}
        )
    else:
        caption += " No two of these look the same to it, but some mixtures of them do."
        panels["What it has to predict"] = heatmap(
            truth, rows, Lines.of("test", alphabet, steps), room=(16, 20)
        )
    areas = {area: [name] for area, name in zip(("seen", "fails"), panels, strict=True)}
    slides = [("No IO-OOM on these actions", caption, panels)]
    return View.of(scene(system, '"seen fails" 1fr / 1.4fr 1fr', areas, slides), **facts)


def _distinct(system: System, histories: list[Seq]) -> list[Seq]:
    """The shortest history to each state that they reach."""
    histories = sorted(histories[:2000], key=lambda history: (len(history), history))
    first = np.unique(system.states_after(histories).round(10) + 0, axis=0, return_index=True)[1]
    return [histories[i] for i in sorted(first)[:MOST_HISTORIES]]


def _name(system: System, history: Seq) -> str:
    """The state that the history leads to, if that is certain."""
    belief = system.state_after(history)
    certain = np.count_nonzero(belief) == 1
    return system.states[int(belief.argmax())] if certain else f"[{system.alphabet.code(history)}]"


def _side_by_side(
    system: System, psr: Psr, oom: Oom, settings: Settings, caption: str, others: dict[str, Psr]
) -> View:
    alphabet, history = system.alphabet, walk(system, settings, STEPS)
    models = {"PSR": psr, "OOM": oom.system, **others}
    states = {
        name: model.states_after(history[:t] for t in range(STEPS + 1))
        for name, model in models.items()
    }
    chances = {name: model.next_step(states[name]) for name, model in models.items()}
    gap = max(np.abs(each - chances["PSR"]).max() for each in chances.values())
    a, o = alphabet.steps[int(chances["PSR"].std(axis=0).round(9).argmax())]
    both = timeline.lines(
        {name: each[:, a, o] for name, each in chances.items()}, range=[-0.05, 1.05]
    )
    psr_bars = bars.vector(list(map(alphabet.code, psr.tests)), psr.start, BLUE)
    oom_bars = bars.vector(oom.system.states, oom.system.start, PURPLE)
    unions = block(
        *(
            paragraph(strong(f"{name}: "), listing(alphabet, tuple(union), 8).replace(", ", " or "))
            for name, union in zip(oom.system.states, oom.unions, strict=True)
        )
    )
    predicted = f"P({alphabet.code(((a, o),))} | h) by each"
    slides: list[Slide] = [
        (
            f"Step {t} of {STEPS} · the OOM's state sums to {states['OOM'][t].sum():.6f}",
            f"{caption} All predictions agree to within {number(max(gap, 1e-16), 1)}.",
            {
                VECTOR: bars.with_values(psr_bars, states["PSR"][t]),
                STATE: bars.with_values(oom_bars, states["OOM"][t]),
                UNIONS: unions,
                predicted: both | {"cursor": t},
            },
        )
        for t in range(STEPS + 1)
    ]
    areas = {"psr": [VECTOR], "oom": [STATE], "unions": [UNIONS], "time": [predicted]}
    grid = '"psr oom unions" 1.3fr "time time time" 1fr / 1fr 1fr 1fr'
    return View.of(scene(system, grid, areas, slides, 0, 2), rank=psr.size, dimension=psr.size)
