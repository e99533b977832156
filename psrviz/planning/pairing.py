"""Running a policy in a world whose actions and observations are numbered or named differently."""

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
    """A policy and a world, with the mapping between their alphabets.

    The methods update many agent states at once, each exactly as `Agent` would. In their arguments,
    `choices` are actions as the policy numbers them, and `seen` are observations as the world
    numbers them.
    """

    policy: Policy
    world: Model
    actions: Ints
    """The world's index for each of the policy's actions."""
    matches: list[list[int]]
    """For each of the world's observations, the indices of the policy's observations that match
    it."""

    @classmethod
    def of(cls, policy: Policy, world: Model) -> "Pairing":
        """Pair a policy with a world, matching actions and observations by name.

        If the policy's model observes rewards and the world does not, the pairing holds a copy of
        the world whose observations include each step's expected reward.
        """
        policy_alphabet = policy.model.alphabet
        check_names(policy_alphabet, world.alphabet)
        actions = np.array([world.alphabet.actions.index(name) for name in policy_alphabet.choices])
        if isinstance(world, BeliefModel) and observes_rewards(policy_alphabet, world.alphabet):
            (world, parts), matcher = showing_rewards(world), ObservationMatcher(policy_alphabet)
            return cls(policy, world, actions, [matcher.matches(*each) for each in parts])
        by_name = {name: [o] for o, name in enumerate(policy_alphabet.observations)}
        return cls(
            policy, world, actions, [by_name.get(o, []) for o in world.alphabet.observations]
        )

    @cached_property
    def observations(self) -> Ints:
        """The policy's index for each of the world's observations.

        The index is -1 if the observation matches none of the policy's observations, or several.
        """
        return np.array([each[0] if len(each) == 1 else -1 for each in self.matches])

    def first_states(self) -> Floats:
        """The agent's state when it chooses its first action, for each branch of `world.first`."""
        model, first = self.policy.model, self.world.first
        states = np.tile(model.start, (len(first.states), 1))
        if model.alphabet.reset is None or self.world.alphabet.reset is None:
            return states
        return self.advance(states, np.full(len(states), model.alphabet.reset), first.observations)

    def next_states(self, states: Floats, choices: Ints, branches: Branches) -> Floats:
        """Return the agent's state after each of the world's `branches`.

        `states` and `choices` have a row for each parent of the branches.
        """
        if self.policy.model is self.world:
            return branches.states
        parents = branches.parents
        return self.advance(states[parents], choices[parents], branches.observations)

    def advance(self, states: Floats, choices: Ints, seen: Ints) -> Floats:
        """Return the agent's states after the actions `choices` and the observations `seen`."""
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
        """Return whether each step can be handled by the model's ordinary update.

        The observation must match exactly one of the policy's observations. Unless the model is
        learned, the model must also consider the step possible.
        """
        model, observations = self.policy.model, self.observations[seen]
        if model.is_learned:
            return observations >= 0
        possible = model.step_probabilities(states, choices, observations) > model.floor
        return (observations >= 0) & possible


def check_names(own: Alphabet, world: Alphabet) -> None:
    """Raise InputError if `world` lacks an action or observation of the PSR's alphabet, `own`."""
    observations = seen_names(own) if observes_rewards(own, world) else own.observations
    for kind, names, known in (
        ("action", own.choices, world.choices),
        ("observation", observations, world.observations),
    ):
        if unknown := [name for name in names if name and name not in known]:
            raise InputError(
                f"The PSR has the {kind} {quoted(unknown[0])}, but the domain does not. "
                f"{suggestion(unknown[0], known)}"
            )
