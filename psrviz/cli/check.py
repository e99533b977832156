"""`psrviz check`."""

from typing import Any

import click

from psrviz.checking.checker import CheckOptions
from psrviz.checking.run import check
from psrviz.cli.common import flags, json_flag, load_domain
from psrviz.cli.progress import spinner
from psrviz.systems.psr import to_json


@click.command("check")
@click.argument("domain")
@click.argument("file")
@flags(CheckOptions)
@json_flag
def command(domain: str, file: str, as_json: bool, **options: Any) -> None:
    """Check your own Z, core or PSR. Exits with 1 if it is wrong.

    FILE is JSON or .npz with any of core_tests, core_histories, initial, predict, update and
    iterations, or a labelled Z as CSV.
    """
    accuracy, system = CheckOptions(**options), load_domain(domain)
    with spinner("Checking"):
        report = check(system, file, tolerance=accuracy.tolerance, counts=accuracy.counts)
    if as_json:
        click.echo(to_json(report.summary()))
    else:
        click.echo("\n".join(report.sentences))
    if not report.ok:
        raise SystemExit(1)
