"""From counts and a core to the parameters of a PSR."""
