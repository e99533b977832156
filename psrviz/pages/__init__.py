"""The pages. Each module here declares one entry of the menu, as its ENTRY."""

from collections.abc import Sequence
from functools import cache
from importlib import import_module
from pkgutil import iter_modules
from typing import Any

from psrviz.errors import InputError, quoted
from psrviz.explorer import toolbar
from psrviz.explorer.context import Context, Launch
from psrviz.explorer.domains import STORED, YOURS
from psrviz.explorer.page import MenuEntry, Page
from psrviz.explorer.reply import Query, Reply, reply_to
from psrviz.views.view import Download


@cache
def menu() -> list[MenuEntry]:
    modules = (import_module(f"{__name__}.{module.name}") for module in iter_modules(__path__))
    return sorted((module.ENTRY for module in modules), key=lambda entry: entry.position)


@cache
def by_path() -> dict[str, Page[Any]]:
    every = (page for entry in menu() for page in entry.pages)
    return {path: page for page in every for path in (page.path, *page.former_paths)}


def answer(path: str, query: Query, context: Context, before: Query | None = None) -> Reply:
    """What an address has on show."""
    if path not in by_path():
        raise InputError(f"There is no page {quoted(path)}.")
    return reply_to(by_path()[path], query, context, before)


def screen(
    path: str,
    reply: Reply,
    launch: Launch,
    stored: Sequence[toolbar.Stored],
    downloads: Sequence[Download],
) -> dict[str, Any]:
    """All that the shell draws around the player, as JSON."""
    page, request, refused = by_path()[path], reply.request, reply.refused
    entry = next(each for each in menu() if page in each.pages)
    stored = [file for file in stored if not (refused and file.reference == refused.reference)]
    own = toolbar.controls(request, launch, stored) if reply.toolbar is None else reply.toolbar
    is_private = any(value.startswith(STORED) or value == YOURS for value in reply.query().values())
    return {
        "path": page.path,
        "query": reply.query(),
        "place": reply.place,
        "title": page.title,
        "menu": [[each.title, each.pages[0].path, each is entry] for each in menu()],
        "toolbar": [*toolbar.chapters(entry, page, request.domain), *own],
        "files": toolbar.files_menu(request, stored),
        "downloads": toolbar.downloads_menu(downloads),
        "note": reply.note,
        "problems": reply.problems,
        "missing": reply.missing,
        "refused": refused and {"reference": refused.reference, "line": refused.line},
        "hasDomain": bool(page.example),
        "isPrivate": is_private and request.domain not in launch.models,
        "undoable": request.page.undoable,
        "editor": request.page.editor(request) if request.model else None,
    }
