"""`psrviz export`."""

from pathlib import Path
from typing import Any

import click

from psrviz.cli.common import check_output, flags, load_domain, output_flag
from psrviz.cli.progress import spinner
from psrviz.discovery.analytical import DiscoveryOptions
from psrviz.learning.options import LearningOptions
from psrviz.systems.catalogue import is_built_in
from psrviz.systems.files import write_file


@click.command("export")
@click.argument("domain")
@output_flag("The HTML file to write.")
@click.option("--samples", metavar="N", help="Include a run of DL(N).")
@flags(LearningOptions, "seed")
@flags(DiscoveryOptions)
def command(domain: str, output: Path, samples: Any, seed: Any, **options: Any) -> None:
    """Write one HTML file that plays discovery and a tracked walk, with no Python or network."""
    from psrviz.pages import menu
    from psrviz.pages.base.context import Immediate, Launch
    from psrviz.pages.base.domains import YOURS
    from psrviz.site import documents
    from psrviz.site.downloads import export

    check_output(output, domain)
    name = domain if is_built_in(domain) else YOURS
    system, query = load_domain(domain), DiscoveryOptions(**options).query()
    sampling = LearningOptions(samples or LearningOptions.samples, seed)
    context = Immediate(Launch(name, {name: system}))
    with spinner("Exporting"):
        bundle = export(menu.answer("", query, context), context, sampling.seed)
        if samples:
            bundle.add("learn", sampling.query(), context)
    page = documents.single_file(bundle.whole(context, documents.address("", query)), system.name)
    write_file(output, page.encode())
    click.echo(f"Wrote {output}", err=True)
