"""Choosing which snapshots of a long run to draw."""

import time
from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

T = TypeVar("T")

SECONDS = 0.5
"""Between two snapshots, at least."""


def now_and_then(snapshots: Iterable[T], urgent: Callable[[T], object]) -> Iterator[T]:
    """The urgent snapshots, and as many others as leave most of the time to the work itself."""
    due = time.monotonic() + SECONDS
    for snapshot in snapshots:
        if urgent(snapshot) or time.monotonic() > due:
            began = time.monotonic()
            yield snapshot
            due = time.monotonic() + max(SECONDS, 6 * (time.monotonic() - began))
