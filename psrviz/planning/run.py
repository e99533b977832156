"""Planning from start to finish: plan on each kind of state, and judge each policy."""

from collections import deque
from collections.abc import Generator, Iterator
from dataclasses import dataclass, replace

from psrviz.arrays import Floats
from psrviz.discovery.threads import single_threaded_blas
from psrviz.errors import InputError, counted
from psrviz.options import Options, number, random_seed
from psrviz.planning.beliefs import BeliefModel
from psrviz.planning.evaluation import Return, estimates, random_return
from psrviz.planning.model import Model
from psrviz.planning.pairing import Pairing
from psrviz.planning.plan import Plan
from psrviz.planning.policy import Policy
from psrviz.planning.psrs import ExactPsr, complete_psr, model_of, too_large, with_observed_rewards
from psrviz.planning.quality import STATES
from psrviz.planning.reward_psr import reward_predictive
from psrviz.planning.rewards import reward_is_linear, reward_witness, rewards_of
from psrviz.planning.search import improving_policies
from psrviz.systems.catalogue import Domain, load
from psrviz.systems.files import FilePath
from psrviz.systems.pomdp import Pomdp
from psrviz.systems.psr import Psr, load_psr
from psrviz.systems.spans import reachable_basis
from psrviz.systems.system import System

MAX_DISCOUNT = 0.999
"""The largest discount allowed, since the planner's time grows as 1 / (1 − discount)."""

Snapshots = Generator[Plan, None, Plan]
"""A stage of planning. It yields the unfinished plan after each piece of work, and returns the plan
with the stage's results added."""


@dataclass(frozen=True)
class PlanOptions(Options):
    """The options of `plan`: the discount and the random seed."""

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


def plan(
    system: Domain,
    psr: Psr | FilePath | None = None,
    *,
    discount: float | None = PlanOptions.discount,
    seed: int = PlanOptions.seed,
) -> Plan:
    """Plan by point-based value iteration, and judge each policy on the true model.

    Nothing is earned after an episode ends. The first observation of an episode does not count as a
    step for discounting, so a return is what the real environment would pay from `reset` on.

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
    """Yield the unfinished plan after each round of work, and finally the finished plan.

    `given` is a PSR to plan on as well, like the argument `psr` of `plan`.
    """
    with single_threaded_blas():
        world, discount = true_model(system), discount_of(system, options)
        judged = {"random": random_return(world, discount)}
        run = Plan(system, world, discount, options.seed, None, judged)
        if isinstance(system, Psr):
            if given:
                raise InputError("A PSR is judged on a domain, not on another PSR.")
            run = replace(run, psr=system, reward_is_linear=True)
            run = yield from _planned_and_judged(run, "given", world)
        else:
            assert isinstance(world, BeliefModel)
            # A PSR that does not fit the domain is refused before any time is spent.
            given_model = model_of(given, system, world) if given else None
            yield replace(run, unfinished="Planning on the belief")
            run = yield from _planned_and_judged(run, "belief", world)
            run = yield from _with_exact_psrs(run, world)
            if given_model:
                run = yield from _planned_and_judged(run, "given", given_model)
    yield run


def given_snapshots(run: Plan, given: Psr) -> Iterator[Plan]:
    """Add a policy for the PSR `given` to a finished plan, yielding as `plan_snapshots` does."""
    assert isinstance(run.world, BeliefModel)
    with single_threaded_blas():
        run = yield from _planned_and_judged(run, "given", model_of(given, run.system, run.world))
    yield run


def true_model(system: System) -> Model:
    """Return the system with its rewards as a model, or raise InputError if it has no rewards."""
    if isinstance(system, Psr):
        return with_observed_rewards(system)
    if (rewards := rewards_of(system)) is None:
        raise InputError(
            f"{system.name} has no rewards, so there is nothing to plan for. Give it lines such "
            "as 'R: ACTION : STATE : * : * 1', or try tiger or load-unload."
        )
    assert isinstance(system, Pomdp)
    return BeliefModel.of(system, rewards)


def discount_of(system: System, options: PlanOptions) -> float:
    """Return the discount in `options`, or else the system's, after checking its range."""
    system_discount = system.discount if isinstance(system, Pomdp) else None
    if (discount := system_discount if options.discount is None else options.discount) is None:
        raise InputError(f"{system.name} has no discount. Give one below 1, such as 0.95.")
    if not 0 <= discount <= MAX_DISCOUNT:
        raise InputError(
            f"The discount of {system.name} is {discount:g}, and planning needs one from 0 to "
            f"{MAX_DISCOUNT}. Give a discount, such as 0.95."
        )
    return discount


