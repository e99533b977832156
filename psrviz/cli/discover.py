"""`psrviz discover`."""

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
from psrviz.discovery.analytical import Discovery, DiscoveryOptions, discovering
from psrviz.discovery.verdict import conditioning_warning
from psrviz.planning.verdict import reward_line
from psrviz.systems.psr import to_json
from psrviz.systems.system import System


@click.command("discover")
@click.argument("domain")
@flags(DiscoveryOptions)
@json_flag
def command(domain: str, as_json: bool, **options: Any) -> None:
    """Run analytical discovery, and say whether it found everything."""
    run = discover_with_progress(load_domain(domain), DiscoveryOptions(**options))
    if as_json:
        click.echo(to_json(_json(run)))
    else:
        _report(run)


def discover_with_progress(system: System, options: DiscoveryOptions) -> Discovery:
    run = Discovery(system, options)
    with followed(f"Discovering {system.name}") as report:
        for run in discovering(system, options):
            if not run.verdict:
                report(iteration_line(run.iterations[-1]))
    return run if run.verdict else run.stopped("Interrupted.")


def _report(run: Discovery) -> None:
    print_run(run.system.alphabet, run)
    if sizes := run.dimensions:
        kind = "Exact" if sizes.exact else "Numerical"
        say(f"{kind} dimension {sizes.dimension}; rank of U {sizes.rank_U}; {sizes.states} states.")
    say(str(run.verdict))
    if line := reward_line(run):
        say(line)
    if run.psr and (warning := conditioning_warning(run.iterations[-1].condition)):
        say(warning)
    if witness := run.witness:
        truth, predicted = witness.probabilities
        say(f"Witness: {run.system.alphabet.spell(witness.sequence)}")
        given = (
            f"{min(max(predicted, 0), 1):.10g}"
            if -1e-12 < predicted < 1 + 1e-12
            else "a number outside [0, 1]"
        )
        say(f"Its probability is {truth:.10g}, but {given} by the PSR.")
    if run.verdict and run.verdict.ending == "early" and not run.options.repair:
        say("--repair feeds the witness back and goes on.")


def _json(run: Discovery) -> dict[str, Any]:
    return run_json(run.system.alphabet, run) | {
        "dimension": run.dimension,
        "complete": run.complete,
        "witness": run.witness and run.system.alphabet.pairs(run.witness.sequence),
        "verdict": run.verdict and run.verdict.ending,
        "message": str(run.verdict),
    }
