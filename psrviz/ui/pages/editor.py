"""Editing a model's text. A bad edit loses neither the text nor the last good result."""

import streamlit as st

from psrviz.systems.pomdp import Pomdp
from psrviz.systems.system import System
from psrviz.ui import results
from psrviz.ui.page import Page
from psrviz.ui.session import current
from psrviz.ui.shared import is_light
from psrviz.views.discovery import summary_view
from psrviz.views.settings import Settings
from psrviz.views.view import View

MAX_CHARACTERS = 2_000_000
CONTEXT = 1


def _summary(system: System, settings: Settings) -> View:
    run = results.discovered(system, settings.options)
    key = system.digest, settings.options, len(run.iterations)
    return results.computed("Drawing", key, is_light(system), summary_view, run)


def _editor(system: System) -> None:
    if not isinstance(system, Pomdp):
        st.text(f"{system.name} is no POMDP, so it has no text to edit.")
        return
    if len(system.source.text) > MAX_CHARACTERS:
        st.text(
            f"The text is past the editor's limit of {MAX_CHARACTERS:,} characters. Edit the "
            "file, and upload it."
        )
        return
    session, key = current(), f"editor-{system.digest}"
    # Streamlit forgets a widget's value when its page is left, so the session keeps the draft.
    st.session_state.setdefault(key, session.drafts.get(system.digest, system.source.text))

    def keep() -> None:
        session.drafts[system.digest] = st.session_state[key]

    def apply() -> None:
        keep()
        session.incoming = system.name, st.session_state[key].encode(errors="replace")

    def revert() -> None:
        st.session_state[key] = system.source.text
        session.drafts.pop(system.digest, None)
        session.problems, session.fault = [], None

    with st.container(horizontal=True, vertical_alignment="center"):
        st.button("Apply", type="primary", on_click=apply)
        st.button("Back to the last good text", on_click=revert)
        st.text("A reload loses your edits: download them first.")
    if session.fault and session.problems:
        lines = list(enumerate(st.session_state[key].split("\n"), 1))
        near = lines[max(0, session.fault - 1 - CONTEXT) : session.fault + CONTEXT]
        st.code(
            "\n".join(
                f"{'>' if n == session.fault else ' '}{n:5} {line[:200]}" for n, line in near
            ),
            None,
        )
    st.text_area(
        "The model's text", key=key, on_change=keep, height=490, label_visibility="collapsed"
    )


EDITOR = Page("edit", "Edit the model", _summary, lambda _: None, beside=_editor)
