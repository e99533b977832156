"""Controls that show and set one option each."""

from collections.abc import Iterator, Mapping
from typing import Any

from psrviz.options import Options, as_text
from psrviz.pages.base.page import Message
from psrviz.web.text import Node, button, node, paragraph, span


def control(options: Options, name: str, message: Message | None = None) -> Node:
    """The usual control for an option. `message` is sent along with each change."""
    option, value = options.declared()[name], getattr(options, name)
    if option.offered:
        return select(name, option.label, option.offered, value, message)
    wiring = _wiring(name, option.label, value, message) | {"title": option.help}
    if option.kind == "flag":
        return node("label", "control", node("input", "", type="checkbox", **wiring), option.label)
    if option.kind == "text":
        return node("input", "typed", type="text", placeholder=option.label, **wiring)
    return _labelled(option.label, node("input", "", type="number", step="any", **wiring))


def control_with_help(options: Options, name: str) -> Node:
    """For a menu, where there is room to say what the option does."""
    help = paragraph(options.declared()[name].help, style="muted")
    return node("div", "option", control(options, name), help)


def select(
    name: str, label: str, offered: Mapping[Any, str], value: object, message: Message | None = None
) -> Node:
    """A select box. A value that it does not offer, such as one from a link, is added."""
    return _labelled(label, bare_select(name, label, offered, value, message))


def bare_select(
    name: str, label: str, offered: Mapping[Any, str], value: object, message: Message | None = None
) -> Node:
    """A select box whose choices speak for themselves."""
    labels = {as_text(key): text for key, text in offered.items()}
    labels.setdefault(as_text(value), as_text(value))
    choices = (node("option", "", text, value=key) for key, text in labels.items())
    return node("select", "", *choices, **_wiring(name, label, value, message))


def number_box(name: str, label: str, value: int, message: Message, **attributes: object) -> Node:
    """A box for a number. With a `prefix`, the option is set to that and then the number."""
    wiring = _wiring(name, label, value, message)
    return _labelled(label, node("input", "", type="number", **wiring, **attributes))


def new_seed(options: Options, name: str = "seed", label: str = "New seed") -> Node:
    seed = getattr(options, name)
    return button(f"{label} ({seed})", {"set": {name: seed + 1}})


def menu(label: str, *items: Node, summary: str = "") -> Node:
    """A button that opens a panel. `summary` is shown on the button, after its label."""
    key = f"psr-{label.lower().replace(' ', '-')}"
    opener = node(
        "button",
        "opens",
        label,
        span(f": {summary}", "summary") if summary else None,
        popovertarget=key,
        **{"aria-label": label},
    )
    return node("div", "menu", opener, node("div", "panel", *items, id=key, popover="auto"))


def options_set_by(tree: Any) -> Iterator[str]:
    """The names of the options that have a control somewhere in a node."""
    if isinstance(tree, list):
        _, attributes, *children = tree
        if "sets" in attributes:
            yield attributes["sets"]
        for child in children:
            yield from options_set_by(child)


def _labelled(label: str, inner: Node) -> Node:
    return node("label", "control", span(label, "muted"), inner)


def _wiring(name: str, label: str, value: object, message: Message | None) -> dict[str, Any]:
    return {"sets": name, "value": as_text(value), "send": message or {}, "aria-label": label}
