"""Rich text for the player, as a tree. Strings only ever become text nodes, never markup."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

Node = list[Any]
"""[tag, attributes, *children], where a child is a Node or a string.

The attribute `points` says what pointing at the node highlights in the figures: see marks.js.
"""

Child = Node | str | None


def node(tag: str, style: str, *children: Child, **attributes: object) -> Node:
    return [tag, {"class": style, **attributes}, *filter(None, children)]


def block(*children: Child) -> Node:
    return node("div", "prose", *children)


def row(*children: Child) -> Node:
    return node("div", "row", *children)


def paragraph(*children: Child, style: str = "") -> Node:
    return node("p", style, *children)


def strong(text: str, style: str = "") -> Node:
    return node("strong", style, text)


def span(text: str, style: str = "") -> Node:
    return node("span", style, text)


def subscripted(letter: str, subscript: str) -> Node:
    return node("span", "", letter, node("sub", "", subscript))


def fraction(above: Iterable[Child], below: Iterable[Child]) -> Node:
    return node("span", "fraction", node("span", "", *above), node("span", "", *below))


def button(label: str, message: Mapping[str, object], style: str = "", key: str = "") -> Node:
    """Pressing it, or `key`, sends `message` to the page.

    The player itself handles a message with `goes`, which holds the place of a frame.
    """
    style += " leaves" if "page" in message or "goes" in message else ""
    return node("button", style, label, send=message, **({"data-key": key} if key else {}))


def slider(name: str, label: str, stops: Sequence[str], opening: int = 0) -> Node:
    """Picks among the variants that `scene.varied` prepared under this name, with no server."""
    track = node("input", "", type="range", max=len(stops) - 1, slides=[name, stops, opening])
    return node("label", "slider", label, track, node("output", ""))


def chooser(name: str, label: str, stops: Sequence[str], opening: int = 0) -> Node:
    """As `slider`, for stops that have no order."""
    listed = (node("option", "", text, value=i) for i, text in enumerate(stops))
    box = node("select", "", *listed, slides=[name, stops, opening], **{"aria-label": label})
    return node("label", "slider", label, box)


def choice(name: str, label: str, options: Mapping[str, str], chosen: str = "") -> Node:
    """A select box, whose value goes along with every message."""
    listed = (
        node("option", "", text, value=value, selected="selected" if value == chosen else "")
        for value, text in options.items()
    )
    return node("label", "", label, node("select", "", *listed, name=name))
