"""`psrviz predict`."""

from typing import Any

import click

from psrviz.cli.common import flags, json_flag, load_domain, note, say
from psrviz.cli.discover import discover_with_progress
from psrviz.discovery.analytical import DiscoveryOptions
from psrviz.errors import InputError
from psrviz.systems.psr import to_json


@click.command("predict")
@click.argument("domain")
@click.option("--history", default="", help='Actions and observations in turn: "a o a o".')
@click.option("--test", required=True, help="In the same form.")
@flags(DiscoveryOptions)
@json_flag
def command(domain: str, history: str, test: str, as_json: bool, **options: Any) -> None:
    """Give P(test | history), by the system and by its PSR."""
    system = load_domain(domain)
    truth = system.predict(test, history)
    run = discover_with_progress(system, DiscoveryOptions(**options))
    if not run.complete:
        note(str(run.verdict))
    try:
        predicted = run.psr.predict(test, history) if run.psr else None
    except InputError:
        predicted = None
        note("the PSR gives this history probability 0, so it cannot predict.")
    if as_json:
        click.echo(to_json({"system": truth, "psr": predicted}))
        return
    alphabet = system.alphabet
    say(f"P({alphabet.spell(alphabet.parse(test))} | {alphabet.spell(alphabet.parse(history))})")
    say(f"  system  {truth:.12g}")
    say(f"  PSR     {'none' if predicted is None else format(predicted, '.12g')}")
