"""What can be downloaded of a reply: its view's files, the model, and a stand-alone page."""

import re
from dataclasses import replace
from functools import partial
from typing import Any

from psrviz.pages.base.context import Context
from psrviz.pages.base.page import Request
from psrviz.pages.base.reply import Reply
from psrviz.pages.base.view import Download, Place
from psrviz.pages.discovery.page import DISCOVERY
from psrviz.pages.tracking.page import TRACKING
from psrviz.site import documents
from psrviz.site.bundle import Bundle
from psrviz.systems.operator_systems import ArcPomdp, OperatorSystem, operators_json
from psrviz.systems.pomdp import Pomdp

EXPORTED_STEPS = 100
"""Of the random walk that goes along with an export of Discovery."""


def downloads_of(reply: Reply, context: Context) -> list[Download]:
    """`context` is for the stand-alone page, and must wait for its results."""
    model, offered = reply.request.model, []
    if reply.view:
        page = Download("A stand-alone page", ".html", partial(_standalone, reply, context))
        offered += [*reply.view.downloads, page]
    if isinstance(model, Pomdp):
        offered.append(Download("The model", ".pomdp", lambda _: model.standard_text()))
    if isinstance(model, OperatorSystem | ArcPomdp):
        offered.append(Download("Its operators", ".json", lambda _: operators_json(model)))
    return offered


def file_name(request: Request[Any], download: Download, place: Place) -> str:
    subject = request.model.name.split(".")[0] if request.model else request.page.path
    ending = re.sub(r"\{(\w+)\}", lambda key: place.get(key[1], ""), download.ending)
    return (re.sub(r"[^\w-]+", "_", subject) or "model") + re.sub(r"[^\w.-]+", "_", ending)


def export(reply: Reply, context: Context, seed: int = 0) -> Bundle:
    """The view on show. A finished Discovery brings the tracking of its PSR along."""
    bundle, request = Bundle(), reply.request
    if request.model:  # it may be a file of the user's, which the context does not have
        context = context.with_model(request.domain, request.model)
    page = request.page
    if reply.keys:  # of a lesson's card, only the view is exported
        reply = Reply(request, reply.view, page.note(request, context))
    bundle.add_reply(page.path, replace(reply, problems=(), place=None), context)
    if page is DISCOVERY and reply.view and reply.view.facts.get("dimension"):
        walk = {"walk": str(EXPORTED_STEPS), "seed": str(seed)}
        bundle.add(TRACKING.path, request.query() | walk, context)
        bundle.catalogue[-1]["place"] = {"time": "0"}
    return bundle


def _standalone(reply: Reply, context: Context, place: Place) -> str:
    request = reply.request
    title = request.model.name if request.model else request.page.title
    opening = documents.address(request.page.path, {**request.query(), **place})
    return documents.single_file(export(reply, context).whole(context, opening), title)
