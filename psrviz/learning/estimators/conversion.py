"""From a fitted linear model of any kind to the PSR that predicts the same."""

from collections.abc import Collection

import numpy as np

from psrviz.arrays import Floats
from psrviz.systems.psr import LearnedPsr
from psrviz.systems.sequences import Seq, Step
from psrviz.systems.spans import Named, Span
from psrviz.systems.system import System

NEGLIGIBLE = 1e-9
"""A probability. A sequence whose vector is this close to the span of others adds nothing that a
log could show. The vectors are not scaled, so an unlikely sequence never joins the core."""


def as_psr(model: System, avoided: Collection[int] = ()) -> LearnedPsr:
    """The core is chosen for its conditioning, among sequences that the model finds likely.

    The core tests have none of the `avoided` actions, if the others give as many.
    """
    alphabet, k = model.alphabet, model.size
    operators = np.asarray(model.operators).reshape(-1, k, k)
    steps = alphabet.steps
    one_step = model.one_step.reshape(-1, k)
    backwards, outcomes = _spanning([(step,) for step in steps], one_step, operators, steps)
    if avoided and (kept := [i for i, (action, _) in enumerate(steps) if action not in avoided]):
        usual = tuple(steps[i] for i in kept)
        found = _spanning([(step,) for step in usual], one_step[kept], operators[kept], usual)
        if len(found[0]) == len(backwards):
            backwards, outcomes = found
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
    span, chosen = Span[Named[Seq]](vectors.shape[1], NEGLIGIBLE), []
    span.offer(list(zip(sequences, vectors, strict=True)), vectors)
    for sequence, vector in span:
        chosen.append((sequence, vector))
        longer = operators @ vector
        span.offer([((*sequence, step), v) for step, v in zip(steps, longer, strict=True)], longer)
    chosen.sort(key=lambda each: (len(each[0]), each[0]))
    return [sequence for sequence, _ in chosen], np.array([vector for _, vector in chosen])
