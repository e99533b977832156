"""`psrviz sheet`."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from psrviz.cli.common import check_output, flags, load_domain, note, output_flag
from psrviz.cli.progress import spinner
from psrviz.discovery.analytical import Discovery
from psrviz.discovery.run import discover
from psrviz.errors import InputError, counted, quoted
from psrviz.options import Options, random_seed
from psrviz.systems.files import write_file
from psrviz.teaching.sheet import sheet_html

DOMAINS = "tiger", "float-reset"


@dataclass(frozen=True)
class SheetOptions(Options):
    seed: int = random_seed("Picks the problems. With --roster, the default is a secret one.")


@click.command("sheet")
@click.argument("domains", nargs=-1, metavar="[DOMAIN]...")
@click.option("--roster", metavar="FILE", help="The students' names, as CSV, text or a workbook.")
@output_flag("The HTML file to write or, with --roster, the folder.", dir_okay=True)
@flags(SheetOptions, "seed")
def command(domains: tuple[str, ...], roster: str | None, output: Path, seed: Any) -> None:
    """Write a sheet of problems with its answer key, or homework for a class.

    A sheet has four problems on each DOMAIN: by default, tiger and float-reset. With --roster,
    each student gets a page of their own under students/, and the key lies apart under key/.
    `psrviz mark` marks what they hand in.
    """
    options = SheetOptions(seed=seed)
    if roster is not None:
        source = click.get_current_context().get_parameter_source("seed")
        _homework(
            domains, roster, output, None if source is ParameterSource.DEFAULT else options.seed
        )
        return
    if output.is_dir():
        raise InputError(f"{quoted(str(output))} is a folder. Name a file, or give --roster.")
    check_output(output, *domains)
    runs = _runs(domains)
    with spinner("Posing problems"):
        html = sheet_html(runs, options.seed)
    write_file(output, html.encode())
    click.echo(f"Wrote {output}", err=True)


def _homework(domains: tuple[str, ...], roster: str, folder: Path, seed: int | None) -> None:
    from psrviz.teaching.homework.key import KEY, STUDENTS
    from psrviz.teaching.homework.roster import read_roster
    from psrviz.teaching.homework.setting import set_homework

    try:
        students, roster_notes = read_roster(roster)
    except InputError as error:
        raise InputError(f"Cannot use the roster. {error}") from None
    runs = _runs(domains)
    with spinner("Posing problems"):
        homework, notes = set_homework(folder, runs, students, seed)
    for text in *roster_notes, *notes:
        note(text)
    pages = counted(len(homework.sheets), "page")
    click.echo(f"Wrote {pages} to hand out in {folder / STUDENTS}", err=True)
    click.echo(f"Wrote the key, to keep to yourself, in {folder / KEY}", err=True)


def _runs(domains: tuple[str, ...]) -> list[Discovery]:
    systems = list(map(load_domain, domains or DOMAINS))
    with spinner("Discovering"):
        return [discover(system, repair=True) for system in systems]
