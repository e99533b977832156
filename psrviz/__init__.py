"""Predictive state representations: discover one, follow it, and see how it was found.

The names here are the public API, as described in docs/api.md. Everything else may change.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from psrviz.checking.report import Report
    from psrviz.checking.run import check
    from psrviz.data.episodes import Episodes
    from psrviz.data.logs.reading import read_log
    from psrviz.data.recording import record
    from psrviz.discovery.analytical import Discovery
    from psrviz.discovery.run import discover
    from psrviz.errors import InputError, RoundingWarning
    from psrviz.learning.logs.fit import Fit, fit
    from psrviz.learning.logs.scoring import score
    from psrviz.learning.run import Learning, learn
    from psrviz.notebook import (
        plot_domain,
        plot_geometry,
        plot_matrix,
        plot_ranks,
        plot_spectrum,
        plot_tracking,
        show,
    )
    from psrviz.planning.plan import Plan
    from psrviz.planning.run import plan
    from psrviz.systems.catalogue import load
    from psrviz.systems.converters import from_hmm
    from psrviz.systems.environments import from_gymnasium
    from psrviz.systems.from_arrays import from_arrays
    from psrviz.systems.from_operators import from_operators
    from psrviz.systems.function import from_function
    from psrviz.systems.mazes import from_maze
    from psrviz.systems.psr import Psr, load_psr
    from psrviz.systems.system import System
    from psrviz.ui.component import st_show

__all__ = [
    "Discovery",
    "Episodes",
    "Fit",
    "InputError",
    "Learning",
    "Plan",
    "Psr",
    "Report",
    "RoundingWarning",
    "System",
    "check",
    "discover",
    "fit",
    "from_arrays",
    "from_function",
    "from_gymnasium",
    "from_hmm",
    "from_maze",
    "from_operators",
    "learn",
    "load",
    "load_psr",
    "plan",
    "plot_domain",
    "plot_geometry",
    "plot_matrix",
    "plot_ranks",
    "plot_spectrum",
    "plot_tracking",
    "read_log",
    "record",
    "score",
    "show",
    "st_show",
]

_MODULES = {
    "checking.report": ("Report",),
    "checking.run": ("check",),
    "data.episodes": ("Episodes",),
    "data.logs.reading": ("read_log",),
    "data.recording": ("record",),
    "discovery.analytical": ("Discovery",),
    "discovery.run": ("discover",),
    "errors": ("InputError", "RoundingWarning"),
    "learning.logs.fit": ("Fit", "fit"),
    "learning.logs.scoring": ("score",),
    "learning.run": ("Learning", "learn"),
    "notebook": (
        "plot_domain",
        "plot_geometry",
        "plot_matrix",
        "plot_ranks",
        "plot_spectrum",
        "plot_tracking",
        "show",
    ),
    "planning.plan": ("Plan",),
    "planning.run": ("plan",),
    "systems.catalogue": ("load",),
    "systems.converters": ("from_hmm",),
    "systems.environments": ("from_gymnasium",),
    "systems.from_arrays": ("from_arrays",),
    "systems.from_operators": ("from_operators",),
    "systems.function": ("from_function",),
    "systems.mazes": ("from_maze",),
    "systems.psr": ("Psr", "load_psr"),
    "systems.system": ("System",),
    "ui.component": ("st_show",),
}


def __getattr__(name: str) -> Any:
    """Each name loads on first use, so that the command starts before NumPy and Plotly do."""
    for module, names in _MODULES.items():
        if name in names:
            return getattr(import_module(f"psrviz.{module}"), name)
    raise AttributeError(f"module 'psrviz' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
