"""How much error a check allows in exact work, in rounded numbers, and in work from samples."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from psrviz.arrays import EPSILON, Floats

DIGITS = range(5, 13)
"""The counts of digits that are taken as a sign that numbers were rounded when printed. If all the
numbers are shorter, such as 0.85, they are taken as exact. Longer numbers are as good as
doubles."""

_QUICK_SAMPLE = 99
"""Each count of decimal places is first tried on this many of the numbers, which rules out most
counts without a pass over the whole array."""

_UNCHANGED_RTOL = 4 * EPSILON
"""A number counts as already rounded if rounding it changes it by at most this relative amount."""


@dataclass(frozen=True)
class Accuracy:
    """The errors that a check must allow for: a tolerance, floating point, and dropped digits."""

    tolerance: float = 0.0
    """The error allowed in an entry of Z or in a sequence's probability, or 0 for exact work."""
    precision: float = EPSILON
    """The machine epsilon of the floats in which the work was done."""
    decimals: int | None = None
    """The number of decimal places to which all the numbers were rounded, if they were."""
    digits: int | None = None
    """The number of significant digits to which all the numbers were rounded, if they were."""

    def of_numbers(self, arrays: Iterable[Floats | None]) -> "Accuracy":
        """Return a copy whose `decimals` and `digits` are inferred from the numbers in `arrays`."""
        x = np.abs(np.concatenate([array.ravel() for array in arrays if array is not None]))
        # Leave out zeros and extreme magnitudes, which cannot be scaled safely by powers of ten.
        x = x[(x > 1e-300) & (x < 1e290)]
        decimals, digits = _last_place(x), _last_place(x / 10 ** np.ceil(np.log10(x)))
        if decimals and digits and digits > decimals:
            digits = None
        return replace(self, decimals=decimals, digits=digits)

    @property
    def rounded(self) -> bool:
        """Whether the numbers were rounded to a count of decimals or of significant digits."""
        return bool(self.decimals or self.digits)

    def rounding(self, magnitudes: Floats) -> Floats:
        """How far rounding may have moved numbers of these magnitudes."""
        unit = np.full_like(magnitudes, 10.0**-self.decimals if self.decimals else 0)
        if self.digits:
            places = self.digits - np.ceil(np.log10(np.maximum(magnitudes, 1e-300)))
            unit = np.maximum(unit, 10**-places)
        return unit / 2


def _last_place(x: Floats) -> int | None:
    """Return the fewest decimal places needed to write every number in `x`.

    Returns None if that count is outside DIGITS.
    """
    for places in range(DIGITS.stop):
        if all(
            np.allclose(y, y.round(places), rtol=_UNCHANGED_RTOL, atol=0)
            for y in (x[:_QUICK_SAMPLE], x)
        ):
            return places if places in DIGITS else None
    return None
