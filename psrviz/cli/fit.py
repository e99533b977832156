"""`psrviz fit`."""

from itertools import pairwise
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
    print_run,
    print_table,
    run_json,
    with_progress,
)
from psrviz.cli.progress import spinner
from psrviz.data.logs.options import ColumnOptions
from psrviz.data.logs.reading import read_log
from psrviz.learning.evaluation.comparison import Comparison, compare, in_terms_of
from psrviz.learning.logs.fit import Fit, FitOptions, fit_snapshots
from psrviz.systems.psr import to_json

COLUMNS = tuple(name for name in ColumnOptions.declared() if name != "observation")
UNEVEN = (
    "Below the chosen rank the loss is uneven: a search with few states can end in a poor optimum."
)


@click.command("fit")
@click.argument("log")
@click.option(
    "--observation",
    multiple=True,
    help=f"{ColumnOptions.declared()['observation'].help} Repeat it to join several.",
)
@flags(ColumnOptions, *COLUMNS)
@flags(FitOptions)
@click.option("--model", metavar="DOMAIN", help="A model to check the PSR against.")
@output_flag("Save the PSR.", required=False)
@json_flag
def command(
    log: str,
    observation: tuple[str, ...],
    model: str | None,
    output: Path | None,
    as_json: bool,
    **given: Any,
) -> None:
    """Discover and learn a PSR from a log.

    LOG is a CSV or TSV file, gzipped or not, a file of symbols, or geyser. Columns named episode,
    action and observation need no flag.
    """
    columns = {name: given.pop(name) for name in COLUMNS}
    options = FitOptions(**given)
    if output:
        check_output(output, log, *filter(None, [model]))
    truth = load_domain(model) if model else None
    with spinner("Reading"):
        episodes = read_log(log, observation=observation, **columns)
    for text in episodes.notes:
        note(text)
    episodes = in_terms_of(truth, episodes) if truth else episodes
    snapshots = fit_snapshots(episodes, options)
    run = with_progress("Fitting", Fit.of(episodes, options), snapshots, lambda run: run.stage)
    if run.stage:
        run = run.interrupted()
    against = compare(truth, run.psr, episodes, options.seed) if truth and run.psr else None
    if output and run.psr:
        run.psr.save(output)
        click.echo(f"Wrote {output}", err=True)
    if as_json:
        click.echo(to_json(_json(run, against)))
    else:
        _report(run, against)


def _report(run: Fit, against: Comparison | None) -> None:
    click.echo(f"Read {run.log.summary}.")
    print_run(run.log.alphabet, run)
    lines = []
    for rank, each in run.by_rank.items():
        marks = ["chosen"] * (each is run.chosen) + ["a spectral fit"] * (not each.hidden)
        lines.append([f"PSR of rank {rank}", f"{each.score.loss:.4f}", ", ".join(marks)])
    lines += [[name, f"{loss:.4f}", ""] for name, loss in run.baselines.items()]
    if lines:
        print_table(["Model", "Log-loss", ""], lines)
    below = [each for rank, each in run.by_rank.items() if run.chosen and rank < run.chosen.rank]
    if any(lower.score.beats(higher.score) for lower, higher in pairwise(below)):
        click.echo(UNEVEN)
    for line in run.summary, *run.about_z, *run.notes, *filter(None, [against]):
        click.echo(str(line))


def _json(run: Fit, against: Comparison | None) -> dict[str, Any]:
    keys = "episodes", "steps", "log_loss", "baselines", "message"
    return (
        run_json(run.log.alphabet, run)
        | {key: getattr(run, key) for key in keys}
        | {"notes": [*run.log.notes, *run.notes]}
        | {"losses": {str(rank): loss for rank, loss in run.losses.items()}}
        | ({"error": against.error} if against else {})
    )
