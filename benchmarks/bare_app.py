"""The baseline for the first picture: a bare Streamlit page with one Plotly chart."""

import streamlit as st

st.plotly_chart({"data": [{"type": "bar", "y": [3, 2, 1]}]})
