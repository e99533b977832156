"""A line of progress on standard error, for long work that was started from Python."""

import sys
import time
from typing import Self

QUIET_SECONDS = 2.0
"""Work that ends sooner than this prints nothing."""

PAUSE_SECONDS = 0.5
"""The least time between two lines."""


class Progress:
    """Each line overwrites the last, which works in a terminal and in a notebook alike."""

    def __init__(self, what: str) -> None:
        self._what = what
        self._due = time.monotonic() + QUIET_SECONDS
        self._width = 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._width:
            print(f"\r{'':{self._width}}\r", end="", file=sys.stderr, flush=True)

    def show(self, done: int, budget: int, unit: str) -> None:
        """Say how much of the budget is spent, if a line is due."""
        if (now := time.monotonic()) >= self._due:
            line = f"{self._what}: {done:,} of at most {budget:,} {unit}. Ctrl-C stops."
            self._due, self._width = now + PAUSE_SECONDS, len(line)
            print(f"\r{line}", end="", file=sys.stderr, flush=True)
