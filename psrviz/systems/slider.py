"""One probability of a model that can be varied, as a comment in its file names it."""

import re
from dataclasses import dataclass, replace
from fractions import Fraction

import numpy as np

from psrviz.errors import InputError
from psrviz.systems.comments import values_of
from psrviz.systems.distributions import Distributions, as_float
from psrviz.systems.pomdp import Pomdp
from psrviz.systems.system import System

_NUMBER = r"([01](?:\.\d{1,9})?)"
_SLIDER = re.compile(rf"(.+?) ?: ?{_NUMBER} in O,? from {_NUMBER} to {_NUMBER}")


@dataclass(frozen=True)
class Slider:
    """`# slider: Accuracy of listening: 0.85 in O, from 0.5 to 1` varies every 0.85 in O."""

    label: str
    value: float
    """As it stands in the file."""
    low: float
    high: float

    @property
    def stops(self) -> list[float]:
        """The range in steps of 0.05, with the file's own value among them."""
        steps = np.arange(self.low, self.high + 1e-9, 0.05).round(9).tolist()
        return sorted({*steps, self.value})


def slider_of(system: System) -> Slider | None:
    """The probability that the model's file offers to vary, if it names one that O holds."""
    if not isinstance(system, Pomdp):
        return None
    comments = (" ".join(value.split()) for value in values_of(system.text, "slider"))
    if not (match := next(filter(None, map(_SLIDER.fullmatch, comments)), None)):
        return None
    slider, emissions = Slider(match[1], *map(float, match.groups()[1:])), system.tables.emissions
    once_a_row = np.bincount(emissions.row, emissions.given == slider.value).max() == 1
    in_range = slider.low <= slider.value <= slider.high <= 1 and slider.value < 1
    return slider if once_a_row and in_range else None


def at_value(system: System, value: float) -> Pomdp:
    """The model with its slider at `value`. The rest of each row keeps its proportions."""
    slider = slider_of(system)
    if not (slider and isinstance(system, Pomdp)):
        raise InputError(f"{system.name} has no probability to vary.")
    if not slider.low <= value <= slider.high:
        raise InputError(f"{slider.label} runs from {slider.low:g} to {slider.high:g}.")
    old, new = Fraction(str(slider.value)), Fraction(f"{value:.9f}")
    table = system.tables.emissions
    varied = table.given == slider.value
    rescaled = np.isin(table.row, table.row[varied]) & ~varied
    scaled = [Fraction(number) * (1 - new) / (1 - old) for number in table.numbers]
    numbers = [*table.numbers, *scaled, new]
    number = np.where(varied, len(numbers) - 1, table.number + rescaled * len(scaled))
    kept = np.array([as_float(n) > 0 for n in numbers])[number]
    emissions = Distributions(table.row[kept], table.column[kept], number[kept], numbers)
    return Pomdp(
        system.alphabet,
        system.states,
        replace(system.tables, emissions=emissions),
        name=system.name,
        description=f"{system.name}, with {slider.label.lower()} at {value:g}.",
        rewards=system.rewards,
        discount=system.discount,
        map=system.map,
        exact=system.exact,
    )
