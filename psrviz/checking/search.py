"""Searches for a sequence on which a user's PSR is wrong, in any basis and at any accuracy.

The error of a prediction is linear in the pair (system's state, PSR's state). So the search goes
breadth first, and does not extend a history whose pair is a combination of earlier pairs, as in
Tzeng (1992), "A polynomial-time algorithm for the equivalence of probabilistic automata".

With noisy parameters, the first few pairs would span the whole space, and the search would stop
before it reached a fault in a longer sequence. Writing later pairs in terms of those few takes huge
coefficients, so a history is skipped only if its pair is a combination with small coefficients.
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
"""The error allowed in a predicted probability of exact work, before rounding is allowed for."""

ROUNDINGS_PER_WEIGHT = 300
"""The relative error allowed in a weight, in multiples of the machine epsilon. Solving against a
moderately conditioned core block loses about this much."""

FEWEST_ROUNDINGS, ROUNDING_CAP = 10, 1e-9
"""Limits on the relative error allowed in a weight. In single precision, ROUNDINGS_PER_WEIGHT would
allow enough to hide real faults. So the error allowed is capped at ROUNDING_CAP, or at
FEWEST_ROUNDINGS times the machine epsilon if that is larger."""

MOST_FROM_ROUNDING = 1e-5
"""The largest error in a sequence's probability that is put down to rounding in double precision,
however large the weights are."""

_MOST_WEIGHT_ERRORS = 100
"""For work in less than double precision, rounding may explain more than MOST_FROM_ROUNDING: up to
this multiple of the relative error allowed in a weight."""

DIGIT_ERRORS = 5
"""The error allowed in a weight that was printed with few digits, in multiples of half a unit in
its last place."""

MOST_FROM_DIGITS = 3e-3
"""The largest error in a sequence's probability that is put down to dropped digits."""

ERROR_DRAWS = 8
"""The number of random perturbations used to estimate how far dropped digits have moved a state. A
single perturbation too often comes out small by chance."""

LOST = 0.01
"""A history is not extended once its state's estimated rounding error exceeds this fraction of the
initial state's largest entry, since later predictions would prove nothing."""

MAX_COEFFICIENT = 300
"""A history is extended if writing its pair of states in terms of the earlier pairs needs
coefficients whose norm is above this. This rule is used only if the check's tolerance is 0."""

NEGLIGIBLE = 1e-12
"""A vector's component outside the span is treated as rounding error if it is shorter than this."""

TIE = 1e-6
"""Scores within this fraction of the best count as tied. The first of them is chosen, so that every
machine gives the same result."""


class Weights(NamedTuple):
    """The three arrays of a PSR whose state has k entries."""

    initial: Floats
    """[k]: the state p at the start."""
    predict: Floats
    """[a, o, k]: P(o | h, a) = p(h) · predict[a, o]."""
    update: Floats
    """[a, o, k, k]: p(h a o) = p(h) @ update[a, o] / P(o | h, a)."""


class Meaning(NamedTuple):
    """Conditions on the user's state, which a PSR can break even if it predicts correctly."""

    tests: tuple[Seq, ...] = ()
    """The user's core tests, if they gave any. Entry j of the state must be P(tests[j] | h)."""
    closing: Floats | None = None
    """The user's closing vector, if they gave one. Its product with a state must be 1."""


class StateFault(NamedTuple):
    """A history after which the user's state breaks a condition of its `Meaning`."""

    history: Seq
    test: Seq
    """The core test whose entry is wrong, or () if the fault is that state · closing is not 1."""
    true: float
    """P(test | history) in the true system."""
    theirs: float
    """The value that the user's state gives for it."""


class ApproximateBasis:
    """An approximate basis, which grows as vectors are offered to it.

    A vector is added when writing it in terms of the earlier ones would need large coefficients.
    """

    def __init__(self, size: int) -> None:
        self.whitening = np.eye(size) / (NEGLIGIBLE * MAX_COEFFICIENT)
        """|whitening @ x| is the norm of the smallest coefficients that give x from the vectors
        added so far. Any remainder outside their span counts as a very large coefficient."""

    def add(self, vectors: Floats, limit: float) -> list[int]:
        """Add the rows of `vectors` that need coefficients of norm above `limit`.

        The row that needs the largest is added first, and the rest are then measured again. Returns
        the indices of the added rows, in increasing order.
        """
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
        """[step, state]: the outcome vector of each one-step test."""

    @cached_property
    def stacked(self) -> Any:
        """The transposes of all G[a, o], one above the other, as a dense or sparse matrix."""
        system, size = self.system, self.system.size
        if isinstance(system, Pomdp):
            arcs = system.arcs
            steps = arcs.action * len(system.observations) + arcs.observation
            cells = system.weights, (steps * size + arcs.target, arcs.source)
            return sparse.csr_array(cells, shape=(len(self.one_step) * size, size))
        blocks = [system.operators[step].T for step in system.alphabet.steps]
        return sparse.vstack(blocks, "csr") if sparse.issparse(blocks[0]) else np.vstack(blocks)


