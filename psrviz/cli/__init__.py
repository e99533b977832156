"""The `psrviz` command. Only `app` imports Streamlit, and nothing here imports Plotly."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

import click
import numpy as np

from psrviz.cli import reports
from psrviz.cli.progress import followed, spinner
from psrviz.discovery.analytical import SIDES, Discovery, Options, discovering
from psrviz.discovery.selection import SLACK
from psrviz.errors import InputError, OverBudget
from psrviz.learning.run import CUTOFFS, ESTIMATORS, Learning, LearningOptions, learning
from psrviz.systems import catalogue
from psrviz.systems.pomdp import Pomdp
from psrviz.systems.psr import to_json
from psrviz.systems.system import System

Command = Callable[..., None]


class Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            super().invoke(ctx)
        except (InputError, OverBudget) as error:
            click.echo(f"Error: {error}", err=True)
            ctx.exit(2)
        ctx.exit(130 if ctx.meta.get("interrupted") else 0)


as_json = click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
seeded = click.option("--seed", type=click.IntRange(min=0), default=0, show_default=True)


def ad_options(command: Command) -> Command:
    for option in (
        click.option("--repair", is_flag=True, help="Feed each witness back, and go on."),
        click.option(
            "--tolerance", type=float, help="The cutoff, times the largest singular value."
        ),
        click.option(
            "--select", type=click.Choice(list(SLACK)), default="balanced", show_default=True
        ),
        click.option(
            "--extend", type=click.Choice(SIDES), default="front", help="Where tests grow."
        ),
    ):
        command = option(command)
    return command


@click.group(
    cls=Commands,
    invoke_without_command=True,
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(package_name="psrviz")
@click.pass_context
def main(context: click.Context) -> None:
    """Explore predictive state representations. With no command, start the explorer.

    DOMAIN is a built-in name, or the path of a .pomdp, .mdp or gzipped file.
    """
    if context.invoked_subcommand is None:
        context.invoke(app)


@main.command()
@click.argument("domain", required=False)
@click.option("--host", default="127.0.0.1", show_default=True, help="0.0.0.0 lets a class in.")
@click.option(
    "--port", type=click.IntRange(1, 65535), help="By default, 8501 or the next one free."
)
@click.option("--no-browser", is_flag=True, help="Do not open a browser.")
@click.option("--lesson", "lessons", multiple=True, help="A lesson file to offer, and open on.")
def app(
    domain: str | None, host: str, port: int | None, no_browser: bool, lessons: tuple[str, ...]
) -> None:
    """Start the explorer."""
    from psrviz.ui.server import serve

    serve(
        domain or "", _load(domain) if domain else None, lessons, host, port, browser=not no_browser
    )


@main.command()
def domains() -> None:
    """List the built-in domains."""
    reports.domains()


@main.command()
@click.argument("domain")
@ad_options
@as_json
def discover(domain: str, as_json: bool, **options: Any) -> None:
    """Run analytical discovery, and say whether it found everything."""
    run = _discover(_load(domain), Options(**options))
    if as_json:
        click.echo(to_json(reports.discovery_json(run)))
    else:
        reports.discovery(run)


@main.command()
@click.argument("domain")
@click.option("--history", default="", help='Actions and observations in turn: "a o a o".')
@click.option("--test", required=True, help="In the same form.")
@ad_options
@as_json
def predict(domain: str, history: str, test: str, as_json: bool, **options: Any) -> None:
    """Give P(test | history), by the system and by its PSR."""
    system = _load(domain)
    truth = system.predict(test, history)
    run = _discover(system, Options(**options))
    if not run.complete:
        click.echo(f"Note: {run.verdict}", err=True)
    try:
        predicted = run.psr.predict(test, history) if run.psr else None
    except InputError:
        predicted = None
        click.echo(
            "Note: the PSR gives this history probability 0, so it cannot predict.", err=True
        )
    if as_json:
        click.echo(to_json({"system": truth, "psr": predicted}))
    else:
        reports.prediction(system.alphabet, history, test, truth, predicted)


@main.command()
@click.argument("domain")
@click.option(
    "--samples", required=True, type=float, metavar="N", help="Trials per entry, at least."
)
@seeded
@click.option("--cutoff", type=click.Choice(CUTOFFS), default="noise", show_default=True)
@click.option("--estimator", type=click.Choice(ESTIMATORS), default="refined", show_default=True)
@click.option("--certainty", default=0.8, show_default=True, help="Of the Chebyshev cutoff.")
@click.option(
    "--known-core", is_flag=True, help="Take the core from AD; learn only the parameters."
)
@as_json
def learn(domain: str, samples: float, as_json: bool, **options: Any) -> None:
    """Discover and learn a PSR from samples: DL(n)."""
    run = _learn(_load(domain), samples, **options)
    if as_json:
        click.echo(to_json(reports.learning_json(run)))
    else:
        reports.learning(run)


@main.command()
@seeded
def reproduce(seed: int) -> None:
    """Recompute Table 1 of the discovery paper, beside the published figures."""
    from psrviz.learning.experiments import table_1

    rows: list[Any] = []
    total = len(catalogue.TABLE_1)
    with followed("Recomputing Table 1") as say:
        for row in table_1(seed):
            rows.append(row)
            say(f"{len(rows)} of {total}: {row.domain}", always=True)
    reports.table_1(rows)


@main.command()
@click.argument("domain")
@click.option("--output", required=True, type=click.Path(dir_okay=False, path_type=Path))
@click.option("--samples", type=float, metavar="N", help="Include a run of DL(N).")
@seeded
@ad_options
def export(domain: str, output: Path, samples: float | None, seed: int, **options: Any) -> None:
    """Write one HTML file that plays discovery and a tracked walk, with no Python or network."""
    from psrviz.views.discovery import discovery_view
    from psrviz.views.files import EXPORTED_STEPS, standalone
    from psrviz.views.learning import learning_view

    system = _load(domain)
    learned = None if samples is None else _learn(system, samples, seed=seed)
    run = _discover(system, Options(**options))
    walk = system.walk(EXPORTED_STEPS, np.random.default_rng(seed))
    page = standalone(
        run, discovery_view(run), walk, learning_view(learned, run.dimension) if learned else None
    )
    try:
        output.write_text(page, encoding="utf-8")
    except OSError as error:
        raise InputError(f"Cannot write {output}: {error.strerror}.") from None
    click.echo(f"Wrote {output}", err=True)


def _load(domain: str) -> System:
    with spinner("Reading"):
        system = catalogue.load(domain)
    for note in system.source.notes if isinstance(system, Pomdp) else ():
        click.echo(f"Note: {note}", err=True)
    return system


def _discover(system: System, options: Options) -> Discovery:
    run = Discovery(system, options)
    with followed(f"Discovering {system.name}") as say:
        for run in discovering(system, options):
            if not run.verdict:
                say(reports.iteration_line(run.iterations[-1]))
    return run if run.verdict else run.stopped("Interrupted.")


def _learn(system: System, samples: float, **options: Any) -> Learning:
    whole: Any = int(samples) if samples.is_integer() else samples  # so that 1e7 will do
    checked = LearningOptions(whole, **options)
    run = Learning(system, checked)
    with followed(f"Learning {system.name}") as say:
        for run in learning(system, checked):
            if not run.finished:
                say(reports.iteration_line(run.iterations[-1]))
    return run if run.finished else replace(run, stopped="Interrupted.")
