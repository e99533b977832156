"""One demonstration for each claim of Singh, James and Rudary (2004)."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from psrviz.discovery.analytical import Discovery
from psrviz.options import Options
from psrviz.pages.base.view import View
from psrviz.pages.theory import factors, io_oom, linear, markov, matrix, nonlinear, oom, orbit


@dataclass(frozen=True)
class Demonstration:
    """A chapter of the Theory page."""

    path: str
    title: str
    view: Callable[[Discovery, Any], View]
    """From a run of AD with repair, and an instance of `options`."""
    options: type[Options]
    example: str
    """The domain that shows the claim best."""
    claim: str
    source: str
    """Where the paper makes the claim."""


DEMONSTRATIONS = (
    Demonstration(
        "matrix",
        "The matrix Z",
        matrix.view,
        matrix.LengthOptions,
        "float-reset",
        "One matrix of predictions describes a system, and its rank is the system's dimension.",
        "section 2",
    ),
    Demonstration(
        "factors",
        "Z = B U",
        factors.view,
        matrix.LengthOptions,
        "paint",
        "A POMDP's dimension is at most its number of states.",
        "Theorem 2",
    ),
    Demonstration(
        "markov",
        "Markov models",
        markov.view,
        markov.MarkovOptions,
        "float-reset",
        "A window on the past has a bounded rank, and for some systems no window is long enough.",
        "section 3.1",
    ),
    Demonstration(
        "linear",
        "Linear PSRs",
        linear.view,
        linear.LinearOptions,
        "float-reset",
        "A system of dimension k has a linear PSR of k tests, and none of fewer.",
        "Theorem 6",
    ),
    Demonstration(
        "orbit",
        "More than any HMM",
        orbit.view,
        orbit.OrbitOptions,
        "probability-clock",
        "Some systems have a small PSR, but no POMDP or HMM of any size.",
        "section 3.2",
    ),
    Demonstration(
        "nonlinear",
        "Nonlinear PSRs",
        nonlinear.view,
        nonlinear.NonlinearOptions,
        "float-reset",
        "With a nonlinear update, a PSR can be exponentially smaller.",
        "Theorem 7",
    ),
    Demonstration(
        "oom",
        "OOMs",
        oom.view,
        oom.OomOptions,
        "probability-clock",
        "With no choice of action, observable operator models (OOMs) and PSRs are equivalent.",
        "Theorem 8",
    ),
    Demonstration(
        "io-oom",
        "IO-OOMs",
        io_oom.view,
        io_oom.IoOomOptions,
        "io-oom",
        "With a choice of action, some systems have a PSR but no interpretable OOM.",
        "Theorem 9",
    ),
)
