"""The screens that rank the histories on which work departs from the truth, and play each."""

from collections.abc import Iterator

import numpy as np

from psrviz.checking.departures import Departure, Departures
from psrviz.errors import told_apart
from psrviz.figures import bars
from psrviz.figures.heatmap import Labels
from psrviz.figures.theme import BLUE, GREEN, Figure, restyled
from psrviz.figures.words import after, number
from psrviz.pages.check import screens
from psrviz.pages.check.screens import Screen
from psrviz.pages.shared.tables import table
from psrviz.systems.sequences import Seq
from psrviz.systems.system import System
from psrviz.web.text import Node, block, button, paragraph

STEP = "departures"
"""The name of these screens in a place."""

MOST_BARS = 12
"""The tests that are drawn: those on which the work and the truth differ most."""


def departure_screens(system: System, found: Departures) -> Iterator[Screen]:
    """Each ranked history in turn, from its start to its end."""
    ranking = _ranking(system, found)
    for place, each in enumerate(found.ranked, 1):
        states = system.trace(each.history).states
        span = min(0, states.min()), max(1, states.max())
        state_bars = bars.vector(system.states, states[0], GREEN, span=span)
        for t, state in enumerate(states):
            panels = {
                screens.RANKING: ranking,
                screens.COMPARED: _compared(system, found, each, each.history[:t]),
                screens.BELIEF: bars.with_values(state_bars, state),
            }
            heading = f"Departure {place} of {len(found.ranked)}, step {t} of {len(each.history)}"
            yield Screen(heading, _caption(system, found, each.history[:t]), screens.RANKED, panels)


def last_frames(found: Departures) -> list[int]:
    """The screen at the end of each ranked history."""
    return (np.cumsum([len(each.history) + 1 for each in found.ranked]) - 1).tolist()


def _ranking(system: System, found: Departures) -> Node:
    def name(history: Seq) -> str:
        spelled = system.alphabet.spell(history)
        return spelled if len(spelled) <= 34 else system.alphabet.code(history, 30)

    rows = (
        (
            button(name(each.history), {"goes": {"step": STEP, "frame": frame}}),
            number(each.probability, 2),
            number(each.divergence, 2),
            number(each.probability * each.divergence, 2),
        )
        for each, frame in zip(found.ranked, last_frames(found), strict=True)
    )
    return table(("After", "Probability", "× bits", "= weight"), rows)


def _compared(
    system: System, found: Departures, departure: Departure, history: Seq
) -> Figure | Node:
    if history not in found.compared:
        return block(paragraph("Your Z has no row for this history.", style="muted"))
    gaps = np.nan_to_num(np.abs(np.subtract(*found.compared[departure.history])))
    shown = np.sort(np.argsort(-gaps, kind="stable")[:MOST_BARS])
    labels = Labels.of("test", system.alphabet, [found.tests[j] for j in shown])
    drawn = bars.with_names(bars.paired(labels.codes, BLUE, "yours", "true"), labels)
    true, theirs = found.compared[history]
    return restyled(drawn, {"y": theirs[shown]}, {"y": true[shown]})


def _caption(system: System, found: Departures, history: Seq) -> str:
    when = after(system.alphabet, history)
    if history not in found.compared:
        return f"{when}, there is nothing of yours to compare."
    true, theirs = found.compared[history]
    j = int(np.nan_to_num(np.abs(true - theirs)).argmax())
    test, (right, yours) = system.alphabet.spell(found.tests[j]), told_apart(true[j], theirs[j])
    return f"{when}, you differ most on {test}: its probability is {right}, and you have {yours}."
