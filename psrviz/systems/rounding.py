"""Following a linear PSR while measuring how much rounding has been amplified.

An unlikely step divides by a small number, so an error in the sixteenth digit can grow to the
first. Copies of the state are disturbed at each step by a little more than rounding could, and
their distance from the state estimates its error.
"""

from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from psrviz.arrays import EPSILON, Floats
from psrviz.systems.sequences import Seq
from psrviz.systems.system import System, Trace

ACCURATE = 1e-9
"""Past this estimated error, exact arithmetic is tried."""
UNRELIABLE = 1e-6
"""Past this, rounding has taken over."""

COPIES = 6
DISTURBANCE = 4 * EPSILON
EXACT_WORK = 400_000
"""In products of small fractions: about a second."""


@dataclass(frozen=True)
class ErrorScale:
    """How large the terms are that cancel in p(Q | h), as a sum of rows of the core block.

    The weights were solved against those rows, so they are only as accurate as such sums.
    """

    inverse: Floats
    largest: Floats
    """The largest entry of each column. Elimination mixes rows, so it spares no small one."""

    @classmethod
    def of(cls, block: Floats, size: int) -> "ErrorScale":
        if len(block) < size or block.shape[1] != size or not np.isfinite(block).all():
            return cls(np.eye(size), np.ones(size))
        return cls(np.linalg.pinv(block, rtol=EPSILON).astype(float), np.abs(block).max(axis=0))

    def __call__(self, states: Floats) -> Floats:
        terms = np.abs(states @ self.inverse).sum(axis=-1, keepdims=True) * self.largest
        return DISTURBANCE * np.maximum(terms, np.abs(states))


def evaluate(
    psr: System, scale: ErrorScale, exact: Callable[[], System | None], history: Seq, test: Seq
) -> tuple[float, Trace]:
    """P(test | history), and the trace of the history. The value is NaN if that is impossible."""
    with np.errstate(all="ignore"):
        value, states, errors = _in_doubles(psr, scale, history, test)
        predictions = psr.step_predictions(states, history)
    rounded_at = first_past(errors, UNRELIABLE)
    doubtful = len(states) <= len(history) or first_past(errors, ACCURATE) is not None
    if doubtful and (twin := exact()) and (found := _in_fractions(twin, history, test)):
        return found[0], found[1]._replace(exact_from=rounded_at)
    return value, Trace(states, predictions, rounded_at)


def first_past(errors: Floats, limit: float) -> int | None:
    past = np.flatnonzero(~(errors <= limit))
    return int(past[0]) if past.size else None


def _in_doubles(
    psr: System, scale: ErrorScale, history: Seq, test: Seq
) -> tuple[float, Floats, Floats]:
    """The value, the states, and the estimated error at each time. Row 0 is undisturbed."""
    rng = np.random.default_rng(0)
    weights = np.append(0.0, np.ones(COPIES))[:, None]

    def times(copies: Floats, sizes: Floats, matrix: Floats) -> Floats:
        noise = weights * rng.standard_normal((COPIES + 1, matrix.shape[1]))
        return copies @ matrix + noise * (sizes @ np.abs(matrix))

    def error(copies: Floats) -> float:
        return float(np.abs(copies - copies[0]).max())

    copies = np.tile(psr.start, (COPIES + 1, 1))
    states, errors = [psr.start], [0.0]
    for step in history:
        sizes = scale(copies[0])
        chances = times(copies, sizes, psr.one_step[step[0]].T)
        errors[-1] = max(error(chances), errors[-1])
        if not chances[0, step[1]] > psr.floor:
            if chances[0, step[1]] + 10 * error(chances[:, step[1]]) > ACCURATE / 10:
                errors.append(np.inf)  # but for rounding, the step might have been possible
            return np.nan, np.array(states), np.array(errors)
        copies = times(copies, sizes, psr.operators[step]) / chances[:, step[1], None]
        states.append(copies[0])
        errors.append(error(copies))
    for step in test[:-1]:
        copies = times(copies, scale(copies[0]), psr.operators[step])
    values = times(copies, scale(copies[0]), psr.outcome(test[-1:])[:, None])
    errors[-1] = max(error(values), errors[-1])
    return float(values[0, 0]), np.array(states), np.array(errors)


def _in_fractions(psr: System, history: Seq, test: Seq) -> tuple[float, Trace] | None:
    """The same with no rounding, or None if the fractions grow past the budget."""
    states, work = [], 0.0
    for state in psr.follow(history + test):
        bits = max(Fraction(p).denominator.bit_length() for p in state)
        work += psr.size * (psr.size + len(psr.observations)) * (1 + bits / 1500) ** 2
        if work > EXACT_WORK or np.abs(state).max() > 1e100:
            return None
        states.append(state)
    followed = np.array(states[: len(history) + 1])
    value = followed[-1] @ psr.outcome(test) if len(states) > len(history) else np.nan
    predictions = psr.step_predictions(followed, history).astype(float)
    return float(value), Trace(followed.astype(float), predictions)
