"""Finding the pages that compute a view: each folder's `page.py` declares them, as its ENTRY."""

from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any

from psrviz.pages.base.page import MenuEntry, Page


@cache
def entries() -> tuple[MenuEntry, ...]:
    """Every entry of the menu but Lessons, whose cards show the views of these."""
    folders = sorted(path.parent.name for path in Path(__file__).parent.glob("*/page.py"))
    found = (import_module(f"{__package__}.{name}.page") for name in folders if name != "base")
    return tuple(module.ENTRY for module in found)


@cache
def by_path() -> dict[str, Page[Any]]:
    """Their pages, under every path that a link may give."""
    every = (page for entry in entries() for page in entry.pages)
    return {path: page for page in every for path in (page.path, *page.former_paths)}
