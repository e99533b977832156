"""`psrviz app`."""

import click

from psrviz.cli.common import load_domain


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
    from psrviz.ui.server import serve

    system = load_domain(domain) if domain else None
    serve(domain or "", system, lessons, host, port, browser=not no_browser)
