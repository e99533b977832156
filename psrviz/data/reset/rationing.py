"""Counts from an environment, whose steps are limited."""

import numpy as np

from psrviz.arrays import Floats, Ints
from psrviz.data.reset.codes import Codes
from psrviz.data.reset.simulator import Simulator
from psrviz.data.reset.stepping import SteppedEnvironment
from psrviz.errors import counted

SHRINK = 0.8
"""The factor by which the ration is lowered, again and again until a batch fits."""


class RationedSimulator(Simulator):
    """Gives each entry n trials for as long as the budget lasts, and then as many as it can.

    Rare histories need by far the most episodes. So when a batch would pass the budget, the
    episodes of any one plan are capped, which leaves the likely histories their trials.
    """

    def __init__(self, environment: SteppedEnvironment, samples: int) -> None:
        earlier = environment.counts_so_far()
        super().__init__(environment, samples)
        self.prefixes.add(earlier)
        self._environment = environment

    def _shortfall(self, histories: Codes, tests: Codes) -> Ints:
        short = super()._shortfall(histories, tests)
        plans = histories.then(tests)[is_short := short > 0]
        # An episode of no steps shows nothing, and a real reset may be slow.
        is_wanted = (self.prefixes.tried(plans) < self._environment.ration) & (plans.lengths > 0)
        short[is_short] *= is_wanted
        return short

    def _afforded(self, plans: Ints, episodes: Floats, length: int) -> Floats:
        environment, lengths = self._environment, np.full(len(plans), length)
        tried = self.prefixes.tried(Codes(self.alphabet, lengths, plans, plans * 0))
        left = environment.budget - environment.steps

        def capped() -> Floats:
            return np.minimum(episodes, environment.ration - tried).clip(0)

        if capped().sum() * length > left:
            budget = counted(environment.budget, "step")
            environment.shortage = f"Stopped at its budget of {budget}."
            environment.ration = float((tried + capped()).max())
            while capped().sum() * length > left / 2:  # the other half is for the batches to come
                environment.ration = np.floor(SHRINK * environment.ration)
        return capped()
