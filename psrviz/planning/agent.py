"""An agent that carries out a plan, one step at a time."""

from collections.abc import Callable, Sequence
from functools import partial
from random import Random

from psrviz.errors import InputError
from psrviz.planning.policy import Policy, first_best
from psrviz.systems.filtering import Filter


class Agent:
    """Keeps a model's state up to date, and chooses the actions of a policy.

    `Plan.agent` makes one. Give it observations and rewards as the environment gives them, after
    the function `observe` if the log or the model was made with one.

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
        names = [policy.model.alphabet.actions[action] for action in policy.actions]
        return cls(lambda: names[first_best(policy.vectors @ filter.state)], filter)

    @classmethod
    def at_random(cls, actions: Sequence[str], seed: int) -> "Agent":
        return cls(partial(Random(seed).choice, actions))

    def start(self, observation: object = None) -> str:
        """Begin an episode.

        Parameters
        ----------
        observation : optional
            What the environment's `reset` showed.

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
        """Take in what the last action led to.

        Parameters
        ----------
        observation
            One that the model has never seen tells the agent nothing, and does no harm.
        reward : float, optional
            It is used if the model was fitted to a log with rewards.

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
