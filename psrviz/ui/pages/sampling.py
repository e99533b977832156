"""Learning from samples, and the discovery paper's experiments."""

from dataclasses import replace
from functools import partial

import streamlit as st

from psrviz.learning.run import CUTOFFS, ESTIMATORS
from psrviz.systems.system import System
from psrviz.ui import results, widgets
from psrviz.ui.page import Page
from psrviz.ui.session import current
from psrviz.views.experiments import curve_views, table_views
from psrviz.views.learning import METHODS, method_of
from psrviz.views.settings import Settings
from psrviz.views.view import View

SAMPLES = (50, *(digit * 10**power for power in range(2, 9) for digit in (1, 3)), 10**9)


def _method(_: System) -> None:
    """One switch, with what it stands for beside it."""
    method = method_of(current().settings.learning)

    def rules(name: str) -> dict[str, str]:
        return dict(zip(("cutoff", "estimator"), METHODS.get(name, ()), strict=False))

    binding = widgets.bound("method", method if method in METHODS else None, rules)
    st.segmented_control("Method", METHODS, label_visibility="collapsed", **binding)
    widgets.seed()
    with st.popover("Options"):
        st.radio("Cutoff", CUTOFFS, horizontal=True, **widgets.bound("cutoff"))
        st.number_input(
            "Chebyshev's certainty", step=0.05, format="%g", **widgets.bound("certainty")
        )
        st.radio("Estimator", ESTIMATORS, horizontal=True, **widgets.bound("estimator"))
        st.toggle("Known core: learn only the parameters", **widgets.bound("known_core"))


def _learning_controls(system: System) -> None:
    st.select_slider(
        "Samples n",
        sorted({*SAMPLES, current().settings.samples}),
        format_func="n = {:,}".format,
        label_visibility="collapsed",
        **widgets.bound("samples"),
    )
    _method(system)


def _learning(system: System, settings: Settings) -> View:
    return results.learning(system, settings.learning)[1]


def _figure_2(system: System, settings: Settings) -> View:
    options = replace(settings.learning, samples=SAMPLES[0])  # n is the figure's own axis
    key = "Figure 2", system.digest, options
    return results.follow("Recomputing Figure 2", key, partial(curve_views, system, options))[0]


def _table_1(_: System, settings: Settings) -> View:
    key = "Table 1", settings.seed
    return results.follow("Recomputing Table 1", key, partial(table_views, settings.seed))[0]


LEARNING = Page("learn", "Step by step", _learning, _learning_controls, example="network")
FIGURE_2 = Page("figure-2", "Figure 2", _figure_2, _method)
TABLE_1 = Page(
    "table-1", "Table 1", _table_1, lambda _: widgets.seed(), only=("tiger",), has_domain=False
)
