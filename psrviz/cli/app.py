"""`psrviz app`."""

import click

from psrviz.cli.common import load_domain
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
    from psrviz.pages.lessons.cards import lessons_with
    from psrviz.ui.server import serve

    models = {YOURS: load_domain(domain)} if domain else {}
    if domain and is_built_in(domain):
        launch = Launch(domain, lessons=lessons_with(lessons))
    else:
        launch = Launch(YOURS if models else "", models, lessons_with(lessons))
    serve(launch, "lessons" if lessons else "", host, port, browser=not no_browser)
