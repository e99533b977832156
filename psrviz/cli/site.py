"""`psrviz site`."""

from pathlib import Path

import click

from psrviz.cli.common import load_domain
from psrviz.cli.progress import followed
from psrviz.errors import InputError
from psrviz.systems.catalogue import EXAMPLES, is_built_in


@click.command("site")
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path))
@click.argument("domains", metavar="[DOMAIN]...", nargs=-1)
@click.option("--lesson", "lessons", multiple=True, help="A lesson file to include.")
def command(folder: Path, domains: tuple[str, ...], lessons: tuple[str, ...]) -> None:
    """Write a course that needs no server: the lessons, the built-ins and each DOMAIN.

    In a lesson, `domain=yours` is the first DOMAIN that is a file, `yours2` the second, and so on.
    """
    from psrviz.pages.base.context import Immediate, Launch
    from psrviz.pages.base.domains import YOURS
    from psrviz.pages.lessons.checks import lessons_with, mistakes_in
    from psrviz.site import course, documents
    from psrviz.site.bundle import Bundle

    for page in folder / "index.html", folder / documents.EXPLORER:
        if page.exists() and not documents.is_ours(page):
            raise InputError(f"{folder} has its own {page.name}. Give another folder.")
    paths = [each for each in domains if not is_built_in(each)]
    files = {YOURS if i == 1 else f"{YOURS}{i}": path for i, path in enumerate(paths, 1)}
    names = files | {each: each for each in domains if each not in (*paths, *EXAMPLES)}
    models = {name: load_domain(domain) for name, domain in names.items()}
    launch, bundle = Launch("", models, lessons_with(lessons)), Bundle()
    with followed("Preparing the course") as report:
        context = Immediate(launch)
        if mistakes := [it for path in lessons for it in mistakes_in(Path(path).stem, context)]:
            raise InputError("\n".join(mistakes))
        folder.mkdir(parents=True, exist_ok=True)
        for name, views in course.prepare(launch):
            bundle.update(views)
            report(f"Prepared {name}")
        course.write(folder, bundle, launch, {key: Path(path).name for key, path in files.items()})
        click.echo(f"Wrote {folder / 'index.html'}", err=True)
        return
    click.echo("Stopped before the course was written.", err=True)
