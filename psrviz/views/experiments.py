"""Figure 2 and Table 1 of the discovery paper, growing as they are recomputed."""

from collections.abc import Iterator

from psrviz.figures.curve import learning_curve
from psrviz.learning.evaluation.experiments import (
    DIFFERENCES,
    CurvePoint,
    Row,
    cells,
    curve,
    table_1,
)
from psrviz.learning.evaluation.published import PUBLISHED
from psrviz.learning.run import LearningOptions
from psrviz.player.scene import Frame, Scene
from psrviz.player.text import Node, block, node, paragraph, span
from psrviz.systems.system import System
from psrviz.views.learning import method_of
from psrviz.views.view import View

SEEDS, DOUBLINGS = 5, 8


def curve_views(system: System, options: LearningOptions) -> Iterator[View]:
    points: list[CurvePoint] = []
    for point in curve(system, options, SEEDS, DOUBLINGS):
        points.append(point)
        caption = (
            f"{method_of(options)} ({options.cutoff} cutoff, {options.estimator}): the share of "
            f"core tests found, and the error, as n doubles. Bars and line are medians of {SEEDS} "
            "seeds; whiskers and the band span them all."
        )
        heading = _progress("Figure 2, recomputed", len(points), DOUBLINGS + 1)
        frame = Frame(caption, {"Learning curve": learning_curve(points, DOUBLINGS + 1)}, heading)
        yield View.of(Scene("figure 2", '"all" 1fr', {"all": ["Learning curve"]}, [frame]))


def table_views(seed: int) -> Iterator[View]:
    rows: list[Row] = []
    for row in table_1(seed):
        rows.append(row)
        notes = block(*map(paragraph, DIFFERENCES))
        frame = Frame(
            "Each cell has the figure computed here and, under it in grey, the published one. "
            "The paper gives no sample totals, so its errors cannot be matched like for like.",
            {"Table": _table(rows), "Where the set-ups differ": notes},
            _progress("Table 1, recomputed", len(rows), len(PUBLISHED)),
        )
        areas = {"all": ["Table", "Where the set-ups differ"]}
        yield View.of(Scene("table 1", '"all" 1fr', areas, [frame]))


def _progress(title: str, done: int, total: int) -> str:
    return title if done == total else f"{title}: {done} of {total}"


def _table(rows: list[Row]) -> Node:
    head = node("tr", "", *(node("th", "", text) for text in ("System", *cells(rows[0]))))
    body = (
        node(
            "tr",
            "",
            node("th", "", row.domain, span("published", "muted")),
            *(node("td", "", ours, span(theirs, "muted")) for theirs, ours in cells(row).values()),
        )
        for row in rows
    )
    return node("table", "", node("thead", "", head), node("tbody", "", *body))
