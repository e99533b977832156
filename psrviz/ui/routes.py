"""What the browser asks of the server. Each call stands alone, so a restart loses nothing."""

import asyncio
import threading
import time
from collections.abc import Awaitable, Callable
from contextlib import nullcontext
from dataclasses import replace
from typing import Any
from urllib.parse import quote

import orjson
from cachetools import TTLCache
from starlette.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response
from starlette.routing import BaseRoute, Mount, Route

from psrviz.errors import InputError, OverBudget
from psrviz.pages import menu
from psrviz.pages.base.context import File, Launch
from psrviz.pages.base.reply import Reply, blank
from psrviz.pages.base.view import Download, View
from psrviz.site.downloads import downloads_of, file_name
from psrviz.systems.catalogue import MAX_MEGABYTES
from psrviz.ui.assets import asset
from psrviz.ui.context import Blocking, ServerContext
from psrviz.ui.jobs import Jobs
from psrviz.ui.store import Store, carrying
from psrviz.ui.visit import Visit, body_of, user_of
from psrviz.web.packing import pack

HEAVY_BYTES = 500_000
"""A scene larger than this is of a model whose answers and downloads take a while."""

GONE = 410

Endpoint = Callable[[Request], Awaitable[Response]]


class Api:
    def __init__(self, launch: Launch) -> None:
        self.launch, self.jobs, self.store = launch, Jobs(), Store()
        self._on_show: TTLCache[str, View] = TTLCache(2000, 600)
        """By user. The browser opens its address again if its view has been dropped."""
        self._latest: TTLCache[str, int] = TTLCache(10_000, 60)
        """The number of each user's latest visit, which overrides those before it."""
        self._heavy = threading.Lock()

    def routes(self) -> list[BaseRoute]:
        routes = [
            Route("/assets/{name}", asset),
            Route("/screen", _refusing(self.screen), methods=["POST"]),
            Route("/files", _refusing(self.upload), methods=["POST"]),
            Route("/views/{token}", _refusing(self.scene)),
            Route("/views/{token}/answer", _refusing(self.answer)),
            Route("/views/{token}/download", _refusing(self.download), methods=["POST"]),
        ]
        # Streamlit does not put its base path before an app's own routes.
        return [Mount(path, routes=routes) for path in ("/psrviz", "/{base:path}/psrviz")]

    async def screen(self, request: Request) -> Response:
        """All that an address shows. It waits a moment for unfinished work, or for more of it."""
        visit = await Visit.of(request)
        context, deadline = self._context(visit, visit.stop), time.monotonic() + visit.patience
        self._latest[visit.user] = max(visit.number, self._latest.get(visit.user, 0))
        while self._is_latest(visit):
            reply = await run_in_threadpool(self._reply, visit, context)
            if not self._is_latest(visit):
                break
            waiting = [] if context.stopped or context.failure else context.unfinished
            self.jobs.release(visit.user, but=[each.job for each in waiting])
            patience = deadline - time.monotonic()
            if not waiting or patience <= 0:
                return self._screen(visit, context, reply)
            changes = [asyncio.wrap_future(each.changed) for each in waiting]
            await asyncio.wait(changes, timeout=patience, return_when=asyncio.FIRST_COMPLETED)
        return Response(status_code=GONE)

    async def upload(self, request: Request) -> Response:
        user, query = user_of(request), request.query_params
        file = File(query.get("name", "")[:200], await body_of(request, MAX_MEGABYTES))
        carried = await run_in_threadpool(carrying, file) if "edited" in query else None
        return _json({"reference": carried or await run_in_threadpool(self.store.put, user, file)})

    async def scene(self, request: Request) -> Response:
        if not (view := self._view(request)):
            return Response(status_code=GONE)
        headers = {"Content-Encoding": "gzip", "Cache-Control": "private, max-age=600"}
        return Response(view.compressed, headers=headers, media_type="application/json")

    async def answer(self, request: Request) -> Response:
        """What only Python knows of a scene, such as the explanation of a cell."""
        if not (view := self._view(request)):
            return Response(status_code=GONE)
        question = dict(request.query_params)
        frame = question.pop("frame", "")

        def ask() -> bytes:
            try:
                if not (view.answer and frame.isdecimal() and len(frame) < 9):
                    raise InputError("There is nothing more to say of that.")
                with self._turn(view):
                    return pack(view.answer({"panel": "", **question, "frame": int(frame)}))
            except (InputError, OverBudget) as error:
                return pack({"problem": str(error)})

        return Response(await run_in_threadpool(ask), media_type="application/json")

    async def download(self, request: Request) -> Response:
        visit = await Visit.of(request)
        reply = await run_in_threadpool(self._reply, visit, self._context(visit, True))
        view = self._view(request)
        offered = {each.label: each for each in self._downloads(replace(reply, view=view))}
        if not view or not (wanted := offered.get(str(visit.message.get("download")))):
            return Response(status_code=GONE)

        def make() -> str | bytes:
            with self._turn(view):
                return wanted.make(visit.place)

        name = quote(file_name(reply.request, wanted, visit.place))
        headers = {"Psrviz-File-Name": name}
        return Response(
            await run_in_threadpool(make), headers=headers, media_type="application/octet-stream"
        )

    def _is_latest(self, visit: Visit) -> bool:
        return self._latest.get(visit.user, visit.number) == visit.number

    def _view(self, request: Request) -> View | None:
        """The user's view, if it is the one that the call names."""
        view = self._on_show.get(user_of(request))
        return view if view and view.token == request.path_params["token"] else None

    def _context(self, visit: Visit, stopped: bool) -> ServerContext:
        return ServerContext(self.launch, self.jobs, self.store, visit.user, stopped)

    def _reply(self, visit: Visit, context: ServerContext) -> Reply:
        context.unfinished = []
        return menu.answer(visit.path, visit.query, context, visit.before)

    def _screen(self, visit: Visit, context: ServerContext, reply: Reply) -> Response:
        state, progress = "ready", ""
        if context.failure:
            state, progress, reply = "stopped", "Not finished", reply.saying(context.failure)
        elif context.unfinished:
            what, job, _ = context.unfinished[0]
            state = "stopped" if context.stopped else "working"
            seconds = f"{time.monotonic() - job.began:.0f} s"
            progress = f"{what}: {'stopped' if context.stopped else seconds}"
        # The place of a refused request says nothing about the view that is shown instead.
        is_as_asked = state == "ready" and not reply.problems
        if is_as_asked and reply.view and (wrong := reply.view.problems_with(visit.place)):
            reply = reply.at({}).saying(*wrong)
        words = {"ready": "", "working": "Working on it…", "stopped": "Nothing was finished."}
        view = reply.view or blank(words[state])
        self._on_show[visit.user] = view
        downloads = self._downloads(reply)
        screen = menu.screen(visit.path, reply, self.launch, visit.stored, downloads)
        return _json(screen | {"token": view.token, "state": state, "progress": progress})

    def _downloads(self, reply: Reply) -> list[Download]:
        return downloads_of(reply, Blocking(self.launch, self.jobs))

    def _turn(self, view: View) -> Any:
        """Large models take turns, which bounds the memory that they need."""
        return self._heavy if len(view.compressed) > HEAVY_BYTES else nullcontext()


def _refusing(endpoint: Endpoint) -> Endpoint:
    async def guarded(request: Request) -> Response:
        try:
            return await endpoint(request)
        except (InputError, OverBudget) as error:
            return JSONResponse({"problem": str(error)}, 400)
        except ClientDisconnect:  # the tab was closed while it was still sending
            return Response(status_code=GONE)

    return guarded


def _json(value: object) -> Response:
    content = orjson.dumps(value, default=dict, option=orjson.OPT_SERIALIZE_NUMPY)
    return Response(content, media_type="application/json")
