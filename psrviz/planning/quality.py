"""Notes on how good a plan's policies are, and on whether the planner or a PSR is at fault."""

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
"""Maps a key of `Plan.returns` to the words for the kind of state that its policy is planned on."""

RANDOM = "random choice"
"""The words shown for the key "random", which is not in STATES."""

WIDE = 0.01
"""The shortfall above which a warning is given, as a fraction of what the belief's policy earns.
The belief's policy is compared with the upper bound, and each PSR's policy with the belief's."""

SURE = 3
"""A difference between sampled returns is real if it is more than this many standard errors."""

ROUNDING = 1e-9
"""Exact returns that differ by less than this share of their size are equal."""

_OVERESTIMATE_SHARE = 0.5
"""When a PSR with no upper bound gives a policy that earns less than the belief's, the PSR is
blamed if it overestimates that policy's return by at least this fraction of the shortfall."""


def gap(belief: Return, upper_bound: float) -> float:
    """Return the relative gap between the return of the belief's policy and the upper bound.

    The gap is a fraction of whichever of the two has the larger magnitude.
    """
    size = max(abs(upper_bound), abs(belief.value))
    return max(upper_bound - belief.value, 0) / size if size else 0.0


def quality_notes(
    judged: Mapping[str, Return],
    policies: Mapping[str, Policy],
    upper_bound: float | None,
    reward_is_linear: bool | None,
) -> Iterator[str]:
    """Yield a warning for each policy that earns less than it should.

    The warnings cover a wide gap to the upper bound, a policy that is worse than random actions,
    and a PSR's policy that is worse than the belief's policy. `judged` holds the measured returns,
    and it and `policies` have the keys of `Plan.returns`.
    """
    belief = judged.get("belief")
    # A return near 0 can carry rounding errors from the larger values used to compute it, so the
    # tolerance for rounding is scaled by the largest return that any policy predicts.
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
    """Whether a PSR's policy earns less than the belief's by more than the planner can explain.

    `earned` and `belief` are the measured returns of the two policies. If the PSR's model has an
    upper bound, the planner's error is at most the gap between that bound and the predicted return.
    Without a bound, the PSR is at fault only if it overestimates its policy's return by at least
    _OVERESTIMATE_SHARE of the loss, which is the shortfall from the belief's policy.
    """
    loss = _loss(earned, belief)
    if policy.upper_bound is not None:
        return loss > max(policy.upper_bound - policy.expected, 0)
    return loss > 0 and policy.expected - earned.value >= _OVERESTIMATE_SHARE * loss


def _blame(key: str, policy: Policy, earned: Return, belief: Return, linear: bool | None) -> str:
    """Return the note that says why a PSR's policy earns less than the belief's policy."""
    psr_text, belief_text = told_apart(earned.value, belief.value)
    facts = (
        f"The policy planned on {STATES[key]} earns {psr_text}, "
        f"and the belief's earns {belief_text}."
    )
    if not is_psr_at_fault(policy, earned, belief):
        return f"{facts} The planner's own error may explain that, so the PSR need not be at fault."
    if key == "psr" and linear is False:
        return f"{facts} The planner cannot explain that: the PSR misjudges the rewards."
    return f"{facts} The PSR is at fault: it promises {policy.expected:.4g} for that policy."


def _loss(earned: Return, other: Return) -> float:
    """Return how far `earned` is below `other`, less a margin for sampling and rounding errors."""
    noise = SURE * hypot(earned.standard_error, other.standard_error)
    return other.value - earned.value - noise - ROUNDING * abs(other.value)
