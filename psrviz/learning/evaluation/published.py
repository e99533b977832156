"""Published figures: Table 1 of James and Singh (2004). Nothing here is computed by psrviz."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Columns:
    """One row of Table 1. An error is NaN if its run gave no PSR."""

    core_tests: int
    actions: int
    observations: int
    reset_error: float
    """Of learning with a known core (section 4.2)."""
    myopic_error: float
    discovered: bool
    """Whether AD finds every core test."""
    tests_found: int
    """By DL(1000). The table heads this column and the next "ADL"; its text says DL."""
    error: float


PUBLISHED = {
    "tiger": Columns(2, 3, 2, 3.5e-7, 4.3e-6, True, 2, 5.0e-5),
    "paint": Columns(2, 4, 2, 2.7e-7, 1e-5, True, 2, 9.4e-6),
    "float-reset": Columns(5, 2, 2, 3.7e-8, 1e-4, True, 3, 4.4e-4),
    "cheese": Columns(11, 4, 7, 3.8e-6, 3.7e-4, True, 11, 5.3e-6),
    "network": Columns(7, 4, 2, 3.2e-6, 8.3e-4, True, 3, 2.8e-4),
    "bridge-repair": Columns(5, 12, 5, 5.1e-6, 3.4e-3, True, 5, 5.6e-4),
    "shuttle": Columns(7, 3, 5, 2.2e-5, 2.7e-2, True, 7, 5.5e-5),
    "4x3": Columns(10, 4, 6, 6.4e-5, 6.6e-2, True, 10, 8.8e-4),
}

SAMPLES = 1000
"""The n of the last two columns."""

FIRST_SAMPLES = 50
"""Where Figure 2 starts doubling."""

RESET_WALK, DL_WALK = 10_000, 100_000
"""The steps over which sections 4.2 and 4.3 measure the error."""
