"""Closing a set of vectors under a system's operators, keeping what each vector stands for."""

from collections.abc import Callable, Iterable
from typing import TypeVar

import numpy as np

from psrviz.arrays import Floats
from psrviz.systems.sequences import Seq
from psrviz.systems.system import System

Name = TypeVar("Name")
Named = tuple[Name, Floats]

INDEPENDENT = 1e-8
"""A vector must be this far from a span, for its length, to extend it."""
BALANCED = 10.0
"""Take the earliest vector that is at least a tenth as far from the span as the farthest."""


def closure(
    given: list[Named[Name]],
    seeds: list[Named[Name]],
    children: Callable[[Name, Floats], Iterable[Named[Name]]],
    view: Floats,
    slack: float = BALANCED,
) -> list[Named[Name]]:
    """`given`, and then independent seeds and descendants, until they span all the descendants.

    Vectors are compared by their product with the rows of `view`.
    """
    chosen, waiting = list(given), []
    basis = np.linalg.qr(view @ np.reshape([v for _, v in given], (-1, view.shape[1])).T)[0].T
    residuals = basis[:0]
    new = [*seeds, *(child for each in given for child in children(*each))]
    while len(basis) < len(view):
        if new := [(name, vector) for name, vector in new if vector.any()]:
            vectors = np.array([vector / np.linalg.norm(vector) for _, vector in new]) @ view.T
            residuals = np.vstack([residuals, vectors - vectors @ basis.T @ basis])
            waiting += new
        lengths = np.linalg.norm(residuals, axis=1)
        if not (outside := lengths > INDEPENDENT).any():
            break
        waiting = [each for each, keep in zip(waiting, outside, strict=True) if keep]
        residuals, lengths = residuals[outside], lengths[outside]
        best = int(np.argmax(lengths >= lengths.max() / slack))
        direction = residuals[best] - basis @ residuals[best] @ basis
        direction /= np.linalg.norm(direction)
        basis = np.vstack([basis, direction])
        residuals -= np.outer(residuals @ direction, direction)
        chosen.append(waiting[best])
        new = list(children(*waiting[best]))
    return chosen


def next_beliefs(system: System, history: Seq, belief: Floats) -> list[Named[Seq]]:
    """The possible one-step extensions of a history, with their beliefs."""
    probabilities = system.one_step @ belief
    return [
        ((*history, (a, o)), belief @ system.operators[a, o] / probabilities[a, o])
        for a, o in np.argwhere(probabilities > system.floor).tolist()
    ]


def spanning_beliefs(system: System, slack: float = BALANCED) -> list[Named[Seq]]:
    """Histories whose beliefs span all that can be reached. With infinite slack, the shortest."""
    start: Named[Seq] = (), system.start
    return closure(
        [start], [], lambda *each: next_beliefs(system, *each), np.eye(system.size), slack
    )


def reachable_basis(system: System) -> Floats:
    """Orthonormal rows that span the reachable beliefs."""
    return np.linalg.qr(np.transpose([belief for _, belief in spanning_beliefs(system)]))[0].T
