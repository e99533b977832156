"""Checking a user's PSR, as they gave it and in whatever basis."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from psrviz.checking import misreadings, noise
from psrviz.checking.accuracy import Accuracy
from psrviz.checking.finding import Cause, Finding, Slip, gives, spelled
from psrviz.checking.fitting import fitted_closing, fitted_initial
from psrviz.checking.search import EXACT, MOST_DROPPED, Reference, Weights, search
from psrviz.checking.work import Parameters
from psrviz.discovery.core import Core
from psrviz.discovery.witness import Witness
from psrviz.errors import InputError, told_apart
from psrviz.systems.psr import Psr
from psrviz.systems.sequences import Alphabet, Seq, Step
from psrviz.systems.system import System

RULE_STEPS = 30
"""How far past the witness the PSR is followed, to see which rules it breaks."""


@dataclass(frozen=True)
class PsrCheck:
    finding: Finding
    weights: Weights
    misread: bool = False
    """Whether the weights are right for another system, so that the core is that system's too."""


def weights_of(psr: Psr) -> Weights:
    parameters = psr.parameters()
    return Weights(*(np.array(parameters[key]) for key in Weights._fields))


def completed(system: System, given: Parameters, core: Callable[[], Core | None]) -> Weights:
    """All three arrays. What is missing follows from the rest, or else from the user's core."""
    initial, predict, update = given.initial, given.predict, given.update
    if predict is None and update is not None and given.closing is not None:
        predict = update @ given.closing
    if predict is None and update is not None and initial is not None:
        predict = update @ fitted_closing(Reference(system), initial, update)
    arrays = initial, predict, update
    if missing := [key for key, x in zip(Weights._fields, arrays, strict=True) if x is None]:
        if (own := core()) is None or own.rank < len(own.tests):
            raise InputError(
                f"The PSR has no {' and no '.join(missing)}. Give initial, predict and update, "
                "or independent core_tests from which the rest can be worked out."
            )
        return Weights(
            *(y if x is None else x for x, y in zip(arrays, weights_of(own.psr()), strict=True))
        )
    return Weights(*map(np.asarray, arrays))


def check_psr(
    system: System,
    weights: Weights,
    given: Parameters,
    accuracy: Accuracy,
    core: Callable[[], Core | None],
    has_tests: bool,
) -> PsrCheck:
    reference = Reference(system)
    witness = search(reference, weights, accuracy)
    if given.swapped:
        return _check_swapped(reference, weights, given.swapped, accuracy, witness)
    if witness is None:
        within = f" to within {accuracy.tolerance:.2g}" if accuracy.tolerance else ""
        within = within or (" to within its rounding" if accuracy.rounded else "")
        text = f"Your PSR is right: it predicts as the system does{within}."
        return PsrCheck(Finding(True, text), weights)
    slips: dict[Cause | None, Slip] = {}
    misread, close = False, accuracy
    # Almost any change could bring a near miss within the tolerance, so it must do better.
    tolerance = accuracy.tolerance
    if tolerance and not search(reference, weights, replace(accuracy, tolerance=2 * tolerance)):
        close = replace(accuracy, tolerance=tolerance / 4)
    with np.errstate(all="ignore"):
        if all(np.isfinite(array).all() for array in weights):
            for slip, mended in _mended(reference, weights):
                if slip.cause not in slips and search(reference, mended, close) is None:
                    slips[slip.cause] = slip
            for slip, other in misreadings.misreadings(system):
                if slip.cause not in slips and search(Reference(other), weights, close) is None:
                    slips[slip.cause], misread = slip, True
            if not slips and (own := core()) and (order := _reversed_tests(own, weights, close)):
                slips[order.cause], misread = order, True
            if not slips and (other_slip := _other_slip(reference, core(), weights, close)):
                slips[None] = other_slip
        rules = tuple(_broken_rules(system, weights, witness, accuracy, has_tests))
    text = f"Your PSR is wrong: {disagreement(system.alphabet, witness, 'yours')}"
    true, theirs = witness.probabilities
    gross = not abs(true - theirs) <= noise.MOST
    finding = Finding(False, text, tuple(slips.values()), rules, witness.sequence, gross)
    return PsrCheck(finding, weights, misread)


def disagreement(alphabet: Alphabet, witness: Witness, whose: str) -> str:
    true, theirs = told_apart(*witness.probabilities)
    return f"P({spelled(alphabet, witness.sequence)}) is {true}, but {gives(whose, theirs)}."


def _check_swapped(
    reference: Reference,
    weights: Weights,
    swapped: tuple[str, ...],
    accuracy: Accuracy,
    fault: Witness | None,
) -> PsrCheck:
    """For arrays whose shape shows that they are [observation, action]. `weights` undo that."""
    alphabet = reference.system.alphabet
    names, (actions, observations) = " and ".join(swapped), alphabet.shape
    found = f"the shape of {names} begins ({observations}, {actions})"
    if fault:
        raise InputError(
            f"Expected ({actions}, {observations}, …), by action and then observation, but {found}."
        )
    both_have, arrays = min(actions, observations), weights._asdict()
    for key in swapped:
        corner = arrays[key][:both_have, :both_have].swapaxes(0, 1)
        arrays[key] = np.zeros_like(arrays[key])
        arrays[key][:both_have, :both_have] = corner
    as_given = Weights(**arrays)
    finding = Finding(False, f"Your PSR is wrong: {found}.", (_swap_slip(names),))
    if witness := search(reference, as_given, accuracy):
        shown = disagreement(alphabet, witness, "yours")
        rule = f"Read by action and then observation, with 0 where there is no entry, {shown}"
        finding = replace(finding, rules=(rule,), witness=witness.sequence)
    return PsrCheck(finding, as_given)