class _Node(NamedTuple):
    """A history in the search's queue, with the system's state and the user's after it."""

    history: Seq
    before: float
    """P(history). If the history is impossible, the probability of its longest possible prefix."""
    state: Floats
    """The true system's state."""
    theirs: Floats
    """[1 + draw, k]: the user's state in row 0, and random estimates of its error in the rest."""


def search(
    reference: Reference, weights: Weights, accuracy: Accuracy, meaning: Meaning | None = None
) -> Witness | StateFault | None:
    """Return a shortest sequence to which the PSR gives the wrong probability.

    If there is none, return the first history after which the state breaks `meaning`. If there is
    none of those either, the PSR is right and the result is None.
    """
    with np.errstate(all="ignore"):
        return _Search(reference, weights, accuracy, meaning or Meaning()).run()


class _Search:
    """One breadth-first search over pairs of the system's state and the user's.

    The methods take a batch of histories as three arrays, which stack the fields of `_Node`:
    `history_probs` is [history], `states` is [history, state], and `user_states` is
    [history, 1 + draw, k].
    """

    def __init__(
        self, reference: Reference, weights: Weights, accuracy: Accuracy, meaning: Meaning
    ) -> None:
        self.reference, self.system, self.accuracy = reference, reference.system, accuracy
        self.initial, size = weights.initial, len(weights.initial)
        # `predict` is [k, step] and `update` is [k, step × k], so one product covers every step.
        self.predict = weights.predict.reshape(-1, size).T
        self.update = weights.update.reshape(-1, size, size).transpose(1, 0, 2).reshape(size, -1)
        precision = accuracy.precision
        rtol = min(
            ROUNDINGS_PER_WEIGHT * precision, max(FEWEST_ROUNDINGS * precision, ROUNDING_CAP)
        )
        # The largest error in a sequence's probability that is put down to rounding.
        self.excused = (
            MOST_FROM_DIGITS
            if accuracy.rounded
            else max(MOST_FROM_ROUNDING, _MOST_WEIGHT_ERRORS * rtol)
        )

        def errors(magnitudes: Floats) -> Floats:
            """The error allowed in weights of these magnitudes."""
            # A test's weights are solved for together, so each one's floating-point error is
            # proportional to the largest of them.
            return rtol * magnitudes.max(axis=0) + DIGIT_ERRORS * accuracy.rounding(magnitudes)

        self.update_errors = errors(np.abs(weights.update).max(axis=(0, 1)))
        self.predict_errors = errors(np.abs(self.predict).max(axis=1))
        draws = ERROR_DRAWS if accuracy.rounded else 1
        # [draw, step, k]: standard normal factors that turn error sizes into random perturbations.
        self.signs = np.random.default_rng(0).standard_normal((draws, len(self.predict.T), size))
        self.initial_errors = self.signs[:, 0] * errors(np.abs(self.initial))
        # The scale of the user's states, which is arbitrary because any basis is allowed.
        self.unit = np.abs(self.initial).max() or 1.0
        self.basis = ApproximateBasis(self.system.size + size)

        # Column j of `readout` maps the user's state to its value for P(self.tests[j] | h).
        self.tests, self.readout = meaning.tests, np.eye(size, len(meaning.tests))
        if meaning.closing is not None:
            self.tests += ((),)
            self.readout = np.column_stack([self.readout, meaning.closing])
        self.outcomes = self.system.outcomes(self.tests)
        self.readout_errors = errors(np.abs(self.readout).max(axis=1, initial=0))

    def run(self) -> Witness | StateFault | None:
        """Run the search. The result is as described in `search`."""
        start = self.system.start[None]
        user_states = np.array([[self.initial, *self.initial_errors]])
        if witness := self._worst_wrong_step([()], np.ones(1), start, user_states):
            return witness
        self._add_to_basis(np.ones(1), start, user_states)
        queue = deque([_Node((), 1.0, start[0], user_states[0])])
        impossible_witness: Witness | None = None
        state_fault: StateFault | None = None
        while queue:
            node = queue.popleft()
            if impossible_witness and len(node.history) + 2 > len(impossible_witness.sequence):
                break
            # It is enough to check the `Meaning` after the queued histories, since the pair of
            # states after any other history is a linear combination of their pairs.
            state_fault = state_fault or self._wrong_state(node)
            histories = [(*node.history, step) for step in self.system.alphabet.steps]
            history_probs, states, user_states = self._children(node)
            if witness := self._worst_wrong_step(histories, history_probs, states, user_states):
                # A witness that the system can produce is easier to understand. So if this one is
                # impossible, keep it in reserve and search the other sequences of its length.
                if witness.system > self.system.floor:
                    return witness
                impossible_witness = impossible_witness or witness
            elif not impossible_witness:
                kept = self._add_to_basis(history_probs, states, user_states)
                queue.extend(
                    _Node(histories[i], history_probs[i], states[i], user_states[i].copy())
                    for i in kept
                )
        return impossible_witness or state_fault

    def _children(self, node: _Node) -> tuple[Floats, Floats, Floats]:
        """Return (history_probs, states, user_states) for every one-step extension of `node`.

        Both states are divided by the step's true probability. An impossible step is followed too,
        without that division, since the PSR must give 0 to every sequence that continues it.
        """
        probabilities = self.reference.one_step @ node.state
        possible = probabilities > self.system.floor
        divisors = np.where(possible, probabilities, 1)[:, None]
        states = (self.reference.stacked @ node.state).reshape(len(probabilities), -1)
        user_states = (node.theirs @ self.update).reshape(len(node.theirs), len(probabilities), -1)
        user_states[1:] += self.signs * (np.abs(node.theirs[0]) @ self.update_errors)
        states *= possible[:, None] / divisors
        return node.before * divisors[:, 0], states, (user_states / divisors).swapaxes(0, 1)

    def _worst_wrong_step(
        self, histories: list[Seq], history_probs: Floats, states: Floats, user_states: Floats
    ) -> Witness | None:
        """Return a witness for the worst wrong prediction of a next step, or None if all pass.

        Errors are weighted by the history's probability, and steps that can happen are preferred.
        """
        truth, predicted = states @ self.reference.one_step.T, user_states[:, 0] @ self.predict
        gaps = np.abs(truth - predicted)
        if np.all(gaps <= EXACT):
            return None
        allowed = self._allowed_error(history_probs, user_states, self.predict, self.predict_errors)
        wrong = (gaps > allowed) | ~np.isfinite(gaps)
        if not wrong.any():
            return None
        possible = wrong & (truth > self.system.floor)
        joint = np.nan_to_num(gaps * history_probs[:, None], nan=np.inf, posinf=1e300)
        scores = np.where(possible if possible.any() else wrong, joint, -1)
        i, j = np.argwhere(scores >= scores.max() * (1 - TIE))[0]
        sequence = (*histories[i], self.system.alphabet.steps[j])
        return Witness(
            sequence, float(truth[i, j]), float(predicted[i, j]), float(history_probs[i])
        )

    def _wrong_state(self, node: _Node) -> StateFault | None:
        """Return the worst entry of the node's state if it breaks the `Meaning`, or else None."""
        if not self.tests:
            return None
        truth, claimed = self.outcomes @ node.state, node.theirs[0] @ self.readout
        history_probs, user_states = np.array([node.before]), node.theirs[None]
        gaps = np.nan_to_num(np.abs(truth - claimed), nan=np.inf)
        if gaps.max() <= self._allowed_error(
            history_probs, user_states, self.readout, self.readout_errors
        ):
            return None
        j = int(np.argmax(gaps >= gaps.max() * (1 - TIE)))
        return StateFault(node.history, self.tests[j], float(truth[j]), float(claimed[j]))

    def _allowed_error(
        self, history_probs: Floats, user_states: Floats, weights: Floats, errors: Floats
    ) -> Floats:
        """[history, 1]: how far `user's state @ weights` may be from the truth after each history.

        `errors` is [k], the error allowed in each row of `weights`.
        """
        from_state = np.abs(user_states[:, 1:] @ weights).max(axis=(1, 2))
        rounding = np.fmin(
            from_state + np.abs(user_states[:, 0]) @ errors, self.excused / history_probs
        )
        return (EXACT + rounding + self.accuracy.tolerance / history_probs)[:, None]

    def _add_to_basis(
        self, history_probs: Floats, states: Floats, user_states: Floats
    ) -> list[int]:
        """Offer each pair of states to the basis, and return the indices of those added.

        Only the histories of those pairs are extended.
        """
        pairs = np.hstack([states, user_states[:, 0] / self.unit])
        pairs /= np.maximum(np.abs(pairs).max(axis=1, keepdims=True), 1)
        pairs[np.abs(user_states[:, 1:]).max(axis=(1, 2)) > LOST * self.unit] = 0
        if self.accuracy.tolerance:
            # A tolerance applies to whole sequences, so each pair is weighted by its history's
            # probability. The limit is 1 because an earlier pair's error may be as large as the
            # tolerance, and a larger coefficient could multiply it past the tolerance.
            return self.basis.add(pairs * history_probs[:, None], 1)
        return self.basis.add(pairs, MAX_COEFFICIENT)
