"""What the player is given: panels and frames. types.d.ts declares the same for the JavaScript."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

Content = Collection[Any]
"""A Figure, a Node of text, or a dict whose `widget` names the JavaScript that draws it.

A figure may have a `cursor` key: an x that the player marks, with no redraw. With `least_size`, a
width and a height in pixels, it scrolls in a panel that is smaller. It, or what `varied` gives, may
have `controls`: a Node to go under it. A varied figure on a log axis may have `heights`, one for
each stop, and dragging on it then moves the slider.
"""


@dataclass(frozen=True)
class Frame:
    caption: str | Content
    """Words, or `varied` words."""
    panels: Mapping[str, Content | None]
    heading: str = ""
    place: Mapping[str, object] = field(default_factory=dict)
    """How a URL names this frame."""
    chapter: int = 0
    """Shift with an arrow key moves by one of these."""
    step: str = ""
    """The frame's name within its chapter."""
    at_work: str = ""
    """The area to light up."""
    grid: str = ""
    """A grid-template for this frame alone. Areas that it does not name are hidden."""
    banner: Content | None = None
    """Text for above all else, unless the page has put a note of its own there."""
    brief: str = ""
    """Says where a lesson's card has walked to. By default, the heading and the step do."""


@dataclass(frozen=True)
class Live:
    """What the browser needs to build a view's frames itself, from a scene of one frame."""

    builder: Literal["tracking", "exercise"]
    """Names the JavaScript that does so: see shell/views.js."""
    options: Mapping[str, str]
    """The options that it can change without asking Python, with their defaults."""
    data: Mapping[str, Any]


@dataclass(frozen=True)
class Folded:
    """Areas that are out of sight until one of their panels is asked for, by a button or a link."""

    home: str
    """The label of the button that leads back to the scene's own grid."""
    grids: Mapping[str, str]
    """By the names of some folded areas: the grid for when they are all open. The first wins."""


@dataclass(frozen=True)
class Scene:
    subject: str
    """A scene that replaces one with the same subject opens where the viewer was."""
    grid: str
    """A CSS grid-template."""
    areas: Mapping[str, Sequence[str]]
    """The names of the panels in each area. Several become tabs; a leading _ hides the name."""
    frames: Sequence[Frame]
    opening: int = 0
    footnote: str = ""
    speed: int = 1
    """Steps a second."""
    prompt: str = ""
    """Goes before the footnote, where cells can be selected."""
    source: str = ""
    """The domain and the method, for a saved figure to name."""
    live: Live | None = None
    folded: Folded | None = None


def varied(name: str, variants: Sequence[Any], opening: int = 0) -> Any:
    """Stands in for a panel's content or a caption: one variant for each stop of a slider."""
    return {"slider": name, "variants": list(variants), "opening": opening}


Question = Mapping[str, Any]
"""`frame` and `panel`, and either the `cell` selected or the `zoom` window."""

Answer = dict[str, Any]
"""`panels` to show over the frame's, or a message to `send` to the page."""
