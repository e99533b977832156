"""Finds the slip behind a wrong PSR, by undoing each common slip and checking the PSR again.

A slip is undone in the arrays as the user gave them, and only then are the missing ones filled in.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from psrviz.arrays import Floats
from psrviz.checking import misreadings
from psrviz.checking.accuracy import Accuracy
from psrviz.checking.completion import completed, fitted_initial, fixed_closing, needs_core
from psrviz.checking.finding import Cause, Slip, joined
from psrviz.checking.search import EXACT, Meaning, Reference, StateFault, Weights, search
from psrviz.checking.work import Parameters, StepOrder
from psrviz.discovery.core import Core
from psrviz.discovery.witness import Witness
from psrviz.systems.sequences import Seq, Step

NEAR_MISS, CLEAR_FIX = 2, 1 / 4
"""Multiples of the tolerance. If a PSR's error is below NEAR_MISS times the tolerance, almost any
change could make it pass by luck. A slip is then reported only if undoing it brings the error below
CLEAR_FIX times the tolerance."""

SHOWN_ENTRIES = 6
"""The most entries of a vector that a message prints."""

_EQUATION_SLACK = 10 * EXACT
"""The error allowed when `_reversed_tests` checks whether the user's arrays solve a system of
equations. The tolerance, and the error from any dropped digits, are added to it."""


@dataclass(frozen=True)
class Attempt:
    """A user's arrays, with all that is needed to complete them and to judge them."""

    reference: Reference
    given: Parameters
    tests: tuple[Seq, ...]
    """The user's core tests, if they gave any."""
    core: Callable[[], Core | None]
    """Returns the core of those tests, or None if there are none. It is a function because finding
    core histories may take a long time."""
    order: StepOrder

    @property
    def solved(self) -> tuple[str, ...]:
        """The names of the arrays that the user left out and that are solved for from the core."""
        covered = {key.replace("closing", "predict") for key in self.given.arrays}
        return tuple(k for k in Weights._fields if k not in covered and needs_core(self.given))

    def meaning(self, given: Parameters) -> Meaning:
        """Return the conditions on the state, from the core tests and from `given.closing`."""
        return Meaning(self.tests, given.closing)


def slips_in(
    attempt: Attempt, weights: Weights, accuracy: Accuracy, fault: Witness | StateFault
) -> tuple[tuple[Slip, ...], bool]:
    """Return the slips that explain `fault`, and whether any is a misreading of the model.

    `weights` are the arrays of `attempt`, with the missing ones filled in. A slip in the arrays
    explains the fault if undoing it makes the PSR right. A misreading explains it if the PSR is
    right for the model as it was misread. Reversed tests count as a misreading.
    """
    reference, given = attempt.reference, attempt.given
    if not all(np.isfinite(array).all() for array in (*weights, *given.arrays.values())):
        return (), False
    tolerance = accuracy.tolerance
    wider = replace(accuracy, tolerance=NEAR_MISS * tolerance)
    if tolerance and not search(reference, weights, wider, attempt.meaning(given)):
        accuracy = replace(accuracy, tolerance=CLEAR_FIX * tolerance)

    def is_right(reference: Reference, given: Parameters) -> bool:
        # If the fault was a wrong prediction, it is enough that the predictions become right.
        # The state need not also hold the probabilities of the core tests.
        meaning = attempt.meaning(given) if isinstance(fault, StateFault) else Meaning()
        corrected = completed(reference, given, attempt.core)
        return corrected is not None and search(reference, corrected, accuracy, meaning) is None

    slips: dict[Cause | None, Slip] = {}
    misread = False
    for slip, corrected in _corrections(attempt, weights):
        if slip.cause not in slips and is_right(reference, corrected):
            slips[slip.cause] = slip
    for slip, other in misreadings.misreadings(reference.system):
        if slip.cause not in slips and is_right(Reference(other), given):
            slips[slip.cause], misread = slip, True
    # If the user gave no `update`, a refitted initial vector can too easily make wrong arrays pass.
    # So if a wrong start is the only slip found in that case, keep looking for others.
    if slips and (given.update is not None or slips.keys() != {"wrong-start"}):
        return tuple(slips.values()), misread
    slips_so_far, core = tuple(slips.values()), attempt.core()
    backwards = core and _reversed_tests(core, given, accuracy)
    if backwards and backwards.cause not in slips:
        return (*slips_so_far, backwards), True
    for slip, other in misreadings.with_moves_transposed(reference.system):
        if is_right(Reference(other), given):
            return (*slips_so_far, slip), True
    is_square = core and core.rank == len(core.tests) == len(core.histories)
    if core and is_square and is_right(reference, _undo_transposed_block(core, given)):
        sentence = (
            "Your code solves for m and M with the core block transposed. Its rows should be the "
            "histories, and its columns the tests."
        )
        return (*slips_so_far, Slip(None, sentence)), misread
    return slips_so_far, misread


