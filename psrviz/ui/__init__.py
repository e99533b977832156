"""The Streamlit app: thin pages, the URL, and background work."""
