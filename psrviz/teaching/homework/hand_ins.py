"""The files that students hand in, whatever they turn out to be.

web/homework/answers-file.js writes the one that is wanted.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import orjson

from psrviz.errors import InputError, quoted
from psrviz.systems.files import decoded
from psrviz.teaching.homework.key import Sheet
from psrviz.teaching.homework.roster import words

FORMAT, VERSION = "psrviz-answers", 1
MAX_BYTES, MAX_CHARACTERS = 1 << 20, 2_000
"""The limits on a file, and on one answer."""

ASK = "Ask for the file that Save my answers makes."
BY_HAND = "Mark it from key/key.html, or ask for the .json file."
OTHER_KINDS = {
    rb"\s*\Z": "The file is empty.",
    rb"%PDF": f"This is a PDF. {BY_HAND}",
    rb"\x89PNG|\xff\xd8\xff|....ftyp": f"This is a picture. {BY_HAND}",
    rb"PK\x03\x04": "This is a ZIP archive or a document. If it is an archive, unpack it first.",
    rb"(?i)(\xef\xbb\xbf)?\s*<(!doctype|html)": f"This is a web page, with no answers in it. {ASK}",
}
"""Why a file that begins in each way cannot be marked."""

CLUTTER = re.compile(r"\..*|__MACOSX|Thumbs\.db|desktop\.ini", re.IGNORECASE)
"""The names of what operating systems leave in folders."""


@dataclass(frozen=True)
class HandIn:
    path: Path
    sheet: Sheet
    saved: str
    """The time by the student's clock, in ISO 8601 and UTC, so that later times sort later."""
    answers: list[str]


@dataclass(frozen=True)
class Unreadable:
    path: Path
    sheet: Sheet | None
    """Whose it seems to be. That earns no mark, and only keeps the student from being missing."""
    reason: str


def files_in(paths: Iterable[Path], but: Sequence[Path]) -> list[Path]:
    """Each file once, from within folders too. Nothing in or at `but` is taken from a folder."""
    skipped = {path.resolve() for path in but}

    def within(folder: Path) -> Iterator[Path]:
        for path in sorted(folder.iterdir()):
            if CLUTTER.fullmatch(path.name) or path.resolve() in skipped:
                continue
            if path.is_file():
                yield path
            elif path.is_dir() and not path.is_symlink():
                yield from within(path)

    found: dict[Path, Path] = {}
    for given in paths:
        if not (given.is_dir() or given.is_file()):
            raise InputError(f"There is no file or folder {quoted(str(given))}.")
        for path in within(given) if given.is_dir() else [given]:
            found.setdefault(path.resolve(), path)
    return list(found.values())


def read_hand_in(path: Path, sheets: Sequence[Sheet]) -> HandIn | Unreadable:
    """A file is matched to its sheet by what it holds, so its name does not matter."""
    data = b""
    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
        return _hand_in(path, _content(data), sheets)
    except OSError as error:
        reason = f"{error.strerror}."
    except InputError as error:
        reason = str(error)
    return Unreadable(path, _likely_owner(path, data, sheets), reason)


def _content(data: bytes) -> dict[str, Any]:
    for beginning, reason in OTHER_KINDS.items():
        if re.match(beginning, data):
            raise InputError(reason)
    if len(data) > MAX_BYTES:
        raise InputError(f"The file is past the limit of {MAX_BYTES >> 20} MB. {ASK}")
    try:
        content = orjson.loads(decoded(data))
    except (orjson.JSONDecodeError, InputError):
        if FORMAT.encode() in data:
            raise InputError("The file is damaged or cut short. Ask for it again.") from None
        content = None
    if not isinstance(content, dict) or content.get("format") != FORMAT:
        raise InputError(f"This is not a file of answers. {ASK}")
    if content.get("version") != VERSION:
        raise InputError("The file is from a later version of psrviz.")
    return content


def _hand_in(path: Path, content: dict[str, Any], sheets: Sequence[Sheet]) -> HandIn:
    sheet = next((each for each in sheets if each.fingerprint == content.get("sheet")), None)
    name = str(content.get("name"))
    if not sheet:
        raise InputError(f"These answers, by {quoted(name)}, are to another homework.")
    answers = content.get("answers")
    if not (
        isinstance(answers, list)
        and len(answers) == len(sheet.problems)
        and all(isinstance(each, str) and len(each) <= MAX_CHARACTERS for each in answers)
    ):
        raise InputError("The answers in the file are damaged. Ask for it again.")
    if name != sheet.name:
        raise InputError(
            f"The file has the name {quoted(name)}, but its answers are to the problems of "
            f"{quoted(sheet.name)}."
        )
    return HandIn(path, sheet, str(content.get("saved", "")), answers)


def _likely_owner(path: Path, data: bytes, sheets: Sequence[Sheet]) -> Sheet | None:
    """The one student whom the file's content or its name points to, if there is just one."""
    fields = dict(
        re.findall(r'"(sheet|name)": ?"((?:[^"\\]|\\.){0,400})"', data.decode(errors="replace"))
    )
    where = f" {words(' '.join(path.parts[-2:]))} "  # An LMS may name the folder and not the file.
    named = [each for each in sheets if words(each.name) and f" {words(each.name)} " in where]
    by_name = [each for each in sheets if each.name == fields.get("name")]
    by_fingerprint = [each for each in sheets if each.fingerprint == fields.get("sheet")]
    by_number = [each for each in named if f" {words(each.stem)} " in where]
    clues = by_name, by_fingerprint, by_number, named
    return next((found[0] for found in clues if len(found) == 1), None)