def _swap_slip(names: str) -> Slip:
    return Slip(
        "swapped-axes", f"It is right if the action and observation axes of {names} are swapped."
    )


def _mended(reference: Reference, weights: Weights) -> Iterator[tuple[Slip, Weights]]:
    """The weights with each slip undone."""
    initial, predict, update = weights
    slip = Slip("transposed-update", "It is right if each M_ao is transposed.")
    yield slip, weights._replace(update=update.swapaxes(2, 3))
    for order in misreadings.swapped_orders(*reference.system.alphabet.shape):
        m, M = (x.reshape(len(order), -1)[order].reshape(x.shape) for x in (predict, update))
        yield _swap_slip("predict and update"), Weights(initial, m, M)
        yield _swap_slip("predict"), Weights(initial, m, update)
        yield _swap_slip("update"), Weights(initial, predict, M)
    start = fitted_initial(reference, weights)
    shown = ", ".join(f"{x:.4g}" for x in start[:6].round(12) + 0)
    more = ", …" if len(start) > 6 else ""
    slip = Slip("wrong-start", f"It is right if the initial vector is [{shown}{more}].")
    yield slip, weights._replace(initial=start)


def _other_slip(
    reference: Reference, core: Core | None, weights: Weights, accuracy: Accuracy
) -> Slip | None:
    """A slip that has no name among the causes."""
    for slip, other in misreadings.with_moves_transposed(reference.system):
        if search(Reference(other), weights, accuracy) is None:
            return slip
    if core and core.rank == len(core.tests) == len(core.histories):
        undo = np.linalg.solve(core.block, core.block.T)
        mended = Weights(weights.initial, weights.predict @ undo.T, undo @ weights.update)
        if search(reference, mended, accuracy) is None:
            return Slip(
                None,
                "Your code solves for m and M with the core block transposed. Its rows should be "
                "the histories, and its columns the tests.",
            )
    return None


def _reversed_tests(core: Core, weights: Weights, accuracy: Accuracy) -> Slip | None:
    """Whether ADL gives these weights when the steps of a test are in the wrong order."""
    system = core.system
    rounding = accuracy.rounding(np.abs(weights.update).max()) * len(core.tests)
    tolerance = 10 * EXACT + accuracy.tolerance + float(rounding)

    def solved_for(tests: tuple[Seq, ...], extended: Callable[[Seq, Step], Seq]) -> bool:
        outcomes = system.outcomes(tests)
        block = core.beliefs @ outcomes.T
        for step in system.alphabet.steps:
            wanted = system.outcomes([(step,), *(extended(q, step) for q in tests)])
            theirs = np.column_stack([weights.predict[step], weights.update[step]])
            if not np.allclose(block @ theirs, core.beliefs @ wanted.T, atol=tolerance):
                return False
        return np.allclose(weights.initial, outcomes @ system.start, atol=tolerance)

    if solved_for(core.tests, lambda q, step: (step, *q)):
        return None  # the order is right, and the core is at fault
    appended = (
        "To solve for M_ao, your code puts the step a o after each core test. It should go before."
    )
    for tests, sentence in (
        (core.tests, appended),
        (tuple(q[::-1] for q in core.tests), misreadings.read_backwards("each test")),
    ):
        if solved_for(tests, lambda q, step: (*q, step)):
            return Slip("reversed-sequence", sentence)
    return None


def _broken_rules(
    system: System, weights: Weights, witness: Witness, accuracy: Accuracy, has_tests: bool
) -> Iterator[str]:
    """The first breach of each rule, along the witness and a random walk after it."""
    for key, array in weights._asdict().items():
        for place in np.argwhere(~np.isfinite(array))[:1]:
            yield f"{key}{place.tolist()} is {array[*place]}."
            return
    history: Seq = witness.sequence[: None if witness.system > system.floor else -1]
    if system.states_after([history]).any():
        history += system.walk(RULE_STEPS, np.random.default_rng(0), history)
    psr = Psr(system.alphabet, (), (), *weights)
    states = np.array(list(psr.follow(history)))
    predictions, slack = np.inner(states, weights.predict), 1e-6 + 10 * accuracy.tolerance
    slack += MOST_DROPPED if accuracy.rounded else 0

    def after(time: int) -> str:
        return f"After {spelled(system.alphabet, history[:time])}" if time else "At the start"

    sums = predictions.sum(axis=2)
    for time, a in np.argwhere(np.abs(sums - 1) > slack)[:1]:
        total = told_apart(sums[time, a], 1)[0]
        yield f"{after(time)}, its predictions for {system.actions[a]} sum to {total}, not 1."
    # In another basis a state may be anything, but a prediction may not.
    what, values = ("its state", states) if has_tests else ("a prediction", predictions)
    for place in np.argwhere(np.abs(values - 0.5) > 0.5 + slack)[:1]:
        yield f"{after(place[0])}, {what} leaves [0, 1], with {told_apart(values[*place], 1)[0]}."
