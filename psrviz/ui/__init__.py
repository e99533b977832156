"""The server: the only place that imports Streamlit, with the jobs and the users' files."""
