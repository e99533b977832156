"""Stepping through the discovery loop, whether its Z is exact, sampled or counted in a log."""
