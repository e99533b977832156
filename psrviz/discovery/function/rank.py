"""The rank of a Z that is only nearly of low rank: found by a gap, and confirmed on walks."""

import numpy as np

from psrviz.discovery.function.fits import Fits

FLOOR = 16
"""A gap counts only above this many singular values that are not rounding. With fewer, Z may be
too small to show where they end, and an exact function's smallest would be taken for a floor."""

SHORT_FLOOR = 4
"""The number that replaces FLOOR once Z has stopped growing. Coarsely rounded answers take few
distinct values, so their Z may never have FLOOR singular values below the gap."""

GAP = 3.0
"""A gap is a fall from one singular value to the next that is this many times the floor's usual."""

EXPLAINED = 0.8
"""The share of the divergence of rank 1, a PSR with no memory, that a gap's rank must remove."""

NEGLIGIBLE = 1e-3
"""Bits a step. A divergence below this confirms a gap, however little memory the function has."""


def confirmed_gap(fits: Fits, floor: int = FLOOR) -> int | None:
    """The rank at the widest gap whose PSR predicts the function well, if there is one."""
    z = fits.z
    values = z.singular_values[: z.visible]
    falls = values[:-1] / values[1:]
    widths = {
        rank: falls[rank - 1] / np.median(falls[rank : rank + FLOOR - 1])
        for rank in range(1, min(z.highest_rank, z.visible - floor) + 1)
    }
    for rank in sorted(widths, key=widths.__getitem__, reverse=True):
        if widths[rank] < GAP:
            break
        enough = max(NEGLIGIBLE, (1 - EXPLAINED) * fits.best(1).divergence)
        if fits.best(rank).divergence <= enough:
            return rank
    return None


def cutoff(fits: Fits) -> float:
    """The middle of the gap or, until there is one, the level of rounding."""
    if (rank := confirmed_gap(fits)) is None:
        return fits.z.rounding
    return float(np.sqrt(fits.z.singular_values[rank - 1 : rank + 1].prod()))
