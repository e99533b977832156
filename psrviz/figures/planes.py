"""Flat views of states: the simplex, two coordinates, or the two principal axes."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.linalg import orth, orthogonal_procrustes

from psrviz.arrays import Floats, Ints
from psrviz.figures.cloud import principal_axes
from psrviz.figures.theme import label

MOST_CORNERS = 6
"""States, past which the corners of the simplex are not drawn."""

STILL = 1e-9
"""A coordinate whose values lie this close together never changes, and is dropped."""

TRIANGLE = np.array([[0, 0], [1, 0], [0.5, np.sqrt(3) / 2]])


@dataclass(frozen=True)
class Plane:
    """A linear map from vectors to the page, with the titles of its axes."""

    matrix: Floats
    """[entry, 2]. A dropped coordinate has a row of zeros."""
    across: str
    up: str = ""
    has_ticks: bool = False
    share: float = 1
    """Of the points' variance that it shows."""
    corners: tuple[int, ...] = ()
    """The states at the corners of the simplex, if that is drawn."""

    @classmethod
    def of_beliefs(cls, beliefs: Floats) -> "Plane":
        """The simplex of the states that are ever occupied, unless there are too many."""
        used = np.flatnonzero(beliefs.any(axis=0))
        if (size := len(used)) > MOST_CORNERS:
            return cls.projecting(beliefs, "beliefs")
        matrix, corners = np.zeros((beliefs.shape[1], 2)), tuple(used.tolist())
        if size <= 3:
            matrix[used] = TRIANGLE[:size]
            return cls(matrix, "beliefs: the whole simplex", corners=corners)
        angles = np.pi / 2 + np.pi / size - 2 * np.pi * np.arange(size) / size
        matrix[used] = np.column_stack([np.cos(angles), np.sin(angles)])
        share = _share(beliefs, matrix)
        title = f"beliefs over {size} states, flattened: {share:.0%} of the variance"
        return cls(matrix, title, share=share, corners=corners)

    @classmethod
    def of_predictions(cls, predictions: Floats, tests: Sequence[str], like: Floats) -> "Plane":
        """Up to two predictions as they are. More are projected, and turned to match `like`."""
        if len(moving := _moving(predictions)) > 2:
            plane = cls.projecting(predictions, "prediction vectors")
            centred = [each - each.mean(axis=0) for each in (predictions @ plane.matrix, like)]
            return replace(plane, matrix=plane.matrix @ orthogonal_procrustes(*centred)[0])
        across, *others = (f"P({label(tests[j], 28)})" for j in moving)
        matrix = np.eye(len(tests))[:, moving] @ np.eye(len(moving), 2)
        return cls(matrix, f"prediction vectors: {across}", "".join(others), True)

    @classmethod
    def projecting(cls, points: Floats, what: str) -> "Plane":
        """Onto the two principal axes of `points`."""
        matrix = principal_axes(points)
        share = _share(points, matrix)
        if share > 1 - STILL:
            return cls(matrix, f"{what}, which lie in this plane")
        return cls(matrix, f"{what}, projected: {share:.0%} of the variance", share=share)


def _moving(points: Floats) -> Ints:
    """The coordinates that change or, if none does, the first."""
    moving = np.flatnonzero(np.ptp(points, axis=0) > STILL)
    return moving if moving.size else np.zeros(1, int)


def _share(points: Floats, matrix: Floats) -> float:
    total = points.var(axis=0).sum()
    return float((points @ orth(matrix)).var(axis=0).sum() / total) if total > STILL**2 else 1
