"""Planning from start to finish: plan on each kind of state, and judge each policy."""

from collections import deque
from collections.abc import Generator, Iterator, Mapping
from dataclasses import dataclass, field, replace

from psrviz.arrays import Floats
from psrviz.discovery.analytical import discover
from psrviz.discovery.threads import single_threaded_blas
from psrviz.errors import InputError, counted
from psrviz.options import Options, number, random_seed
from psrviz.planning.evaluation import Return, check_names, estimates, random_return
from psrviz.planning.model import Model
from psrviz.planning.observed import observed_rewards, showing_rewards
from psrviz.planning.reward_psr import RewardPsr, nearest_rewards, reward_predictive
from psrviz.planning.rewards import RewardWitness, reward_is_linear, reward_witness, rewards_of
from psrviz.planning.value_iteration import ROUNDS, Policy, improving_policies
from psrviz.systems.catalogue import Domain, load
from psrviz.systems.files import FilePath
from psrviz.systems.pomdp import Pomdp
from psrviz.systems.psr import Psr, load_psr
from psrviz.systems.sequences import Alphabet
from psrviz.systems.spans import reachable_basis
from psrviz.systems.system import System

MAX_DISCOUNT = 0.999

STATES = {
    "belief": "the belief",
    "psr": "the discovered PSR",
    "reward_psr": "the reward-predictive PSR",
    "given": "the given PSR",
}
"""What a policy can be planned on, by its key in `Plan.returns`."""

RANDOM = "random choice"


@dataclass(frozen=True)
class PlanOptions(Options):
    discount: float | None = number(
        None,
        lambda value: 0 <= value <= MAX_DISCOUNT,
        f"a number from 0 to {MAX_DISCOUNT}, such as 0.95",
        "Discount",
        "What a reward is worth for each step that it is later. By default, the model's own.",
        {None: "Discount: the model's"}
        | {g: f"Discount {g}" for g in (0.5, 0.75, 0.9, 0.95, 0.99)},
    )
    seed: int = random_seed()


@dataclass(frozen=True)
class Plan:
    """The policies that `plan` found, and what they earn.

    Attributes
    ----------
    discount : float
        The one used.
    returns : dict of str to float
        The discounted return from the start of the policy planned on each of `belief`, `psr`,
        `reward_psr` and `given`, and of `random` actions.
    standard_errors : dict of str to float
        Of each return; 0 where it is exact.
    reward_is_linear : bool
        Whether the PSR's state determines the expected reward.
    own_estimate : bool
        True if there was no true model, so that the returns are only what the PSR expects.

    Examples
    --------
    >>> sorted(plan("tiger").returns)
    ['belief', 'psr', 'random', 'reward_psr']
    """

    system: System
    world: Model
    """The system with its rewards."""
    discount: float
    seed: int
    psr: Psr
    """The exact PSR or, with no true model, the given one."""
    judged: Mapping[str, Return]
    reward_is_linear: bool = True
    witness: RewardWitness | None = None
    reward_psr: RewardPsr | None = None
    policies: Mapping[str, Policy] = field(default_factory=dict)
    caveat: str = ""
    """Why the discovered PSR is not exact after all, if it is not."""
    unfinished: str = ""
    """What is still to be done, if anything."""

    def __repr__(self) -> str:
        returns = ", ".join(f"{name} {value:.4g}" for name, value in self.returns.items())
        return f"<Plan on {self.system.name}, returns: {returns}>"

    @property
    def returns(self) -> dict[str, float]:
        return {name: each.value for name, each in self.judged.items()}

    @property
    def standard_errors(self) -> dict[str, float]:
        return {name: each.standard_error for name, each in self.judged.items()}

    @property
    def own_estimate(self) -> bool:
        return isinstance(self.system, Psr)

    @property
    def advantage(self) -> str:
        """Why the given PSR's return is not like for like with the others', if it is not."""
        given = self.policies.get("given")
        if not (given and _observes_rewards(given.model.alphabet, self.world)):
            return ""
        return "Your PSR also sees each reward and the other agents do not, so it can earn more."


def plan(
    system: Domain,
    psr: Psr | FilePath | None = None,
    *,
    discount: float | None = PlanOptions.discount,
    seed: int = PlanOptions.seed,
) -> Plan:
    """Plan by point-based value iteration, and judge each policy on the true model.

    Parameters
    ----------
    system : System, name or path
        A model with rewards. Or a PSR fitted to a log with a reward column: there is then no true
        model, and the return is the PSR's own estimate.
    psr : Psr or path, optional
        A learned or saved PSR to plan on as well, under the key `given`.
    discount : float, optional
        From 0 to 0.999. By default, the model's own.
    seed : int
        Fixes the points that are backed up, and the sampling of returns.

    Returns
    -------
    Plan

    Examples
    --------
    >>> planned = plan("load-unload")
    >>> planned.reward_is_linear, round(planned.returns["reward_psr"], 2)
    (False, 4.56)
    """
    options = PlanOptions(discount, seed)
    given = psr if psr is None or isinstance(psr, Psr) else load_psr(psr)
    return deque(plan_snapshots(load(system), options, given), maxlen=1).pop()


