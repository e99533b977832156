"""All the pages together: the menu, the reply to an address, and the screen around it."""

from collections.abc import Sequence
from functools import cache
from typing import Any

from psrviz.errors import InputError, quoted
from psrviz.pages import catalogue
from psrviz.pages.base import toolbar
from psrviz.pages.base.context import Context, Launch
from psrviz.pages.base.domains import STORED, YOURS
from psrviz.pages.base.page import MenuEntry, Page
from psrviz.pages.base.reply import Query, Reply, reply_to
from psrviz.pages.base.view import Download
from psrviz.pages.lessons import cards


@cache
def entries() -> list[MenuEntry]:
    return sorted([cards.ENTRY, *catalogue.entries()], key=lambda entry: entry.position)


@cache
def by_path() -> dict[str, Page[Any]]:
    return {cards.LESSONS.path: cards.LESSONS} | catalogue.by_path()


def answer(path: str, query: Query, context: Context, before: Query | None = None) -> Reply:
    """What an address has on show."""
    if path not in by_path():
        raise InputError(f"There is no page {quoted(path)}.")
    if path == cards.LESSONS.path:
        return cards.reply(query, context, before)
    return reply_to(by_path()[path], query, context, before)


def screen(
    path: str,
    reply: Reply,
    launch: Launch,
    stored: Sequence[toolbar.Stored],
    downloads: Sequence[Download],
) -> dict[str, Any]:
    """All that the shell draws around the player: the `Screen` of web/types.d.ts."""
    page, request, refused = by_path()[path], reply.request, reply.refused
    entry = next(each for each in entries() if page in each.pages)
    stored = [file for file in stored if not (refused and file.reference == refused.reference)]
    stored = toolbar.named_apart(stored)
    own = toolbar.controls(reply, launch, stored) if reply.toolbar is None else reply.toolbar
    is_private = any(value.startswith(STORED) or value == YOURS for value in reply.query().values())
    return {
        "path": page.path,
        "query": reply.query(),
        "place": reply.place,
        "title": page.title,
        "menu": [[each.title, each.pages[0].path, each is entry, each.group] for each in entries()],
        "toolbar": [*toolbar.chapters(entry, page), *own],
        "files": toolbar.files_menu(request, stored),
        "downloads": toolbar.downloads_menu(downloads),
        "note": reply.note,
        "card": reply.card,
        "problems": reply.problems,
        "missing": reply.missing,
        "refused": refused and {"reference": refused.reference, "line": refused.line},
        "example": page.example,
        "defaults": request.page.defaults,
        "subjects": page.subjects,
        "isPrivate": is_private and request.domain not in launch.models,
        "undoable": request.page.undoable,
        "editor": request.page.editor(request) if request.model else None,
    }
