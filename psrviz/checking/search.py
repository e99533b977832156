"""The witness search, for parameters in any basis and of any accuracy.

The error of a prediction is linear in the pair (system's state, PSR's state). So the search goes
breadth first, and does not extend a history whose pair is a combination of earlier pairs, as in
Tzeng (1992), "A polynomial-time algorithm for the equivalence of probabilistic automata".
Noise in the parameters would soon make every pair such a combination, though with huge
coefficients, and hide any later fault. So only combinations with small coefficients count.
"""

from collections import deque
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from psrviz.arrays import Floats
from psrviz.checking.accuracy import Accuracy
from psrviz.discovery.witness import Witness
from psrviz.systems.pomdp import Pomdp
from psrviz.systems.sequences import Seq
from psrviz.systems.system import System

EXACT = 1e-7
"""A probability. Exact work may miss a prediction by this much, plus its amplified rounding."""

ROUNDINGS_PER_WEIGHT = 300
"""The relative error allowed in a weight, in units of the floats' precision. Solving against a
core block of moderate condition loses about this much."""

FEWEST_ROUNDINGS, ROUNDING_CAP = 10, 1e-9
"""In single precision that allowance would hide real faults. So it is capped at this relative
error, but is never less than FEWEST_ROUNDINGS units."""

MOST_FROM_ROUNDING = 1e-5
"""A probability. Rounding excuses no larger error in a sequence, however large the weights are."""

DIGIT_ERRORS = 5
"""The error allowed in a weight that was printed with few digits, in halves of its last digit."""

MOST_FROM_DIGITS = 3e-3
"""A probability. Dropped digits excuse no larger error in a sequence."""

ERROR_DRAWS = 8
"""The random perturbations that estimate how far dropped digits have moved a state. A single one
too often comes out small by chance."""

LOST = 0.01
"""A share of the state's size. If rounding may have moved the state this far, its later
predictions prove nothing, so its history is not extended."""

MAX_COEFFICIENT = 300
"""A pair is extended if writing it in terms of the earlier ones needs larger coefficients."""

NEGLIGIBLE = 1e-12
"""A vector's part outside the span is taken for rounding if it is shorter than this."""

TIE = 1e-6
"""Scores within this share of the best are equal, and the first wins on every machine."""


class Weights(NamedTuple):
    initial: Floats
    """[k]: p."""
    predict: Floats
    """[a, o, k]: P(o | h, a) = p(h) · predict[a, o]."""
    update: Floats
    """[a, o, k, k]: p(h a o) = p(h) @ update[a, o] / P(o | h, a)."""


class Meaning(NamedTuple):
    """What the user says of the state itself, which right predictions do not guarantee."""

    tests: tuple[Seq, ...] = ()
    """If there are any, entry j of the state is P(tests[j] | h)."""
    closing: Floats | None = None
    """The user's closing vector, if they gave one. Its product with a state must be 1."""


class StateFault(NamedTuple):
    """A history after which the state does not have its `Meaning`."""

    history: Seq
    test: Seq
    """The core test whose entry is wrong, or the empty test if it is the closing column."""
    true: float
    theirs: float


class ApproximateBasis:
    """A vector is added when writing it in terms of the others would need large coefficients."""

    def __init__(self, size: int) -> None:
        self.whitening = np.eye(size) / (NEGLIGIBLE * MAX_COEFFICIENT)
        """|whitening @ x| is the norm of the smallest coefficients that give x."""

    def add(self, vectors: Floats, limit: float) -> list[int]:
        """Add those that need coefficients past the limit, worst first. Returns their indices."""
        images, kept = vectors @ self.whitening.T, []
        while (lengths := np.sqrt(np.vecdot(images, images))).max() > limit:
            kept.append(i := int(np.argmax(lengths >= lengths.max() * (1 - TIE))))
            direction = images[i] / lengths[i]
            shrink = direction * (1 - 1 / np.hypot(1, lengths[i]))
            self.whitening -= np.outer(shrink, direction @ self.whitening)
            images -= np.outer(images @ direction, shrink)
            images[i] = 0
        return sorted(kept)


