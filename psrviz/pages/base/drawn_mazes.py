"""The file that the maze editor sends. It is far shorter than its model, so a link can hold it."""

import orjson

from psrviz.errors import InputError
from psrviz.systems.mazes import from_maze
from psrviz.systems.pomdp import Pomdp

FORMAT, VERSION = "psrviz-maze", 1
"""web/shell/maze.js writes these, and then `rows` and `slip`, as one JSON object."""


def is_drawn_maze(data: bytes) -> bool:
    return data.startswith(b'{"format":"%s"' % FORMAT.encode())


def read_drawn_maze(data: bytes) -> Pomdp:
    try:
        drawing = orjson.loads(data)
    except orjson.JSONDecodeError:
        raise InputError("The maze is damaged or cut short.") from None
    if drawing.get("version") != VERSION:
        raise InputError("The maze is from a later version of psrviz.")
    return from_maze(drawing.get("rows", ()), slip=drawing.get("slip", 0))
