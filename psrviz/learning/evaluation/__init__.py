"""Scoring against a true system, and the experiments of the paper. No learner imports this."""
