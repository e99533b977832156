"""A simulator with reset, which runs as many episodes as each entry of Z needs."""
