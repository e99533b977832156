"""Models with hidden states, fitted by likelihood, as a way to the parameters of a PSR."""
