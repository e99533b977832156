"""`psrviz plan`."""

import time
from pathlib import Path
from typing import Any

import click

from psrviz.cli.common import (
    check_output,
    flags,
    json_flag,
    load_domain,
    note,
    output_flag,
    print_table,
)
from psrviz.cli.progress import followed
from psrviz.errors import InputError
from psrviz.planning.files import plan_json, policy_json
from psrviz.planning.run import RANDOM, STATES, Plan, PlanOptions, plan_snapshots
from psrviz.planning.verdict import additions_in_words, linearity, witness_in_words
from psrviz.systems.psr import load_psr
from psrviz.systems.system import System

SECONDS_BETWEEN_REPORTS = 2


@click.command("plan")
@click.argument("domain", required=False)
@click.option("--psr", "path", type=Path, metavar="FILE", help="A saved PSR to plan on as well.")
@flags(PlanOptions)
@output_flag("Save the policy: that of --psr, or else the reward-predictive PSR's.", required=False)
@json_flag
def command(
    domain: str | None, path: Path | None, output: Path | None, as_json: bool, **options: Any
) -> None:
    """Plan on the belief and on PSRs, and judge each policy on DOMAIN.

    With no DOMAIN, plan on a PSR that was fitted to a log with rewards. The return is then only
    the PSR's own estimate.
    """
    checked, given = PlanOptions(**options), load_psr(path) if path else None
    if output:
        check_output(output, *(each for each in (domain, path) if each))
    if domain:
        system: System = load_domain(domain)
    elif given:
        system, given = given, None
    else:
        raise InputError("Give a DOMAIN, or with --psr a PSR fitted to a log with rewards.")
    run, reported = None, time.monotonic()
    with followed(f"Planning on {system.name}") as report:
        for run in plan_snapshots(system, checked, given):
            if run.unfinished and time.monotonic() > reported + SECONDS_BETWEEN_REPORTS:
                report(run.unfinished)
                reported = time.monotonic()
    if run is None:
        return
    if run.unfinished:
        note("Interrupted. The returns that were finished are kept.")
    if run.caveat:
        note(run.caveat)
    if output and (key := "given" if path else "reward_psr") in run.policies:
        output.write_bytes(policy_json(run, key, given or run.psr))
        click.echo(f"Wrote {output}: the policy planned on {STATES[key]}", err=True)
    if as_json:
        if run.advantage:
            note(run.advantage)
        click.echo(plan_json(run))
    else:
        _report(run)


def _report(run: Plan) -> None:
    if not run.own_estimate:
        click.echo(linearity(run.reward_is_linear))
    if run.witness:
        click.echo(witness_in_words(run.witness, run.system.alphabet))
    if run.reward_psr:
        click.echo(additions_in_words(run.reward_psr))
    source = "the PSR's own estimate, with no true model" if run.own_estimate else "the true model"
    click.echo(f"Returns with discount {run.discount:g}, by {source}:")
    lines = (
        [
            STATES.get(name, RANDOM),
            f"{round(each.value, 9) + 0:.4g}",
            f"{each.standard_error:.2g}" if each.standard_error else "exact",
        ]
        for name, each in run.judged.items()
    )
    # An own estimate is off by the PSR's error, of which the standard error says nothing.
    headings = ["Acts by", "Return", "Standard error"][: 2 if run.own_estimate else 3]
    print_table(headings, (line[: len(headings)] for line in lines))
    if run.advantage:
        click.echo(run.advantage)
