"""The discovery paper's experiments, recomputed."""
