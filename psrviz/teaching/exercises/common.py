"""What the exercises share."""

import re
from dataclasses import dataclass
from fractions import Fraction

from psrviz.discovery.analytical import Discovery
from psrviz.errors import InputError, quoted
from psrviz.player.scene import Content, Frame, Scene
from psrviz.views.view import Answerer, View
from psrviz.views.words import count

MAX_RANK, MAX_STEPS = 16, 64


@dataclass(frozen=True)
class Exercise:
    question: str
    view: View
    hints: tuple[str, ...]
    correct: bool | None
    """None until there is an answer."""
    feedback: str


def read_numbers(text: str, needed: int | None = None) -> list[float]:
    """Decimals or fractions, with or without brackets, commas and percent signs."""
    if (
        re.search(r"(?<![.\d])0,\d+(?![.\d])", text)
        and "." not in text
        and needed != text.count(",") + 1
    ):
        raise InputError("Write decimals with a point, such as 0.5.")
    values = []
    for word in re.findall(r"[^\s,;()\[\]]+", text.replace("−", "-")):
        if not re.fullmatch(r"[+-]?[\d./]{1,30}([eE][+-]?\d{1,2})?%?", word):
            raise InputError(f"{quoted(word)} is not a number.")
        try:
            values.append(float(Fraction(word.rstrip("%"))) / (100 if "%" in word else 1))
        except (ValueError, ZeroDivisionError):
            raise InputError(f"{quoted(word)} is not a number.") from None
    if needed is not None and values and len(values) != needed:
        raise InputError(f"The answer is {count(needed, 'number')}, not {len(values)}.")
    return values


def view_of(run: Discovery, panels: dict[str, Content], answer: Answerer | None = None) -> View:
    areas = {f"a{i}": [name] for i, name in enumerate(panels)}
    grid = f'"{" ".join(areas)}" 1fr / {" ".join(["1.8fr", "1fr"][: len(areas)])}'
    return View.of(
        Scene(
            "turn", grid, areas, [Frame("", panels, "Your turn")], 0, run.system.alphabet.legend()
        ),
        answer,
    )
