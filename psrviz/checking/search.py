"""The witness search, for parameters in any basis and of any accuracy.

A prediction's error is linear in the pair (system's state, PSR's state). So the search goes breadth
first, and extends only the histories whose pair is not a modest combination of earlier ones.
Independence alone would not do: noise in the parameters would soon fill the whole space.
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
"""Exact work may miss a conditional probability by this much, plus its amplified rounding."""

ROUNDINGS = 300
"""How many roundings the user's own arithmetic may have cost each parameter."""

MOST_ROUNDING = 1e-5
"""Rounding excuses no more than this in a sequence's probability, however large the weights."""

LAST_PLACES, MOST_DROPPED = 5, 3e-3
"""As ROUNDINGS and MOST_ROUNDING, for parameters whose last digits were dropped."""

DRAWS = 8
"""Random estimates of a state's error, for such parameters. One alone is often too small."""

LOST = 0.01
"""A state that rounding may have moved by this share says nothing more, and is not extended."""

MODEST = 300
"""The largest coefficients in a modest combination."""
NEGLIGIBLE = 1e-12


class Weights(NamedTuple):
    initial: Floats
    predict: Floats
    update: Floats


class Spanner:
    """A growing set of vectors, of which all that it was offered are modest combinations."""

    def __init__(self, size: int) -> None:
        self.whitening = np.eye(size) / (NEGLIGIBLE * MODEST)
        """|whitening @ x| is the length of the least coefficients that make x of the kept ones."""

    def add(self, vectors: Floats, limit: float) -> list[int]:
        """Keeps those that need coefficients past the limit, the largest first, and says which."""
        images, kept = vectors @ self.whitening.T, []
        while (lengths := np.sqrt(np.vecdot(images, images))).max() > limit:
            kept.append(i := int(np.argmax(lengths >= lengths.max() * (1 - 1e-6))))
            direction = images[i] / lengths[i]
            shrink = direction * (1 - 1 / np.hypot(1, lengths[i]))
            self.whitening -= np.outer(shrink, direction @ self.whitening)
            images -= np.outer(images @ direction, shrink)
            images[i] = 0
        return sorted(kept)


class Reference:
    """A system, arranged so that a state takes every step at once."""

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
    state: Floats
    theirs: Floats
    """The user's state, and below it random estimates of its error."""


def search(reference: Reference, weights: Weights, accuracy: Accuracy) -> Witness | None:
    """A shortest sequence whose probability the weights get wrong, if there is one."""
    with np.errstate(all="ignore"):
        return _Search(reference, weights, accuracy).run()


class _Search:
    def __init__(self, reference: Reference, weights: Weights, accuracy: Accuracy) -> None:
        self.reference, self.system, self.accuracy = reference, reference.system, accuracy
        self.initial, size = weights.initial, len(weights.initial)
        self.predict = weights.predict.reshape(-1, size).T
        self.update = weights.update.reshape(-1, size, size).transpose(1, 0, 2).reshape(size, -1)
        noise = min(ROUNDINGS * accuracy.precision, max(10 * accuracy.precision, 1e-9))
        self.excused = MOST_DROPPED if accuracy.rounded else max(MOST_ROUNDING, 100 * noise)

        def errors(magnitudes: Floats) -> Floats:
            # A test's weights are solved for together, so each is only as accurate as the largest.
            return noise * magnitudes.max(axis=0) + LAST_PLACES * accuracy.rounding(magnitudes)

        self.update_errors = errors(np.abs(weights.update).max(axis=(0, 1)))
        self.predict_errors = errors(np.abs(self.predict).max(axis=1))
        draws = DRAWS if accuracy.rounded else 1
        self.signs = np.random.default_rng(0).standard_normal((draws, len(self.predict.T), size))
        self.initial_errors = (
            self.signs[:, 0] * LAST_PLACES * accuracy.rounding(np.abs(self.initial))
        )
        self.unit = np.abs(self.initial).max() or 1.0
        self.spanner = Spanner(self.system.size + size)

    def run(self) -> Witness | None:
        start, theirs = self.system.start[None], np.array([[self.initial, *self.initial_errors]])
        if witness := self._wrong([()], np.ones(1), start, theirs):
            return witness
        self._kept(np.ones(1), start, theirs)
        queue = deque([_Node((), 1.0, start[0], theirs[0])])
        found: Witness | None = None
        while queue:
            node = queue.popleft()
            if found and len(node.history) + 2 > len(found.sequence):
                break
            histories = [(*node.history, step) for step in self.system.alphabet.steps]
            before, states, theirs = self._children(node)
            if witness := self._wrong(histories, before, states, theirs):
                # One that the system can produce is worth the rest of its length's search.
                if witness.system > self.system.floor:
                    return witness
                found = found or witness
            elif not found:
                kept = self._kept(before, states, theirs)
                queue.extend(
                    _Node(histories[i], before[i], states[i], theirs[i].copy()) for i in kept
                )
        return found

    def _children(self, node: _Node) -> tuple[Floats, Floats, Floats]:
        """After each step. One that is impossible is followed too, since it must stay at 0."""
        chances = self.reference.one_step @ node.state
        possible = chances > self.system.floor
        divisors = np.where(possible, chances, 1)[:, None]
        states = (self.reference.stacked @ node.state).reshape(len(chances), -1)
        theirs = (node.theirs @ self.update).reshape(len(node.theirs), len(chances), -1)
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
        rounding = np.abs(theirs[:, 1:] @ self.predict).max(axis=(1, 2))[:, None]
        rounding += (np.abs(theirs[:, 0]) @ self.predict_errors)[:, None]
        rounding = np.fmin(rounding, self.excused / before[:, None])
        allowed = EXACT + rounding + self.accuracy.tolerance / before[:, None]
        wrong = (gaps > allowed) | ~np.isfinite(gaps)
        if not wrong.any():
            return None
        possible = wrong & (truth > self.system.floor)
        joint = np.nan_to_num(gaps * before[:, None], nan=np.inf, posinf=1e300)
        scores = np.where(possible if possible.any() else wrong, joint, -1)
        i, j = np.argwhere(scores >= scores.max() * (1 - 1e-6))[0]
        sequence = (*histories[i], self.system.alphabet.steps[j])
        return Witness(sequence, float(truth[i, j]), float(predicted[i, j]), float(before[i]))

    def _kept(self, before: Floats, states: Floats, theirs: Floats) -> list[int]:
        """The pairs that are new enough to be extended."""
        pairs = np.hstack([states, theirs[:, 0] / self.unit])
        pairs /= np.maximum(np.abs(pairs).max(axis=1, keepdims=True), 1)
        pairs[np.abs(theirs[:, 1:]).max(axis=(1, 2)) > LOST * self.unit] = 0
        if self.accuracy.tolerance:  # it leaves less room, and an unlikely history matters less
            return self.spanner.add(pairs * before[:, None], 1)
        return self.spanner.add(pairs, MODEST)