def plan_snapshots(
    system: System, options: PlanOptions, given: Psr | None = None
) -> Iterator[Plan]:
    """The plan so far after each round of work and, last of all, finished."""
    with single_threaded_blas():
        run, models = _plan_and_models(system, options, given)
        yield replace(run, unfinished="Judged the rewards")
        for name, model in models.items():
            run = yield from _with_policy(run, name, model)
    yield run


def given_snapshots(run: Plan, given: Psr) -> Iterator[Plan]:
    """As `plan_snapshots`, for one more PSR of a finished plan's system."""
    with single_threaded_blas():
        model = model_of(given, run.system, run.world, reachable_basis(run.system))
        run = yield from _with_policy(run, "given", model)
    yield run


def model_of(psr: Psr, system: System, world: Model, reachable: Floats) -> Model:
    """A PSR of `system` with rewards: those that it observes, or else the nearest linear ones."""
    if _observes_rewards(psr.alphabet, world):
        check_names(psr.alphabet, showing_rewards(world, psr.alphabet).alphabet)
        return true_model(psr)
    check_names(psr.alphabet, system.alphabet)
    outcomes = system.outcomes(map(system.alphabet.parse, psr.core_tests)).T
    actions = list(map(system.actions.index, psr.actions))
    return Model.of(psr, nearest_rewards(reachable, outcomes, world.rewards[actions]))


def true_model(system: System) -> Model:
    """The system with its rewards, or an InputError that says how to give it some."""
    if isinstance(system, Psr):
        if (observed := observed_rewards(system.alphabet)) is None:
            raise InputError(
                "This PSR knows no rewards. Give a domain that has them as well, or fit it to a "
                "log with a reward column."
            )
        return Model.of(system, observed @ system.one_step)
    if (rewards := rewards_of(system)) is None:
        raise InputError(
            f"{system.name} has no rewards, so there is nothing to plan for. Give it lines such "
            "as 'R: ACTION : STATE : * : * 1', or try tiger or load-unload."
        )
    return Model.of(system, rewards)


def discount_of(system: System, options: PlanOptions) -> float:
    own = system.discount if isinstance(system, Pomdp) else None
    if (discount := own if options.discount is None else options.discount) is None:
        raise InputError(f"{system.name} has no discount. Give one below 1, such as 0.95.")
    if not 0 <= discount <= MAX_DISCOUNT:
        raise InputError(
            f"The discount of {system.name} is {discount:g}, and planning needs one from 0 to "
            f"{MAX_DISCOUNT}. Give a discount, such as 0.95."
        )
    return discount


def _plan_and_models(
    system: System, options: PlanOptions, given: Psr | None
) -> tuple[Plan, dict[str, Model]]:
    """The plan with its verdict on rewards, and the models to plan on."""
    world, discount = true_model(system), discount_of(system, options)
    judged = {"random": random_return(world, discount)}
    if isinstance(system, Psr):
        if given:
            raise InputError("A PSR is judged on a domain, not on another PSR.")
        return Plan(system, world, discount, options.seed, system, judged), {"given": world}
    reachable = reachable_basis(system)
    extra = {"given": model_of(given, system, world, reachable)} if given else {}
    found = discover(system, repair=True)
    if not (psr := found.psr):
        raise InputError(f"There is no PSR of {system.name} to plan on. {found.verdict}")
    caveat = "" if found.complete else f"The discovered PSR is not exact. {found.verdict}"
    run = Plan(system, world, discount, options.seed, psr, judged, caveat=caveat)
    exact = extended = model_of(psr, system, world, reachable)
    if not reward_is_linear(system, psr, world.rewards):
        reward_psr = reward_predictive(system, world, psr, reachable)
        witness, extended = reward_witness(system, psr, world.rewards), reward_psr.model
        run = replace(run, reward_is_linear=False, witness=witness, reward_psr=reward_psr)
    return run, {"belief": world, "psr": exact, "reward_psr": extended} | extra


def world_for(model: Model, world: Model) -> Model:
    """The true model, showing its rewards if `model` expects to see them."""
    observes = _observes_rewards(model.alphabet, world)
    return showing_rewards(world, model.alphabet) if observes else world


def _observes_rewards(own: Alphabet, world: Model) -> bool:
    return own != world.alphabet and observed_rewards(own) is not None


def _with_policy(run: Plan, name: str, model: Model) -> Generator[Plan, None, Plan]:
    """Plan on one model and judge the policy, unless that model already has one."""
    if twin := next((key for key, each in run.policies.items() if each.model is model), None):
        policy, judged = run.policies[twin], run.judged[twin]
    else:
        for done, policy in enumerate(improving_policies(model, run.discount, run.seed), 1):
            reached = f"round {done} of {ROUNDS}, with {counted(len(policy.vectors), 'vector')}"
            yield replace(run, unfinished=f"Planning on {STATES[name]}: {reached}")
        for judged in estimates(world_for(model, run.world), policy, run.discount, run.seed):
            about = f"about {judged.value:.3g}"
            yield replace(run, unfinished=f"Judging the policy on {STATES[name]}: {about}")
    returns = {**run.judged, name: judged}
    returns["random"] = returns.pop("random")  # it stays last
    return replace(run, policies={**run.policies, name: policy}, judged=returns)
