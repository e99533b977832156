"""One demonstration for each claim of the theory paper."""

from collections.abc import Callable
from dataclasses import dataclass

from psrviz.discovery.analytical import Discovery
from psrviz.views.settings import Settings
from psrviz.views.theory import compact, dynamics, history_based, linear, observable, orbit
from psrviz.views.view import View


@dataclass(frozen=True)
class Demonstration:
    path: str
    title: str
    view: Callable[[Discovery, Settings], View]
    """From a complete run of AD on the domain."""
    controls: tuple[str, ...]
    """The settings that it reads."""
    example: str
    only: tuple[str, ...] = ()
    """The domains that it works on, if that is not all."""


DEMONSTRATIONS = (
    Demonstration("matrix", "The matrix D", dynamics.matrix_view, ("length",), "float-reset"),
    Demonstration("factors", "D = B U", dynamics.factors_view, ("length",), "paint"),
    Demonstration("markov", "Markov models", history_based.view, ("order",), "float-reset"),
    Demonstration("linear", "Linear PSRs", linear.view, ("test", "drop"), "float-reset"),
    Demonstration("orbit", "More than any HMM", orbit.view, ("seed",), "probability-clock"),
    Demonstration(
        "nonlinear",
        "Nonlinear PSRs",
        compact.view,
        ("test", "seed"),
        "float-reset",
        compact.DOMAINS,
    ),
    Demonstration("oom", "OOMs", observable.oom_view, ("action", "seed"), "probability-clock"),
    Demonstration("io-oom", "IO-OOMs", observable.io_oom_view, ("actions",), "io-oom"),
)
