"""How good a plan's policies are, in words, and whether the planner or a PSR is at fault."""

from collections.abc import Iterator, Mapping
from math import hypot

from psrviz.errors import told_apart
from psrviz.planning.evaluation import Return
from psrviz.planning.policy import Policy

STATES = {
    "belief": "the belief",
    "psr": "the discovered PSR",
    "reward_psr": "the reward-predictive PSR",
    "given": "the given PSR",
}
"""What a policy can be planned on, by its key in `Plan.returns`."""

RANDOM = "random choice"

WIDE = 0.01
"""A gap or a difference is worth a note if it is more than this share of the return."""

SURE = 3
"""A difference between sampled returns is real if it is more than this many standard errors."""

ROUNDING = 1e-9
"""Exact returns that differ by less than this share of their size are equal."""


def gap(belief: Return, upper_bound: float) -> float:
    """How far the belief's policy may be from the best, as a share of the larger of the two."""
    size = max(abs(upper_bound), abs(belief.value))
    return max(upper_bound - belief.value, 0) / size if size else 0.0


def quality_notes(
    judged: Mapping[str, Return],
    policies: Mapping[str, Policy],
    upper_bound: float | None,
    reward_is_linear: bool | None,
) -> Iterator[str]:
    belief = judged.get("belief")
    # A return of 0 may hold the rounding of the values that it was worked out from.
    rounding = max((ROUNDING * abs(each.expected) for each in policies.values()), default=0)

    def is_wide(difference: float, base: Return) -> bool:
        return difference > max(WIDE * abs(base.value), rounding)

    if belief and upper_bound is not None and is_wide(upper_bound - belief.value, belief):
        earned, bound = told_apart(belief.value, upper_bound)
        yield (
            f"The gap is wide: the belief's policy earns {earned}, and the upper bound is {bound}. "
            "The best return lies between them, so a better policy may exist."
        )
    for key, policy in policies.items():
        if _loss(judged[key], judged["random"]) > rounding:
            yield f"The policy planned on {STATES[key]} is worse than random actions."
        if belief and is_wide(_loss(judged[key], belief), belief):
            yield _blame(key, policy, judged[key], belief, reward_is_linear)


def is_psr_at_fault(policy: Policy, earned: Return, belief: Return) -> bool:
    """Whether a PSR's policy earns less than the belief's by more than its planner can explain.

    With a bound in the PSR's own model, the planner's error is at most its gap there. Without one,
    the PSR is at fault only for what it promises and does not deliver.
    """
    loss = _loss(earned, belief)
    if policy.upper_bound is not None:
        return loss > max(policy.upper_bound - policy.expected, 0)
    return loss > 0 and policy.expected - earned.value >= loss / 2


def _blame(key: str, policy: Policy, earned: Return, belief: Return, linear: bool | None) -> str:
    own, other = told_apart(earned.value, belief.value)
    facts = f"The policy planned on {STATES[key]} earns {own}, and the belief's earns {other}."
    if not is_psr_at_fault(policy, earned, belief):
        return f"{facts} The planner's own error may explain that, so the PSR need not be at fault."
    if key == "psr" and linear is False:
        return f"{facts} The planner cannot explain that: the PSR misjudges the rewards."
    return f"{facts} The PSR is at fault: it promises {policy.expected:.4g} for that policy."


def _loss(earned: Return, other: Return) -> float:
    """By how much the one return is surely below the other."""
    noise = SURE * hypot(earned.standard_error, other.standard_error)
    return other.value - earned.value - noise - ROUNDING * abs(other.value)
