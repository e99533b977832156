"""How discovery on a function ended, in words. No number of calls proves a dimension."""

from collections.abc import Sequence
from typing import NamedTuple

from psrviz.discovery.loop import Iteration
from psrviz.discovery.verdict import Verdict
from psrviz.errors import counted

MOST_LISTED = 6
"""The ranks whose divergences a verdict lists."""


class Tested(NamedTuple):
    """What a verdict rests on."""

    walks: int
    length: int
    calls: int
    divergences: dict[int, float]

    def __str__(self) -> str:
        return f"{counted(self.walks, 'walk')} of {self.length} steps ({self.calls:,} calls in all)"


def matching(rank: int, error: float, tested: Tested) -> Verdict:
    return Verdict(
        "matches",
        f"A PSR of rank {rank} is within {max(error, 1e-16):.0e} of the function on {tested}. "
        "Longer or rarer histories could still show more.",
    )


def at_gap(run: Sequence[Iteration], rank: int, divergence: float, tested: Tested) -> Verdict:
    above, below = run[-1].singular_values[rank - 1 : rank + 1]
    return Verdict(
        "gap",
        f"After the first {rank}, the singular values fall {above / below:.0f}-fold to a floor. "
        f"{_cost(rank, divergence, tested)}",
    )


def at_cutoff(run: Sequence[Iteration], rank: int, divergence: float, tested: Tested) -> Verdict:
    return Verdict("cutoff", _cost(rank, divergence, tested))


def growing(
    run: Sequence[Iteration], rank: int, divergence: float, tested: Tested, stop: str
) -> Verdict:
    """The run was stopped, or its singular values sank to rounding with no gap."""
    listed = list(tested.divergences.items())[:MOST_LISTED]
    bought = ", ".join(f"{bits:.2g} at rank {size}" for size, bits in listed)
    ranks = ", ".join(str(at.rank) for at in run)
    findings = f"The divergence in bits a step is {bought}. {_cost(rank, divergence, tested)}"
    if rank == max(tested.divergences) < run[-1].rank:
        findings += " No higher rank was fitted."
    if not stop:
        sinking = "and the singular values sink to rounding with no gap"
        return Verdict("growing", f"Z had ranks {ranks}, {sinking}. {findings}")
    if len(run) > 1 and run[-1].grew:
        return Verdict("growing", f"Z had ranks {ranks}, with no gap so far. {stop} {findings}")
    return Verdict("stopped", f"{stop} Z had ranks {ranks}. {findings}")


def _cost(rank: int, divergence: float, tested: Tested) -> str:
    return f"The PSR has rank {rank}, and diverges by {divergence:.2g} bits a step on {tested}."
