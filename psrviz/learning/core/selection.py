"""The paper's selection: remove rows and columns one by one, toward the best-conditioned block.

The paper does not say how it measures conditioning. Sampling errors do not shrink with the block,
so what counts is ‖block⁻¹‖, or 1 / σ_rank. The ratio σ₁ / σ_rank would accept a block of tiny
entries that the errors swamp.
"""

import numpy as np

from psrviz.arrays import Floats, Ints
from psrviz.errors import OverBudget
from psrviz.learning.core.submatrix import SampledZ

MAX_RANK = 128

RARITY = 0.25
"""A history's chance counts to this power: one 16 times as rare must double σ_rank to stay."""

ABOUT_EQUAL = 0.01
"""Between blocks whose σ_rank differs by less than this share, the existing samples decide."""


def select(z: SampledZ, rank: int) -> tuple[Ints, Ints]:
    check_rank(rank)
    return best_conditioned(z.filled, rank, *preferences(z))


def check_rank(rank: int) -> None:
    if rank > MAX_RANK:
        raise OverBudget(f"The rank has grown to {rank}, past the budget of {MAX_RANK} core tests.")


def preferences(z: SampledZ) -> tuple[Floats, Floats]:
    """Footnote 2: how much each row, and each column, is wanted apart from conditioning."""
    rows, columns = tie_breaks(z)
    return rows * z.chances**RARITY, columns


def tie_breaks(z: SampledZ) -> tuple[Floats, Floats]:
    """For the rows and the columns: from 1 up to 1 + ABOUT_EQUAL, by trials and then shortness."""
    totals = (z.trials.sum(axis=axis, dtype=float) for axis in (1, 0))
    places = (np.argsort(np.argsort(-trials, kind="stable")) for trials in totals)
    rows, columns = (1 + ABOUT_EQUAL * (1 - place / len(place)) for place in places)
    return rows, columns


def best_conditioned(
    matrix: Floats, rank: int, row_preferences: Floats, column_preferences: Floats
) -> tuple[Ints, Ints]:
    """Remove from the longer side the line that leaves the greatest σ_rank over its preference.

    The matrix is first projected onto its leading singular vectors, so every step works in `rank`
    dimensions.
    """
    left, values, right = np.linalg.svd(matrix, full_matrices=False)
    factors = left[:, :rank] * values[:rank], right[:rank].T
    preference = row_preferences, column_preferences
    kept = [np.arange(size) for size in matrix.shape]
    while max(map(len, kept)) > rank:
        side = int(len(kept[1]) > len(kept[0]))
        # R stands in for the other factor: it gives every combination of lines the same length.
        other = np.asarray(np.linalg.qr(factors[1 - side][kept[1 - side]], mode="r"))
        lines = factors[side][kept[side]] @ other.T
        kept[side] = np.delete(kept[side], _best_to_remove(lines, preference[side][kept[side]]))
    return kept[0], kept[1]


def _best_to_remove(lines: Floats, preference: Floats) -> int:
    """Removing line x turns the Gram matrix G into G − x x', whose least eigenvalue is σ_rank²."""
    squares, directions = np.linalg.eigh(lines.T @ lines)
    lines = lines @ directions

    def scores(which: Ints) -> Floats:
        grams = np.diag(squares) - lines[which, :, None] * lines[which, None, :]
        return np.linalg.eigvalsh(grams)[:, 0] / preference[which] ** 2

    # G's weakest direction puts a ceiling on every score, which rules out all but a few lines.
    ceilings = (squares[0] - lines[:, 0] ** 2) / preference**2
    favourite = ceilings.argmax(keepdims=True)
    rivals = np.flatnonzero(ceilings >= min(scores(favourite)[0], ceilings.max()))
    return int(rivals[scores(rivals).argmax() if len(rivals) > 1 else 0])
