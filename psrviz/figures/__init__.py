"""Pure functions from results to Plotly figures, as plain dicts: they are quick to make."""
