"""What was done and seen: episodes, and counts of them from a simulator or from a log."""
