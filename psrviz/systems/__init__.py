"""Dynamical systems: what they are, how they predict, and where they come from."""
