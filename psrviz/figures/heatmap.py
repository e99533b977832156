"""A labelled heatmap that the player can point at. Z, B, U and M_ao are all drawn with it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from psrviz.arrays import Floats
from psrviz.figures.theme import (
    BLUES,
    GREY,
    MUTED,
    SIGNED,
    Figure,
    cell_text,
    figure,
    label,
    named_axis,
    room_for,
)
from psrviz.systems.sequences import Alphabet, Seq

MOST_ROWS, MOST_COLUMNS = 32, 56
"""With a label each. More are labelled in groups."""

MOST_NUMBERS = 30
"""Rows or columns, past which no screen has room for the numbers in the cells."""


@dataclass(frozen=True)
class Labels:
    """The labels of a heatmap's rows, or of its columns."""

    kind: str
    """Pointing at a row or column highlights the one of that name and kind in every figure."""
    codes: Sequence[str]
    """Short labels for the axis."""
    names: Sequence[str]
    """Full names, for the sentence about a cell."""
    lengths: Sequence[int] = ()
    """For sequences. Their names replace the codes where they fit; many are grouped by length."""
    title: str = ""
    captions: Sequence[str] = ()
    """What replaces the codes where there is room. By default, the names do."""

    @classmethod
    def of(
        cls, kind: str, alphabet: Alphabet, sequences: Sequence[Seq], title: str = ""
    ) -> "Labels":
        """The labels of some histories or tests."""
        codes, names = map(alphabet.code, sequences), map(alphabet.spell, sequences)
        captions = list(map(alphabet.caption, sequences)) if len(alphabet.actions) == 1 else ()
        return cls(kind, list(codes), list(names), [len(s) for s in sequences], title, captions)

    @property
    def longer(self) -> list[str]:
        """The labels to use where there is room."""
        return [label(text, 60) for text in self.captions or self.names]


@dataclass(frozen=True)
class Scale:
    """How a heatmap's values become colours and words."""

    colours: list[Any] = field(default_factory=lambda: BLUES)
    low: float = 0
    high: float = 1
    sentence: str = "P({column} | {row}) = {value}"
    """What the player says of the cell under the pointer."""
    digits: int = 2
    logarithmic: bool = False
    """For counts. Values, `low` and `high` are plain numbers all the same."""

    @classmethod
    def signed(cls, values: Floats, sentence: str, digits: int = 2) -> "Scale":
        """Orange below 0 and blue above, out to the largest of `values`."""
        reach = float(np.nanmax(np.abs(values), initial=1e-9))
        return cls(SIGNED, -reach, reach, sentence, digits)

    def shades(self, values: Floats) -> Floats:
        """The values as the colour scale reads them."""
        return np.log10(np.maximum(values, 0.1)) if self.logarithmic else values


PROBABILITY = Scale()


def heatmap(values: Floats, rows: Labels, columns: Labels, scale: Scale = PROBABILITY) -> Figure:
    """A matrix as coloured cells. The player fits its labels and numbers to the space it has."""
    height, width = values.shape
    low, high = scale.shades(np.array([scale.low, scale.high])).tolist()
    trace = {
        "type": "heatmap",
        "z": scale.shades(values),
        **{"colorscale": scale.colours, "zmin": low, "zmax": high},
        "showscale": False,
        "hoverinfo": "none",
    }
    if height <= MOST_ROWS and width <= MOST_COLUMNS:
        trace |= {"xgap": 1, "ygap": 1}
    if max(height, width) <= MOST_NUMBERS:
        digits = max(scale.digits, 3) if width <= 10 and scale.digits > 1 else scale.digits
        text = [[cell_text(value, digits) for value in row] for row in values.tolist()]
        trace |= {"text": text, "texttemplate": "%{text}"}
    (y, y_breaks), (x, x_breaks) = _axis(rows, MOST_ROWS, True), _axis(columns, MOST_COLUMNS, False)
    upright = sum(len(code) + 2 for code in x["ticktext"]) > 80
    left = room_for(y["ticktext"]) + (22 if rows.title else 0)
    top = (room_for(x["ticktext"], 110) if upright else 28) + (24 if columns.title else 0)
    line = {"type": "line", "line": {"color": GREY, "width": 1}}
    return figure(
        [trace],
        (left, 4, top, 4),
        xaxis=x | {"side": "top", "tickangle": -90 if upright else 0},
        yaxis=y,
        shapes=[line | {"x0": b, "x1": b, "y0": -0.5, "y1": height - 0.5} for b in x_breaks]
        + [line | {"y0": b, "y1": b, "x0": -0.5, "x1": width - 0.5} for b in y_breaks],
        meta={
            "sentence": scale.sentence,
            **({"counts": np.array(values, float)} if scale.logarithmic else {}),
            "rows": {"kind": rows.kind, "names": list(rows.names)},
            "columns": {"kind": columns.kind, "names": list(columns.names)},
            "longer": {
                key: labels.longer
                for key, labels, most in (
                    ("yaxis", rows, MOST_ROWS),
                    ("xaxis", columns, MOST_COLUMNS),
                )
                if 0 < len(labels.lengths) <= most
            },
        },
    )


def add_colour_bar(drawn: Figure, scale: Scale) -> None:
    """Give a heatmap the key to its colours, on its right."""
    marks = np.array([scale.low, (scale.low + scale.high) / 2, scale.high])
    if scale.logarithmic:
        marks[1] = 10 ** np.round(np.log10(max(scale.low, 1) * scale.high) / 2)
    text = [cell_text(m) if abs(m) >= 1 else f"{m:.2g}".replace("-", "−") for m in marks.tolist()]
    ticks = {
        "tickvals": scale.shades(marks).tolist(),
        "ticktext": text,
        "tickfont": {"color": MUTED, "size": 14},
    }
    bar = {"thickness": 10, "len": 0.6, "outlinewidth": 0, "xpad": 4, "x": 1}
    drawn["data"][0] |= {"showscale": True, "colorbar": bar | ticks}
    drawn["layout"]["margin"]["r"] = max(64, room_for(text))


def _axis(labels: Labels, most: int, down: bool) -> tuple[dict[str, Any], list[float]]:
    """The axis, and where to draw lines between groups."""
    named = named_axis(labels.codes, most, down, title=label(labels.title, 120))
    count = len(labels.codes)
    if count <= most or not labels.lengths or np.any(np.diff(labels.lengths) < 0):
        return named, []
    lengths, starts, sizes = np.unique(labels.lengths, return_index=True, return_counts=True)
    large = sizes >= count / (16 if down else 10)
    if len(lengths) > 20 or not large.any():
        return named, []
    ticks = {
        "tickvals": (starts + (sizes - 1) / 2)[large].tolist(),
        "ticktext": [f"length {length}" for length in lengths[large]],
    }
    return named | ticks, (starts[1:] - 0.5).tolist()
