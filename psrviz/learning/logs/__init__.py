"""Learning from a log, with or without reset."""
