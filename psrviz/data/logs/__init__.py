"""Logs: reading them, and counting in them."""
