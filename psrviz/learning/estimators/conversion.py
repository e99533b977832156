"""From a fitted linear model of any kind to the PSR that predicts the same."""

import numpy as np

from psrviz.arrays import Floats
from psrviz.systems.psr import LearnedPsr
from psrviz.systems.sequences import Seq, Step
from psrviz.systems.system import System

INDEPENDENT = 1e-9
"""A vector is taken to be in a span when it is closer to it than this."""


def as_psr(model: System) -> LearnedPsr:
    """The core is chosen for its conditioning, among sequences that the model finds likely."""
    alphabet, k = model.alphabet, model.size
    operators = np.asarray(model.operators).reshape(-1, k, k)
    steps = alphabet.steps
    one_step = model.one_step.reshape(-1, k)
    backwards, outcomes = _spanning([(step,) for step in steps], one_step, operators, steps)
    histories, _ = _spanning([()], model.start[None], operators.swapaxes(1, 2), steps)
    inverse = np.linalg.pinv(outcomes.T, rcond=0)
    m, M = model.one_step @ inverse.T, inverse @ np.asarray(model.operators) @ outcomes.T
    tests = tuple(test[::-1] for test in backwards)
    initial = (outcomes @ model.start).clip(0, 1)
    return LearnedPsr(alphabet, tests, tuple(histories[: len(tests)]), initial, m, M)


def _spanning(
    sequences: list[Seq], vectors: Floats, operators: Floats, steps: tuple[Step, ...]
) -> tuple[list[Seq], Floats]:
    """Take the vector farthest from the span so far, offer its extensions, and repeat."""
    chosen: list[int] = []
    basis, residuals = np.empty((0, vectors.shape[1])), vectors
    while len(chosen) < vectors.shape[1]:
        distances = np.linalg.norm(residuals, axis=1)
        if distances[best := int(distances.argmax())] < INDEPENDENT:
            break
        chosen.append(best)
        direction = residuals[best] - residuals[best] @ basis.T @ basis
        basis = np.vstack([basis, direction / np.linalg.norm(direction)])
        longer = operators @ vectors[best]
        sequences += [(*sequences[best], step) for step in steps]
        vectors = np.vstack([vectors, longer])
        residuals = residuals - np.outer(residuals @ basis[-1], basis[-1])
        residuals = np.vstack([residuals, longer - longer @ basis.T @ basis])
    chosen.sort(key=lambda i: (len(sequences[i]), sequences[i]))
    return [sequences[i] for i in chosen], vectors[chosen]
