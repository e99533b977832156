"""`psrviz score`."""

from pathlib import Path
from typing import Any

import click

from psrviz.cli.common import check_output, json_flag, load_domain, note, output_flag
from psrviz.cli.logs import log_flags, print_episodes, read_with_flags
from psrviz.cli.progress import spinner
from psrviz.data.logs.writing import frame_to_csv
from psrviz.learning.logs.scoring import Scored
from psrviz.systems.files import write_file
from psrviz.systems.psr import load_psr, to_json


@click.command("score")
@click.argument("psr")
@click.argument("log")
@log_flags
@output_flag("Save a CSV table with one row for each step.", required=False)
@json_flag
def command(psr: str, log: str, output: Path | None, as_json: bool, **given: Any) -> None:
    """Score a PSR on each step of a log.

    PSR is a .json file that fit or discover saved, or else a domain. LOG is read as by fit.
    """
    if output:
        check_output(output, psr, log)
    model = load_psr(psr) if _is_json(psr) else load_domain(psr)
    scored = Scored.of(model, episodes := read_with_flags(log, given))
    with spinner("Scoring"):
        summary, overall = scored.summary(), scored.overall
        if output:
            write_file(output, frame_to_csv(scored.table()))
    for text in scored.notes:
        note(text)
    if output:
        click.echo(f"Wrote {output}", err=True)
    if as_json:
        sizes = {"episodes": len(episodes), "steps": episodes.steps}
        click.echo(to_json(summary | sizes | {"groups": scored.by_episode.group_summaries()}))
        return
    click.echo(f"Read {episodes.summary}.")
    if not overall:
        click.echo("No step could be scored.")
        return
    click.echo(f"The log-loss is {overall}, over the {overall.steps:,} that were scored.")
    print_episodes(scored.by_episode)


def _is_json(path: str) -> bool:
    """A PSR may have been saved under any name, so its first character tells it from a model."""
    try:
        with Path(path).expanduser().open("rb") as file:
            return file.read(100).lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"{")
    except (OSError, ValueError, RuntimeError):
        return path.lower().endswith(".json")
