"""A scene that is ready to send, together with what Python keeps to answer questions about it."""

import gzip
import secrets
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any

from psrviz.errors import InputError, quoted
from psrviz.figures.matrix import Matrix
from psrviz.web.packing import pack
from psrviz.web.scene import Answer, Frame, Question, Scene

Answerer = Callable[[Question], Answer]

Place = Mapping[str, str]
"""Where the player is, as the URL has it: `iteration`, `step`, `time` and so on."""


@dataclass(frozen=True)
class Download:
    """A file of the run on show. It is made only when it is asked for."""

    label: str
    ending: str
    """Of the file's name, such as ".psr.json". A key of the place in braces is filled in."""
    make: Callable[[Place], str | bytes]
    """It has to pickle. An InputError from it is shown to the user."""


@dataclass(frozen=True, eq=False)
class View:
    compressed: bytes
    places: dict[str, set[str]]
    """The values that each part of a place in the URL can take."""
    answer: Answerer | None
    facts: Mapping[str, object]
    """Numbers from the run, by name, for lesson cards to quote."""
    token: str
    """Names the scene, so that a browser can tell whether it has it already."""
    frames: tuple[tuple[int, Place], ...]
    """The chapter and the place of each frame."""
    opening: int
    live: tuple[str, ...]
    """The options that the browser changes by itself."""
    downloads: tuple[Download, ...] = ()
    pieces: Callable[[], Mapping[str, Any] | None] | None = None
    """What web/live/answers.js needs to stand in for `answer`, where there is no Python."""

    @classmethod
    def of(cls, scene: Scene, answer: Answerer | None = None, /, **facts: object) -> "View":
        frames = tuple((f.chapter, {k: str(v) for k, v in f.place.items()}) for f in scene.frames)
        places = {key: {place[key] for _, place in frames} for key in scene.frames[0].place}
        places["tabs"] = {name for names in scene.areas.values() for name in names}
        compressed, token = gzip.compress(pack(scene), compresslevel=1), secrets.token_urlsafe(16)
        live = tuple(scene.live.options) if scene.live else ()
        return cls(compressed, places, answer, facts, token, frames, scene.opening, live)

    def frame_at(self, place: Place) -> int | None:
        """The last frame that agrees with a place, in the first chapter that has one."""
        if not (wanted := {key: place[key] for key in self.frames[0][1] if key in place}):
            return self.opening
        found = [i for i, (_, own) in enumerate(self.frames) if wanted.items() <= own.items()]
        return max(
            (i for i in found if self.frames[i][0] == self.frames[found[0]][0]), default=None
        )

    def offering(self, *downloads: Download) -> "View":
        return replace(self, downloads=(*self.downloads, *downloads))

    @property
    def packed(self) -> bytes:
        return gzip.decompress(self.compressed)

    def problems_with(self, place: Mapping[str, str]) -> list[str]:
        return [
            f"There is no {key} {quoted(value)} here."
            for key, known in self.places.items()
            for value in filter(None, place.get(key, "").split(","))
            if value not in known
        ]


def numbers_in(question: Question, key: str, count: int) -> list[int]:
    parts = str(question[key]).split(",")
    if len(parts) != count or not all(part.isdecimal() and len(part) < 9 for part in parts):
        raise InputError(f"The {key} should be {count} whole numbers.")
    return list(map(int, parts))


def cell_of(matrix: Matrix, question: Question) -> tuple[int, int]:
    row, column = numbers_in(question, "cell", 2)
    if row >= len(matrix.rows.candidates) or column >= len(matrix.columns.candidates):
        raise InputError("There is no such cell in this matrix.")
    return row, column


def window_of(matrix: Matrix, question: Question) -> Matrix:
    """The part that the question zooms to, if it does."""
    if not question.get("zoom"):
        return matrix
    window = matrix.window(*numbers_in(question, "zoom", 4))
    if not (window.rows.shown.size and window.columns.shown.size):
        raise InputError("There is nothing in that part of the matrix.")
    return window


def notice(text: str) -> Scene:
    """A scene for when there is nothing to draw."""
    return Scene("notice", '"all"', {}, [Frame(text, {})])
