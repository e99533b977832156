"""Giving a PSR rewards: the nearest linear ones, or the true ones by extending its state.

The reward-predictive PSR is from Baisero and Amato (2021).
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
    """One number of a state: a test's probability, times the reward of an action after it."""

    test: Seq
    action: int | None = None
    """None for a plain prediction."""

    def spell(self, alphabet: Alphabet) -> str:
        if self.action is None:
            return alphabet.spell(self.test)
        reward = f"reward of {alphabet.actions[self.action]}"
        return f"{alphabet.spell(self.test)}, then {reward}" if self.test else reward

    def code(self, alphabet: Alphabet) -> str:
        reward = "" if self.action is None else f"r({alphabet.actions[self.action]})"
        return f"{alphabet.code(self.test) if self.test or not reward else ''} {reward}".strip()


@dataclass(frozen=True, eq=False)
class RewardPsr:
    """A PSR whose state also holds the few expected rewards that make every reward linear."""

    model: Model
    entries: tuple[Entry, ...]
    """The PSR's core tests, and then those in `added`."""
    added: tuple[Entry, ...]
    outcomes: Floats
    """[hidden state, entry]: a belief times this is the state."""


def nearest_rewards(reachable: Floats, outcomes: Floats, rewards: Floats) -> Floats:
    """The rewards as weights [a, entry] on a PSR's state, by least squares over reachable beliefs.

    They are exact if the reward is a linear function of that state.
    """
    return np.linalg.lstsq(reachable @ outcomes, reachable @ rewards.T)[0].T.astype(float)


def reward_predictive(system: System, world: Model, psr: Psr, reachable: Floats) -> RewardPsr:
    """Close the span of the core tests and the reward columns under the operators."""

    def children(entry: Entry, column: Floats) -> list[Named[Entry]]:
        steps = system.alphabet.steps
        return [(Entry((s, *entry.test), entry.action), world.operators[s] @ column) for s in steps]

    core = list(zip(map(Entry, psr.tests), system.outcomes(psr.tests), strict=True))
    seeds = [(Entry((), a), column) for a, column in enumerate(world.rewards)]
    found = closure(core, [*seeds, (Entry(()), system.closing)], children, reachable)
    entries = tuple(entry for entry, _ in found)
    outcomes = np.transpose([column for _, column in found])
    # `weights` writes any vector over the hidden states as a combination of the entries' outcome
    # vectors. Those are scaled to length 1 first, since rewards may be of any size.
    sizes = np.linalg.norm(outcomes, axis=0)
    weights = np.linalg.pinv(reachable @ outcomes / sizes) @ reachable / sizes[:, None]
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
