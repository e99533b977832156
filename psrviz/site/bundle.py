"""Views prepared ahead of time, with a catalogue by which the browser finds them."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from hashlib import sha256
from itertools import product
from typing import Any

import orjson

from psrviz.pages import menu
from psrviz.pages.base.context import Context
from psrviz.pages.base.reply import Query, Reply, blank
from psrviz.pages.base.view import Place, View
from psrviz.web.assets import zipped
from psrviz.web.packing import pack
from psrviz.web.scene import Answer

MOST_ANSWERS = 1500
"""Cells whose explanations are prepared one by one, for a view that cannot work them out itself."""


@dataclass
class Bundle:
    """`parts` are gzipped JSON in base 64, named by their digests, and loaded one at a time."""

    parts: dict[str, str] = field(default_factory=dict)
    catalogue: list[dict[str, Any]] = field(default_factory=list)

    def add(self, path: str, query: Query, context: Context) -> Reply:
        reply = menu.answer(path, query, context)
        self.add_reply(path, reply, context)
        return reply

    def add_reply(self, path: str, reply: Reply, context: Context) -> None:
        view = reply.view or blank("")
        pieces = view.pieces() if view.pieces else None
        screen = menu.screen(path, reply, context.launch, (), ())
        screen |= {
            "files": None,
            "downloads": None,
            "editor": None,
            "isPrivate": False,
            "token": self._store(view.packed),
            "pieces": pieces and self._store(pack(pieces)),
            "shows": reply.request.page.path,
        }
        if view.answer and not pieces and (answers := dict(_answers(view, reply.place))):
            screen["answers"] = self._store(pack(answers))
        content = orjson.dumps(screen, default=dict, option=orjson.OPT_SERIALIZE_NUMPY)
        entry = {"path": screen["path"], "query": reply.query(), "screen": self._store(content)}
        self.catalogue.append(entry | {"live": list(view.live)})
        if reply.keys:  # a student may change a card's view in any way that its own page allows
            self.add(reply.request.page.path, reply.request.query(), context)

    def update(self, other: "Bundle") -> None:
        self.parts |= other.parts
        self.catalogue += [entry for entry in other.catalogue if entry not in self.catalogue]

    def whole(self, context: Context, opening: str) -> dict[str, Any]:
        """The index with every part in it, for a page that can load nothing."""
        return self.index(context, opening) | {"parts": self.parts}

    def index(self, context: Context, opening: str) -> dict[str, Any]:
        """The `Bundle` of web/types.d.ts. `opening` is the address that the browser opens on."""
        known = {
            path: {
                "path": page.path,
                "domain": page.example and (context.launch.domain or page.example),
                "defaults": page.defaults,
            }
            for path, page in menu.by_path().items()
        }
        return {"pages": known, "catalogue": self.catalogue, "opening": opening, "hasToolbar": True}

    def _store(self, content: bytes) -> str:
        name = sha256(content).hexdigest()[:16]
        if name not in self.parts:
            self.parts[name] = zipped(content)
        return name


def _answers(view: View, place: Place | None) -> Iterator[tuple[str, Answer]]:
    """For each cell of the first matrix in the frame at which the view opens, by "frame cell"."""
    parts = orjson.loads(view.packed)

    def at(value: Any, *keys: str) -> Any:
        for key in keys:
            part = parts[value["$"]] if isinstance(value, dict) and "$" in value else value
            value = part.get(key) if isinstance(part, dict) else None
        return parts[value["$"]] if isinstance(value, dict) and "$" in value else value

    assert view.answer
    frames, index = at(parts[-1], "frames"), view.frame_at(place or {}) or 0
    for panel, content in at(frames[index], "panels").items():
        rows, columns = (at(content, "layout", "meta", side, "ids") for side in ("rows", "columns"))
        if rows and columns and len(rows) * len(columns) <= MOST_ANSWERS:
            for cell in (f"{row},{column}" for row, column in product(rows, columns)):
                yield f"{index} {cell}", view.answer({"frame": index, "panel": panel, "cell": cell})
            return
