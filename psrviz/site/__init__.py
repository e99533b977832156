"""Pages that play with no Python: the single-file export, and the static site."""
