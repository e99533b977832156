"""Serving the JavaScript and the styles."""

import gzip
from functools import cache
from hashlib import sha256

from starlette.requests import Request
from starlette.responses import Response

from psrviz.web import assets


@cache
def _compressed(name: str) -> tuple[bytes, str]:
    content = assets.served()[name]().encode()
    return gzip.compress(content, compresslevel=6), f'"{sha256(content).hexdigest()}"'


def asset(request: Request) -> Response:
    name = request.path_params["name"]
    if name not in assets.served():
        return Response(status_code=404)
    content, tag = _compressed(name)
    if request.headers.get("If-None-Match") == tag:
        return Response(status_code=304)
    headers = {"Content-Encoding": "gzip", "ETag": tag, "Cache-Control": "no-cache"}
    kind = "text/css" if name.endswith(".css") else "text/javascript"
    return Response(content, headers=headers, media_type=kind)
