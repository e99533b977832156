"""What all drawings of a world share. web/widgets/world.js brings one to life."""

from dataclasses import dataclass
from typing import Any

from psrviz.arrays import Floats

Shape = list[Any]
"""An SVG element, as [tag, attributes, *children]. A child is a Shape, or text that stays text.

Some attributes hold lists of indices, and say when the shape is shown: `data-action` and
`data-observation` after such a step, `data-unless` after any other action, and `data-true` when
that is the state. The shape whose `id` is "figure" stands for the hidden state, and is drawn at
each state's place.
"""


@dataclass(frozen=True)
class Drawing:
    title: str
    """What it shows, for someone who cannot see it."""
    box: tuple[float, ...]
    """SVG's viewBox."""
    shapes: list[Shape]
    places: list[tuple[float, float]]
    """Where the figure stands in each state."""
    number: tuple[float, float]
    """From a state's place to the middle of its probability."""
    spacing: float = 100
    """The least distance between places. The numbers are left out where that is too few pixels."""
    needs_action: bool = False
    """Whether it shows little until an action is chosen, as a graph does."""


def shape(tag: str, style: str, *children: Shape | str, **attributes: object) -> Shape:
    """An underscore in an attribute's name stands for a hyphen."""
    named = {name.replace("_", "-"): value for name, value in attributes.items()}
    return [tag, {"class": style, **named}, *children]


def world(drawing: Drawing, belief: Floats | None, **moment: object) -> dict[str, Any]:
    """A panel's content: the `World` of web/types.d.ts, which lists what `moment` can hold."""
    return {"widget": "world", "drawing": drawing, "belief": belief, **moment}
