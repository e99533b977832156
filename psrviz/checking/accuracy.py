"""How close is close enough: for exact work, for rounded numbers, and for work from samples."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from psrviz.arrays import EPSILON, Floats

DIGITS = range(5, 13)
"""If all the numbers have one of these counts of digits, they were rounded when printed. Shorter
ones, such as 0.85, are taken as exact, and longer ones are as good as doubles."""


@dataclass(frozen=True)
class Accuracy:
    tolerance: float = 0.0
    """The error allowed in an entry of Z or in a sequence's probability, or 0 for exact work."""
    precision: float = EPSILON
    """The machine epsilon of the floats in which the work was done."""
    decimals: int | None = None
    """The number of decimal places to which all the numbers were rounded, if they were."""
    digits: int | None = None
    """Likewise, the number of significant digits."""

    def of_numbers(self, arrays: Iterable[Floats | None]) -> "Accuracy":
        """The same accuracy, with the rounding that the digits of these arrays show."""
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
        # A look at the first few numbers is quick, and rules out most places.
        if all(np.allclose(y, y.round(places), rtol=4 * EPSILON, atol=0) for y in (x[:99], x)):
            return places if places in DIGITS else None
    return None