class Reference:
    """The true system, laid out so that one product applies every step to a state."""

    def __init__(self, system: System) -> None:
        self.system = system
        self.one_step = system.one_step.reshape(-1, system.size)

    @cached_property
    def stacked(self) -> Any:
        """Each G[a, o], transposed, one above the other."""
        system, size = self.system, self.system.size
        if isinstance(system, Pomdp):
            arcs = system.arcs
            steps = arcs.action * len(system.observations) + arcs.observation
            cells = system.weights, (steps * size + arcs.target, arcs.source)
            return sparse.csr_array(cells, shape=(len(self.one_step) * size, size))
        blocks = [system.operators[step].T for step in system.alphabet.steps]
        return sparse.vstack(blocks, "csr") if sparse.issparse(blocks[0]) else np.vstack(blocks)


class _Node(NamedTuple):
    history: Seq
    before: float
    """P(history), leaving out any step that is impossible."""
    state: Floats
    theirs: Floats
    """The user's state in the first row, and random estimates of its error in the others."""


def search(
    reference: Reference, weights: Weights, accuracy: Accuracy, meaning: Meaning | None = None
) -> Witness | StateFault | None:
    """A shortest sequence whose probability is wrong; failing that, the first wrong state."""
    with np.errstate(all="ignore"):
        return _Search(reference, weights, accuracy, meaning or Meaning()).run()


