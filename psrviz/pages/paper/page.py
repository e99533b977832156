"""The discovery paper's Figure 2 and Table 1, recomputed."""

from dataclasses import dataclass

from psrviz.learning.options import LearningOptions
from psrviz.options import Options, random_seed
from psrviz.pages.base.context import Context
from psrviz.pages.base.controls import new_seed
from psrviz.pages.base.page import MenuEntry, Page, Request
from psrviz.pages.base.view import View
from psrviz.pages.learning.page import method_buttons
from psrviz.pages.paper.scene import curve_views, table_views


@dataclass(frozen=True)
class CurveOptions(LearningOptions):
    def applies(self, name: str) -> bool:
        return name != "samples" and super().applies(name)  # n is the figure's own axis


@dataclass(frozen=True)
class TableOptions(Options):
    seed: int = random_seed()


def _figure_2(request: Request[CurveOptions], context: Context) -> View:
    options = request.options.part(LearningOptions)
    return context.follow("Recomputing Figure 2", curve_views, request.system, options)


def _table_1(request: Request[TableOptions], context: Context) -> View:
    return context.follow("Recomputing Table 1", table_views, request.options.seed)


FIGURE_2 = Page(
    "figure-2",
    "Figure 2",
    CurveOptions,
    _figure_2,
    lambda request: [*method_buttons(request.options), new_seed(request.options)],
)
TABLE_1 = Page(
    "table-1",
    "Table 1",
    TableOptions,
    _table_1,
    lambda request: [new_seed(request.options)],
    example="",
)
ENTRY = MenuEntry(140, "The paper", (FIGURE_2, TABLE_1))
