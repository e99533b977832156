"""A log as CSV."""

import re
from collections.abc import Iterator

import numpy as np

from psrviz.data.episodes import Episodes

ROWS_AT_ONCE = 250_000


def to_csv(episodes: Episodes) -> bytes:
    """With the columns episode, action and observation, as `read_log` reads them back."""
    return b"".join(_pieces(episodes))


def _pieces(episodes: Episodes) -> Iterator[bytes]:
    yield b"episode,action,observation\n"
    pairs = episodes.alphabet.pairs(episodes.alphabet.steps)
    cells = [",".join(map(_cell, pair)) for pair in pairs]
    numbers = np.repeat(np.arange(1, len(episodes) + 1), episodes.lengths)
    for first in range(0, episodes.steps, ROWS_AT_ONCE):
        rows = slice(first, first + ROWS_AT_ONCE)
        steps = zip(numbers[rows].tolist(), episodes.symbols[rows].tolist(), strict=True)
        yield "".join([f"{number},{cells[step]}\n" for number, step in steps]).encode()


def _cell(symbol: str) -> str:
    """An apostrophe keeps a spreadsheet from running a symbol as a formula."""
    if re.match(r"'*[-=+@]", symbol) and not re.fullmatch(r"-[\d.]+", symbol):
        symbol = f"'{symbol}"
    return (
        '"{}"'.format(symbol.replace('"', '""')) if re.search(r'[",;|\t\r\n]', symbol) else symbol
    )
