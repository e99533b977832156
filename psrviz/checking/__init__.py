"""Checking a user's own Z, core and PSR against a system."""
