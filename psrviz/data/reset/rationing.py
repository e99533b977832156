"""Counts from a real environment, within a budget of steps."""

import numpy as np

from psrviz.arrays import Floats, Ints
from psrviz.data.reset.codes import Codes
from psrviz.data.reset.simulator import Simulator
from psrviz.data.reset.stepping import SteppedEnvironment
from psrviz.errors import counted

SHRINK = 0.8
"""When a batch would exceed the budget, the cap on episodes per plan is multiplied by this factor
repeatedly, until the batch needs at most half of the remaining steps."""


class RationedSimulator(Simulator):
    """A `Simulator` that stays within the environment's budget of steps.

    Each entry of Z gets `samples` trials while the budget lasts. When a batch would exceed the
    budget, a cap (`environment.ration`) is put on the number of episodes for each plan, or sequence
    of actions. Rare histories need by far the most episodes, so the cap takes trials from them
    first and spares the likely histories.
    """

    def __init__(self, environment: SteppedEnvironment, samples: int) -> None:
        earlier = environment.counts_so_far()
        super().__init__(environment, samples)
        self.prefixes.add(earlier)
        self._environment = environment

    def _shortfall(self, histories: Codes, tests: Codes) -> Ints:
        """[history, test]: how many more trials each entry needs.

        It is 0 if the history and the test are both empty, or if their actions have already been
        run `environment.ration` times.
        """
        shortfall = super()._shortfall(histories, tests)
        plans = histories.then(tests)[is_short := shortfall > 0]
        # An episode of no steps shows nothing, and a real reset may be slow.
        is_wanted = (self.prefixes.tried(plans) < self._environment.ration) & (plans.lengths > 0)
        shortfall[is_short] *= is_wanted
        return shortfall

    def _within_budget(self, plans: Ints, episodes: Floats, length: int) -> Floats:
        """Limit each plan's new episodes, so that its total stays within the cap per plan.

        If the batch would still need more steps than remain, the cap is lowered until the batch
        needs at most half of them. The other half is kept for later batches.
        """
        environment, lengths = self._environment, np.full(len(plans), length)
        tried = self.prefixes.tried(Codes(self.alphabet, lengths, plans, plans * 0))
        steps_left = environment.budget - environment.steps

        def capped() -> Floats:
            return np.minimum(episodes, environment.ration - tried).clip(0)

        if capped().sum() * length > steps_left:
            budget = counted(environment.budget, "step")
            environment.shortage = f"Stopped at its budget of {budget}."
            environment.ration = float((tried + capped()).max())
            while capped().sum() * length > steps_left / 2:
                environment.ration = np.floor(SHRINK * environment.ration)
        return capped()
