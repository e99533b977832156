"""The panels that show a domain itself: its model, its map and what its author says of it."""

from psrviz.errors import counted
from psrviz.figures import domain
from psrviz.figures.map_moves import map_with_moves
from psrviz.figures.theme import Figure
from psrviz.figures.transitions import MOST_STATES, transitions
from psrviz.figures.worlds.drawing import Drawing, world
from psrviz.figures.worlds.graph import graph
from psrviz.figures.worlds.maze import maze
from psrviz.figures.worlds.pictures import own_picture
from psrviz.systems.pomdp import Pomdp, notes_of
from psrviz.systems.system import System
from psrviz.web.scene import Content, varied
from psrviz.web.text import Node, block, chooser, paragraph

WORLD = "World"

MOST_CELLS = 700
"""The most states of a map that is drawn as a world."""

MOST_ACTIONS = 40
LONGEST_KEY = 330
"""Characters in a key of codes that fits on two lines under the pictures."""


def pictures(system: System) -> dict[str, Content]:
    """The panels World, Map and Graph, where the system has them, and About."""
    if not isinstance(system, Pomdp):
        return {"About": about(system)}
    graphs = graphs_by_action(system)
    choice = chooser("action", "Action", system.actions)

    def by_action(figures: list[Figure]) -> Content:
        return figures[0] if len(figures) == 1 else varied("action", figures) | {"controls": choice}

    panels = {"Graph": by_action(graphs)}
    if len(system.map) > 1 and system.size <= MOST_STATES:
        maps = [map_with_moves(system, action) for action in range(len(graphs))]
        panels = {"Map": by_action(maps)} | panels
    elif system.map:
        plain: dict[str, Content] = {"Map": domain.maze(system)}
        panels = plain | panels if len(system.map) > 1 else panels | plain
    if drawing := drawing_of(system):
        by_actions = [world(drawing, system.start, action=a) for a in range(len(system.actions))]
        still = by_action(by_actions) if drawing.needs_action else world(drawing, system.start)
        panels = {WORLD: still} | panels
    return panels | {"About": about(system)}


def drawing_of(system: System) -> Drawing | None:
    """The system's own picture if it has one, or else its map, or else its graph."""
    if not isinstance(system, Pomdp):
        return None
    has_map = system.map and system.size <= MOST_CELLS
    return own_picture(system) or (maze(system) if has_map else graph(system))


def graphs_by_action(pomdp: Pomdp) -> list[Figure]:
    """A picture for each action or, for a model too large to label, one of them all."""
    if pomdp.size > MOST_STATES or len(pomdp.actions) > MOST_ACTIONS:
        return [domain.graph(pomdp)]
    return [transitions(pomdp, action) for action in range(len(pomdp.actions))]


def about(system: System) -> Node:
    """The description, the sizes, the key of codes, and any notes from reading the file."""
    sizes = (
        (system.size, "state"),
        *zip(system.alphabet.shape, ("action", "observation"), strict=True),
    )
    return block(
        *(paragraph(note, style="warning") for note in notes_of(system)),
        *(paragraph(text) for text in system.description.split("\n\n") if text),
        paragraph(f"{system.name}: {', '.join(counted(*size) for size in sizes)}.", style="muted"),
        paragraph(system.alphabet.legend()[:20_000], style="muted"),
    )


def key_of_codes(system: System) -> str:
    """What the codes on the axes stand for, or where to find that if it is too long."""
    key = system.alphabet.legend()
    return key if len(key) <= LONGEST_KEY else "The About tab spells out the codes."