def swapped_axes(keys: Sequence[str]) -> Slip:
    """The slip of swapping the action and observation axes of the arrays named in `keys`."""
    sentence = f"It is right if the action and observation axes of {joined(keys)} are swapped."
    return Slip("swapped-axes", sentence)


def _corrections(attempt: Attempt, weights: Weights) -> Iterator[tuple[Slip, Parameters]]:
    """Yield each common slip in handling the arrays, with the user's arrays corrected for it."""
    given = attempt.given
    if given.update is not None:
        slip = Slip("transposed-update", "It is right if each M_ao is transposed.")
        yield slip, replace(given, update=given.update.swapaxes(2, 3))
    by_step = {key: x for key, x in given.arrays.items() if key in ("predict", "update")}
    for order in misreadings.swapped_orders(attempt.order) if by_step else ():
        swapped = {k: x.reshape(len(order), -1)[order].reshape(x.shape) for k, x in by_step.items()}
        yield swapped_axes(list(swapped)), given.replacing(swapped)
        for key in swapped if len(swapped) > 1 else ():
            yield swapped_axes([key]), given.replacing({key: swapped[key]})
    if given.initial is not None:
        if given.arrays.keys() == {"initial", "update"}:
            # The user gave no closing vector, so ours was derived from their initial vector, which
            # is the one in doubt. Derive it again.
            closing = fixed_closing(weights.initial, weights.update)
            weights = weights._replace(predict=weights.update @ closing)
        start = fitted_initial(attempt.reference, weights)
        shown = ", ".join(f"{x:.4g}" for x in start[:SHOWN_ENTRIES].round(12) + 0)
        more = ", …" if len(start) > SHOWN_ENTRIES else ""
        slip = Slip("wrong-start", f"It is right if the initial vector is [{shown}{more}].")
        yield slip, replace(given, initial=start, predict=weights.predict)


def _undo_transposed_block(core: Core, given: Parameters) -> Parameters:
    """Correct the user's arrays, assuming that they were solved with the core block transposed."""
    undo = np.linalg.solve(core.block, core.block.T)
    corrected = {
        key: undo @ array if key == "update" else array @ undo.T
        for key, array in given.arrays.items()
        if key != "initial"
    }
    return given.replacing(corrected)


def _reversed_tests(core: Core, given: Parameters, accuracy: Accuracy) -> Slip | None:
    """Return a slip if the user solved for their arrays with a test's steps in the wrong order.

    Two mistakes are tried: putting the new step after each core test instead of before it, and
    reading every test backwards. Returns None if neither matches.
    """
    system = core.system
    largest = max(np.abs(array).max() for array in given.arrays.values())
    rounding = float(accuracy.rounding(largest)) * len(core.tests)
    tolerance = _EQUATION_SLACK + accuracy.tolerance + rounding

    def solves(tests: tuple[Seq, ...], extended: Callable[[Seq, Step], Seq]) -> bool:
        """Whether the arrays fit `tests`, if `extended` is how a step is added to a test."""
        block, steps = core.beliefs @ system.outcomes(tests).T, system.alphabet.steps

        def predicts(weights: Floats, target_tests: Sequence[Seq]) -> bool:
            entries = core.beliefs @ system.outcomes(target_tests).T
            return np.allclose(block @ weights.reshape(len(tests), -1), entries, atol=tolerance)

        initial, predict, update = given.initial, given.predict, given.update
        return (
            (initial is None or np.allclose(initial, system.matrix([()], tests), atol=tolerance))
            and (given.closing is None or predicts(given.closing, [()]))
            and (predict is None or all(predicts(predict[step], [(step,)]) for step in steps))
            and (
                update is None
                or all(predicts(update[s], [extended(q, s) for q in tests]) for s in steps)
            )
        )

    if solves(core.tests, lambda q, step: (step, *q)):
        return None  # the arrays solve the correct equations, so no test was reversed
    appended = (
        "To solve for M_ao, your code puts the step a o after each core test. It should go before."
    )
    for tests, sentence in (
        (core.tests, appended),
        (tuple(q[::-1] for q in core.tests), misreadings.read_backwards("each test")),
    ):
        if solves(tests, lambda q, step: (*q, step)):
            return Slip("reversed-sequence", sentence)
    return None
