"""Widgets that each show and change one setting. Their options do for labels, to save height."""

from collections.abc import Callable, Mapping
from typing import Any

import streamlit as st

from psrviz.discovery.selection import SLACK
from psrviz.ui.session import current

TOLERANCES = (1e-20, 1e-17, 1e-12, 1e-8, 1e-5, 1e-3, 0.01, 0.1, 0.5)


def bound(
    name: str,
    value: object = ...,
    changes: Callable[[Any], Mapping[str, object]] | None = None,
    place: Mapping[str, Any] | None = None,
    typed: bool = False,
) -> dict[str, Any]:
    """Arguments that tie a widget to a setting, or to a `value` made from several."""
    session = current()
    key = f"setting-{session.page}-{name}"
    value = getattr(session.settings, name) if value is ... else value
    # Sending the value every time keeps a remounted widget right, but would wipe half-typed text.
    if not typed or st.session_state.get(key) != value:
        st.session_state[key] = value

    def on_change() -> None:
        given = st.session_state[key]
        session.change(changes(given) if changes else {name: given}, place)

    return {"key": key, "on_change": on_change}


def select(
    name: str, label: str, options: Mapping[Any, str], value: object = ..., **more: Any
) -> None:
    st.selectbox(
        label,
        options,
        format_func=lambda option: options.get(option, str(option)),
        label_visibility="collapsed",
        **bound(name, value),
        **more,
    )


def text(
    name: str,
    label: str,
    place: Mapping[str, Any] | None = None,
    also: Mapping[str, object] | None = None,
) -> None:
    session = current()
    value = session.typed.get(name, getattr(session.settings, name))
    binding = bound(name, value, lambda given: {name: given, **(also or {})}, place, typed=True)
    st.text_input(label, placeholder=label, label_visibility="collapsed", **binding)


def whole(name: str, label: str, highest: int, unset: str) -> None:
    """A small whole number, with 0 for no choice."""
    numbers = sorted({*range(1, highest + 1), getattr(current().settings, name)} - {0})
    select(name, label, {0: unset} | {n: f"{label} {n}" for n in numbers})


def seed() -> None:
    session = current()
    number = session.settings.seed
    st.button(
        f"New seed ({number})", on_click=session.change, args=({"seed": number + 1},), key="seed"
    )


def discovery_options(suffix: str = "") -> None:
    run = " (B)" * bool(suffix)
    sides = {side: f"Grow tests: {side}" for side in ("front", "back")}
    select(f"extend{suffix}", f"Where tests grow{run}", sides)
    select(
        f"select{suffix}",
        f"Selection rule{run}",
        {rule: f"Select: {rule}" for rule in SLACK},
    )
    tolerance = getattr(current().settings, f"tolerance{suffix}")
    offered = sorted({*TOLERANCES, tolerance} - {None})
    options = {"": "Cutoff: rounding"} | {
        str(share): f"Cutoff: {share:g} × σ1" for share in offered
    }
    shown = "" if tolerance is None else str(tolerance)
    select(f"tolerance{suffix}", f"Cutoff{run}", options, shown, accept_new_options=True)
