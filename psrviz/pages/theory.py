"""Theory: a chapter for each claim of the theory paper."""

from functools import partial
from typing import Any

from psrviz.explorer.context import Context, is_light
from psrviz.explorer.controls import new_seed
from psrviz.explorer.page import MenuEntry, Page, Request
from psrviz.pages.discovery import REPAIRED, discovered
from psrviz.player.text import Node, button
from psrviz.views.theory import DEMONSTRATIONS, Demonstration
from psrviz.views.view import View


def _view(shown: Demonstration, request: Request[Any], context: Context) -> View:
    run = discovered(request.system, REPAIRED, context)
    light = is_light(request.system) and not request.options.query()
    return context.compute("Computing", shown.view, run, request.options, light=light)


def _toolbar(shown: Demonstration, request: Request[Any]) -> list[Node | str]:
    options = request.options
    controls = [new_seed(options) if name == "seed" else name for name in options.declared()]
    example = button(f"Show {shown.example}", {"fresh": True, "set": {"domain": shown.example}})
    return controls if request.domain == shown.example else [*controls, example]


def _page(shown: Demonstration) -> Page[Any]:
    return Page(
        shown.path,
        shown.title,
        shown.options,
        partial(_view, shown),
        partial(_toolbar, shown),
        example=shown.example,
        per_domain=tuple(name for name in shown.options.declared() if name != "seed"),
    )


ENTRY = MenuEntry(90, "Theory", tuple(map(_page, DEMONSTRATIONS)))
