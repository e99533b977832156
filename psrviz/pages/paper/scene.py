"""Figure 2 and Table 1 of the discovery paper, growing as they are recomputed."""

from collections.abc import Iterator
from dataclasses import astuple, fields
from math import isnan

from psrviz.errors import counted
from psrviz.figures.curve import learning_curve
from psrviz.figures.table import Cell, two_line_table
from psrviz.learning.evaluation.experiments import (
    DIFFERENCES,
    CurvePoint,
    Row,
    cells,
    curve,
    table_1,
)
from psrviz.learning.evaluation.published import PUBLISHED, Columns
from psrviz.learning.options import LearningOptions
from psrviz.pages.base.view import View
from psrviz.pages.shared.tables import stacked, table, table_download
from psrviz.systems.system import System
from psrviz.web.scene import Frame, Scene
from psrviz.web.text import block, paragraph

SEEDS, DOUBLINGS = 5, 8


def curve_views(system: System, options: LearningOptions) -> Iterator[View]:
    points: list[CurvePoint] = []
    seeds = f"seeds {options.seed} to {options.seed + SEEDS - 1}"
    source = f"{system.name} · DL(n), {options.method()}, {seeds}"
    for point in curve(system, options, SEEDS, DOUBLINGS):
        points.append(point)
        figure = learning_curve(points, DOUBLINGS + 1, options.known_core)
        heading = _progress("Figure 2, recomputed", len(points), DOUBLINGS + 1)
        frame = Frame(_caption(points, options, seeds), {"Learning curve": figure}, heading)
        scene = Scene("figure 2", '"all" 1fr', {"all": ["Learning curve"]}, [frame], source=source)
        rows = [
            (each.samples, options.seed + i, fraction, "" if isnan(error) else error)
            for each in points
            for i, (fraction, error) in enumerate(zip(each.fractions, each.errors, strict=True))
        ]
        header = "samples", "seed", "share of core tests", "error"
        yield View.of(scene).offering(table_download("Every run", "-figure-2", [header, *rows]))


def table_views(seed: int) -> Iterator[View]:
    rows: list[Row] = []
    for row in table_1(seed):
        rows.append(row)
        headings, body = ["System", *cells(row)], list(map(_cells, rows))
        frame = Frame(
            "Computed here, with the published figure in grey. The paper warns that reset and "
            "myopic errors cannot be compared directly, and it gives no sample totals.",
            {
                "Table": table(headings, ([stacked(*cell) for cell in line] for line in body)),
                "As a figure": two_line_table(headings, body, len(PUBLISHED)),
                "Where the set-ups differ": block(*map(paragraph, DIFFERENCES)),
            },
            _progress("Table 1, recomputed", len(rows), len(PUBLISHED)),
        )
        source = f"Computed with seed {seed}; in grey, as published by James and Singh (2004)"
        scene = Scene("table 1", '"all" 1fr', {"all": list(frame.panels)}, [frame], source=source)
        yield View.of(scene).offering(table_download("Table 1", "", _records(rows, seed)))


def _caption(points: list[CurvePoint], options: LearningOptions, seeds: str) -> str:
    if options.known_core:
        subject = "The core was given, so only the parameters are learned: the error"
    else:
        subject = "The share of the core tests that DL(n) finds, and its error,"
    failed = sum(map(isnan, (error for point in points for error in point.errors)))
    return f"{subject} as n doubles ({options.method()}). Medians of {seeds}, with their range." + (
        f" {counted(failed, 'run')} gave no PSR, and so no error." if failed else ""
    )


def _progress(title: str, done: int, total: int) -> str:
    return title if done == total else f"{title}: {done} of {total}"


def _cells(row: Row) -> list[Cell]:
    return [(row.domain, "published"), *((ours, theirs) for theirs, ours in cells(row).values())]


def _records(rows: list[Row], seed: int) -> list[tuple[object, ...]]:
    records = [
        (row.domain, origin, *astuple(columns), *run)
        for row in rows
        for origin, columns, run in (
            ("published (James and Singh, 2004)", row.published, ("", "")),
            ("computed, the paper's method", row.computed, (row.resets, seed)),
            ("computed, refined estimator", row.refined, (row.refined_resets, seed)),
        )
    ]
    return [
        ("system", "origin", *(each.name for each in fields(Columns)), "resets", "seed"),
        *records,
    ]
