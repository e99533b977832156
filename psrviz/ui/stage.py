"""The player, on a Streamlit page."""

import json
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import Any

import streamlit as st

from psrviz.errors import InputError
from psrviz.player.text import Node
from psrviz.ui.routes import VIEWS
from psrviz.ui.session import current
from psrviz.views.view import View

Message = Mapping[str, Any]
"""From a button: the settings to `set`, and the `page` and `place` to go to. `from` is where the
player was. One with `do` is the page's to turn into those."""

_BRIDGE = (Path(__file__).parent / "bridge.js").read_text(encoding="utf-8")


def stage(
    view: View, note: Node | None, stale: bool, is_own: bool, obey: Callable[[Message], Message]
) -> None:
    """`stale` dims a view that is about to be replaced. `is_own` is for a user's own model."""
    session = current()
    VIEWS[view.token] = view
    sharing = "It restores this very view."
    if is_own:
        sharing = "A link cannot hold an uploaded or edited model: the file has to be sent along."
    data = {
        "token": view.token,
        "place": session.place,
        "visit": f"{session.user[:8]} {session.visit}" if session.visit else None,
        "note": note,
        "stale": stale,
        "present": session.settings.present,
        "sharing": sharing,
        "query": session.written,
    }
    player = st.components.v2.component("psrviz_player", js=_BRIDGE, isolate_styles=False)
    # As text, since Streamlit would load pandas to search a dict for data frames.
    player(key="player", data=json.dumps(data), on_message_change=partial(_receive, obey))


def _receive(obey: Callable[[Message], Message]) -> None:
    session, message = current(), st.session_state["player"]["message"]
    if not message:
        return
    try:
        reply = obey(message) if "do" in message else message
    except InputError as error:
        session.problems = [str(error)]
        return
    session.change(reply.get("set", {}), reply.get("place"))
    session.destination = reply.get("page")
