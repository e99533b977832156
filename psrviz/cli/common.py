"""What the commands share: their flags, reading a domain, and printing and saving results."""

import os
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any, Protocol, TypeVar

import click
from rich import box
from rich.console import Console
from rich.table import Table

from psrviz.cli.progress import followed, spinner
from psrviz.discovery.loop import Iteration
from psrviz.errors import InputError, quoted
from psrviz.options import Options
from psrviz.systems import catalogue
from psrviz.systems.pomdp import notes_of
from psrviz.systems.psr import Psr
from psrviz.systems.sequences import Alphabet, Seq
from psrviz.systems.system import System

Command = Callable[..., None]

MOST_LISTED = 30

json_flag = click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")


class Run(Protocol):
    """Discovery on a model, on samples or on a log."""

    @property
    def iterations(self) -> Sequence[Iteration]: ...

    @property
    def psr(self) -> Psr | None: ...


R = TypeVar("R", bound=Run)


def flags(options: type[Options], *names: str) -> Callable[[Command], Command]:
    """A flag for each named option, or for all. Passing the values to `options` checks them."""

    def decorate(command: Command) -> Command:
        declared = options.declared()
        for name in reversed(names or tuple(declared)):
            option, default = declared[name], getattr(options, name)
            choices = f"[{'|'.join(option.offered)}]" if option.kind == "choice" else None
            command = click.option(
                f"--{name.replace('_', '-')}",
                default=default,
                is_flag=option.kind == "flag",
                type=None if option.kind == "flag" else click.UNPROCESSED,
                metavar=choices or option.kind.upper(),
                show_default=default != "",
                help=option.help,
            )(command)
        return command

    return decorate


def output_flag(
    help: str, required: bool = True, dir_okay: bool = False
) -> Callable[[Command], Command]:
    """`--output`, for a path. Not every shell expands ~, and none does after an equals sign."""
    return click.option(
        "--output",
        required=required,
        type=click.Path(dir_okay=dir_okay, path_type=Path),
        callback=lambda _context, _flag, path: path and expanded(path),
        help=help,
    )


def load_domain(domain: str) -> System:
    """The system of a DOMAIN argument. The reader's notes go to standard error."""
    with spinner("Reading"):
        system = catalogue.load(domain)
    for text in notes_of(system):
        note(text)
    return system


def check_output(output: Path, *inputs: str | Path) -> None:
    """Refuse, before any work is done, to write over an input or where no file can be."""
    if not output.parent.is_dir():
        raise InputError(f"Cannot write {output}: there is no folder {output.parent}.")
    try:
        is_new = not os.path.lexists(output)
        # Opening a pipe would disturb its reader, and appending nothing leaves a file as it is.
        if is_new or output.is_file():
            output.open("ab").close()
        if is_new:
            output.unlink()
    except OSError as error:
        raise InputError(f"Cannot write {output}: {error.strerror}.") from None
    for each in map(expanded, inputs):
        if output.exists() and each.exists() and output.samefile(each):
            raise InputError(f"The output {quoted(str(output))} is an input. Give another name.")


def note(text: str) -> None:
    click.echo(f"Note: {text}", err=True)


def print_table(headings: Sequence[str], lines: Iterable[Sequence[str]]) -> None:
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True)
    for i, heading in enumerate(headings):
        table.add_column(heading.replace(" ", "\n"), justify="right" if i else "left")
    for line in lines:
        table.add_row(*line)
    Console(markup=False, highlight=False, emoji=False, width=140).print(table)


def with_progress(
    what: str, run: R, snapshots: Iterable[R], stage: Callable[[R], str] = lambda _: ""
) -> R:
    """The last snapshot or, after Ctrl-C, the latest. Each new iteration or stage is reported."""
    with followed(what) as report:
        for latest in snapshots:
            before, run = run, latest
            if len(run.iterations) > len(before.iterations):
                report(_iteration_line(run.iterations[-1]))
            elif stage(run) not in ("", stage(before)):
                report(stage(run))
    return run


def print_run(alphabet: Alphabet, run: Run) -> None:
    """A table of the iterations, and then the core."""
    if run.iterations:
        lines = (
            [
                f"repair {at.number}" if at.repairing else str(at.number),
                f"{at.rows:,} x {at.columns:,}",
                str(at.rank),
                *(f"{value:.3g}" for value in (at.singular_values[0], at.cutoff, at.condition)),
            ]
            for at in run.iterations
        )
        print_table(["Iteration", "Z", "Rank", "Largest value", "Cutoff", "Condition"], lines)
    for kind, core in zip(("tests", "histories"), _core(run), strict=True):
        click.echo(f"Core {kind} ({len(core)}):")
        for sequence in core[:MOST_LISTED]:
            click.echo(f"  {alphabet.spell(sequence)}")
        if len(core) > MOST_LISTED:
            click.echo("  ... (--json lists them all)")


def run_json(alphabet: Alphabet, run: Run) -> dict[str, Any]:
    """The keys that every kind of run has."""
    tests, histories = _core(run)
    return {
        "actions": alphabet.actions,
        "observations": alphabet.observations,
        "iterations": [at.summary() for at in run.iterations],
        "core_tests": list(map(alphabet.pairs, tests)),
        "core_histories": list(map(alphabet.pairs, histories)),
        "psr": run.psr and run.psr.parameters(),
    }


def expanded(path: str | Path) -> Path:
    return Path(os.path.expanduser(path))  # noqa: PTH111 (pathlib's raises on an unknown user)


def _iteration_line(at: Iteration) -> str:
    repair = " (repair)" if at.repairing else ""
    return f"Iteration {at.number}{repair}: Z is {at.rows:,} x {at.columns:,}, with rank {at.rank}"


def _core(run: Run) -> tuple[Sequence[Seq], Sequence[Seq]]:
    if run.psr:
        return run.psr.tests, run.psr.histories
    if run.iterations:
        return run.iterations[-1].core_tests, run.iterations[-1].core_histories
    return (), ()
