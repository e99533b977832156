"""`psrviz export`."""

from pathlib import Path
from typing import Any

import click

from psrviz.cli.common import check_output, flags, load_domain
from psrviz.cli.progress import spinner
from psrviz.discovery.analytical import DiscoveryOptions
from psrviz.learning.options import LearningOptions

EXPORTED_STEPS = 100


@click.command("export")
@click.argument("domain")
@click.option("--output", required=True, type=click.Path(dir_okay=False, path_type=Path))
@click.option("--samples", metavar="N", help="Include a run of DL(N).")
@flags(LearningOptions, "seed")
@flags(DiscoveryOptions)
def command(domain: str, output: Path, samples: Any, seed: Any, **options: Any) -> None:
    """Write one HTML file that plays discovery and a tracked walk, with no Python or network."""
    from psrviz import pages
    from psrviz.explorer.context import Immediate, Launch
    from psrviz.explorer.domains import YOURS
    from psrviz.player.export import export_html

    check_output(output, domain)
    system, query = load_domain(domain), DiscoveryOptions(**options).query()
    seeded = LearningOptions(seed=seed).query()
    addresses = {
        "Discovery": ("", query),
        "Tracking": ("track", query | seeded | {"walk": str(EXPORTED_STEPS)}),
    }
    if samples:
        addresses["Learning"] = "learn", LearningOptions(samples, seed).query()
    context = Immediate(Launch(YOURS, {YOURS: system}))
    with spinner("Exporting"):
        views = {name: pages.answer(*address, context).view for name, address in addresses.items()}
    scenes = {name: view.packed for name, view in views.items() if view}
    output.write_text(export_html(system.name, scenes), encoding="utf-8")
    click.echo(f"Wrote {output}", err=True)
