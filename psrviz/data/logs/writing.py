"""Writing a log, or a table of results, as CSV."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

from psrviz.data.episodes import Episodes

if TYPE_CHECKING:
    from pandas import DataFrame

ROWS_AT_ONCE = 250_000
"""The number of rows that are formatted at a time."""


def to_csv(episodes: Episodes) -> bytes:
    """The log as CSV that `read_log` can read.

    The columns are episode, action and observation. A column `terminated` is added if the log has
    terminal observations and no episode continues after one.
    """
    return b"".join(_pieces(episodes))


def _pieces(episodes: Episodes) -> Iterator[bytes]:
    """The CSV in pieces: the header, and then ROWS_AT_ONCE rows at a time."""
    # An episode sampled from a model may continue after a terminal observation. A `terminated`
    # column would make `read_log` split the episode there, so such a log is written without it.
    stops_at_terminals = episodes.begins[1:][
        np.isin(episodes.observation_indices[:-1], episodes.alphabet.terminal)
    ].all()
    terminal = episodes.alphabet.terminal if stops_at_terminals else ()
    yield b"episode,action,observation" + (b",terminated\n" if terminal else b"\n")
    actions = [*map(csv_cell, episodes.actions), ""]
    observations = [
        name + (f",{int(index in terminal)}" if terminal else "")
        for index, name in enumerate([*map(csv_cell, episodes.observations), ""])
    ]
    numbers = np.repeat(np.arange(1, len(episodes) + 1), episodes.lengths)
    for first in range(0, episodes.steps, ROWS_AT_ONCE):
        columns = (numbers, episodes.action_indices, episodes.observation_indices)
        steps = zip(*(each[first : first + ROWS_AT_ONCE].tolist() for each in columns), strict=True)
        yield "".join([f"{n},{actions[a]},{observations[o]}\n" for n, a, o in steps]).encode()


def frame_to_csv(frame: "DataFrame") -> bytes:
    """A table of results as CSV. Missing values are empty cells, as R and pandas expect."""
    texts = frame.select_dtypes(exclude="number")
    safe = {
        name: column.map({text: _guarded(text) for text in column.dropna().unique()})
        for name, column in texts.items()
    }
    text = frame.assign(**safe).to_csv(index=False, float_format="%.10g", lineterminator="\n")
    return str(text).encode()


def _guarded(symbol: str) -> str:
    """Put an apostrophe before the symbol if a spreadsheet would run it as a formula."""
    is_formula = re.match(r"'*[-=+@]", symbol) and not re.fullmatch(r"-[\d.]+", symbol)
    return f"'{symbol}" if is_formula else symbol


def csv_cell(symbol: str) -> str:
    """Escape a symbol so that a spreadsheet reads it as one cell, whatever its separator."""
    text = _guarded(symbol)
    return '"{}"'.format(text.replace('"', '""')) if re.search(r'[",;|\t\r\n]', text) else text