def why_no_psr(system: System) -> str:
    """Return a note that the system's PSR may be too large to plan on, or "" if it is not."""
    reason = too_large(system, system.size)
    return reason and (
        f"Only the belief is planned on. A PSR of {system.name} may be too large: {reason}."
    )


def _with_exact_psrs(run: Plan, world: BeliefModel) -> Snapshots:
    """Find the system's PSR, judge whether it determines the rewards, and plan on it."""
    system = run.system
    if reason := why_no_psr(system):
        return replace(run, caveat=reason)
    yield replace(run, unfinished="Discovering the PSR")
    reachable = reachable_basis(system)
    psr, fault = complete_psr(system, reachable)
    if not psr:
        return replace(run, caveat=f"Only the belief is planned on, as there is no PSR. {fault}")
    linear = reward_is_linear(system, psr, world.rewards)
    caveat = fault and f"The discovered PSR is not exact. {fault}"
    run = replace(run, psr=psr, reward_is_linear=linear, caveat=caveat)
    model = model_of(psr, system, world, reachable)
    exact = ExactPsr(model, system.outcomes(psr.tests).T, reachable)
    if not linear:
        extended = reward_predictive(system, world, psr, reachable)
        run = replace(run, witness=reward_witness(system, psr, world.rewards), reward_psr=extended)
    belief_policy = run.policies["belief"]
    if fault:
        run = yield from _planned_and_judged(run, "psr", model)
    elif linear:
        run = yield from _judged(run, "psr", exact.translated(belief_policy), belief_policy.vectors)
    else:
        policy = yield from _planned(run, "psr", exact.as_beliefs(world))
        run = yield from _judged(run, "psr", exact.translated(policy))
    if linear:  # The PSR is then its own reward-predictive PSR, so reuse the results for "psr".
        return _with_result(run, "reward_psr", run.policies["psr"], run.judged["psr"])
    policy = ExactPsr(extended.model, extended.outcomes, reachable).translated(belief_policy)
    return (yield from _judged(run, "reward_psr", policy, belief_policy.vectors))


def _planned_and_judged(run: Plan, key: str, model: Model) -> Snapshots:
    """Plan on `model`, and add the policy and its measured return to the plan under `key`."""
    policy = yield from _planned(run, key, model)
    if key == "belief":
        run = replace(run, upper_bound=policy.upper_bound)
    return (yield from _judged(run, key, policy))


def _planned(run: Plan, key: str, model: Model) -> Generator[Plan, None, Policy]:
    """Plan on `model`, yielding progress after each round, and return the final policy."""
    for round_number, policy in enumerate(improving_policies(model, run.discount, run.seed), 1):
        progress = f"round {round_number}, with {counted(len(policy.vectors), 'vector')}"
        if policy.upper_bound is not None:
            progress += f", between {policy.expected:.4g} and {policy.upper_bound:.4g}"
        yield replace(run, unfinished=f"Planning on {STATES[key]}: {progress}")
    return policy


def _judged(run: Plan, key: str, policy: Policy, guess: Floats | None = None) -> Snapshots:
    """Add the policy and its measured return to the plan. `guess` is passed on to `estimates`."""
    for judged in estimates(Pairing.of(policy, run.world), run.discount, run.seed, guess):
        about = f"about {judged.value:.3g}"
        yield replace(run, unfinished=f"Judging the policy on {STATES[key]}: {about}")
    return _with_result(run, key, policy, judged)


def _with_result(run: Plan, key: str, policy: Policy, judged: Return) -> Plan:
    returns = {**run.judged, key: judged}
    returns["random"] = returns.pop("random")  # Keep "random" as the last key.
    return replace(run, policies={**run.policies, key: policy}, judged=returns)
