"""`discover`: on a model's table, or on a function."""

from collections import deque

from psrviz.discovery.analytical import Discovery, DiscoveryOptions, discovery_snapshots
from psrviz.discovery.candidates import Side
from psrviz.discovery.function.run import FunctionOptions, discover_function
from psrviz.systems.catalogue import Domain, load
from psrviz.systems.function import FunctionSystem


def discover(
    system: Domain,
    *,
    extend: Side = DiscoveryOptions.extend,
    select: str = DiscoveryOptions.select,
    tolerance: float | None = DiscoveryOptions.tolerance,
    repair: bool = DiscoveryOptions.repair,
    calls: int = FunctionOptions.calls,
) -> Discovery:
    """Find a system's core tests by analytical discovery (AD), and its PSR from them (ADL).

    Parameters
    ----------
    system : System, str or path
        It may come from `from_function`. Then the cutoff is put at a gap in the singular values,
        each witness is fed back, and Ctrl-C gives the best PSR so far.
    extend : {"front", "back"}
        The end at which tests gain a step.
    select : {"balanced", "pivoted", "shortest"}
        How the core is picked: by conditioning, by length, or by both.
    tolerance : float, optional
        The cutoff, as a share of the largest singular value. By default, the level of rounding.
    repair : bool
        Whether to feed each witness back and go on, when the stopping rule fires early.
    calls : int
        For a function: the most histories to ask it about.

    Returns
    -------
    Discovery

    Examples
    --------
    >>> discover("cycle-5").ranks
    [1, 1]
    >>> discover("cycle-5", repair=True).complete
    True
    """
    options = DiscoveryOptions(extend, select, tolerance, repair)
    budget = FunctionOptions(calls).calls
    if isinstance(system := load(system), FunctionSystem):
        return discover_function(system, options, budget)
    return deque(discovery_snapshots(system, options), maxlen=1).pop()
