"""Whether a core is complete and, if it is not, why."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from psrviz.discovery.candidates import ITSELF, Candidates
from psrviz.discovery.core import TRUSTED_CONDITION
from psrviz.discovery.dimension import Dimensions
from psrviz.discovery.loop import Iteration, Submatrix, rounding_cutoff
from psrviz.systems.arithmetic import PRIME, Array, Residues
from psrviz.systems.pomdp import Pomdp
from psrviz.systems.system import System

Ending = Literal[
    "complete", "early", "cutoff", "precision", "noise", "stopped", "matches", "gap", "growing"
]
"""Only a run on a function ends in one of the last three."""

HEADLINES: dict[Ending, str] = {
    "complete": "Complete",
    "early": "The stopping rule fired early",
    "cutoff": "The rest lies below the cutoff",
    "precision": "The rest lies below floating-point precision",
    "noise": "The cutoff let noise in",
    "stopped": "Stopped",
    "matches": "No difference found",
    "gap": "Nearly of low rank",
    "growing": "The rank keeps growing",
}


@dataclass(frozen=True)
class Verdict:
    ending: Ending
    explanation: str

    def __str__(self) -> str:
        return f"{HEADLINES[self.ending]}. {self.explanation}"


def judge(system: System, last: Iteration, dimensions: Dimensions) -> Verdict:
    rank, dimension = last.rank, dimensions.dimension
    visible = visible_rank(system, last)
    if dimensions.exact and isinstance(system, Pomdp):
        independent, hidden = _exact_ranks(Residues(system), last)
    else:
        independent, hidden = min(rank, visible, dimension), False
    found = f"AD found {rank} of {dimension} core tests"
    no_psr = "" if last.invertible else " There is no PSR."
    if independent < rank and (rank > visible or rank > dimension):
        return Verdict(
            "noise",
            f"AD kept {rank} tests, but only {independent} are independent: the other singular "
            f"values are rounding errors. Raise the cutoff.{no_psr}",
        )
    if rank == dimension == independent and last.invertible:
        return Verdict("complete", f"{found}.")
    if visible > rank:
        return Verdict(
            "cutoff",
            f"{found}; the last Z has {visible - rank} more that it cut off. Lower it.{no_psr}",
        )
    if not last.invertible:
        return Verdict(
            "precision",
            f"{found}, but in doubles the core block is singular.{no_psr} "
            "Another selection rule may pick a sounder one.",
        )
    stuck = bool(last.fed_back) and not last.grew
    if hidden or independent < rank or stuck:
        outlook = "Repair gets no further." if stuck else "Repair may still find a few."
        if last.tests.side == "back" and last.number > 1:
            outlook += " Try growing tests at the front."
        return Verdict(
            "precision",
            f"{found}; the next singular values cannot be told from rounding errors. {outlook}",
        )
    return Verdict("early", f"{found}: one more step showed nothing new, but a longer one would.")


def visible_rank(system: System, z: Submatrix | Iteration) -> int:
    """How many singular values stand above rounding, whatever the cutoff."""
    return int(np.count_nonzero(z.singular_values > rounding_cutoff(z, system.size)))


def undecided(last: Iteration, dimensions: Dimensions) -> Verdict:
    """For computed floats whose dimension seems higher, though no sequence plainly shows it."""
    return Verdict(
        "precision",
        f"AD found {last.rank} core tests, and the numerical dimension is {dimensions.dimension}. "
        "The difference is at the level of rounding, so floats cannot tell; Fractions could.",
    )


def conditioning_warning(condition: float) -> str:
    if not TRUSTED_CONDITION < condition < np.inf:
        return ""
    return (
        f"The core block's condition number is {condition:.0e}: inverting it may cost "
        f"{np.log10(condition):.0f} of 16 digits, so the PSR is not to be trusted."
    )


def _exact_ranks(residues: Residues, last: Iteration) -> tuple[int, bool]:
    """The exact rank of the core block, and whether the rest of Z has more.

    If it has, then a random combination of all its rows and one of all its columns show it.
    """
    beliefs = [*residues.beliefs(last.core_histories), _any_row(residues, last.histories)]
    outcomes = [*residues.outcomes(last.core_tests), _any_column(residues, last.tests)]
    bordered = residues.dot(np.array(beliefs), np.array(outcomes).T)
    independent = residues.rank(bordered[:-1, :-1]) if last.rank else 0
    return independent, residues.rank(bordered) > independent


def _any_row(residues: Residues, histories: Candidates) -> Array:
    stems = residues.beliefs(histories.stems)
    extended = _combine(residues, stems[: histories.core_size])
    return (_combine(residues, stems) + residues.dot(residues.mixture().T, extended)) % PRIME


def _any_column(residues: Residues, tests: Candidates) -> Array:
    stems = residues.outcomes(tests.stems)
    if tests.side == "front":
        extended = residues.dot(residues.mixture(), _combine(residues, stems[: tests.core_size]))
    else:
        ending = residues.dot(residues.mixture(), residues.closing)
        extended = _combine(residues, residues.outcomes(tests.stems[: tests.core_size], ending))
    return (_combine(residues, stems[tests.stem[tests.step == ITSELF]]) + extended) % PRIME


def _combine(residues: Residues, rows: Array) -> Array:
    return residues.dot(rows.T, residues.random(len(rows)))
