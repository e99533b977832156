"""What is shown beside a maze that is being drawn: its dimension, and the reasons for it."""

from collections import defaultdict

import numpy as np

from psrviz.discovery.dimension import Spans
from psrviz.errors import counted
from psrviz.figures import ranks
from psrviz.pages.base.view import View
from psrviz.systems.mazes import Maze
from psrviz.systems.pomdp import Pomdp
from psrviz.theory.dynamics import ranks_by_length
from psrviz.web.scene import Frame, Scene
from psrviz.web.text import Node, button, node, paragraph, row, span, strong

RANKS = "The rank of Z, as the sequences get longer"
SUGGESTION = "Wall off two rooms that look alike, and watch the dimension fall."
MOST_NAMED = 4
"""The most cells, or groups of cells, that a sentence names."""


def maze_view(maze: Maze) -> View:
    """It leaves AD out, which on a large maze would take too long to keep up with the clicks."""
    pomdp = maze.pomdp()
    spans = Spans.of(pomdp)
    dimension = spans.dimension
    found = ranks_by_length(pomdp, dimension)
    panels = {
        "_dimension": _headline(pomdp, spans),
        RANKS: ranks.ranks_by_length(found, len(found), dimension),
        "_foot": row(
            button("Open in Discovery", {"page": ""}, "primary"),
            button("Open in Tracking", {"page": "track", "fresh": True}),
            button("Open in Act", {"page": "act", "fresh": True}) if pomdp.discount else None,
        ),
    }
    areas = {"dimension": ["_dimension"], "ranks": [RANKS], "foot": ["_foot"]}
    grid = '"dimension" auto "ranks" 1fr "foot" auto'
    return View.of(Scene("maze", grid, areas, [Frame("", panels, "Your maze")]))


def _headline(pomdp: Pomdp, spans: Spans) -> Node:
    sizes = f"{counted(pomdp.size, 'cell')} · {counted(len(pomdp.observations), 'observation')}"
    return node(
        "div",
        "maze-dimension",
        paragraph(span("Dimension "), strong(str(spans.dimension)), style="headline"),
        paragraph(sizes, style="sizes muted"),
        paragraph(" ".join(_reasons(pomdp, spans)), style="reasons"),
        role="status",
    )


def _reasons(pomdp: Pomdp, spans: Spans) -> list[str]:
    """Why the dimension is less than the number of cells, if it is."""
    if spans.dimension == pomdp.size:
        return ["A PSR needs a core test for each cell.", SUGGESTION]
    is_reached = spans.beliefs.any(axis=0)
    # The outcome vectors span every test, so two states with equal columns agree on all tests.
    by_outcomes = defaultdict(list)
    for state in np.flatnonzero(is_reached):
        by_outcomes[spans.outcomes[:, state].tobytes()].append(pomdp.states[state])
    reasons = []
    if unreached := [pomdp.states[state] for state in np.flatnonzero(~is_reached)]:
        reasons.append(f"The agent never reaches {_either(unreached)}.")
    if alike := [group for group in by_outcomes.values() if len(group) > 1]:
        pairs = [f"{first} from {_either(rest)}" for first, *rest in alike]
        reasons.append(f"No test tells {_either(pairs)}.")
    if saved := len(by_outcomes) - spans.dimension:
        tests = counted(saved, "more core test" if reasons else "core test")
        reasons.append(f"Linear dependence between cells saves {tests}.")
    return [*reasons, SUGGESTION] if spans.dimension == pomdp.size - 1 else reasons


def _either(names: list[str]) -> str:
    if len(names) > MOST_NAMED:
        names = [*names[: MOST_NAMED - 1], f"{len(names) - MOST_NAMED + 1} more"]
    return f"{', '.join(names[:-1])} or {names[-1]}" if names[1:] else names[0]
