"""The `psrviz` command. Each subcommand is the `command` of the module that has its name."""

import io
import sys
from importlib import import_module
from pkgutil import iter_modules
from typing import Any, NoReturn

import click

from psrviz.errors import InputError, OverBudget

BAD_INPUT, INTERRUPTED = 2, 130


class Commands(click.Group):
    """Imports a subcommand only when it is used, and turns each failure into a message."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(
            {module.name for module in iter_modules(__path__)} - {"common", "logs", "progress"}
        )

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        return import_module(f"{__name__}.{cmd_name}").command

    def main(self, *arguments: Any, **keywords: Any) -> Any:
        # Redirected output on Windows is in a code page that lacks ∅ and many users' names.
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(errors="backslashreplace")
        try:
            return super().main(*arguments, **keywords)
        except (InputError, OverBudget) as error:
            _fail(str(error))
        except MemoryError:
            _fail("There is not enough memory for that.")
        except OSError as error:
            # Output that could not be written would fail once more as Python exits.
            sys.stdout = io.StringIO()
            _fail(str(error))

    def invoke(self, ctx: click.Context) -> Any:
        try:
            super().invoke(ctx)
        except KeyboardInterrupt:
            ctx.meta["interrupted"] = True
        ctx.exit(INTERRUPTED if ctx.meta.get("interrupted") else 0)


def _fail(reason: str) -> NoReturn:
    click.echo(f"Error: {reason}", err=True)
    sys.exit(BAD_INPUT)


@click.group(
    cls=Commands,
    invoke_without_command=True,
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(package_name="psrviz")
@click.pass_context
def main(context: click.Context) -> None:
    """Explore predictive state representations. With no command, start the explorer.

    DOMAIN is a built-in name, or the path of a .pomdp, .mdp or gzipped file.
    """
    if context.invoked_subcommand is None:
        context.invoke(import_module(f"{__name__}.app").command)
