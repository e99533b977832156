"""Serving the JavaScript and the styles."""

import gzip
from functools import cache
from hashlib import sha256

from starlette.requests import Request
from starlette.responses import Response

from psrviz.web import assets

SERVED = {"explorer.json": assets.explorer_json, "plotly.min.js": assets.plotly_js}


@cache
def _compressed(name: str) -> tuple[bytes, str]:
    content = SERVED[name]()
    return gzip.compress(content, compresslevel=6), f'"{sha256(content).hexdigest()}"'


def asset(request: Request) -> Response:
    name = request.path_params["name"]
    if name not in SERVED:
        return Response(status_code=404)
    content, tag = _compressed(name)
    if request.headers.get("If-None-Match") == tag:
        return Response(status_code=304)
    headers = {"Content-Encoding": "gzip", "ETag": tag, "Cache-Control": "no-cache"}
    kind = "application/json" if name.endswith(".json") else "text/javascript"
    return Response(content, headers=headers, media_type=kind)
