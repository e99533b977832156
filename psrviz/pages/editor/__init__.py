"""The Edit a model page."""
