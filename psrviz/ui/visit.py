"""What a browser sends with each call, checked."""

from dataclasses import dataclass
from typing import Any, Self

import orjson
from starlette.requests import Request

from psrviz.errors import InputError
from psrviz.pages.base.toolbar import Stored

MAX_VISIT_MEGABYTES = 4
FIRST_PATIENCE, PATIENCE = 0.6, 1.0
"""Seconds to wait for work before showing its progress, and then between two reports of it."""


@dataclass(frozen=True)
class Visit:
    user: str
    number: int
    """Goes up with each address that the user opens."""
    path: str
    query: dict[str, str]
    place: dict[str, str]
    before: dict[str, str] | None
    """The query that was last on show, if that was on the same page."""
    stored: tuple[Stored, ...]
    message: dict[str, Any]
    stop: bool
    patience: float

    @classmethod
    async def of(cls, request: Request) -> Self:
        user, body = user_of(request), await body_of(request, MAX_VISIT_MEGABYTES)
        try:
            sent = orjson.loads(body)
            return cls(
                user,
                int(sent.get("number", 0)),
                str(sent["path"]),
                _texts(sent["query"]),
                _texts(sent.get("place") or {}),
                _texts(sent["before"]) if sent.get("before") else None,
                tuple(map(_stored, sent.get("stored", ()))),
                dict(sent.get("message", {})),
                bool(sent.get("stop")),
                PATIENCE if sent.get("isPolling") else FIRST_PATIENCE,
            )
        except (ValueError, TypeError, KeyError, AttributeError):
            raise InputError("The server did not understand that. Reload the page.") from None


def user_of(request: Request) -> str:
    """A secret that the page makes up when it loads. Other sites cannot set such a header."""
    if not 16 <= len(user := request.headers.get("Psrviz-User", "")) <= 64:
        raise InputError("The server did not understand that. Reload the page.")
    return user


async def body_of(request: Request, megabytes: int) -> bytes:
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > megabytes << 20:
            raise InputError(f"That is past the limit of {megabytes} MB.")
    return bytes(body)


def _stored(file: Any) -> Stored:
    texts = _texts(file)
    return Stored(texts["reference"], texts["name"], texts["option"], bool(file.get("removed")))


def _texts(mapping: Any) -> dict[str, str]:
    return {key: str(value) for key, value in mapping.items()}
