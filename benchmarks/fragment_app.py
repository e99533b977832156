"""The baseline for stepping: the player's figures in a cached `st.plotly_chart` fragment."""

import plotly.graph_objects as go
import streamlit as st
from streamlit import config

import psrviz
from psrviz.views.discovery import ALL, Analytical

config.set_option("browser.gatherUsageStats", False)
st.set_page_config(layout="wide")

HEIGHTS = {ALL: 470, "Singular values": 230, "Rank": 220}


@st.cache_resource
def frames() -> list[list[go.Figure]]:
    scene = Analytical.of(psrviz.discover(psrviz.load("bridge-repair"))).scene("", (ALL,), False)
    return [
        [
            go.Figure(frame.panels[name]).update_layout(height=height, meta=None)
            for name, height in HEIGHTS.items()
        ]
        for frame in scene.frames
    ]


@st.fragment
def stepper() -> None:
    by = int(st.query_params["by"]) * st.button("Forward")
    step = st.session_state["step"] = (st.session_state.get("step", 5) + by) % len(frames())
    left, right = st.columns([7, 4])
    for i, (column, figure) in enumerate(zip((left, right, right), frames()[step], strict=True)):
        column.plotly_chart(figure, key=f"chart {i}", theme=None)
    st.text(f"frame {step};")


stepper()
