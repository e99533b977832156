"""Two ways to give a PSR rewards: fit them linearly, or extend the state until they are linear.

The extended model is the reward-predictive PSR of Baisero and Amato (2021).
"""

from dataclasses import dataclass

import numpy as np

from psrviz.arrays import Floats
from psrviz.planning.model import Model
from psrviz.systems.psr import Psr
from psrviz.systems.sequences import Alphabet, Seq
from psrviz.systems.spans import Named, closure, spanning_beliefs
from psrviz.systems.system import System


@dataclass(frozen=True)
class Entry:
    """The meaning of one number in a PSR's state.

    The number is the probability of `test`, times the expected reward of `action` after that test.
    """

    test: Seq
    action: int | None = None
    """None if the number is just the test's probability."""

    def spell(self, alphabet: Alphabet) -> str:
        """Return the entry in words."""
        if self.action is None:
            return alphabet.spell(self.test)
        reward = f"reward of {alphabet.actions[self.action]}"
        return f"{alphabet.spell(self.test)}, then {reward}" if self.test else reward

    def code(self, alphabet: Alphabet) -> str:
        """Return a label for the entry that is short enough for an axis."""
        reward = "" if self.action is None else f"r({alphabet.actions[self.action]})"
        return f"{alphabet.code(self.test) if self.test or not reward else ''} {reward}".strip()


@dataclass(frozen=True, eq=False)
class RewardPsr:
    """A PSR whose state is extended so that every expected reward is a linear function of it."""

    model: Model
    entries: tuple[Entry, ...]
    """The meaning of each number in the state: the PSR's core tests, followed by `added`."""
    added: tuple[Entry, ...]
    outcomes: Floats
    """[hidden state, entry], with state = belief @ outcomes."""


def nearest_rewards(reachable: Floats, outcomes: Floats, rewards: Floats) -> Floats:
    """Fit `rewards` [a, hidden state] as weights [a, entry] on a PSR's state, by least squares.

    The PSR's state is belief @ `outcomes`. The fit is over the rows of `reachable`, which span the
    reachable beliefs, and is exact if the reward is a linear function of the PSR's state.
    """
    return np.linalg.lstsq(reachable @ outcomes, reachable @ rewards.T)[0].T.astype(float)


def reward_predictive(system: System, world: Model, psr: Psr, reachable: Floats) -> RewardPsr:
    """Extend `psr` to the reward-predictive PSR of `system`, with the rewards of `world`.

    Entries are added until the span of their outcome vectors contains the reward vectors and is
    closed under the operators. Vectors are compared only on the reachable beliefs, which the rows
    of `reachable` span.
    """

    def children(entry: Entry, column: Floats) -> list[Named[Entry]]:
        steps = system.alphabet.steps
        return [(Entry((s, *entry.test), entry.action), world.operators[s] @ column) for s in steps]

    core = list(zip(map(Entry, psr.tests), system.outcomes(psr.tests), strict=True))
    seeds = [(Entry((), a), column) for a, column in enumerate(world.rewards)]
    basis = closure(core, [*seeds, (Entry(()), system.closing)], children, reachable)
    entries = tuple(entry for entry, _ in basis)
    outcomes = np.transpose([column for _, column in basis])
    # `weights` writes any vector over the hidden states as a combination of the entries' outcome
    # vectors. The outcome vectors are first scaled to length 1, since rewards may be of any size.
    norms = np.linalg.norm(outcomes, axis=0)
    weights = np.linalg.pinv(reachable @ outcomes / norms) @ reachable / norms[:, None]
    steps = system.alphabet.steps
    operators = np.array([weights @ (world.operators[step] @ outcomes) for step in steps])
    model = Model(
        world.alphabet,
        world.start @ outcomes,
        operators.reshape(*world.alphabet.shape, len(entries), len(entries)),
        world.one_step @ weights.T,
        world.rewards @ weights.T,
        np.mean([belief for _, belief in spanning_beliefs(system)], axis=0) @ outcomes,
        outcomes.min(axis=0),
        outcomes.max(axis=0),
    )
    return RewardPsr(model, entries, entries[psr.size :], outcomes)
