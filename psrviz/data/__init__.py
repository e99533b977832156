"""Episodes of actions and observations, and counts of them from a simulator or a log."""
