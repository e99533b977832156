"""The report that `check` returns, and how its message is put together."""

from dataclasses import dataclass
from typing import Any

from psrviz.checking.accuracy import Accuracy
from psrviz.checking.departures import Departures
from psrviz.checking.finding import NO_SLIP, Cause, Finding
from psrviz.checking.of_core import CoreCheck, IterationsCheck
from psrviz.checking.of_function import FunctionCheck
from psrviz.checking.of_matrix import MatrixCheck
from psrviz.checking.of_psr import PsrCheck
from psrviz.checking.work import KEYS, LABELS, Work
from psrviz.errors import listed
from psrviz.systems.system import System


@dataclass(frozen=True, repr=False)
class Report:
    """The result of `check`. A report is truthy if the work passed, so a test can assert it.

    Attributes
    ----------
    ok : bool
        Whether everything that you gave was checked, and is right.
    witness : list of [action, observation], or None
        A shortest sequence whose probability is wrong. For a function, it is the first history in
        `departures`, followed by the step that is predicted worst after that history.
    departures : list of (history, probability, divergence)
        The histories after which the predictions are most wrong, ranked by their probability times
        their divergence in bits. They are listed for a function, and for a Z that is sampled, has a
        tolerance, or is wrong in many cells.
    causes : list of str
        The usual slips that account for the fault.
    message : str
        The finding in words.

    Examples
    --------
    >>> import psrviz
    >>> report = psrviz.check("tiger", core_tests=["listen hear-left"])
    >>> bool(report), report.causes
    (False, ['missing-test'])
    """

    system: System
    work: Work
    accuracy: Accuracy
    standard: str
    """A sentence that gives the tolerance or the counts by which numbers were judged."""
    matrix: MatrixCheck | None = None
    iterations: IterationsCheck | None = None
    core: CoreCheck | None = None
    psr: PsrCheck | None = None
    function: FunctionCheck | None = None

    def __bool__(self) -> bool:
        return self.ok

    def __str__(self) -> str:
        return self.message

    def __repr__(self) -> str:
        """Show the first finding only, since a failed assertion has no room for the whole report.

        If that finding is a pass but some arrays were not checked, say that instead.
        """
        first = self.findings[0]
        if first.ok and self.not_checked:
            return f"<{self.not_checked}>"
        return f"<{' '.join(filter(None, (first.where, first.why)))}>"

    @property
    def findings(self) -> list[Finding]:
        """The finding for each part that was checked.

        The order is: faults that a slip explains, other faults, and then the parts that are right.
        """
        parts = self.matrix, self.iterations, self.psr, self.core, self.function
        return sorted(
            (part.finding for part in parts if part), key=lambda one: (one.ok, not one.slips)
        )

    @property
    def ok(self) -> bool:
        """Whether every part is right, and no array was left unchecked."""
        return self.findings[0].ok and not self.work.unread

    @property
    def not_checked(self) -> str:
        """A sentence that lists the arrays that were not checked, or "" if there are none."""
        if not self.work.unread:
            return ""
        if set(self.work.unread) <= set(LABELS):
            return (
                f"Not checked: {listed(self.work.unread)}. Those keys label a Z, and there is "
                "none. The keys of a core are core_tests and core_histories."
            )
        return (
            f"Not checked: {listed(self.work.unread, 6)}. Work cannot pass with an array that was "
            f"not checked, so rename it or leave it out. The keys are {', '.join(KEYS)}."
        )

    @property
    def witness(self) -> list[list[str]] | None:
        """The shortest witness of any finding, as [action, observation] pairs, or None."""
        witnesses = [finding.witness for finding in self.findings if finding.witness]
        return self.system.alphabet.pairs(min(witnesses, key=len)) if witnesses else None

    @property
    def ranking(self) -> Departures | None:
        """The ranking of the worst histories, from the check of a function or of Z, or None."""
        rankings = (part.departures for part in (self.function, self.matrix) if part)
        return next((each for each in rankings if each and each.ranked), None)

    @property
    def departures(self) -> list[tuple[str, float, float]]:
        """The worst histories, each as (history, probability, divergence in bits)."""
        write, ranked = self.system.alphabet.write, self.ranking.ranked if self.ranking else ()
        return [(write(each.history), each.probability, each.divergence) for each in ranked]

    @property
    def causes(self) -> list[Cause]:
        """The identifiers of the slips that were found, without repeats."""
        slips = (slip for one in self.findings for slip in one.slips)
        return list(dict.fromkeys(slip.cause for slip in slips if slip.cause))

    @property
    def advice(self) -> str:
        """Hints on where to look for a fault that no slip explains."""
        hints = []
        if (
            self.psr
            and all(part and part.finding.ok for part in (self.matrix, self.core))
            and not self.psr.finding.ok
        ):
            hints.append("Z and the core are right, so the fault is in solving for p, m and M.")
        is_exact = not (self.function or self.accuracy.tolerance) and self.work.counts is None
        if self.witness and is_exact and not any(one.gross for one in self.findings):
            hints.append(
                "If it comes from samples or rounded numbers, give a tolerance or its counts."
            )
        return " ".join(hints)

    @property
    def message(self) -> str:
        """The whole report as one text."""
        return " ".join(self.sentences)

    @property
    def sentences(self) -> list[str]:
        """The message in parts: the faults, what was not checked, what is right, the tolerance."""
        parts = [(one.where, one.why, *one.rules) for one in self.findings if not one.ok]
        if parts and not (self.function or any(one.slips for one in self.findings)):
            parts.append((NO_SLIP, self.advice))
        parts.append((self.not_checked,))
        parts += [(one.where,) for one in self.findings if one.ok]
        parts.append((self.standard,))
        return [" ".join(filter(None, part)) for part in parts if any(part)]

    def summary(self) -> dict[str, Any]:
        """Return the dict that `psrviz check --json` prints."""
        return {key: getattr(self, key) for key in ("ok", "witness", "causes", "message")}
