"""`psrviz learn`."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import click

from psrviz.cli.common import flags, json_flag, load_domain, print_run, run_json, with_progress
from psrviz.learning.evaluation.error import WALK, scored
from psrviz.learning.run import Learning, LearningOptions, learning_snapshots
from psrviz.systems.psr import to_json
from psrviz.systems.system import System


@click.command("learn")
@click.argument("domain")
@flags(LearningOptions)
@json_flag
def command(domain: str, as_json: bool, **given: Any) -> None:
    """Discover and learn a PSR from samples: DL(n)."""
    system, options = load_domain(domain), LearningOptions(**given)
    snapshots = _snapshots(system, options)
    run = with_progress(f"Learning {system.name}", Learning(system.alphabet, options), snapshots)
    if not run.finished:
        run = replace(run, stopped="Interrupted.")
    if as_json:
        click.echo(to_json(_json(run)))
    else:
        _report(run)


def _snapshots(system: System, options: LearningOptions) -> Iterator[Learning]:
    """Scoring is a step of its own, so that Ctrl-C during it keeps the PSR."""
    for run in learning_snapshots(system, options):
        yield run
    yield scored(run, system)


def _report(run: Learning) -> None:
    print_run(run.alphabet, run)
    click.echo(f"{run.options.describe()}.")
    click.echo(f"It took {run.resets:,} resets and {run.steps:,} steps.")
    if run.stopped:
        click.echo(run.stopped)
    if run.error is not None:
        click.echo(f"Error over {WALK:,} steps: {run.error:.2e}")


def _json(run: Learning) -> dict[str, Any]:
    # A count of resets can pass the 64 bits that JSON writers keep exact.
    costs = {
        key: n if (n := getattr(run, key)) < 2**63 else float(n) for key in ("resets", "steps")
    }
    return run_json(run.alphabet, run) | {
        "error": run.error,
        **costs,
        "message": run.stopped,
    }
