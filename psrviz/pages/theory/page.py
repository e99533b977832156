"""Theory: a chapter for each claim of the theory paper."""

from collections.abc import Mapping
from functools import lru_cache, partial
from typing import Any

from psrviz.discovery.dimension import dimensions
from psrviz.pages.base.context import Context, is_light
from psrviz.pages.base.controls import bare_select, control, new_seed
from psrviz.pages.base.page import MenuEntry, Page, Request
from psrviz.pages.base.view import View
from psrviz.pages.discovery.page import REPAIRED, discovered
from psrviz.pages.theory.chapters import DEMONSTRATIONS, Demonstration
from psrviz.systems.system import System
from psrviz.web.text import Node, button, paragraph, span, strong

MOST_STATES = 150
"""The largest model whose dimension is worked out for the toolbar, which has to be instant."""


def _view(shown: Demonstration, request: Request[Any], context: Context) -> View:
    run = discovered(request.system, REPAIRED, context)
    light = is_light(request.system) and not request.options.query()
    return context.compute("Computing", shown.view, run, request.options, light=light)


def _toolbar(shown: Demonstration, request: Request[Any]) -> list[Node | str]:
    controls: list[Node | str] = [_control(request, name) for name in shown.options.declared()]
    example = button(f"Show {shown.example}", {"fresh": True, "set": {"domain": shown.example}})
    return controls if request.domain == shown.example else [*controls, example]


def _control(request: Request[Any], name: str) -> Node:
    options, system = request.options, request.system
    option = options.declared()[name]
    offered: Mapping[Any, str] = option.offered
    if name == "action":
        offered = {"": "Action: what shows most"} | {a: f"Always {a}" for a in system.actions}
    elif name == "drop" and system.size <= MOST_STATES:
        tests = _dimension(system) if _dimension(system) > 1 else 0  # a lone test has to stay
        offered = {0: "The whole core"} | {j: f"Take away test {j}" for j in range(1, tests + 1)}
    if offered:
        return bare_select(name, option.label, offered, getattr(options, name))
    return new_seed(options) if name == "seed" else control(options, name)


@lru_cache(maxsize=32)
def _dimension(system: System) -> int:
    return dimensions(system).dimension


def _claim(shown: Demonstration, *_: object) -> Node:
    source = span(f" Singh, James and Rudary (2004), {shown.source}", "muted")
    return paragraph(strong(shown.claim), source)


def _page(shown: Demonstration) -> Page[Any]:
    return Page(
        shown.path,
        shown.title,
        shown.options,
        partial(_view, shown),
        partial(_toolbar, shown),
        example=shown.example,
        per_domain=tuple(name for name in shown.options.declared() if name != "seed"),
        note=partial(_claim, shown),
    )


ENTRY = MenuEntry(130, "Theory", tuple(map(_page, DEMONSTRATIONS)))
