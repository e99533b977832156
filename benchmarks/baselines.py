"""AD written the obvious ways, to measure the product against."""

from collections.abc import Callable

import numpy as np
from scipy.linalg import qr

from psrviz.arrays import EPSILON, Floats
from psrviz.systems.system import System

Decompose = Callable[[Floats, Floats], tuple[Floats, Floats, Floats]]


def dense(beliefs: Floats, outcomes: Floats) -> tuple[Floats, Floats, Floats]:
    """Multiply Z out and take a full SVD."""
    left, values, right = np.linalg.svd(beliefs @ outcomes.T)
    return left, values, right.T


def factored(beliefs: Floats, outcomes: Floats) -> tuple[Floats, Floats, Floats]:
    """Plain QR of both tall factors, and an SVD of the small product."""
    (qb, rb), (qu, ru) = np.linalg.qr(beliefs), np.linalg.qr(outcomes)
    left, values, right = np.linalg.svd(rb @ ru.T, full_matrices=False)
    return qb @ left, values, qu @ right.T


def ranks(system: System, decompose: Decompose) -> list[int]:
    """The loop, with cores chosen by pivoted QR."""
    operators = [system.operators[step] for step in system.alphabet.steps]
    beliefs, outcomes = system.start[None], system.closing[None]
    found: list[int] = []
    while len(found) < 2 or found[-1] > found[-2]:
        beliefs = np.vstack([beliefs, *(beliefs @ operator for operator in operators)])
        chances = beliefs.sum(axis=1)
        beliefs = beliefs[chances > 0] / chances[chances > 0, None]
        extended = [(operator @ outcomes.T).T for operator in operators]
        outcomes = np.vstack([outcomes, *extended] if found else extended)
        left, values, right = decompose(beliefs, outcomes)
        rank = int(np.sum(values > values[0] * max(len(beliefs), len(outcomes)) * EPSILON))
        beliefs = beliefs[qr(left[:, :rank].T, mode="r", pivoting=True)[1][:rank]]
        outcomes = outcomes[qr(right[:, :rank].T, mode="r", pivoting=True)[1][:rank]]
        found.append(rank)
    return found
