"""What Streamlit runs for each visitor.

It does not call `st.navigation`, so Streamlit runs it at every path and never writes the URL.
"""

import streamlit as st

from psrviz.ui.component import mount_app

if __name__ == "__main__":
    st.set_page_config(page_title="psrviz", page_icon="🔮", layout="wide")
    mount_app()
