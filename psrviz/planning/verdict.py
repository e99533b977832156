"""Sentences that say whether a PSR's state determines the expected reward."""

from psrviz.discovery.analytical import Discovery
from psrviz.errors import counted, told_apart
from psrviz.planning.reward_psr import RewardPsr
from psrviz.planning.rewards import RewardWitness, reward_is_linear, rewards_of
from psrviz.systems.sequences import Alphabet, Seq

MOST_TERMS = 6
"""A sentence names at most this many histories or entries, and counts the rest."""


def reward_line(run: Discovery) -> str:
    """Return the sentence about rewards for a discovery's verdict.

    The result is "" unless the discovered PSR is complete and the system has rewards.
    """
    if not (run.complete and run.psr) or (rewards := rewards_of(run.system)) is None:
        return ""
    return linearity(reward_is_linear(run.system, run.psr, rewards))


def linearity(linear: bool) -> str:
    """Return a sentence that says whether the expected reward is linear in the PSR's state."""
    if linear:
        return "The PSR's state also determines the expected reward."
    return "The expected reward is no linear function of the PSR's state, so plans on it may fail."


def witness_in_words(witness: RewardWitness, alphabet: Alphabet) -> str:
    """Explain how the witness shows that the reward is not linear in the PSR's state."""

    def after(history: Seq) -> str:
        return f"after [{alphabet.spell(history)}]" if history else "at the start"

    action = alphabet.actions[witness.action]
    reward, combined = told_apart(witness.reward, witness.combined)
    if witness.is_pair:
        (other,) = witness.others
        return (
            f"Every prediction is the same {after(other)} and {after(witness.history)}, yet the "
            f"expected reward of {action} is {combined} in one case and {reward} in the other."
        )
    terms = [f"{weight:.4g} x those {after(h)}" for h, weight in witness.others.items()]
    if len(terms) > MOST_TERMS:
        terms[MOST_TERMS:] = [counted(len(terms) - MOST_TERMS, "more term")]
    return (
        f"The predictions {after(witness.history)} are {' + '.join(terms).replace('+ -', '- ')}. "
        f"The same sum of the expected rewards of {action} is {combined}, but the truth is "
        f"{reward}."
    )


def additions_in_words(reward_psr: RewardPsr) -> str:
    """Return a sentence that lists the entries that the reward-predictive PSR adds to the state."""
    added, alphabet = reward_psr.added, reward_psr.model.alphabet
    names = [entry.spell(alphabet) for entry in added[:MOST_TERMS]]
    more = f"; and {len(added) - MOST_TERMS} more" if len(added) > MOST_TERMS else ""
    return (
        f"The reward-predictive PSR adds {counted(len(added), 'number')} to the "
        f"{counted(len(reward_psr.entries) - len(added), 'prediction')}: {'; '.join(names)}{more}."
    )
