"""A labelled heatmap that the player can point at. Z, B, U and M_ao are all drawn with it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from psrviz.arrays import Floats
from psrviz.figures.theme import (
    BLUES,
    GREY,
    SIGNED,
    Figure,
    cell_text,
    figure,
    label,
    named_axis,
    room_for,
)
from psrviz.systems.sequences import Alphabet, Seq


@dataclass(frozen=True)
class Labels:
    """The rows of a heatmap, or its columns."""

    kind: str
    """Pointing at a line lights it up in every heatmap that has lines of the same kind."""
    codes: Sequence[str]
    names: Sequence[str]
    lengths: Sequence[int] = ()
    """Of sequences, shortest first. They label the groups when there is no room for each line."""
    title: str = ""

    @classmethod
    def of(
        cls, kind: str, alphabet: Alphabet, sequences: Sequence[Seq], title: str = ""
    ) -> "Labels":
        codes, names = map(alphabet.code, sequences), map(alphabet.spell, sequences)
        return cls(kind, list(codes), list(names), [len(s) for s in sequences], title)


@dataclass(frozen=True)
class Scale:
    colours: list[Any] = field(default_factory=lambda: BLUES)
    low: float = 0
    high: float = 1
    sentence: str = "P({column} | {row}) = {value}"
    """What the player says of the cell under the pointer."""
    digits: int = 2

    @classmethod
    def signed(cls, values: Floats, sentence: str, digits: int = 2) -> "Scale":
        reach = float(np.nanmax(np.abs(values), initial=1e-9))
        return cls(SIGNED, -reach, reach, sentence, digits)


PROBABILITY = Scale()


def heatmap(
    values: Floats,
    rows: Labels,
    columns: Labels,
    scale: Scale = PROBABILITY,
    room: tuple[int, int] = (22, 44),
) -> Figure:
    """`room` is how many row and column labels fit. Values need twice a column label's width."""
    height, width = values.shape
    trace = {
        "type": "heatmap",
        "z": values,
        "colorscale": scale.colours,
        "zmin": scale.low,
        "zmax": scale.high,
        "showscale": False,
        "hoverinfo": "none",
    }
    if height <= 1.35 * room[0] and width <= room[1]:
        trace |= {"xgap": 1, "ygap": 1}
    if height <= room[0] and 2 * width <= room[1]:
        digits = max(scale.digits, 3) if 3 * width <= room[1] and scale.digits > 1 else scale.digits
        text = [[cell_text(value, digits) for value in row] for row in values.tolist()]
        trace |= {"text": text, "texttemplate": "%{text}"}
    (y, y_breaks), (x, x_breaks) = _axis(rows, room[0], True), _axis(columns, room[1], False)
    upright = sum(len(code) + 2 for code in x["ticktext"]) > 1.7 * room[1]
    top = room_for(x["ticktext"], 110) if upright else 28
    if _names_fit(rows, columns, room):
        y["ticktext"] = [label(name) for name in rows.names]
        x["ticktext"] = ["<br>".join(map(label, name.split())) for name in columns.names]
        top = 48
    line = {"type": "line", "line": {"color": GREY, "width": 1}}
    return figure(
        [trace],
        (room_for(y["ticktext"]) + 22 * bool(rows.title), 4, top + 24 * bool(columns.title), 4),
        xaxis=x | {"side": "top", "tickangle": -90 if upright else 0},
        yaxis=y,
        shapes=[line | {"x0": b, "x1": b, "y0": -0.5, "y1": height - 0.5} for b in x_breaks]
        + [line | {"y0": b, "y1": b, "x0": -0.5, "x1": width - 0.5} for b in y_breaks],
        meta={
            "sentence": scale.sentence,
            "rows": {"kind": rows.kind, "names": list(rows.names)},
            "columns": {"kind": columns.kind, "names": list(columns.names)},
        },
    )


def _names_fit(rows: Labels, columns: Labels, room: tuple[int, int]) -> bool:
    """Whether single steps can be spelled out, which spares a newcomer the legend."""
    if max(rows.lengths, default=2) > 1 or max(columns.lengths, default=2) > 1:
        return False
    longest = max(len(word) for name in columns.names for word in name.split())
    wide = len(columns.names) * (longest + 1) + max(map(len, rows.names))
    return len(rows.names) <= room[0] and wide <= 1.9 * room[1]


def _axis(lines: Labels, room: int, down: bool) -> tuple[dict[str, Any], list[float]]:
    """The axis, and where to draw lines between groups."""
    named = named_axis(lines.codes, room, down, title=lines.title)
    count = len(lines.codes)
    if room < count <= 1.35 * room:
        return named_axis(lines.codes, count, down, title=lines.title, tickfont={"size": 12}), []
    if count <= room or not lines.lengths or np.any(np.diff(lines.lengths) < 0):
        return named, []
    lengths, starts, sizes = np.unique(lines.lengths, return_index=True, return_counts=True)
    if len(lengths) > room:
        return named, []
    large = sizes >= count / room * (1 if down else 4)
    if not large.any():
        return named, []
    ticks = {
        "tickvals": (starts + (sizes - 1) / 2)[large].tolist(),
        "ticktext": [f"length {length}" for length in lengths[large]],
    }
    return named | ticks, (starts[1:] - 0.5).tolist()


Lines = Labels
