"""Choosing core rows and columns. The paper takes "any" independent set, and most are useless."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg.blas import dger

from psrviz.arrays import Floats, Ints

SLACK = {"balanced": 1.5, "pivoted": 1.0, "shortest": 1e6}
"""Each rule takes the shortest candidate whose residual is within this factor of the best."""

TIE = 1e-6
"""Residuals this close are equal, so that rounding cannot break ties differently elsewhere."""

SHORTLIST = 200
PIECE = 1024


@dataclass(frozen=True)
class Points:
    """Z's rows, or columns, in its leading singular vectors, where every direction counts alike.

    Point i is `factor[slot[i]] @ transform`. They are never all in memory at once.
    """

    factor: Floats
    slot: Ints
    transform: Floats

    def __getitem__(self, indices: Ints) -> Floats:
        return self.factor[self.slot[indices]] @ self.transform

    def squares(self, directions: Floats) -> Floats:
        """The squared length of each point along some orthonormal directions, given as rows."""
        transform = self.transform @ directions.T
        pieces = (self.factor[i : i + PIECE] @ transform for i in range(0, len(self.factor), PIECE))
        return np.concatenate([np.vecdot(piece, piece) for piece in pieces])[self.slot]


def pick(points: Points, slack: float) -> Ints:
    """As many independent points as there are directions, by Gram–Schmidt with pivoting.

    Picks are made from a shortlist for as long as no point outside it could overrule them, so a
    tall factor is read a few times and not once per pick.
    """
    rank = points.transform.shape[1]
    share = (1 - TIE) / slack**2
    picked: list[int] = []
    remaining = np.eye(rank)  # spans the directions that the picks leave out
    squares = points.squares(remaining)
    while True:
        listed = _shortlist(squares, share)
        outside = np.delete(squares, listed).max(initial=0)
        residuals, units = points[listed] @ remaining.T, list[Floats]()
        while len(picked) < rank:
            inside = np.vecdot(residuals, residuals)
            good = inside >= share * max(inside.max(), outside if units else 0)
            if not good.any():
                break
            choice = int(good.argmax())
            units.append(unit := residuals[choice] / np.sqrt(inside[choice]))
            residuals = dger(-1, unit, residuals @ unit, a=residuals.T, overwrite_a=True).T
            picked.append(int(listed[choice]))
        if len(picked) == rank:
            return np.array(picked)
        rotated = np.linalg.qr(np.transpose(units), mode="complete")[0].T @ remaining
        taken, remaining = rotated[: len(units)], rotated[len(units) :]
        if len(taken) < len(remaining):
            squares -= points.squares(taken)
        else:
            squares = points.squares(remaining)
        squares[picked] = -np.inf


def _shortlist(squares: Floats, share: float) -> Ints:
    """The shortest points that are good enough, the best, and a spread of those between."""
    rows = np.flatnonzero(squares > -np.inf)
    if len(rows) <= 3 * SHORTLIST:
        return rows
    best_first = np.argsort(-(squares / squares.max()).round(6), kind="stable")
    good = np.flatnonzero(squares >= share * squares.max())
    spread = good[:: len(good) // SHORTLIST + 1]
    return np.unique(np.concatenate([good[:SHORTLIST], best_first[:SHORTLIST], spread]))
