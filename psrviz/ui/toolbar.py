"""The controls that every page has: the domain, a file of one's own, and downloads."""

import re
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import replace

import streamlit as st

from psrviz.systems.catalogue import EXAMPLES, MAX_MEGABYTES
from psrviz.systems.pomdp import Pomdp
from psrviz.systems.system import System
from psrviz.ui import results, widgets
from psrviz.ui.models import own_model
from psrviz.ui.session import current
from psrviz.ui.shared import HEAVY, is_light
from psrviz.views.files import EXPORTED_STEPS, MAX_CELLS, fits_csv, standalone, z_csv
from psrviz.views.settings import YOURS
from psrviz.views.tracking import history_of

MAX_PSR_NUMBERS = 10_000_000


def domain_picker(name: str, only: tuple[str, ...] = ()) -> None:
    """Any member of a family, such as cycle-12, can be typed in."""
    options = {each: each for each in (*(only or EXAMPLES), name)}
    if not only and (model := own_model()):
        options[YOURS] = model.name if model.name not in options else f"{model.name} (yours)"
    widgets.select("domain", "Domain", options, name, accept_new_options=not only)


def uploader() -> None:
    session = current()
    key = f"upload-{session.uploads}"

    def receive() -> None:
        if file := st.session_state[key]:
            session.incoming = file.name, file.getvalue()
            session.uploads += 1  # a new widget lets Streamlit forget the bytes

    with st.popover("Your file"):
        label = "A .pomdp or .mdp file, which may be gzipped"
        st.file_uploader(label, key=key, on_change=receive, max_upload_size=MAX_MEGABYTES)


def downloads(system: System) -> None:
    """Nothing is made until it is asked for."""
    stem = re.sub(r"[^\w-]+", "_", system.name.split(".")[0]) or "model"

    def offer(label: str, ending: str, make: Callable[[], str | bytes]) -> None:
        def guarded() -> str | bytes:
            with nullcontext() if is_light(system) else HEAVY:
                return make()

        st.download_button(label, guarded, stem + ending, on_click="ignore", width="stretch")

    menu = st.popover("Download", key="downloads", on_change="rerun")
    if not menu.open:
        return
    with menu:
        if isinstance(system, Pomdp):
            offer("The model", ".pomdp", lambda: system.source.text)
        session = current()
        result = results.finished_discovery(system, session.settings.options)
        if not (result and result[0].iterations):
            st.text("The PSR, Z and a stand-alone page follow once discovery has run.")
            return
        run, view = result
        if run.psr and run.psr.size**2 * len(system.alphabet.steps) <= MAX_PSR_NUMBERS:
            offer("The discovered PSR, as JSON", ".psr.json", run.psr.to_json)
        elif run.psr:
            st.text("This PSR is too large to send. Psr.save in the Python API writes it.")
        settings = session.settings
        settings = (
            settings
            if settings.history or settings.walk
            else replace(settings, walk=EXPORTED_STEPS)
        )
        learned = (
            session.learned[1] if session.learned and session.learned[0] == system.digest else None
        )
        offer(
            "A stand-alone page",
            ".html",
            lambda: standalone(run, view, history_of(system, settings), learned),
        )
        numbers = range(len(run.iterations), 0, -1)
        at = run.iterations[st.selectbox("Iteration", numbers, key=f"csv-{len(numbers)}") - 1]
        offer(
            f"Its {'Z' if fits_csv(at) else 'core block'}, as CSV",
            f"-Z{at.number}.csv",
            lambda: z_csv(system, at),
        )
        if not fits_csv(at):
            st.text(f"The whole Z is past the limit of {MAX_CELLS:,} cells.")
