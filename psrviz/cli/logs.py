"""What `fit` and `score` share: the flags that say how to read a log, and the lines on groups."""

from typing import Any

import click

from psrviz.cli.common import Command, flags, note, print_table
from psrviz.cli.progress import spinner
from psrviz.data.episodes import Episodes
from psrviz.data.logs.options import ColumnOptions
from psrviz.data.logs.reading import read_log
from psrviz.learning.logs.by_episode import EpisodeLosses

REPEATABLE = "episode", "action", "observation", "previous", "order", "missing"
MOST_GROUPS = 30
"""Printed. The JSON has them all."""


def log_flags(command: Command) -> Command:
    """A flag for each of the reader's options."""
    for name, option in reversed(ColumnOptions.declared().items()):
        if name in REPEATABLE:
            help = f"{option.help} It can be repeated."
            command = click.option(f"--{name}", multiple=True, help=help)(command)
        else:
            command = flags(ColumnOptions, name)(command)
    return command


def read_with_flags(path: str, given: dict[str, Any]) -> Episodes:
    """The log, read with those of the flags that are the reader's. Its notes are printed."""
    with spinner("Reading"):
        log = read_log(path, **{name: given[name] for name in ColumnOptions.declared()})
    for text in log.notes:
        note(text)
    return log


def print_episodes(losses: EpisodeLosses) -> None:
    """The loss of each group, and the episodes that stand out."""
    lines = [
        [
            name,
            f"{len(group.bits):,}",
            f"{group.loss:.4f}",
            f"{group.standard_error:.4f}" if len(group.bits) > 1 else "",
        ]
        for name, group in losses.groups.items()
    ]
    if lines:
        print_table(["Group", "Episodes", "Log-loss", "Standard error"], lines[:MOST_GROUPS])
    if len(lines) > MOST_GROUPS:
        click.echo("  ... (--json lists them all)")
    if losses.is_odd.any():
        click.echo(losses.about_odd_ones)
