"""`psrviz fit`."""

from itertools import pairwise
from pathlib import Path
from typing import Any

import click

from psrviz.cli.common import (
    MOST_LISTED,
    check_output,
    flags,
    json_flag,
    load_domain,
    output_flag,
    print_run,
    print_table,
    run_json,
    with_progress,
)
from psrviz.cli.logs import log_flags, print_episodes, read_with_flags
from psrviz.learning.evaluation.comparison import Comparison, compare, in_terms_of
from psrviz.learning.logs.fit import Fit, FitOptions, fit_snapshots
from psrviz.systems.files import write_file
from psrviz.systems.psr import to_json

UNEVEN = (
    "Below the chosen rank the loss is uneven: a search with few states can end in a poor optimum."
)


@click.command("fit")
@click.argument("log")
@log_flags
@flags(FitOptions)
@click.option("--model", metavar="DOMAIN", help="A model to check the PSR against.")
@output_flag("Save the PSR.", required=False)
@json_flag
def command(
    log: str,
    model: str | None,
    output: Path | None,
    as_json: bool,
    **given: Any,
) -> None:
    """Discover and learn a PSR from a log.

    LOG is a table (CSV, TSV, Excel, Parquet or JSON Lines), a file of symbols, or geyser. Columns
    named episode, action and observation need no flag.
    """
    options = FitOptions(**{name: given[name] for name in FitOptions.declared()})
    if output:
        check_output(output, log, *filter(None, [model]))
    truth = load_domain(model) if model else None
    episodes = read_with_flags(log, given)
    episodes = in_terms_of(truth, episodes) if truth else episodes
    snapshots = fit_snapshots(episodes, options)
    run = with_progress("Fitting", Fit.of(episodes, options), snapshots, lambda run: run.stage)
    if run.stage:
        run = run.interrupted()
    against = compare(truth, run.psr, episodes, options.seed) if truth and run.psr else None
    # Neither a full disk nor a closed pipe may lose the work, so each output is tried.
    try:
        if as_json:
            click.echo(to_json(_json(run, against)))
        else:
            _report(run, against)
    finally:
        if output and run.psr:
            write_file(output, run.saved_psr())
            click.echo(f"Wrote {output}", err=True)


def _report(run: Fit, against: Comparison | None) -> None:
    click.echo(f"Read {run.log.summary}.")
    print_run(run.log.alphabet, run)
    if run.psr and any(run.log.column_names):
        click.echo("The prediction vector is the chance that next comes:")
        for number, test in enumerate(run.psr.tests[:MOST_LISTED], 1):
            click.echo(f"  q{number}: {run.log.test_in_words(test)}")
    if run.by_rank:
        _print_losses(run)
    below = [each for rank, each in run.by_rank.items() if run.chosen and rank < run.chosen.rank]
    if any(lower.score.beats(higher.score) for lower, higher in pairwise(below)):
        click.echo(UNEVEN)
    for line in filter(None, (run.summary, run.about_rank, run.memory)):
        click.echo(str(line))
    if run.by_episode:
        print_episodes(run.by_episode)
    for line in *run.about_z, *run.notes, *filter(None, [against]):
        click.echo(str(line))


def _print_losses(run: Fit) -> None:
    lines = []
    for name, score in run.scores.items():
        kind, _, number = name.partition("-")
        tried = run.by_rank[int(number)] if kind == "rank" else None
        marks = ["chosen"] if tried and tried is run.chosen else []
        marks += ["a spectral fit"] if tried and not tried.models else []
        excess, error = score.difference(run.best_score)
        difference = f"{excess:+.4f} ± {error:.4f}" if error else ""
        label = f"PSR of rank {number}" if tried else name
        lines.append([label, f"{score.loss:.4f}", difference, ", ".join(marks)])
    print_table(["Model", "Log-loss", "Difference", ""], lines)
    click.echo("Each difference is from the best rank, on the same steps, ± its standard error.")


def _json(run: Fit, against: Comparison | None) -> dict[str, Any]:
    keys = "episodes", "steps", "log_loss", "standard_error", "rank_range", "baselines", "message"
    memory = run.memory.by_length if run.memory else {}
    return (
        run_json(run.log.alphabet, run)
        | {key: getattr(run, key) for key in keys}
        | {"notes": list(dict.fromkeys((*run.log.notes, *run.notes)))}
        | {"losses": {str(rank): loss for rank, loss in run.losses.items()}}
        | {"memory": {str(length): score.loss for length, score in memory.items()}}
        | {"groups": run.by_episode.group_summaries() if run.by_episode else {}}
        | ({"error": against.error} if against else {})
    )
