"""Checks each part of a user's work against a model, and gathers the findings in a report."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from psrviz.checking import noise
from psrviz.checking.accuracy import Accuracy
from psrviz.checking.completion import completed, weights_of
from psrviz.checking.finding import Finding, Slip, joined
from psrviz.checking.of_core import CoreCheck, check_core, check_iterations
from psrviz.checking.of_matrix import check_matrix
from psrviz.checking.of_psr import PsrCheck, check_psr, disagreement
from psrviz.checking.psr_slips import Attempt
from psrviz.checking.report import Report
from psrviz.checking.search import EXACT, Reference, Weights, search
from psrviz.checking.work import Parameters, UserCore, Work, with_counts
from psrviz.discovery.core import Core
from psrviz.discovery.dimension import Spans
from psrviz.discovery.factors import check_size
from psrviz.discovery.run import discover
from psrviz.discovery.threads import single_threaded_blas
from psrviz.discovery.witness import Witness
from psrviz.errors import InputError, OverBudget, counted, listed
from psrviz.options import Options, number, whole
from psrviz.systems.psr import Psr
from psrviz.systems.system import System

MAX_NUMBERS = 50_000_000
"""The limit on the entries in a PSR's update matrices. That many take 400 MB, and a check makes a
few copies."""


@dataclass(frozen=True)
class CheckOptions(Options):
    """How to judge work that comes from samples."""

    tolerance: float | None = number(
        None,
        lambda gap: 0 <= gap <= 1,
        "a number from 0 to 1",
        "Tolerance",
        "How far off an entry of Z, or a sequence's probability, may be. By default, by rounding.",
    )
    counts: int | None = whole(
        None,
        1,
        10**15,
        "Trials",
        "The trials behind each entry of sampled work. By default, the counts in its file, if any.",
    )


def check_work(system: System, work: Work, options: CheckOptions) -> Report:
    """Check every part of `work` against `system`. Raises InputError if either is too large."""
    try:
        check_size(system)
        with single_threaded_blas():
            return _Checker(system, with_counts(work, options.counts), options).report()
    except OverBudget as reason:
        raise InputError(f"This is too large to check. {reason}") from None


def psr_in(system: System, work: Work) -> Psr:
    """Return the PSR in `work`, with missing arrays filled in as they would be for a check.

    The PSR has no core tests if the user gave none.
    """
    checker = _Checker(system, work, CheckOptions())
    weights = checker.completed(work.parameters) if work.parameters else None
    if weights is None:
        raise InputError("This holds no PSR. It needs initial, predict and update.")
    tests, histories = work.core or UserCore((), ())
    return Psr(system.alphabet, tests, histories, *weights)


class _Checker:
    """Runs one check, and caches the costly results that several parts of the work may need."""

    def __init__(self, system: System, work: Work, options: CheckOptions) -> None:
        self.system, self.work, self.reference = system, work, Reference(system)
        self.of_entries = Accuracy(options.tolerance or 0, work.precision)
        """The accuracy by which the entries of Z are judged."""
        self.accuracy = self.of_entries
        """The accuracy by which a PSR is judged. If the user gave counts and no tolerance, its
        tolerance is derived from the counts."""
        self.trials = None
        """The median number of trials behind an entry, if the counts decide the tolerance."""
        if work.counts is not None and options.tolerance is None:
            self.trials = float(np.median(work.counts[work.counts > 0]))
            self.accuracy = Accuracy(noise.least_tolerance(self.trials), work.precision)

    def report(self) -> Report:
        """Check each part that the user gave: Z, the iterations, the PSR and the core."""
        system, work, matrix = self.system, self.work, None
        if z := work.z:
            accuracy = self.of_entries.of_numbers([z.values])
            matrix = check_matrix(system, z, accuracy, work.counts, work.order)
        iterations = check_iterations(self.spans, work.iterations) if work.iterations else None
        psr = self._psr(work.parameters) if work.parameters else None
        core = self._core(psr)
        if work.parameters and core and not psr:
            remark = (
                f"Your {joined(list(work.parameters.arrays))} cannot be checked, since the rest of "
                "the PSR cannot be solved for from this core."
            )
            rules = *core.finding.rules, remark
            core = replace(core, finding=replace(core.finding, ok=False, rules=rules))
        if psr and core and psr.misread:
            core = replace(core, finding=replace(core.finding, slips=()))
        return Report(
            system, work, self.accuracy, self._describe_tolerance(), matrix, iterations, core, psr
        )

    def _describe_tolerance(self) -> str:
        """A sentence that states the tolerance or the counts by which the work was judged.

        It is empty if there is neither, and the work has no Z or PSR.
        """
        work, tolerance, terms = self.work, self.of_entries.tolerance, []
        if tolerance:
            terms.append(f"a tolerance of {tolerance:g}")
        if work.counts is not None and (work.z or self.trials):
            least, most = work.counts[work.counts > 0].min(), work.counts.max()
            trials = f"{least:,.0f}" if least == most else f"{least:,.0f} to {most:,.0f}"
            terms.append(f"the noise of {trials} trials to an entry")
        if terms and self.trials and (work.parameters or not work.z):
            return f"Judged by {terms[0]}, which allows a PSR {self.accuracy.tolerance:.2g}."
        if terms:
            return f"Judged by {joined(terms, 'or by')}."
        parts = [[work.z.values]] if work.z else []
        parts += [list(work.parameters.arrays.values())] if work.parameters else []
        is_rounded = any(self.accuracy.of_numbers(arrays).rounded for arrays in parts)
        rounding = "the rounding of your digits" if is_rounded else "rounding"
        return f"Judged as exact work: to within {EXACT:g}, plus {rounding}." if parts else ""

    @cached_property
    def spans(self) -> Spans:
        """Bases of the system's reachable beliefs and of its outcome vectors."""
        return Spans.of(self.system)

    @cached_property
    def core(self) -> Core | None:
        """The user's core, or None if they gave no core tests.

        If they gave tests but no histories, AD's core histories are used.
        """
        if not (self.work.core and (tests := self.work.core.tests)):
            return None
        self._check_update_size(len(tests))
        return Core(self.system, tests, self.work.core.histories or self.our_core.histories)

    @cached_property
    def our_core(self) -> Core:
        """The core that AD finds, with repair."""
        for last in discover(self.system, repair=True).iterations[-1:]:
            return Core(self.system, last.core_tests, last.core_histories)
        return Core(self.system, [()], [()])

    def completed(self, given: Parameters) -> Weights | None:
        """Return the user's arrays with the missing ones filled in.

        Returns None if that needs the user's core and its tests are not independent. Raises
        InputError if it needs a core and they gave none.
        """
        self._check_update_size(given.size)
        weights = completed(self.reference, given, lambda: self.core)
        if weights is None and self.core is None:
            missing = [key for key in Weights._fields if key not in given.arrays]
            unread = f" It has {listed(self.work.unread)}, which cannot be read."
            raise InputError(
                f"The PSR has no {' and no '.join(missing)}. Give initial, predict and update, or "
                f"core_tests from which the rest follows.{unread if self.work.unread else ''}"
            )
        return weights

    def _psr(self, given: Parameters) -> PsrCheck | None:
        """Check the user's PSR. Returns None if its missing arrays cannot be solved for."""
        tests = self.work.core.tests if self.work.core else ()
        attempt = Attempt(self.reference, given, tests, lambda: self.core, self.work.order)
        if (weights := self.completed(given)) is None:
            return None

        def judged() -> PsrCheck:
            return check_psr(attempt, weights, self.accuracy.of_numbers(given.arrays.values()))

        psr = judged()
        # A sampled PSR that fails is judged again, with a tolerance found by simulating the noise.
        # That is skipped if a slip explains the failure, unless the slip is "wrong-start", which
        # is the only one that noise can imitate.
        causes = {slip.cause for slip in psr.finding.slips if slip.cause}
        if self.trials and not psr.finding.ok and causes <= {"wrong-start"}:
            simulated_core = noise.strongest(self.core or self.our_core, given.size)
            tolerance = noise.simulated_tolerance(simulated_core, self.trials)
            self.accuracy = replace(self.accuracy, tolerance=tolerance)
            psr = judged()
            if not psr.finding.ok and (remark := self._noise_remark(tolerance)):
                psr = replace(psr, finding=replace(psr.finding, rules=(*psr.finding.rules, remark)))
        unexplained = not (psr.finding.ok or any(x.cause for x in psr.finding.slips) or tests)
        if unexplained and given.size < self.spans.dimension and not self.accuracy.tolerance:
            size, needed = counted(given.size, "number"), self.spans.dimension
            slip = Slip("missing-test", f"Its state has {size}, and the system needs {needed}.")
            return replace(psr, finding=replace(psr.finding, slips=(*psr.finding.slips, slip)))
        return psr

    def _noise_remark(self, tolerance: float) -> str:
        """A remark, possibly empty, for a PSR that fails even with the simulated `tolerance`."""
        if tolerance == noise.MOST_TOLERANCE:
            return "With these counts, noise alone can ruin a PSR: sample more, or use fewer tests."
        if self.work.core and all(self.work.core):
            return ""
        return (
            f"Noise explains {tolerance:.2g} with our core. Give yours, which may amplify it more."
        )

    def _core(self, psr: PsrCheck | None) -> CoreCheck | None:
        """Check the user's core, if they gave one. `psr` is the result of checking their PSR.

        With a tolerance, a core with too few tests passes if it still predicts well enough. If a
        core fails and no PSR was checked, the PSR solved from that core is searched for a witness.
        """
        if not self.work.core:
            return None
        result = check_core(self.spans, self.work.core, self.spans.dimension)
        if result.finding.ok or not self.core:
            return result
        solvable, witness = self.core.rank == len(self.core.tests), None
        if solvable:
            witness = search(self.reference, weights_of(self.core.psr()), self.accuracy)
        predicts_well = (solvable and witness is None) or (psr and psr.finding.ok)
        if predicts_well and self.accuracy.tolerance and not result.finding.rules:
            # Samples are too noisy to reveal a test that is only barely independent, or the
            # histories that show its independence. So require only that the user's tests are
            # independent in the system, and ignore their histories.
            tests_alone = check_core(
                self.spans, UserCore(self.core.tests, ()), self.spans.dimension
            )
            if tests_alone.independent:
                text = (
                    f"Your core has {tests_alone.rank} of {self.spans.dimension} tests, which is "
                    f"enough to predict to within {self.accuracy.tolerance:.2g}."
                )
                return replace(result, finding=Finding(True, text))
        if psr or not isinstance(witness, Witness):
            return result
        shown = disagreement(self.system.alphabet, witness, "the PSR that we solve from it")
        finding = replace(
            result.finding, rules=(shown, *result.finding.rules), witness=witness.sequence
        )
        return replace(result, finding=finding)

    def _check_update_size(self, size: int) -> None:
        """Raise OverBudget if the updates of a PSR of dimension `size` would exceed MAX_NUMBERS."""
        steps = len(self.system.actions) * len(self.system.observations)
        if steps * size**2 > MAX_NUMBERS:
            raise OverBudget(f"Its updates pass the limit of {MAX_NUMBERS:,} numbers.")
