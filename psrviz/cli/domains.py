"""`psrviz domains`."""

import click

from psrviz.systems.catalogue import EXAMPLES, built_in
from psrviz.systems.families import FAMILIES


@click.command("domains")
def command() -> None:
    """List the built-in domains."""
    families = {f"{stem}-{family.example}": (stem, family) for stem, family in FAMILIES.items()}
    for name in EXAMPLES:
        about = built_in(name).description.split("\n")[0].split(". ")[0].rstrip(".")
        if name in families:
            stem, family = families[name]
            about = f"{family.letter} from {family.sizes[0]} to {family.sizes[-1]}. {name}: {about}"
            name = f"{stem}-{family.letter}"
        click.echo(f"{name:18} {about}.")
