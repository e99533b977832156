"""What can be downloaded of a reply: its view's files, the model, and a stand-alone page."""

import re
from typing import Any

from psrviz.explorer.context import Launch
from psrviz.explorer.page import Request
from psrviz.explorer.reply import Reply
from psrviz.player.export import export_html
from psrviz.systems.pomdp import Pomdp
from psrviz.views.view import Download, Place, View


def downloads_of(reply: Reply, view: View | None, launch: Launch) -> list[Download]:
    model, offered = reply.request.model, []
    if view:
        title = model.name if model else reply.request.page.title
        scenes = {reply.request.page.title: view}
        page = Download(
            "A stand-alone page",
            ".html",
            lambda _: export_html(title, {k: v.packed for k, v in scenes.items()}),
        )
        offered += [*view.downloads, page]
    if isinstance(model, Pomdp):
        offered.append(Download("The model", ".pomdp", lambda _: model.standard_text()))
    return offered


def file_name(request: Request[Any], download: Download, place: Place) -> str:
    subject = request.model.name.split(".")[0] if request.model else request.page.path
    ending = re.sub(r"\{(\w+)\}", lambda key: place.get(key[1], ""), download.ending)
    return (re.sub(r"[^\w-]+", "_", subject) or "model") + re.sub(r"[^\w.-]+", "_", ending)
