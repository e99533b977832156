"""Any model with a map, as a maze with walls and a robot."""

from psrviz.figures.worlds.drawing import Drawing, Shape, shape
from psrviz.systems.pomdp import Pomdp

CELL, BORDER = 80, 14

HEADINGS = {
    **dict.fromkeys(("north", "up", "n"), 0),
    **dict.fromkeys(("east", "right", "e"), 90),
    **dict.fromkeys(("south", "down", "s"), 180),
    **dict.fromkeys(("west", "left", "w"), 270),
}
"""The actions that get an arrow, with its angle in degrees."""

GOAL = "goal"
"""A state gets a flag if it has this name, or can show an observation of this name."""


def maze(pomdp: Pomdp) -> Drawing:
    """Every place of the map that no state has is a wall."""
    at = {name: (x, y) for y, row in enumerate(pomdp.map) for x, name in enumerate(row)}
    corners = [(CELL * at[name][0], CELL * at[name][1]) for name in pomdp.states]
    width, height = CELL * max(map(len, pomdp.map)), CELL * len(pomdp.map)
    box = -BORDER - 2, -BORDER - 2, width + 2 * BORDER + 4, height + 2 * BORDER + 4
    outside = {"x": -BORDER, "y": -BORDER, "width": box[2] - 4, "height": box[3] - 4}
    floor = "".join(f"M{x} {y}h{CELL}v{CELL}h-{CELL}z" for x, y in corners)
    shapes = [
        shape("rect", "wall lined", rx=BORDER, **outside),
        shape("path", "floor tiled", d=floor),
        *(_flag(*corners[state]) for state in _goals(pomdp)),
        *_landmarks(pomdp.states, corners),
        _robot(pomdp.actions),
    ]
    places = [(x + CELL / 2, y + CELL / 2) for x, y in corners]
    return Drawing(f"The map of {pomdp.name}", box, shapes, places, (12, 30), CELL)


def _goals(pomdp: Pomdp) -> set[int]:
    found = {i for i, name in enumerate(pomdp.states) if name == GOAL}
    if GOAL in pomdp.observations:
        shows_goal = pomdp.arcs.observation == pomdp.observations.index(GOAL)
        found |= set(pomdp.arcs.target[shows_goal].tolist())
    return found


def _landmarks(states: tuple[str, ...], corners: list[tuple[int, int]]) -> list[Shape]:
    """The names of the few states that are called by a word, where the others have numbers."""
    words = [i for i, name in enumerate(states) if name.isalpha() and 2 < len(name) < 9]
    named = words if 2 * len(words) < len(states) else []
    return [
        shape("text", "plain", states[i], x=corners[i][0] + CELL / 2, y=corners[i][1] + 20)
        for i in named
        if states[i] != GOAL
    ]


def _flag(x: float, y: float) -> Shape:
    pole = shape("path", "stroke", d="M58 64V14")
    cloth = shape("path", "red lined", d="M58 14l-32 11l32 11z")
    return shape("g", "", pole, cloth, transform=f"translate({x} {y})")


def _robot(actions: tuple[str, ...]) -> Shape:
    arrows = (
        shape(
            "path",
            "accent",
            d="M-8-31l8-10l8 10z",
            transform=f"rotate({HEADINGS[name]})",
            data_action=[a],
        )
        for a, name in enumerate(map(str.lower, actions))
        if name in HEADINGS
    )
    return shape(
        "g",
        "",
        shape("path", "stroke", d="M0-14v-8"),
        shape("circle", "red lined", cy=-24, r=4),
        shape("rect", "fur lined", x=-23, y=-14, width=46, height=36, rx=10),
        shape("rect", "cream lined", x=-15, y=-6, width=30, height=16, rx=8),
        shape("circle", "dark", cx=-7, cy=2, r=3),
        shape("circle", "dark", cx=7, cy=2, r=3),
        *arrows,
        id="figure",
    )
