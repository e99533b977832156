"""Finding a core from counts: the estimated Z, its cutoff, and the choice of rows and columns."""
