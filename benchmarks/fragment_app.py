"""The baseline for stepping: the player's figures in a cached `st.plotly_chart` fragment."""

from typing import Any

import plotly.graph_objects as go
import streamlit as st
from streamlit import config

import psrviz
from psrviz.pages.discovery.scene import ALL, Analytical

config.set_option("browser.gatherUsageStats", False)
st.set_page_config(layout="wide")


def figure_of(content: Any, height: int) -> go.Figure:
    """A panel's figure, at its slider's opening stop if it has one."""
    shown = content["variants"][content["opening"]] if "variants" in content else content
    return go.Figure(shown["data"], shown["layout"] | {"meta": None, "height": height})


@st.cache_resource
def frames(tab: str) -> list[list[go.Figure]]:
    """For each frame, the figures that the player has on show."""
    scene = Analytical.of(psrviz.discover(psrviz.load("bridge-repair"))).scene("", (ALL,), False)
    heights = {tab: 470, "Singular values": 230, "Left unexplained": 220}
    return [
        [
            figure_of(frame.panels[name], px)
            for name, px in heights.items()
            if frame.panels.get(name)
        ]
        for frame in scene.frames
    ]


@st.fragment
def stepper() -> None:
    drawn = frames(st.query_params["tab"])
    by = int(st.query_params["by"]) * st.button("Forward")
    step = st.session_state["step"] = (st.session_state.get("step", 0) + by) % len(drawn)
    left, right = st.columns([7, 4])
    for i, (column, figure) in enumerate(zip((left, right, right), drawn[step], strict=False)):
        column.plotly_chart(figure, key=f"chart {i}", theme=None)
    st.text(f"frame {step};")


stepper()
