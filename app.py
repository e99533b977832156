"""For `streamlit run app.py`. The `psrviz` command starts the same app."""

import streamlit as st

from psrviz.ui.server import app_arguments

app = st.App(**app_arguments())