class _Search:
    def __init__(
        self, reference: Reference, weights: Weights, accuracy: Accuracy, meaning: Meaning
    ) -> None:
        self.reference, self.system, self.accuracy = reference, reference.system, accuracy
        self.initial, size = weights.initial, len(weights.initial)
        self.predict = weights.predict.reshape(-1, size).T
        self.update = weights.update.reshape(-1, size, size).transpose(1, 0, 2).reshape(size, -1)
        precision = accuracy.precision
        noise = min(
            ROUNDINGS_PER_WEIGHT * precision, max(FEWEST_ROUNDINGS * precision, ROUNDING_CAP)
        )
        self.excused = (
            MOST_FROM_DIGITS if accuracy.rounded else max(MOST_FROM_ROUNDING, 100 * noise)
        )

        def errors(magnitudes: Floats) -> Floats:
            # A test's weights are solved for together, so each is only as accurate as the largest.
            return noise * magnitudes.max(axis=0) + DIGIT_ERRORS * accuracy.rounding(magnitudes)

        self.update_errors = errors(np.abs(weights.update).max(axis=(0, 1)))
        self.predict_errors = errors(np.abs(self.predict).max(axis=1))
        draws = ERROR_DRAWS if accuracy.rounded else 1
        self.signs = np.random.default_rng(0).standard_normal((draws, len(self.predict.T), size))
        self.initial_errors = self.signs[:, 0] * errors(np.abs(self.initial))
        self.unit = np.abs(self.initial).max() or 1.0
        self.basis = ApproximateBasis(self.system.size + size)

        # Column j of `readout` takes the user's state to what it says of P(self.tests[j] | h).
        self.tests, self.readout = meaning.tests, np.eye(size, len(meaning.tests))
        if meaning.closing is not None:
            self.tests += ((),)
            self.readout = np.column_stack([self.readout, meaning.closing])
        self.outcomes = self.system.outcomes(self.tests)
        self.readout_errors = errors(np.abs(self.readout).max(axis=1, initial=0))

    def run(self) -> Witness | StateFault | None:
        start, theirs = self.system.start[None], np.array([[self.initial, *self.initial_errors]])
        if witness := self._wrong([()], np.ones(1), start, theirs):
            return witness
        self._kept(np.ones(1), start, theirs)
        queue = deque([_Node((), 1.0, start[0], theirs[0])])
        impossible: Witness | None = None
        state_fault: StateFault | None = None
        while queue:
            node = queue.popleft()
            if impossible and len(node.history) + 2 > len(impossible.sequence):
                break
            # The pairs that are extended span all the others, so only their states need a look.
            state_fault = state_fault or self._wrong_state(node)
            histories = [(*node.history, step) for step in self.system.alphabet.steps]
            before, states, theirs = self._children(node)
            if witness := self._wrong(histories, before, states, theirs):
                # A witness that can happen is easier to follow, so finish this length to find one.
                if witness.system > self.system.floor:
                    return witness
                impossible = impossible or witness
            elif not impossible:
                kept = self._kept(before, states, theirs)
                queue.extend(
                    _Node(histories[i], before[i], states[i], theirs[i].copy()) for i in kept
                )
        return impossible or state_fault

    def _children(self, node: _Node) -> tuple[Floats, Floats, Floats]:
        """The fields of a node for every next step.

        An impossible step is followed too, undivided, since all that comes after it must get 0.
        """
        probabilities = self.reference.one_step @ node.state
        possible = probabilities > self.system.floor
        divisors = np.where(possible, probabilities, 1)[:, None]
        states = (self.reference.stacked @ node.state).reshape(len(probabilities), -1)
        theirs = (node.theirs @ self.update).reshape(len(node.theirs), len(probabilities), -1)
        theirs[1:] += self.signs * (np.abs(node.theirs[0]) @ self.update_errors)
        states *= possible[:, None] / divisors
        return node.before * divisors[:, 0], states, (theirs / divisors).swapaxes(0, 1)

    def _wrong(
        self, histories: list[Seq], before: Floats, states: Floats, theirs: Floats
    ) -> Witness | None:
        """The worst next step after any of these histories, if it is wrong."""
        truth, predicted = states @ self.reference.one_step.T, theirs[:, 0] @ self.predict
        gaps = np.abs(truth - predicted)
        if np.all(gaps <= EXACT):
            return None
        allowed = self._allowed(before, theirs, self.predict, self.predict_errors)
        wrong = (gaps > allowed) | ~np.isfinite(gaps)
        if not wrong.any():
            return None
        possible = wrong & (truth > self.system.floor)
        joint = np.nan_to_num(gaps * before[:, None], nan=np.inf, posinf=1e300)
        scores = np.where(possible if possible.any() else wrong, joint, -1)
        i, j = np.argwhere(scores >= scores.max() * (1 - TIE))[0]
        sequence = (*histories[i], self.system.alphabet.steps[j])
        return Witness(sequence, float(truth[i, j]), float(predicted[i, j]), float(before[i]))

    def _wrong_state(self, node: _Node) -> StateFault | None:
        if not self.tests:
            return None
        truth, claimed = self.outcomes @ node.state, node.theirs[0] @ self.readout
        before, theirs = np.array([node.before]), node.theirs[None]
        gaps = np.nan_to_num(np.abs(truth - claimed), nan=np.inf)
        if gaps.max() <= self._allowed(before, theirs, self.readout, self.readout_errors):
            return None
        j = int(np.argmax(gaps >= gaps.max() * (1 - TIE)))
        return StateFault(node.history, self.tests[j], float(truth[j]), float(claimed[j]))

    def _allowed(self, before: Floats, theirs: Floats, weights: Floats, errors: Floats) -> Floats:
        """[history, 1]: how far `state @ weights` may be from the truth after each history."""
        from_state = np.abs(theirs[:, 1:] @ weights).max(axis=(1, 2))
        rounding = np.fmin(from_state + np.abs(theirs[:, 0]) @ errors, self.excused / before)
        return (EXACT + rounding + self.accuracy.tolerance / before)[:, None]

    def _kept(self, before: Floats, states: Floats, theirs: Floats) -> list[int]:
        """The indices of the pairs that join the basis, and so are extended."""
        pairs = np.hstack([states, theirs[:, 0] / self.unit])
        pairs /= np.maximum(np.abs(pairs).max(axis=1, keepdims=True), 1)
        pairs[np.abs(theirs[:, 1:]).max(axis=(1, 2)) > LOST * self.unit] = 0
        if self.accuracy.tolerance:
            # A tolerance is on whole sequences, so each pair is weighed by its probability. Errors
            # may reach the tolerance, so a coefficient above 1 could carry them past it.
            return self.basis.add(pairs * before[:, None], 1)
        return self.basis.add(pairs, MAX_COEFFICIENT)
