"""Editing a model's text. The browser keeps the draft, and an applied edit is a new model."""

from psrviz.discovery.analytical import DiscoveryOptions
from psrviz.pages.base.context import Context, is_light
from psrviz.pages.base.page import MenuEntry, Page, Request
from psrviz.pages.base.view import View
from psrviz.pages.discovery.page import discovered
from psrviz.pages.discovery.scene import summary_view
from psrviz.systems.pomdp import Pomdp

MAX_CHARACTERS = 2_000_000


def _view(request: Request[DiscoveryOptions], context: Context) -> View:
    run = discovered(request.system, request.options, context)
    return context.compute("Drawing", summary_view, run, light=is_light(request.system))


def _editor(request: Request[DiscoveryOptions]) -> dict[str, str]:
    system = request.system
    if not isinstance(system, Pomdp):
        return {"refusal": f"{system.name} is no POMDP, so it has no text to edit."}
    if len(system.text) > MAX_CHARACTERS:
        limit = f"the editor's limit of {MAX_CHARACTERS:,} characters"
        return {"refusal": f"The text is past {limit}. Edit the file, and upload it."}
    return {"name": system.name, "text": system.text}


EDITOR = Page(
    "edit", "Edit a model", DiscoveryOptions, _view, per_domain=("repair",), editor=_editor
)
ENTRY = MenuEntry(80, "Edit a model", (EDITOR,))
