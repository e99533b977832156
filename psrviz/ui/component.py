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

NEEDS_ASSETS = "psrviz-needs-assets"
"""In the session's state: the key of the player with which Plotly is to be sent, if it is needed.

That is the session's first player. Any other asks for Plotly if it has not arrived, as when the
first is in a closed popover.
"""


def mount_app() -> None:
    """Mount the whole explorer, which fetches its views from the app's own routes."""
    paths, base = list(menu.by_path()), st.get_option("server.baseUrlPath").strip("/")
    _mount("explorer", {"paths": paths, "basePath": base, "megabytes": MAX_MEGABYTES})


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
    # A place reported before the arguments last changed is stale, even if they changed back.
    last, changes = st.session_state.get(f"psrviz-shown-{key}", (digest, 0))
    changes += last != digest
    st.session_state[f"psrviz-shown-{key}"] = digest, changes
    version = f"{digest} {changes}"
    data = {"key": key, "version": version, "bundle": shown.bundle, "place": shown.place}
    if st.session_state.setdefault(NEEDS_ASSETS, key) == key:
        st.session_state[NEEDS_ASSETS] = None
        data["zipped"] = assets.zipped_assets()

    def send_assets_again() -> None:
        st.session_state[NEEDS_ASSETS] = key

    result = _mount(key, data, on_viewer_change=lambda: None, on_assets_change=send_assets_again)
    viewer = result.get("viewer") or {}
    return dict(viewer["place"] if viewer.get("version") == version else shown.place)


def _mount(key: str, data: dict[str, Any], **callbacks: Any) -> Any:
    # Plotly's styles do not reach into a shadow root. Ours are scoped by the class .psr-shell.
    source = assets.entry("streamlit")
    explorer = st.components.v2.component("psrviz", js=source, isolate_styles=False)
    # The data goes as bytes, since Streamlit would load pandas to search anything else for tables.
    return explorer(key=key, data=json.dumps(data).encode(), **callbacks)
