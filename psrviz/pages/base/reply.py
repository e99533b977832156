"""Answering an address: which request it names, and what there is to show of it just now."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Any

from psrviz.errors import InputError
from psrviz.pages.base.context import Context, MissingFile, Pending
from psrviz.pages.base.domains import RefusedFile, system_of
from psrviz.pages.base.page import Page, Request
from psrviz.pages.base.view import View, notice
from psrviz.web.text import Node

Query = Mapping[str, str]

NOT_HERE = (
    "This link was made with a file that a link cannot hold, and that this browser does not have. "
    "The file has to be sent along: open it under “Your files”, and this view will come back."
)


@dataclass(frozen=True)
class Reply:
    request: Request[Any]
    view: View | None = None
    """None while there is nothing to show."""
    note: Node | None = None
    problems: tuple[str, ...] = ()
    missing: str = ""
    """A reference to a file that the browser should send."""
    refused: RefusedFile | None = None
    toolbar: Sequence[Node] | None = None
    """In place of the request's own, on a page that shows another page's view."""
    keys: Query = field(default_factory=dict)
    """More of the URL, on such a page."""
    card: Mapping[str, Any] | None = None
    """What such a page asks of the player: the `Card` of web/types.d.ts."""
    place: Query | None = None
    """Where the player should be, if not where the address says."""

    def query(self) -> dict[str, str]:
        return {**self.keys, **self.request.query()}

    def at(self, place: Query) -> "Reply":
        return replace(self, place=place)

    def saying(self, *problems: str) -> "Reply":
        return replace(self, problems=tuple(dict.fromkeys((*problems, *self.problems))))


def reply_to(page: Page[Any], query: Query, context: Context, before: Query | None = None) -> Reply:
    """If the request is refused, say why, and show `before` or else the nearest that works."""
    try:
        return _attempt(page, query, context)
    except InputError as error:
        refusal = error
    refused = refusal if isinstance(refusal, RefusedFile) else None
    if before and page.judges and (refused or before.get(page.judges) != query.get(page.judges)):
        before = {key: value for key, value in before.items() if key != page.judges}
    reply = Reply(_unresolved(page, query, context))
    with suppress(InputError, Pending, MissingFile):
        reply = Reply(replace(reply.request, model=system_of(reply.request.domain, context)))
    for fallback in _fallbacks(page, query, before, reply.request.model is not None):
        with suppress(InputError):
            reply = _attempt(page, fallback, context)
            break
    return replace(reply, refused=refused).saying(str(refusal))


@lru_cache(maxsize=64)
def blank(text: str) -> View:
    """What takes the place of a view that is not there."""
    return View.of(notice(text))


def _attempt(page: Page[Any], query: Query, context: Context) -> Reply:
    assert page.view
    request = _unresolved(page, query, context)
    problems = page.options.from_query(query)[1]
    reply = Reply(request, problems=tuple(problems))
    try:
        if page.example:
            request = replace(request, model=system_of(request.domain, context))
            reply = replace(reply, request=request)
        reply = replace(reply, view=page.view(request, context))
        return replace(reply, note=page.note(request, context))
    except Pending:
        return reply
    except MissingFile as file:
        return replace(reply, missing=file.reference).saying(NOT_HERE)


def _unresolved(page: Page[Any], query: Query, context: Context) -> Request[Any]:
    domain = (query.get("domain") or context.launch.domain or page.example) if page.example else ""
    return Request(page, page.options.from_query(query)[0], domain)


def _fallbacks(
    page: Page[Any], query: Query, before: Query | None, has_system: bool
) -> Iterator[Query]:
    def without(*names: str) -> Query:
        return {key: value for key, value in query.items() if key not in names}

    # A good domain that this page cannot show stays chosen, so that the other pages get it.
    if before is not None and not (has_system and before.get("domain") != query.get("domain")):
        yield before
    if page.example and not has_system:
        yield without("domain", *page.domain_options)
        return
    given = [name for name in page.domain_options if name in query]
    yield from map(without, given)
    if len(given) > 1:
        yield without(*given)
