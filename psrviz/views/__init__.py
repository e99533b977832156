"""What each page shows: results in, scenes for the player out. No Streamlit here."""
