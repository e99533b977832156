"""A plan and its policies as JSON."""

from psrviz.planning.plan import Plan
from psrviz.planning.reward_psr import Entry
from psrviz.systems.psr import Psr, episode_fields, saved_version, to_json

FORMAT = "psrviz-policy"
"""The `format` field of a saved policy. Its version numbers are the same as a saved PSR's."""


def plan_json(run: Plan) -> bytes:
    """Return the plan's returns, notes and verdict on rewards as JSON."""
    alphabet, witness = run.system.alphabet, run.witness
    keys = "discount", "reward_is_linear", "returns", "standard_errors", "own_estimate"
    details = {
        "upper_bound": run.upper_bound,
        "notes": run.notes,
        "witness": witness
        and {
            "history": alphabet.pairs(witness.history),
            "others": list(map(alphabet.pairs, witness.others)),
            "weights": list(witness.others.values()),
            "action": alphabet.actions[witness.action],
            "reward": witness.reward,
            "combined": witness.combined,
        },
        "added": [
            {
                "test": alphabet.pairs(entry.test),
                "action": None if entry.action is None else alphabet.actions[entry.action],
            }
            for entry in (run.reward_psr.added if run.reward_psr else ())
        ],
    }
    return to_json({key: getattr(run, key) for key in keys} | details)


def entries_of(run: Plan, name: str, psr: Psr) -> tuple[Entry, ...]:
    """Describe each entry of the state that the policy `run.policies[name]` acts on.

    The entries are the core tests of `psr`, plus any that the reward-predictive PSR adds if `name`
    is "reward_psr".
    """
    extended = run.reward_psr if name == "reward_psr" else None
    return extended.entries if extended else tuple(map(Entry, psr.tests))


def policy_json(run: Plan, name: str, psr: Psr) -> bytes:
    """Return the policy `run.policies[name]` and its model as JSON.

    `psr` supplies the names of the state's entries, as in `entries_of`.
    """
    policy = run.policies[name]
    model = policy.model
    return to_json(
        {
            "format": FORMAT,
            "version": saved_version(model.alphabet),
            "actions": model.alphabet.actions,
            "observations": model.alphabet.observations,
            **episode_fields(model.alphabet),
            "entries": [entry.spell(psr.alphabet) for entry in entries_of(run, name, psr)],
            "initial": model.start,
            "predict": model.one_step,
            "update": model.operators,
            "rewards": model.rewards,
            "discount": run.discount,
            "vectors": policy.without_ties(),
            "vector_actions": policy.actions,
        }
    )
