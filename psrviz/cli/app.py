"""`psrviz app`."""

from contextlib import nullcontext
from pathlib import Path

import click

from psrviz.cli.common import load_domain
from psrviz.cli.progress import spinner
from psrviz.pages.base.context import Launch
from psrviz.pages.base.domains import YOURS
from psrviz.systems.catalogue import is_built_in


@click.command("app")
@click.argument("domain", required=False)
@click.option("--host", default="127.0.0.1", show_default=True, help="0.0.0.0 lets a class in.")
@click.option(
    "--port", type=click.IntRange(1, 65535), help="By default, 8501 or the next one free."
)
@click.option("--no-browser", is_flag=True, help="Do not open a browser.")
@click.option("--lesson", "lessons", multiple=True, help="A lesson file to offer, and open on.")
def command(
    domain: str | None, host: str, port: int | None, no_browser: bool, lessons: tuple[str, ...]
) -> None:
    """Start the explorer."""
    from psrviz.pages.lessons.checks import Impatient, lessons_with, mistakes_in
    from psrviz.ui.server import serve

    models = {YOURS: load_domain(domain)} if domain else {}
    if domain and is_built_in(domain):
        launch = Launch(domain, lessons=lessons_with(lessons))
    else:
        launch = Launch(YOURS if models else "", models, lessons_with(lessons))
    # A lesson with a mistake still opens, since the rest of it may be needed in a few minutes.
    context = Impatient(launch)
    with spinner("Checking the lessons") if lessons else nullcontext():
        mistakes = [each for path in lessons for each in mistakes_in(Path(path).stem, context)]
    for mistake in mistakes:
        click.echo(mistake, err=True)
    serve(launch, "lessons" if lessons else "", host, port, browser=not no_browser)
