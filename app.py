"""For `streamlit run app.py`. The `psrviz` command starts the same app."""

import streamlit as st

from psrviz.ui.streamlit_app import app_arguments

app = st.App(**app_arguments())
