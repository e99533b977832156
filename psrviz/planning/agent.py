"""An agent that carries out a plan, one step at a time."""

from collections.abc import Callable, Sequence
from functools import partial
from random import Random

from psrviz.errors import InputError
from psrviz.planning.policy import Policy, first_best
from psrviz.systems.filtering import Filter


class Agent:
    """Keeps a model's state up to date, and chooses the actions of a policy.

    Get an agent from `Plan.agent`, and give it observations and rewards as the environment gives
    them. If the log or the model was made with an `observe` function, give the agent
    `observe(observation)` instead.

    Examples
    --------
    >>> import psrviz
    >>> agent = psrviz.plan("tiger").agent()
    >>> agent.start(), agent.step("hear-left"), agent.step("hear-left")
    ('listen', 'listen', 'open-right')
    """

    def __init__(self, choose: Callable[[], str], filter: Filter | None = None) -> None:
        self._choose, self._filter = choose, filter
        self._action: str | None = None

    @classmethod
    def of(cls, policy: Policy, filter: Filter) -> "Agent":
        """Make an agent that follows `policy`, with `filter` tracking the state of its model."""
        names = [policy.model.alphabet.actions[action] for action in policy.actions]
        return cls(lambda: names[first_best(policy.vectors @ filter.state)], filter)

    @classmethod
    def at_random(cls, actions: Sequence[str], seed: int) -> "Agent":
        """Make an agent that chooses uniformly among `actions`, and ignores its observations."""
        return cls(partial(Random(seed).choice, actions))

    def start(self, observation: object = None) -> str:
        """Begin an episode.

        Parameters
        ----------
        observation : optional
            The observation that the environment's `reset` returned.

        Returns
        -------
        str
            The name of the first action.
        """
        if self._filter:
            self._filter.reset(observation)
        self._action = self._choose()
        return self._action

    def step(self, observation: object, reward: float | None = None) -> str:
        """Update the state with the result of the last action, and choose the next action.

        Parameters
        ----------
        observation
            The observation that followed the last action. If the model has never seen it, the
            agent treats it as missing.
        reward : float, optional
            The reward for the last action. It is used if the model was fitted to a log with
            rewards.

        Returns
        -------
        str
            The name of the next action.
        """
        if self._action is None:
            raise InputError("Call start() to begin an episode, before step().")
        if self._filter:
            self._filter.update(self._action, observation, reward)
        self._action = self._choose()
        return self._action
