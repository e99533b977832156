"""The paper's selection: remove rows and columns, one at a time, toward the best-conditioned block."""

import numpy as np

from psrviz.arrays import EPSILON, Floats, Ints
from psrviz.errors import OverBudget
from psrviz.learning.submatrix import SampledZ

MAX_RANK = 40

RARITY = 0.25
"""A history's chance counts to this power: one 16 times as rare must halve the condition to stay."""

ABOUT_EQUAL = 0.01
"""Condition numbers within this share of each other are left to the existing samples to decide."""

GAMMA = 1


def select(z: SampledZ, rank: int) -> tuple[Ints, Ints]:
    check_rank(rank)
    return best_conditioned(z.values, rank, *worths(z))


def check_rank(rank: int) -> None:
    if rank > MAX_RANK:
        raise OverBudget(f"The rank has grown to {rank}, past the budget of {MAX_RANK} core tests.")


def worths(z: SampledZ) -> tuple[Floats, Floats]:
    """The paper's footnote 2, as a factor on the cost of removing each row and each column."""
    rows, columns = (_sampled(z.trials.sum(axis=axis, dtype=float)) for axis in (1, 0))
    return rows * z.chances**RARITY, columns


def best_conditioned(
    matrix: Floats, rank: int, row_worths: Floats, column_worths: Floats
) -> tuple[Ints, Ints]:
    """Remove from the longer side the line with the least worth × condition of what it leaves.

    The condition is σ₁ / σ_rank, in the matrix projected onto its leading singular vectors.
    """
    left, values, right = np.linalg.svd(matrix, full_matrices=False)
    factors = left[:, :rank] * values[:rank], right[:rank].T
    worth = row_worths, column_worths
    kept = [np.arange(size) for size in matrix.shape]
    while max(map(len, kept)) > rank:
        side = int(len(kept[1]) > len(kept[0]))
        # R stands in for the other factor: it gives every combination of lines the same length.
        other = np.linalg.qr(factors[1 - side][kept[1 - side]], mode="r")
        lines = factors[side][kept[side]] @ other.T
        kept[side] = np.delete(kept[side], _cheapest(lines, worth[side][kept[side]]))
    return kept[0], kept[1]


def _cheapest(lines: Floats, worth: Floats) -> int:
    """Removing line x turns the Gram matrix G into G − x x'. Few of those need solving."""
    squares, directions = np.linalg.eigh(lines.T @ lines)
    lines = lines @ directions

    def costs(which: Ints) -> Floats:
        left = np.linalg.eigvalsh(np.diag(squares) - lines[which, :, None] * lines[which, None, :])
        return worth[which] * condition(left[:, 0], left[:, -1])

    def condition(least: Floats, most: Floats) -> Floats:
        ratios = np.full(len(least), np.inf)
        np.divide(most**GAMMA, least, out=ratios, where=least > 16 * EPSILON * squares[-1])
        return np.sqrt(np.abs(ratios))

    # G's extreme eigenvectors give Rayleigh quotients of each G − x x', and so a floor on its cost.
    floors = worth * condition(squares[0] - lines[:, 0] ** 2, squares[-1] - lines[:, -1] ** 2)
    likely = floors.argmin(keepdims=True)
    rivals = np.flatnonzero(floors <= max(costs(likely)[0], floors.min()))
    return int(rivals[costs(rivals).argmin()] if len(rivals) > 1 else rivals[0])


def _sampled(trials: Floats) -> Floats:
    """From 1 up to 1 + ABOUT_EQUAL, in order of trials and then of shortness. No two are equal."""
    places = np.argsort(np.argsort(-trials, kind="stable"))
    return 1 + ABOUT_EQUAL * (1 - places / len(trials))
