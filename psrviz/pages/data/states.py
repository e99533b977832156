"""What a fit means: its hidden states, and how much of the past it uses."""

import numpy as np

from psrviz.arrays import Floats
from psrviz.errors import counted
from psrviz.figures.hidden_states import MOST_DRAWN, Action, state_diagram, state_table
from psrviz.figures.losses import loss_by_memory
from psrviz.learning.logs.choice import RANGE_ERRORS
from psrviz.learning.logs.hidden_states import NOT_UNIQUE, state_name
from psrviz.learning.logs.result import Fit
from psrviz.web.scene import Content, Frame, varied
from psrviz.web.text import Node, block, chooser, paragraph, strong

DIAGRAM, IN_WORDS, MEMORY = "Hidden states", "Each state", "Memory"
GRID = '"diagram words" 1fr "foot foot" auto / 3fr 1fr'
MEMORY_GRID = '"memory" 1fr "foot" auto / 1fr'
AREAS = {"diagram": [DIAGRAM], "words": [IN_WORDS], "memory": [MEMORY]}

SIDE_BY_SIDE = 2
"""The actions whose diagrams are on show together."""

MOST_ACTIONS = 24
"""Only the commonest so many can be chosen, which bounds the size of the scene."""


def states_frame(run: Fit, foot: Node, chapter: int) -> Frame | None:
    """None for a spectral fit, which has no hidden states."""
    if not (run.hidden and (system := run.hidden_system)):
        return None
    log, visits = run.log, run.hidden.visits / run.hidden.visits.sum()
    names = [state_name(i) for i in range(system.size)]
    observations = list(map(log.observation_in_words, range(len(log.observations))))
    operators = np.asarray(system.operators)
    # [a, s', o]: how often each state is entered with each observation, if the action is taken.
    entered = np.einsum("s,aost->ato", visits, operators)
    usable = [a for a in np.argsort(-log.action_shares) if log.action_shares[a] > 0]
    usable = [a for a in usable if a not in log.stand_ins] or usable
    actions = [
        Action(
            f"After {log.action_in_words(a)}" if log.has_actions else "",
            operators[a].sum(axis=0),
            entered[a] / entered[a].sum(axis=1, keepdims=True),
        )
        for a in sorted(usable[:MOST_ACTIONS])
    ]
    if is_drawn := system.size <= MOST_DRAWN:
        sets = [actions[i : i + SIDE_BY_SIDE] for i in range(0, len(actions), SIDE_BY_SIDE)]
        figures = [state_diagram(names, observations, each) for each in sets]
    else:
        sets = [[action] for action in actions]
        figures = [state_table(names, observations, action) for action in actions]
    picture: Content = figures[0]
    if len(sets) > 1:
        stops = [", ".join(a.title.removeprefix("After ") for a in each) for each in sets]
        picture = varied("action", figures) | {"controls": chooser("action", "After", stops)}
    shown = np.tensordot(log.action_shares, entered, 1)
    key = (
        "An arrow is a move and its chance, and a ring is what a state shows when it is entered."
        if is_drawn
        else "Each row has what a state shows when it is entered, and where it leads."
    )
    return Frame(
        f"The fit has {counted(system.size, 'hidden state')}. {key} {NOT_UNIQUE}",
        {DIAGRAM: picture, IN_WORDS: _in_words(names, visits, shown, observations), "_foot": foot},
        "The fit",
        {"iteration": "fit", "step": "states"},
        chapter,
        "Hidden states",
        grid=GRID,
    )


def _in_words(names: list[str], visits: Floats, shown: Floats, observations: list[str]) -> Node:
    lines = []
    for name, share, counts in zip(names, visits, shown, strict=True):
        chances = counts / counts.sum()
        likeliest = [
            o for o in np.argsort(-chances)[:2] if chances[o] >= 0.05 or o == chances.argmax()
        ]
        shows = " or ".join(f"{observations[o]} ({chances[o]:.0%})" for o in likeliest)
        lines.append(paragraph(strong(name), f", at {share:.0%} of the steps, shows {shows}."))
    return block(*lines)


def memory_frame(run: Fit, foot: Node, chapter: int) -> Frame | None:
    if not (memory := run.memory):
        return None
    points = {
        length: (score.loss, RANGE_ERRORS * score.difference(memory.whole)[1])
        for length, score in memory.by_length.items()
    }
    told = f"The last {run.log.column_names[0] or 'value'} is always known. "
    return Frame(
        f"How much memory? {memory} {told if run.log.is_of_subject else ''}A bar is two standard "
        "errors of the difference from the whole past.",
        {MEMORY: loss_by_memory(points, memory.whole.loss, memory.needed), "_foot": foot},
        "The fit",
        {"iteration": "fit", "step": "memory"},
        chapter,
        "Memory",
        grid=MEMORY_GRID,
    )
