"""Rank before it is measured: a column of Z, built as a weighted sum of a few others."""

import numpy as np

from psrviz.discovery.loop import Iteration
from psrviz.figures.close_up import CloseUp
from psrviz.web.scene import Content, varied
from psrviz.web.text import slider

BUILD = "Build a column"

MOST_ROWS, MOST_TERMS = 12, 5
"""With more rows or more weights than these, the panel is not offered, since it would not fit."""

ZERO = 1e-9


def combination_panel(at: Iteration, close_up: CloseUp) -> Content | None:
    """The `Combination` of web/types.d.ts, with a stop of its slider for each weight solved.

    The columns to build from are the last iteration's core, so a column that cannot be built is
    one that makes the rank grow. The first iteration has only its own core to offer.
    """
    rows, columns = close_up.rows, close_up.columns
    core = np.flatnonzero(np.asarray(columns.kept)) if at.previous_rank else at.core_columns
    in_core = np.isin(columns.shown, core)
    if len(rows.shown) > MOST_ROWS or not 0 < len(core) <= MOST_TERMS or in_core.all():
        return None
    z = close_up.whole.entries(rows.candidates, columns.candidates, rows.shown, columns.shown)
    weights = np.linalg.lstsq(z[:, in_core], z)[0]
    is_built = np.abs(z - z[:, in_core] @ weights).max(axis=0) < ZERO
    names = columns.labels("test").names
    described = [
        {"id": int(column), "name": names[j], "values": z[:, j].tolist()}
        | {"weights": weights[:, j].tolist()}
        for j, column in enumerate(columns.shown)
    ]
    # It opens on a column that can be built, and that takes as many of the others as any.
    interest = (is_built * 10 + np.sum(np.abs(weights) > ZERO, axis=0))[~in_core]
    labels = rows.labels("history")
    panel = {
        "widget": "combination",
        "rows": {"names": labels.names, "codes": labels.codes},
        "core": [each for each, inside in zip(described, in_core, strict=True) if inside],
        "columns": [each for each, inside in zip(described, in_core, strict=True) if not inside],
        "opening": int(interest.argmax()),
    }
    stops = [f"{solved} of {len(core)}" for solved in range(len(core) + 1)]
    variants = [panel | {"solved": solved} for solved in range(len(stops))]
    return dict(varied("build", variants), controls=slider("build", "Solve for the weights", stops))
