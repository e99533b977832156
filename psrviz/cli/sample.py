"""`psrviz sample`."""

import gzip
from pathlib import Path
from typing import Any

import click

from psrviz.cli.common import check_output, flags, load_domain, output_flag
from psrviz.cli.progress import spinner
from psrviz.data.logs.writing import to_csv
from psrviz.data.sampling import SampleOptions, sample
from psrviz.planning.observed import with_rewards_observed
from psrviz.systems.files import write_file


@click.command("sample")
@click.argument("domain")
@flags(SampleOptions)
@click.option("--rewards", is_flag=True, help="Make each reward part of the observation.")
@output_flag("The CSV file to write, which is gzipped if its name ends in .gz.")
def command(domain: str, rewards: bool, output: Path, **given: Any) -> None:
    """Turn a domain into a log of uniformly random actions."""
    options = SampleOptions(**given)
    check_output(output, domain)
    system = with_rewards_observed(load_domain(domain)) if rewards else load_domain(domain)
    with spinner("Sampling"):
        episodes = sample(system, options)
        data = to_csv(episodes)
        write_file(output, gzip.compress(data, 3, mtime=0) if output.suffix == ".gz" else data)
    click.echo(f"Wrote {output}: {episodes.summary}.", err=True)
