"""The key to a homework: each student's problems in full, with all that marks them.

Marking reads nothing else, so a key outlives its models and the version of psrviz that set it.
"""

import re
import unicodedata
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import orjson

from psrviz.errors import InputError, quoted
from psrviz.systems.files import read_file, write_file
from psrviz.teaching.exercises.problem import Key, Table

FORMAT, VERSION = "psrviz-homework-key", 1

STUDENTS, KEY = "students", "key"
"""The two folders of a homework: what is handed out, and what is not."""

MAX_STEM_BYTES = 80
"""Of the name in a file's name. An LMS adds to it, and file systems allow 255 bytes."""


@dataclass(frozen=True)
class Domain:
    name: str
    digest: str
    introduction: list[str]


@dataclass(frozen=True)
class SetProblem:
    """A `Problem` without its pictures and hints."""

    domain: int
    """An index into the homework's domains."""
    task: str
    seed: int
    question: str
    table: Table
    key: Key
    solution: str
    accepted: str


@dataclass(frozen=True)
class Sheet:
    """One student's problems."""

    number: int
    name: str
    identifiers: dict[str, str]
    fingerprint: str
    """Ties a file of answers to this sheet. It is a hash of what the student's page shows."""
    problems: list[SetProblem]

    @property
    def label(self) -> str:
        """The student in a report, where two may share a name."""
        return f"{self.name} (sheet {self.number})"

    @property
    def stem(self) -> str:
        """A file's name. The number keeps it apart from namesakes, and from names such as CON."""
        kept = (c if unicodedata.category(c)[0] in "LMN" else "-" for c in self.name)
        name = re.sub("-+", "-", "".join(kept)).strip("-").encode()[:MAX_STEM_BYTES]
        return f"{self.number:03}-{name.decode(errors='ignore')}".rstrip("-")


@dataclass(frozen=True)
class Homework:
    title: str
    seed: str | None
    """As the teacher gave it, or None if the problems were picked by a secret that was not kept."""
    domains: list[Domain]
    sheets: list[Sheet]

    @property
    def labels(self) -> list[str]:
        """A short name for each problem. Every sheet has the same kinds in the same order."""
        problems = enumerate(self.sheets[0].problems, 1)
        return [f"{i}. {self.domains[each.domain].name} {each.task}" for i, each in problems]


def key_path(folder: Path) -> Path:
    return folder / KEY / "key.json"


def write_key(folder: Path, homework: Homework) -> None:
    """An earlier key is replaced only once the new one is whole."""
    content = {"format": FORMAT, "version": VERSION, **vars(homework)}
    partial = key_path(folder).with_suffix(".partial")
    write_file(partial, orjson.dumps(content, option=orjson.OPT_SERIALIZE_NUMPY))
    partial.replace(key_path(folder))


def read_key(folder: Path) -> Homework:
    path = key_path(folder)
    if not path.is_file():
        raise InputError(
            f"There is no {KEY}/{path.name} in {quoted(str(folder))}. Give the folder that "
            "psrviz sheet --roster wrote."
        )
    try:
        saved = orjson.loads(read_file(path))
        if saved["format"] == FORMAT and saved["version"] != VERSION:
            raise InputError(f"The key in {quoted(str(folder))} is from a later version of psrviz.")
        domains = [Domain(**each) for each in saved["domains"]]
        homework = Homework(
            saved["title"], saved["seed"], domains, list(map(_sheet, saved["sheets"]))
        )
        if {len(sheet.problems) for sheet in homework.sheets} == {len(homework.labels)}:
            return homework
    except (orjson.JSONDecodeError, LookupError, TypeError):
        pass
    raise InputError(f"The key in {quoted(str(folder))} is damaged. Put back a copy of it.")


def _sheet(saved: dict[str, Any]) -> Sheet:
    problems = [
        SetProblem(**each | {"table": Table(**each["table"])}) for each in saved["problems"]
    ]
    return replace(Sheet(**saved), problems=problems)
