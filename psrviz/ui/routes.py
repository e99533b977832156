"""What the player fetches from the server: its own code, its scene, and answers to questions."""

import gzip
from collections.abc import Callable
from contextlib import nullcontext
from functools import cache
from hashlib import sha256
from weakref import WeakValueDictionary

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from psrviz.errors import InputError, OverBudget
from psrviz.player import assets
from psrviz.player.packing import pack
from psrviz.ui.shared import HEAVY
from psrviz.views.view import View

HEAVY_BYTES = 500_000
"""A scene larger than this is of a model whose answers take a while."""

VIEWS: WeakValueDictionary[str, View] = WeakValueDictionary()
"""By token, for as long as a user or the cache holds them."""

_ASSETS: dict[str, tuple[Callable[[], str], str]] = {
    "player.js": (assets.script, "text/javascript"),
    "player.css": (assets.styles, "text/css"),
    "plotly.js": (assets.plotly_js, "text/javascript"),
}


@cache
def _compressed(name: str) -> tuple[bytes, str]:
    content = _ASSETS[name][0]().encode()
    return gzip.compress(content, compresslevel=6), f'"{sha256(content).hexdigest()}"'


def asset(request: Request) -> Response:
    name = request.path_params["name"]
    if name not in _ASSETS:
        return Response(status_code=404)
    content, tag = _compressed(name)
    if request.headers.get("If-None-Match") == tag:
        return Response(status_code=304)
    headers = {"Content-Encoding": "gzip", "ETag": tag, "Cache-Control": "no-cache"}
    return Response(content, headers=headers, media_type=_ASSETS[name][1])


async def scene(request: Request) -> Response:
    if not (view := VIEWS.get(request.path_params["token"])):
        return Response(status_code=404)
    headers = {"Content-Encoding": "gzip", "Cache-Control": "private, max-age=600"}
    return Response(view.compressed, headers=headers, media_type="application/json")


def answer(request: Request) -> Response:
    view, query = VIEWS.get(request.path_params["token"]), dict(request.query_params)
    frame = query.pop("frame", "")
    try:
        if not (view and view.answer and frame.isdecimal() and len(frame) < 9):
            raise InputError("The server no longer has this view. Reload the page.")
        with HEAVY if len(view.compressed) > HEAVY_BYTES else nullcontext():
            reply = view.answer({"panel": "", **query, "frame": int(frame)})
    except (InputError, OverBudget) as error:
        reply = {"problem": str(error)}
    return Response(pack(reply), media_type="application/json")


ROUTES = [
    Route("/psrviz/{name}", asset),
    Route("/psrviz/scenes/{token}", scene),
    Route("/psrviz/scenes/{token}/answer", answer),
]
