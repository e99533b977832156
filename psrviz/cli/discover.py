"""`psrviz discover`."""

from typing import Any

import click

from psrviz.cli.common import flags, json_flag, load_domain, print_run, run_json, with_progress
from psrviz.discovery.analytical import Discovery, DiscoveryOptions, discovery_snapshots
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
    snapshots = discovery_snapshots(system, options)
    run = with_progress(f"Discovering {system.name}", Discovery(system, options), snapshots)
    return run if run.verdict else run.stopped("Interrupted.")


def _report(run: Discovery) -> None:
    print_run(run.system.alphabet, run)
    if sizes := run.dimensions:
        kind = "Exact" if sizes.exact else "Numerical"
        click.echo(
            f"{kind} dimension {sizes.dimension}; rank of U {sizes.rank_U}; {sizes.states} states."
        )
    click.echo(str(run.verdict))
    if line := reward_line(run):
        click.echo(line)
    if run.psr and (warning := conditioning_warning(run.iterations[-1].condition)):
        click.echo(warning)
    if witness := run.witness:
        truth, predicted = witness.probabilities
        click.echo(f"Witness: {run.system.alphabet.spell(witness.sequence)}")
        given = (
            f"{min(max(predicted, 0), 1):.10g}"
            if -1e-12 < predicted < 1 + 1e-12
            else "a number outside [0, 1]"
        )
        click.echo(f"Its probability is {truth:.10g}, but {given} by the PSR.")
    if run.verdict and run.verdict.ending == "early" and not run.options.repair:
        click.echo("--repair feeds the witness back and goes on.")


def _json(run: Discovery) -> dict[str, Any]:
    return run_json(run.system.alphabet, run) | {
        "dimension": run.dimension,
        "complete": run.complete,
        "witness": run.witness and run.system.alphabet.pairs(run.witness.sequence),
        "verdict": run.verdict and run.verdict.ending,
        "message": str(run.verdict),
    }
