"""Naming the slip behind a wrong PSR: undo each usual one, and see whether the PSR is then right.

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
"""Multiples of the tolerance. Almost any change could bring a near miss within the tolerance by
luck. So if the error is below the first, undoing a slip must bring it below the second."""

SHOWN_ENTRIES = 6
"""The entries of a vector that a message prints."""


@dataclass(frozen=True)
class Attempt:
    """A user's arrays, with all that is needed to complete them and to judge them."""

    reference: Reference
    given: Parameters
    tests: tuple[Seq, ...]
    """The user's core tests, if they gave any."""
    core: Callable[[], Core | None]
    """Those tests with histories. It is a function because finding histories may take long."""
    order: StepOrder

    @property
    def solved(self) -> tuple[str, ...]:
        """The arrays that are solved for from the core, since the user gave nothing for them."""
        covered = {key.replace("closing", "predict") for key in self.given.arrays}
        return tuple(k for k in Weights._fields if k not in covered and needs_core(self.given))

    def meaning(self, given: Parameters) -> Meaning:
        return Meaning(self.tests, given.closing)


def slips_in(
    attempt: Attempt, weights: Weights, accuracy: Accuracy, fault: Witness | StateFault
) -> tuple[tuple[Slip, ...], bool]:
    """The slips that account for a fault, and whether one of them is a misreading of the model."""
    reference, given = attempt.reference, attempt.given
    if not all(np.isfinite(array).all() for array in (*weights, *given.arrays.values())):
        return (), False
    tolerance = accuracy.tolerance
    wider = replace(accuracy, tolerance=NEAR_MISS * tolerance)
    if tolerance and not search(reference, weights, wider, attempt.meaning(given)):
        accuracy = replace(accuracy, tolerance=CLEAR_FIX * tolerance)

    def is_right(reference: Reference, given: Parameters) -> bool:
        # A slip that mends every sequence is worth naming, even if the basis is not the core's.
        meaning = attempt.meaning(given) if isinstance(fault, StateFault) else Meaning()
        mended = completed(reference, given, attempt.core)
        return mended is not None and search(reference, mended, accuracy, meaning) is None

    slips: dict[Cause | None, Slip] = {}
    misread = False
    for slip, mended in _undone(attempt, weights):
        if slip.cause not in slips and is_right(reference, mended):
            slips[slip.cause] = slip
    for slip, other in misreadings.misreadings(reference.system):
        if slip.cause not in slips and is_right(Reference(other), given):
            slips[slip.cause], misread = slip, True
    # Without an update, a wrong start fits too easily to end the search.
    if slips and (given.update is not None or slips.keys() != {"wrong-start"}):
        return tuple(slips.values()), misread
    found, core = tuple(slips.values()), attempt.core()
    backwards = core and _reversed_tests(core, given, accuracy)
    if backwards and backwards.cause not in slips:
        return (*found, backwards), True
    for slip, other in misreadings.with_moves_transposed(reference.system):
        if is_right(Reference(other), given):
            return (*found, slip), misread
    is_square = core and core.rank == len(core.tests) == len(core.histories)
    if core and is_square and is_right(reference, _block_transposed(core, given)):
        sentence = (
            "Your code solves for m and M with the core block transposed. Its rows should be the "
            "histories, and its columns the tests."
        )
        return (*found, Slip(None, sentence)), misread
    return found, misread


def swapped_axes(keys: Sequence[str]) -> Slip:
    sentence = f"It is right if the action and observation axes of {joined(keys)} are swapped."
    return Slip("swapped-axes", sentence)


def _undone(attempt: Attempt, weights: Weights) -> Iterator[tuple[Slip, Parameters]]:
    """Each slip in handling the arrays, with the arrays as they would be without it."""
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
        if given.arrays.keys() == {"initial", "update"}:  # closing was fitted to the wrong start
            closing = fixed_closing(weights.initial, weights.update)
            weights = weights._replace(predict=weights.update @ closing)
        start = fitted_initial(attempt.reference, weights)
        shown = ", ".join(f"{x:.4g}" for x in start[:SHOWN_ENTRIES].round(12) + 0)
        more = ", …" if len(start) > SHOWN_ENTRIES else ""
        slip = Slip("wrong-start", f"It is right if the initial vector is [{shown}{more}].")
        yield slip, replace(given, initial=start, predict=weights.predict)


def _block_transposed(core: Core, given: Parameters) -> Parameters:
    """The arrays as they would be if solved against the core block, and not its transpose."""
    undo = np.linalg.solve(core.block, core.block.T)
    mended = {
        key: undo @ array if key == "update" else array @ undo.T
        for key, array in given.arrays.items()
        if key != "initial"
    }
    return given.replacing(mended)


def _reversed_tests(core: Core, given: Parameters, accuracy: Accuracy) -> Slip | None:
    """Whether the arrays solve ADL's equations with the steps of a test in the wrong order."""
    system = core.system
    largest = max(np.abs(array).max() for array in given.arrays.values())
    rounding = float(accuracy.rounding(largest)) * len(core.tests)
    tolerance = 10 * EXACT + accuracy.tolerance + rounding

    def solves(tests: tuple[Seq, ...], extended: Callable[[Seq, Step], Seq]) -> bool:
        block, steps = core.beliefs @ system.outcomes(tests).T, system.alphabet.steps

        def predicts(weights: Floats, wanted: Sequence[Seq]) -> bool:
            entries = core.beliefs @ system.outcomes(wanted).T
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
        return None  # the order is right, and the core is at fault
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
