"""Checking the arrays of a user's PSR, as they gave them."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from psrviz.checking import noise
from psrviz.checking.accuracy import Accuracy
from psrviz.checking.finding import Finding, gives, joined, spelled
from psrviz.checking.psr_slips import Attempt, slips_in, swapped_axes
from psrviz.checking.search import MOST_FROM_DIGITS, StateFault, Weights, search
from psrviz.discovery.witness import Witness
from psrviz.errors import InputError, told_apart
from psrviz.systems.psr import Psr
from psrviz.systems.sequences import Alphabet, Seq
from psrviz.systems.system import System

RULE_STEPS = 30
"""To see which rules of probability a wrong PSR breaks, it is run along a sequence that it gets
wrong, and then for this many random steps."""

RULE_SLACK, RULE_TOLERANCES = 1e-6, 10
"""A sum that should be 1, or a value that should be in [0, 1], is reported if it is off by more
than RULE_SLACK plus RULE_TOLERANCES times the tolerance. The multiple is needed because the
tolerance is for whole sequences, and a conditional probability is noisier."""


@dataclass(frozen=True)
class PsrCheck:
    """The result of checking a user's PSR."""

    finding: Finding
    weights: Weights
    """The user's arrays, with those that they left out filled in."""
    solved: tuple[str, ...] = ()
    """The names of the arrays that the user left out and that were solved for from their core."""
    misread: bool = False
    """Whether the weights are right for a misreading of the model. If so, the user's core was
    chosen for that misreading too, so no separate slip is reported for the core."""
    state_fault: StateFault | None = None
    """Where the state is wrong, for a PSR that still gives every sequence the right probability."""

    @property
    def history_at_fault(self) -> Seq | None:
        """The history after which the first wrong prediction, or wrong state, can be seen."""
        if self.state_fault:
            return self.state_fault.history
        return self.finding.witness[:-1] if self.finding.witness else None


def check_psr(attempt: Attempt, weights: Weights, accuracy: Accuracy) -> PsrCheck:
    """Search for a fault in the user's PSR and, if there is one, look for slips that explain it.

    `weights` are the arrays of `attempt`, with the missing ones filled in.
    """
    system, given, solved = attempt.reference.system, attempt.given, attempt.solved
    fault = search(attempt.reference, weights, accuracy, attempt.meaning(given))
    if given.swapped:
        return _check_swapped(attempt, weights, accuracy, fault)
    if fault is None:
        return PsrCheck(Finding(True, _what_is_right(attempt)), weights, solved)
    with np.errstate(all="ignore"):
        slips, misread = slips_in(attempt, weights, accuracy, fault)
        if isinstance(fault, StateFault):
            finding = _wrong_state(system.alphabet, fault)
            finding = replace(finding, slips=slips, rules=() if slips else finding.rules)
            return PsrCheck(finding, weights, solved, misread, fault)
        rules = tuple(_broken_rules(system, weights, fault, accuracy, bool(attempt.tests)))
    text = f"Your PSR is wrong: {disagreement(system.alphabet, fault, 'yours')}"
    if solved:
        rules += (f"That is with {joined(solved)} solved for from your core tests.",)
    true, theirs = fault.probabilities
    gross = not abs(true - theirs) <= noise.MOST_TOLERANCE
    return PsrCheck(
        Finding(False, text, slips, rules, fault.sequence, gross), weights, solved, misread
    )


def disagreement(alphabet: Alphabet, witness: Witness, whose: str) -> str:
    """A sentence that gives the witness's true probability and the PSR's. `whose` names the PSR."""
    true, theirs = told_apart(*witness.probabilities)
    return f"P({spelled(alphabet, witness.sequence)}) is {true}, but {gives(whose, theirs)}."


def _what_is_right(attempt: Attempt) -> str:
    """The message for a PSR that passes. It vouches only for the arrays that the user gave."""
    given = attempt.given
    if solved := attempt.solved:
        verb = "is" if len(given.arrays) == 1 else "are"
        return (
            f"Your {joined(list(given.arrays))} {verb} right for your core tests. "
            f"You gave no {joined(solved, 'or')}, so this is not a verdict on a whole PSR."
        )
    if given.predict is None and given.closing is None:
        return (
            "Your initial and update are right: with the closing column that fits them best, they "
            "predict as the system does."
        )
    return "Your PSR is right: it predicts as the system does."


