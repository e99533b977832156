"""The result of planning."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from psrviz.errors import InputError, quoted, suggestion
from psrviz.planning.agent import Agent
from psrviz.planning.beliefs import BeliefModel
from psrviz.planning.evaluation import Return
from psrviz.planning.model import Model
from psrviz.planning.observed import observes_rewards
from psrviz.planning.policy import Policy
from psrviz.planning.quality import STATES, quality_notes
from psrviz.planning.reward_psr import RewardPsr
from psrviz.planning.rewards import RewardWitness
from psrviz.systems.filtering import Filter
from psrviz.systems.pomdp import notes_on_skipped
from psrviz.systems.psr import Psr
from psrviz.systems.system import System

OWN_ESTIMATE = (
    "With no true model, a return is only as right as the PSR, and a planner seeks out whatever "
    "its model gets wrong in its favour. Run the agent in the real environment to be sure."
)


@dataclass(frozen=True)
class Plan:
    """The policies that `plan` found, and what they earn.

    Attributes
    ----------
    discount : float
        The discount that was used.
    returns : dict of str to float
        Each policy's expected discounted return from the start. The key says what the policy was
        planned on: `belief`, `psr` (the discovered PSR), `reward_psr` (the reward-predictive PSR)
        or `given` (the PSR that you gave). The key `random` is for random actions. A PSR that is
        too large is left out.
    standard_errors : dict of str to float
        The standard error of each return, or 0 where the return is exact.
    upper_bound : float or None
        An upper bound on any policy's return on the true model. None if there is no true model.
    reward_is_linear : bool or None
        Whether the PSR's state determines the expected reward. None if there is no PSR.
    own_estimate : bool
        True if there was no true model, so that the returns are only what the PSR expects.
    notes : tuple of str
        What to know before trusting the returns, such as a wide gap to the upper bound.

    Examples
    --------
    >>> import psrviz
    >>> planned = psrviz.plan("tiger")
    >>> round(planned.returns["belief"], 3), round(planned.upper_bound, 3)
    (1.933, 1.933)
    """

    system: System
    world: Model
    """The system with its rewards."""
    discount: float
    seed: int
    psr: Psr | None
    """The discovered PSR, or None if there is none. With no true model, it is the given PSR."""
    judged: Mapping[str, Return]
    """Each policy's measured return with its standard error, under the keys of `returns`."""
    reward_is_linear: bool | None = None
    witness: RewardWitness | None = None
    reward_psr: RewardPsr | None = None
    policies: Mapping[str, Policy] = field(default_factory=dict)
    upper_bound: float | None = None
    caveat: str = ""
    """Why the discovered PSR is missing or inexact. Empty if there is no such problem."""
    unfinished: str = ""
    """A description of the work in progress. Empty once the plan is finished."""

    def __repr__(self) -> str:
        returns = ", ".join(f"{name} {value:.4g}" for name, value in self.returns.items())
        bound = "" if self.upper_bound is None else f"; upper bound {self.upper_bound:.4g}"
        return "\n".join([f"<Plan on {self.system.name}, returns: {returns}{bound}>", *self.notes])

    @property
    def returns(self) -> dict[str, float]:
        """Each policy's expected discounted return from the start."""
        return {name: each.value for name, each in self.judged.items()}

    @property
    def standard_errors(self) -> dict[str, float]:
        """The standard error of each return, or 0 where the return is exact."""
        return {name: each.standard_error for name, each in self.judged.items()}

    @property
    def own_estimate(self) -> bool:
        """Whether the returns are only the PSR's estimates, because there is no true model."""
        return isinstance(self.system, Psr)

    @property
    def notes(self) -> tuple[str, ...]:
        """The warnings to read before trusting the returns."""
        given = self.policies.get("given")
        agent_alphabet = given.model.alphabet if given else self.system.alphabet
        sees_rewards = observes_rewards(agent_alphabet, self.system.alphabet)
        is_fully_observed = isinstance(self.world, BeliefModel) and self.world.is_fully_observed
        advantage = (
            "Your PSR also sees each reward and the other agents do not, so it can earn more than "
            "they do, and more than the upper bound."
        )
        notes = (
            *notes_on_skipped(self.system),
            self.caveat,
            OWN_ESTIMATE if self.own_estimate else "",
            *quality_notes(self.judged, self.policies, self.upper_bound, self.reward_is_linear),
            advantage if sees_rewards and not is_fully_observed else "",
            agent_alphabet.assumption,
        )
        return tuple(filter(None, notes))

    def agent(self, policy: str | None = None) -> Agent:
        """Return an agent that carries out one of the policies, a step at a time.

        Parameters
        ----------
        policy : str, optional
            A key of `returns`. By default `given` if the plan has that key, and otherwise `belief`.

        Returns
        -------
        Agent
            Call `start(observation=None)` to begin an episode, and `step(observation,
            reward=None)` after each action. Both return the name of the next action.

        Examples
        --------
        >>> import psrviz
        >>> agent = psrviz.plan("tiger").agent("psr")
        >>> agent.start(), agent.step("hear-right"), agent.step("hear-right")
        ('listen', 'listen', 'open-left')
        """
        key = ("given" if "given" in self.policies else "belief") if policy is None else policy
        if key == "random":
            return Agent.at_random(self.system.alphabet.choices, self.seed)
        if not isinstance(key, str) or key not in self.policies:
            is_absent = str(key) in STATES and self.caveat
            hint = self.caveat if is_absent else suggestion(str(key), self.judged)
            raise InputError(f"There is no policy {quoted(str(key))}. {hint}")
        chosen = self.policies[key]
        return Agent.of(chosen, self.system.filter() if key == "belief" else Filter(chosen.model))
