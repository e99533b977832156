"""Discovery: AD step by step, and two runs of it side by side."""

from dataclasses import asdict, dataclass

from psrviz.discovery.analytical import Discovery, DiscoveryOptions
from psrviz.discovery.candidates import Side
from psrviz.discovery.run import discover
from psrviz.options import like
from psrviz.pages.base.context import Context, is_light
from psrviz.pages.base.controls import control, menu
from psrviz.pages.base.page import MenuEntry, Page, Request
from psrviz.pages.base.view import View
from psrviz.pages.discovery.comparison import comparison_view
from psrviz.pages.discovery.scene import discovery_views
from psrviz.systems.system import System
from psrviz.web.text import Node

REPAIRED = DiscoveryOptions(repair=True)


@dataclass(frozen=True)
class ComparisonOptions(DiscoveryOptions):
    """Those of run A, and then those of run B. Repair is for both."""

    extend_b: Side = like(DiscoveryOptions, "extend", "back")
    select_b: str = like(DiscoveryOptions, "select", DiscoveryOptions.select)
    tolerance_b: float | None = like(DiscoveryOptions, "tolerance", DiscoveryOptions.tolerance)


def discovered(system: System, options: DiscoveryOptions, context: Context) -> Discovery:
    """The finished run, for a page that builds on it."""
    if is_light(system):  # drawing it would take far longer than discovering it again
        return context.compute("Discovering", _run, system, options, light=True)
    return context.finish("Discovering", discovery_views, system, options)[0]


def _run(system: System, options: DiscoveryOptions) -> Discovery:
    return discover(system, **asdict(options))


def _view(request: Request[DiscoveryOptions], context: Context) -> View:
    system, light = request.system, is_light(request.system)
    return context.follow("Discovering", discovery_views, system, request.options, light=light)[1]


def _comparison(request: Request[ComparisonOptions], context: Context) -> View:
    system, options = request.system, request.options
    other = DiscoveryOptions(
        options.extend_b, options.select_b, options.tolerance_b, options.repair
    )
    runs = [discovered(system, each, context) for each in (options.part(DiscoveryOptions), other)]
    return context.compute("Comparing", comparison_view, *runs, light=is_light(system))


def _comparison_toolbar(request: Request[ComparisonOptions]) -> list[Node | str]:
    names = "extend", "select", "tolerance"
    menus = (
        menu(f"Options of run {run}", *(control(request.options, name + suffix) for name in names))
        for run, suffix in (("A", ""), ("B", "_b"))
    )
    return [*menus, "repair"]


DISCOVERY = Page("", "Step by step", DiscoveryOptions, _view, per_domain=("repair",))
COMPARISON = Page(
    "compare",
    "Compare two runs",
    ComparisonOptions,
    _comparison,
    _comparison_toolbar,
    example="float-reset",
    per_domain=("repair",),
)
ENTRY = MenuEntry(20, "Discovery", (DISCOVERY, COMPARISON))
