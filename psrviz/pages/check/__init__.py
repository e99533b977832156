"""The Check page: a user's Z, choices, core and PSR, each beside the truth."""
