"""Progress on standard error, for work that Ctrl-C may cut short."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import click
from rich.console import Console
from rich.status import Status
from rich.text import Text

QUIET_SECONDS = 0.5

_ERRORS = Console(stderr=True, markup=False, highlight=False)


def spinner(what: str) -> Status:
    return _ERRORS.status(Text(f"{what}; Ctrl-C stops"))


@contextmanager
def followed(what: str) -> Iterator[Callable[..., None]]:
    """Yields a way to report a finished step. Lines are held back while the work is quick.

    Ctrl-C leaves the block, so that the caller can still report what was finished, and then the
    command exits with 130.
    """
    began, held = time.monotonic(), []

    def report(line: str, always: bool = False) -> None:
        held.append(line)
        if always or time.monotonic() - began > QUIET_SECONDS:
            _ERRORS.print(*held, sep="\n")
            held.clear()

    try:
        with spinner(what):
            yield report
    except KeyboardInterrupt:
        click.get_current_context().meta["interrupted"] = True
