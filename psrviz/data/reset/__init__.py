"""Sampling from a system with reset: as many episodes are run as each entry of Z needs."""
