"""`psrviz sheet`."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import click

from psrviz.cli.common import check_output, flags, load_domain, output_flag
from psrviz.cli.progress import spinner
from psrviz.discovery.run import discover
from psrviz.options import Options, random_seed
from psrviz.systems.files import write_file
from psrviz.teaching.sheet import sheet_html

DOMAINS = "tiger", "float-reset"


@dataclass(frozen=True)
class SheetOptions(Options):
    seed: int = random_seed("Picks the problems.")


@click.command("sheet")
@click.argument("domains", nargs=-1, metavar="[DOMAIN]...")
@output_flag("The HTML file to write.")
@flags(SheetOptions, "seed")
def command(domains: tuple[str, ...], output: Path, seed: Any) -> None:
    """Write a sheet of problems to print, with its answer key, as one HTML file.

    It has four problems on each DOMAIN: by default, tiger and float-reset.
    """
    options = SheetOptions(seed=seed)
    check_output(output, *domains)
    systems = list(map(load_domain, domains or DOMAINS))
    with spinner("Posing problems"):
        html = sheet_html([discover(system, repair=True) for system in systems], options.seed)
    write_file(output, html.encode())
    click.echo(f"Wrote {output}", err=True)
