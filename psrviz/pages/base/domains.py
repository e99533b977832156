"""From the `domain` of a URL to its system. It is never a path."""

from collections.abc import Callable
from typing import TypeVar

from psrviz.errors import InputError, quoted
from psrviz.pages.base.context import Context, File, MissingFile
from psrviz.pages.base.drawn_mazes import is_drawn_maze, read_drawn_maze
from psrviz.systems.catalogue import built_in, read_model
from psrviz.systems.system import System

T = TypeVar("T")

YOURS = "yours"
"""The model that the explorer was started with, or else the user's latest."""

STORED, CARRIED = "yours-", "text-"
"""How a reference to a user's file begins: before its digest, or before the file itself."""


class RefusedFile(InputError):
    """One of the user's files cannot be used."""

    def __init__(self, reference: str, file: File, cause: InputError) -> None:
        lines = file.data.split(b"\n", cause.line or 0)[(cause.line or 0) - 1 :]
        written = lines[0][:200].decode(errors="replace").strip() if cause.line and lines else ""
        excerpt = f"\nLine {cause.line} reads: {written}" if written.isprintable() else ""
        super().__init__(f"Cannot use {quoted(file.name)}. {cause}{excerpt if written else ''}")
        self.reference, self.line = reference, cause.line


def is_reference(name: str) -> bool:
    return name.startswith((STORED, CARRIED))


def system_of(domain: str, context: Context) -> System:
    if domain in context.launch.models:
        return context.launch.models[domain]
    if domain == YOURS:
        raise MissingFile(YOURS)
    return read_file(domain, _read, context) if is_reference(domain) else built_in(domain)


def read_file(reference: str, read: Callable[[File], T], context: Context) -> T:
    """Even a short file can describe a large model, so a worker reads it."""
    file = context.file(reference)
    try:
        return context.compute("Reading", read, file)
    except InputError as error:
        raise RefusedFile(reference, file, error) from None


def _read(file: File) -> System:
    if is_drawn_maze(file.data):
        return read_drawn_maze(file.data)
    return read_model(file.data, file.name)
