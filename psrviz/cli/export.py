"""`psrviz export`."""

from pathlib import Path
from typing import Any

import click
import numpy as np

from psrviz.cli.common import check_output, flags, load_domain
from psrviz.cli.discover import discover_with_progress
from psrviz.cli.learn import learn_with_progress
from psrviz.discovery.analytical import DiscoveryOptions
from psrviz.learning.run import LearningOptions


@click.command("export")
@click.argument("domain")
@click.option("--output", required=True, type=click.Path(dir_okay=False, path_type=Path))
@click.option("--samples", metavar="N", help="Include a run of DL(N).")
@flags(LearningOptions, "seed")
@flags(DiscoveryOptions)
def command(domain: str, output: Path, samples: Any, seed: Any, **options: Any) -> None:
    """Write one HTML file that plays discovery and a tracked walk, with no Python or network."""
    from psrviz.views.discovery import discovery_view
    from psrviz.views.files import EXPORTED_STEPS, standalone
    from psrviz.views.learning import learning_view

    check_output(output, domain)
    system, seed = load_domain(domain), LearningOptions(seed=seed).seed
    learned = learn_with_progress(system, LearningOptions(samples, seed)) if samples else None
    run = discover_with_progress(system, DiscoveryOptions(**options))
    walk = system.walk(EXPORTED_STEPS, np.random.default_rng(seed))
    page = standalone(
        run, discovery_view(run), walk, learning_view(system, learned, run.dimension) if learned else None
    )
    output.write_text(page, encoding="utf-8")
    click.echo(f"Wrote {output}", err=True)
