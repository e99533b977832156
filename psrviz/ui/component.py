"""The explorer as a Streamlit component. The app mounts it, and so does `st_show` in any other."""

import json
from collections.abc import Iterable
from hashlib import sha256
from typing import Any

import streamlit as st

from psrviz.checking.report import Report
from psrviz.pages import menu
from psrviz.site.shown import Run, prepare_shown
from psrviz.systems.catalogue import MAX_MEGABYTES
from psrviz.systems.sequences import Written
from psrviz.web import assets

HAS_ASSETS = "psrviz-has-assets"
"""The key of the session's state that says whether its browser has been sent Plotly."""


def mount_app() -> None:
    """Mount the whole explorer, which fetches its views from the app's own routes."""
    _mount("explorer", {"paths": list(menu.by_path()), "megabytes": MAX_MEGABYTES})


def st_show(
    run: Run | Report,
    *,
    iteration: int | None = None,
    step: str | None = None,
    history: Written = None,
    panels: Iterable[str] | None = None,
    key: str | None = None,
) -> dict[str, Any]:
    """The player for a run, in your own Streamlit app.

    The viewer steps through it with no rerun to wait for. A rerun with the same arguments leaves
    them where they are, and a rerun with others takes them to the new place.

    Parameters
    ----------
    run : Discovery, Learning, Fit or Report
    iteration, step, history, panels
        As for `show`.
    key : str, optional
        As for any widget: two calls with the same arguments need one each. With a key, a change
        of arguments also keeps the player and its open tabs.

    Returns
    -------
    dict
        Where the viewer is: ``iteration`` and ``step``, which are None in Tracking, and the
        selected ``cell``, which is None or a dict with its ``history`` and its ``test``.

    Examples
    --------
    >>> import psrviz
    >>> place = st_show(psrviz.discover("tiger"), iteration=1, step="cut")  # doctest: +SKIP
    >>> place  # doctest: +SKIP
    {'iteration': 1, 'step': 'cut', 'cell': None}
    """
    shown = prepare_shown(run, iteration, step, history, panels)
    named = shown.bundle["opening"], *shown.bundle["parts"]
    digest = sha256(" ".join(named).encode()).hexdigest()
    key = f"psrviz-{digest}" if key is None else key
    data = {"key": key, "digest": digest, "bundle": shown.bundle, "place": shown.place}
    if not st.session_state.get(HAS_ASSETS):
        st.session_state[HAS_ASSETS] = True
        data["zipped"] = assets.zipped_assets()
    # The browser asks for the assets if the run that carried them was cut short.
    result = _mount(key, data, on_viewer_change=lambda: None, on_assets_change=_send_assets_again)
    viewer = result.get("viewer") or {}
    return dict(viewer["place"] if viewer.get("digest") == digest else shown.place)


def _send_assets_again() -> None:
    st.session_state[HAS_ASSETS] = False


def _mount(key: str, data: dict[str, Any], **callbacks: Any) -> Any:
    # Plotly's styles do not reach into a shadow root. Ours are scoped by the class .psr-shell.
    source = assets.entry("streamlit")
    explorer = st.components.v2.component("psrviz", js=source, isolate_styles=False)
    # The data goes as bytes, since Streamlit would load pandas to search anything else for tables.
    return explorer(key=key, data=json.dumps(data).encode(), **callbacks)
