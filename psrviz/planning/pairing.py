"""A policy in a world whose actions and observations may be numbered, or named, differently."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from psrviz.arrays import Bools, Floats, Ints
from psrviz.errors import InputError, quoted, suggestion
from psrviz.planning.beliefs import BeliefModel
from psrviz.planning.model import Branches, Model
from psrviz.planning.observed import observes_rewards, showing_rewards
from psrviz.planning.policy import Policy
from psrviz.systems.filtering import after_unclear_step
from psrviz.systems.observations import ObservationMatcher, seen_names
from psrviz.systems.sequences import Alphabet


@dataclass(frozen=True, eq=False)
class Pairing:
    """Follows many copies of an agent at once, each just as `Agent` would follow it."""

    policy: Policy
    world: Model
    actions: Ints
    """For each of the policy's actions, the world's."""
    matches: list[list[int]]
    """For each of the world's observations, those of the policy's that it could be."""

    @classmethod
    def of(cls, policy: Policy, world: Model) -> "Pairing":
        """If the policy's model observes rewards, it is shown each step's expected reward."""
        own = policy.model.alphabet
        check_names(own, world.alphabet)
        actions = np.array([world.alphabet.actions.index(name) for name in own.choices])
        if isinstance(world, BeliefModel) and observes_rewards(own, world.alphabet):
            (world, shown), matcher = showing_rewards(world), ObservationMatcher(own)
            return cls(policy, world, actions, [matcher.matches(*each) for each in shown])
        known = {name: [o] for o, name in enumerate(own.observations)}
        return cls(policy, world, actions, [known.get(o, []) for o in world.alphabet.observations])

    @cached_property
    def observations(self) -> Ints:
        """For each of the world's observations, the policy's; or -1 if there is not just one."""
        return np.array([each[0] if len(each) == 1 else -1 for each in self.matches])

    def first_states(self) -> Floats:
        """The agent's state after each of the world's first observations."""
        model, first = self.policy.model, self.world.first
        states = np.tile(model.start, (len(first.states), 1))
        if model.alphabet.reset is None or self.world.alphabet.reset is None:
            return states
        return self.advance(states, np.full(len(states), model.alphabet.reset), first.observations)

    def next_states(self, states: Floats, choices: Ints, branches: Branches) -> Floats:
        """The agent's state on each of the world's branches."""
        if self.policy.model is self.world:
            return branches.states
        parents = branches.parents
        return self.advance(states[parents], choices[parents], branches.observations)

    def advance(self, states: Floats, choices: Ints, seen: Ints) -> Floats:
        """The agent's states after its own choices and the world's observations."""
        model, advanced = self.policy.model, np.empty_like(states)
        clear = self.is_clear(states, choices, seen)
        advanced[clear] = model.advance_all(
            states[clear], choices[clear], self.observations[seen[clear]]
        )
        for row in np.flatnonzero(~clear):
            matches = self.matches[seen[row]]
            advanced[row] = after_unclear_step(model, states[row], int(choices[row]), matches)
        return advanced

    def is_clear(self, states: Floats, choices: Ints, seen: Ints) -> Bools:
        """Whether each step shows the agent one observation that it knows and can follow."""
        model, observations = self.policy.model, self.observations[seen]
        if model.is_learned:
            return observations >= 0
        possible = model.step_probabilities(states, choices, observations) > model.floor
        return (observations >= 0) & possible


def check_names(own: Alphabet, world: Alphabet) -> None:
    """Refuse a PSR with an action or an observation that the world does not have."""
    seen = seen_names(own) if observes_rewards(own, world) else own.observations
    for kind, names, known in (
        ("action", own.choices, world.choices),
        ("observation", seen, world.observations),
    ):
        if stray := [name for name in names if name and name not in known]:
            raise InputError(
                f"The PSR has the {kind} {quoted(stray[0])}, but the domain does not. "
                f"{suggestion(stray[0], known)}"
            )
