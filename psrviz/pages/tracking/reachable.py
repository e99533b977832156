"""The beliefs that a system can reach, and where they fall among a PSR's prediction vectors."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from psrviz.arrays import Floats
from psrviz.figures.geometry import Plane, geometry, same_prediction
from psrviz.figures.theme import Figure
from psrviz.systems.pomdp import Pomdp
from psrviz.systems.psr import Psr
from psrviz.systems.spans import reachable_states
from psrviz.systems.system import System

MOST_POINTS = 150
MOST_UPDATES = 1_500
MOST_TWINS = 5

VISIBLE_DIGITS = 3
"""States that agree to so many decimals fall on the same pixel."""


@dataclass(frozen=True)
class Reachable:
    """The Geometry panel."""

    system: System
    psr: Psr

    @cached_property
    def beliefs(self) -> Floats:
        """Those that are drawn."""
        found = reachable_states(self.system, MOST_POINTS, VISIBLE_DIGITS, MOST_UPDATES)
        return np.array([belief for _, belief in found])

    @cached_property
    def outcomes(self) -> Floats:
        """U(Q), as [state, test]."""
        return self.system.outcomes(self.psr.tests).T

    @cached_property
    def planes(self) -> tuple[Plane, Plane]:
        """Where a belief falls on the page, and where a prediction vector does."""
        tests = [self.system.alphabet.spell(test) for test in self.psr.tests]
        of_states = (
            Plane.of_beliefs(self.beliefs)
            if isinstance(self.system, Pomdp)
            else Plane.projecting(self.beliefs, "own states")
        )
        return of_states, Plane.of_predictions(self.beliefs @ self.outcomes, tests)

    @cached_property
    def twins(self) -> Floats:
        """[twin, state, 2]: maps from a belief to the places of others that predict the same.

        States with equal rows of U(Q) can pass their probability to any one of them.
        """
        groups = same_prediction(self.outcomes)
        members = [np.flatnonzero(groups == group) for group in groups]
        most = min(MOST_TWINS, max(map(len, members)))
        count = most if most > 1 and isinstance(self.system, Pomdp) else 0
        takers = np.array([[same[i % len(same)] for same in members] for i in range(count)], int)
        return self.planes[0].matrix[takers.reshape(count, self.system.size)]

    @cached_property
    def figure(self) -> Figure:
        """Its last three traces are for the twins, the belief and the prediction vector."""
        states = self.system.states if isinstance(self.system, Pomdp) else ()
        return geometry(self.beliefs, self.outcomes, self.planes, states)
