"""`psrviz learn`."""

from dataclasses import replace
from typing import Any

import click

from psrviz.cli.common import (
    flags,
    iteration_line,
    json_flag,
    load_domain,
    print_run,
    run_json,
    say,
)
from psrviz.cli.progress import followed
from psrviz.learning.evaluation.error import WALK, scored
from psrviz.learning.run import Learning, LearningOptions, learning_snapshots
from psrviz.systems.psr import to_json
from psrviz.systems.system import System


@click.command("learn")
@click.argument("domain")
@flags(LearningOptions)
@json_flag
def command(domain: str, as_json: bool, **options: Any) -> None:
    """Discover and learn a PSR from samples: DL(n)."""
    run = learn_with_progress(load_domain(domain), LearningOptions(**options))
    if as_json:
        click.echo(to_json(_json(run)))
    else:
        _report(run)


def learn_with_progress(system: System, options: LearningOptions) -> Learning:
    run = Learning(system.alphabet, options)
    with followed(f"Learning {system.name}") as report:
        for run in learning_snapshots(system, options):
            if not run.finished:
                report(iteration_line(run.iterations[-1]))
        run = scored(run, system)
    return run if run.finished else replace(run, stopped="Interrupted.")


def _report(run: Learning) -> None:
    print_run(run.alphabet, run)
    say(f"{run.options.describe()}.")
    say(f"It took {run.resets:,} resets and {run.steps:,} steps.")
    if run.stopped:
        say(run.stopped)
    if run.error is not None:
        say(f"Error over {WALK:,} steps: {run.error:.2e}")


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
