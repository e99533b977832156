"""How close is close enough: for exact work, for rounded numbers, and for work from samples."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from psrviz.arrays import EPSILON, Floats

DIGITS = range(5, 13)
"""Numbers that all end at one of these digits were rounded. Shorter ones are taken as exact."""


@dataclass(frozen=True)
class Accuracy:
    tolerance: float = 0.0
    """On the probability of a whole sequence. 0 for exact work."""
    precision: float = EPSILON
    """Of the floats in which the work was done."""
    decimals: int | None = None
    digits: int | None = None
    """The decimal places, and the significant digits, at which all the numbers end."""

    def of_numbers(self, arrays: Iterable[Floats | None]) -> "Accuracy":
        """Allows these numbers the rounding that their digits show."""
        x = np.abs(np.concatenate([array.ravel() for array in arrays if array is not None]))
        x = x[(x > 1e-300) & (x < 1e290)]  # rounding multiplies them, and would overflow
        decimals, digits = _last_place(x), _last_place(x / 10 ** np.ceil(np.log10(x)))
        if decimals and digits and digits > decimals:
            digits = None
        return replace(self, decimals=decimals, digits=digits)

    @property
    def rounded(self) -> bool:
        return bool(self.decimals or self.digits)

    def rounding(self, magnitudes: Floats) -> Floats:
        """How far rounding may have moved numbers of these magnitudes."""
        unit = np.full_like(magnitudes, 10.0**-self.decimals if self.decimals else 0)
        if self.digits:
            places = self.digits - np.ceil(np.log10(np.maximum(magnitudes, 1e-300)))
            unit = np.maximum(unit, 10**-places)
        return unit / 2


def _last_place(x: Floats) -> int | None:
    for places in range(DIGITS.stop):
        # The first few rule out most places, at no cost.
        if all(np.allclose(y, y.round(places), rtol=4 * EPSILON, atol=0) for y in (x[:99], x)):
            return places if places in DIGITS else None
    return None
