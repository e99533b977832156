"""The pages on logs: what was read, discovery on it, the choice of rank, and an episode."""
