"""`psrviz predict`."""

from typing import Any

import click

from psrviz.cli.common import flags, json_flag, load_domain, note
from psrviz.cli.discover import discover_with_progress
from psrviz.discovery.analytical import DiscoveryOptions
from psrviz.errors import RoundingWarning
from psrviz.systems.psr import Psr, to_json
from psrviz.systems.rounding import UNRELIABLE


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
    predicted, rounded_at = _by_psr(run.psr, test, history) if run.psr else (None, None)
    if as_json:
        rounding = {} if rounded_at is None else {"rounded_at": rounded_at}
        click.echo(to_json({"system": truth, "psr": predicted, **rounding}))
        return
    alphabet = system.alphabet
    click.echo(
        f"P({alphabet.spell(alphabet.parse(test))} | {alphabet.spell(alphabet.parse(history))})"
    )
    click.echo(f"  system  {truth:.12g}")
    click.echo(f"  PSR     {'none' if predicted is None else format(predicted, '.12g')}")


def _by_psr(psr: Psr, test: str, history: str) -> tuple[float | None, int | None]:
    """The PSR's probability, if it gives one, and the step from which rounding has taken over."""
    steps = psr.alphabet.parse(history)
    value, trace = psr.evaluate(psr.alphabet.parse(test), steps)
    if trace.exact_from is not None:
        note(
            f"Rounding would take over from step {trace.exact_from}, so exact fractions were used."
        )
    if trace.rounded_at is not None:
        note(str(RoundingWarning(trace.rounded_at)))
    elif len(trace.states) <= len(steps):
        note("The PSR gives this history probability 0, to within rounding, so it cannot predict.")
    elif not -UNRELIABLE < value < 1 + UNRELIABLE:
        note("The PSR's result is outside [0, 1], so it is no probability.")
    else:
        return min(max(value, 0.0), 1.0), None
    return None, trace.rounded_at