def _wrong_state(alphabet: Alphabet, fault: StateFault) -> Finding:
    """The finding for a PSR whose predictions are right, but whose state or closing is wrong."""
    when = f"after {spelled(alphabet, fault.history)}" if fault.history else "at the start"
    true, theirs = told_apart(fault.true, fault.theirs)
    lead = "Your PSR gives every sequence its probability, but"
    if not fault.test:
        text = (
            f"{lead} its closing column is wrong: {when}, state · closing is {theirs}, not {true}."
        )
        return Finding(False, text)
    text = (
        f"{lead} its state is not the probabilities of your core tests: {when}, "
        f"P({spelled(alphabet, fault.test)}) is {true}, but {gives('your state', theirs)}."
    )
    remark = (
        "Check that core_tests is in the order of the state's entries. If the state is meant to be "
        "in another basis, leave core_tests out."
    )
    return Finding(False, text, rules=(remark,))


def _check_swapped(
    attempt: Attempt, weights: Weights, accuracy: Accuracy, fault: Witness | StateFault | None
) -> PsrCheck:
    """Report on arrays that the user indexed as [observation, action, …].

    In `weights` those two axes have already been exchanged, and `fault` is what `search` found
    wrong with `weights`. If it found nothing, the swapped axes are the only slip, and a witness is
    sought for the arrays as the user gave them. Otherwise the shape is refused with an InputError.
    """
    alphabet, swapped = attempt.reference.system.alphabet, attempt.given.swapped
    names, (actions, observations) = joined(swapped), alphabet.shape
    shape_remark = f"the shape of {names} begins ({observations}, {actions})"
    if fault:
        raise InputError(
            f"Expected ({actions}, {observations}, …), by action and then observation, "
            f"but {shape_remark}."
        )
    overlap, arrays = min(actions, observations), weights._asdict()
    for key in swapped:
        corner = arrays[key][:overlap, :overlap].swapaxes(0, 1)
        arrays[key] = np.zeros_like(arrays[key])
        arrays[key][:overlap, :overlap] = corner
    as_given = Weights(**arrays)
    finding = Finding(False, f"Your PSR is wrong: {shape_remark}.", (swapped_axes(swapped),))
    if isinstance(witness := search(attempt.reference, as_given, accuracy), Witness):
        shown = disagreement(alphabet, witness, "yours")
        rule = f"Read by action and then observation, with 0 where there is no entry, {shown}"
        finding = replace(finding, rules=(rule,), witness=witness.sequence)
    return PsrCheck(finding, as_given, attempt.solved)


def _broken_rules(
    system: System, weights: Weights, witness: Witness, accuracy: Accuracy, has_tests: bool
) -> Iterator[str]:
    """Yield a sentence for the first breach of each rule of probability.

    The PSR is followed along the witness, and then along a random walk. `has_tests` says whether
    the user gave core tests, in which case the state's entries must be probabilities. If a weight
    is infinite or NaN, only that is reported.
    """
    for key, array in weights._asdict().items():
        for place in np.argwhere(~np.isfinite(array))[:1]:
            yield f"{key}{place.tolist()} is {array[*place]}."
            return
    history: Seq = witness.sequence[: None if witness.system > system.floor else -1]
    if system.states_after([history]).any():
        history += system.walk(RULE_STEPS, np.random.default_rng(0), history)
    states = np.array(list(Psr(system.alphabet, (), (), *weights).follow(history)))
    predictions = np.inner(states, weights.predict)
    slack = RULE_SLACK + RULE_TOLERANCES * accuracy.tolerance
    slack += MOST_FROM_DIGITS if accuracy.rounded else 0
    sums = predictions.sum(axis=2)
    for time, a in np.argwhere(np.abs(sums - 1) > slack)[:1]:
        when, total = _after(system.alphabet, history[:time]), told_apart(sums[time, a], 1)[0]
        yield f"{when}, its predictions for {system.actions[a]} sum to {total}, not 1."
    # Without core tests the state may be in any basis, so only predictions must lie in [0, 1].
    what, values = ("its state", states) if has_tests else ("a prediction", predictions)
    for place in np.argwhere(np.abs(values - 0.5) > 0.5 + slack)[:1]:
        when, value = _after(system.alphabet, history[: place[0]]), told_apart(values[*place], 1)[0]
        yield f"{when}, {what} leaves [0, 1], with {value}."


def _after(alphabet: Alphabet, history: Seq) -> str:
    return f"After {spelled(alphabet, history)}" if history else "At the start"
