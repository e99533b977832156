"""A table of figures as a picture, so that it can be saved for a slide."""

from collections.abc import Sequence
from typing import Any

from psrviz.figures.theme import GRID, MUTED, TEXT, Figure, axis, figure, label

Cell = tuple[str, str]
"""A text, and a second one to go in grey below it."""


def two_line_table(headings: Sequence[str], rows: Sequence[Sequence[Cell]], height: int) -> Figure:
    """`height` is the number of rows to leave room for, so that a growing table stays still."""

    def texts(line: int, colour: str, size: int) -> dict[str, object]:
        cells = [(i, j, cell[line]) for i, row in enumerate(rows) for j, cell in enumerate(row)]
        return {
            "type": "scatter",
            "mode": "text",
            "x": [j for _, j, _ in cells],
            "y": [i - 0.19 + 0.4 * line for i, _, _ in cells],
            "text": [label(text) for _, _, text in cells],
            "textfont": {"color": colour, "size": size},
            "cliponaxis": False,
            "hoverinfo": "skip",
        }

    rule = {"type": "line", "xref": "paper", "x0": 0, "x1": 1, "line": {"color": GRID, "width": 1}}
    columns: dict[str, Any] = {
        "tickvals": list(range(len(headings))),
        "ticktext": [label(heading).replace(" ", "<br>") for heading in headings],
        "range": [-0.7, len(headings) - 0.5],
    }
    return figure(
        [texts(0, TEXT, 17), texts(1, MUTED, 15)],
        (4, 4, 52, 4),
        xaxis=axis(side="top", showgrid=False, tickangle=0, **columns),
        yaxis=axis(range=[height - 0.5, -0.5], visible=False),
        shapes=[rule | {"y0": i - 0.5, "y1": i - 0.5} for i in range(len(rows))],
    )
