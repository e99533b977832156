"""Editing a model's text, or drawing a maze. Each applied edit, or click, is a new model."""

from functools import lru_cache

from psrviz.discovery.analytical import DiscoveryOptions
from psrviz.pages.base.context import Context, is_light
from psrviz.pages.base.page import MenuEntry, Page, Request
from psrviz.pages.base.view import View
from psrviz.pages.discovery.page import discovered
from psrviz.pages.discovery.scene import summary_view
from psrviz.pages.editor.maze import maze_view
from psrviz.systems.mazes import Maze
from psrviz.systems.pomdp import Pomdp
from psrviz.systems.system import System

MAX_CHARACTERS = 2_000_000
MOST_ROWS, MOST_COLUMNS = 10, 14
"""The largest maze that the grid of web/shell/maze-editor.js shows."""
QUICK_CELLS = 40
"""Up to this many cells, measuring a maze is too quick to need a worker."""

_maze_behind = lru_cache(maxsize=16)(Maze.behind)


def _view(request: Request[DiscoveryOptions], context: Context) -> View:
    if maze := _maze(request.system):
        return context.compute("Measuring", maze_view, maze, light=len(maze.floor) <= QUICK_CELLS)
    run = discovered(request.system, request.options, context)
    return context.compute("Drawing", summary_view, run, light=is_light(request.system))


def _editor(request: Request[DiscoveryOptions]) -> dict[str, object]:
    system = request.system
    if not isinstance(system, Pomdp):
        return {"refusal": f"{system.name} is no POMDP, so it has no text to edit."}
    if len(system.text) > MAX_CHARACTERS:
        limit = f"the editor's limit of {MAX_CHARACTERS:,} characters"
        return {"refusal": f"The text is past {limit}. Edit the file, and upload it."}
    maze = _maze(system)
    drawing = maze and {"rows": maze.rows, "slip": float(maze.slip)}
    return {"name": system.name, "text": system.text, "maze": drawing}


def _maze(system: System) -> Maze | None:
    """The maze that a model is, if it is one that fits the grid."""
    rows = system.map if isinstance(system, Pomdp) else ()
    fits = rows and len(rows) <= MOST_ROWS and len(rows[0]) <= MOST_COLUMNS
    return _maze_behind(system) if fits else None


EDITOR = Page(
    "edit", "Edit a model", DiscoveryOptions, _view, per_domain=("repair",), editor=_editor
)
ENTRY = MenuEntry(310, "Edit a model", (EDITOR,))
