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
from psrviz.pages.shared.own_psr import read_own_psr
from psrviz.planning.files import plan_json, policy_json
from psrviz.planning.plan import Plan
from psrviz.planning.quality import RANDOM, STATES, gap
from psrviz.planning.run import PlanOptions, plan_snapshots, why_no_psr
from psrviz.planning.verdict import additions_in_words, linearity, witness_in_words
from psrviz.systems.files import read_file, write_file
from psrviz.systems.pomdp import notes_of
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
    checked, given = PlanOptions(**options), None
    if output:
        check_output(output, *(each for each in (domain, path) if each))
    if domain:
        system: System = load_domain(domain)
        given = read_own_psr(read_file(path), system) if path else None
    elif path:
        system = load_psr(path)
    else:
        raise InputError("Give a DOMAIN, or with --psr a PSR fitted to a log with rewards.")
    if output and not path and (reason := why_no_psr(system)):
        raise InputError(f"There will be no PSR's policy for --output to save. {reason}")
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
    if as_json:
        click.echo(plan_json(run))
    else:
        _report(run)
    for text in run.notes:
        if text not in notes_of(system):  # `load_domain` has already printed those
            (note if as_json else click.echo)(text)
    # The result is printed first, so that a failure to write does not lose it.
    if output:
        key, psr = "given" if path else "reward_psr", given or run.psr
        if psr and key in run.policies:
            write_file(output, policy_json(run, key, psr))
            click.echo(f"Wrote {output}: the policy planned on {STATES[key]}", err=True)
        else:
            note(f"Nothing was written to {output}, since there is no policy on {STATES[key]}.")


def _report(run: Plan) -> None:
    if run.reward_is_linear is not None and not run.own_estimate:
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
            _written(each.value),
            f"{each.standard_error:.2g}" if each.standard_error else "exact",
        ]
        for name, each in run.judged.items()
    )
    # An own estimate is off by the PSR's error, of which the standard error says nothing.
    headings = ["Acts by", "Return", "Standard error"][: 2 if run.own_estimate else 3]
    print_table(headings, (line[: len(headings)] for line in lines))
    if run.upper_bound is not None and (belief := run.judged.get("belief")):
        click.echo(
            f"No policy can earn more than {_written(run.upper_bound)}, so the belief's gap is "
            f"{gap(belief, run.upper_bound):.2%}."
        )


def _written(value: float) -> str:
    """A return, without the rounding around 0."""
    return f"{round(value, 12) + 0:.4g}"
