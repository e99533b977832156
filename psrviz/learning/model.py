"""A PSR whose parameters are estimates. Its filter may leave [0, 1], or divide by almost 0."""

import numpy as np

from psrviz.arrays import Floats
from psrviz.systems.psr import Psr
from psrviz.systems.sequences import Step, Written

LEAST_DIVISOR = 1e-6

ROUNDING = 1e-9
"""A prediction no further than this outside [0, 1] does not count as clipped."""


class LearnedPsr(Psr):
    """It clips its state and its predictions, and so can follow any history."""

    def predict(self, test: Written, history: Written = "") -> float:
        return min(max(super().predict(test, history), 0.0), 1.0)

    def next_step(self, states: Floats) -> Floats:
        return super().next_step(states).clip(0, 1)

    def advance(self, state: Floats, step: Step) -> Floats:
        advanced = self._update(state, step).clip(0, 1)
        # No update leads away from a state of zeros, so the filter starts again.
        return advanced if np.count_nonzero(advanced) else self.start

    def clips(self, state: Floats, step: Step) -> bool:
        updated = self._update(state, step)
        in_range = updated.min() >= -ROUNDING and 0 < updated.max() <= 1 + ROUNDING
        return not (in_range and state @ self.one_step[step] >= LEAST_DIVISOR)

    def advance_all(self, states: Floats, step: Step) -> Floats:
        """`advance` for states given as rows."""
        divisors = np.maximum(states @ self.one_step[step], LEAST_DIVISOR)
        advanced = (states @ self.operators[step] / divisors[:, None]).clip(0, 1)
        return np.where(advanced.any(axis=1, keepdims=True), advanced, self.start)

    def _update(self, state: Floats, step: Step) -> Floats:
        divisor = max(state.dot(self.one_step[step]), LEAST_DIVISOR)
        updated: Floats = state.dot(self.operators[step]) / divisor
        return updated
