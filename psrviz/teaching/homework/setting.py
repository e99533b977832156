"""Setting homework: posing each student's problems, and writing their pages and the key."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from hashlib import sha256
from pathlib import Path

import numpy as np
import orjson

from psrviz.discovery.analytical import Discovery
from psrviz.errors import InputError, counted, listed, quoted
from psrviz.systems.files import write_file
from psrviz.teaching.exercises import TASKS, pose
from psrviz.teaching.homework import pages
from psrviz.teaching.homework.key import (
    KEY,
    STUDENTS,
    Domain,
    Homework,
    SetProblem,
    Sheet,
    key_path,
    read_key,
    write_key,
)
from psrviz.teaching.homework.roster import Student
from psrviz.teaching.markup import introduction

SEEDS = 1_000_000_000
"""Each problem's own seed is below this."""


def set_homework(
    folder: Path, runs: Sequence[Discovery], students: Sequence[Student], seed: int | None
) -> tuple[Homework, list[str]]:
    """Write the key and the pages, and give notes for the teacher.

    A sheet that is in the folder's key may have been handed out, so it is never changed or dropped.
    Students who have none get one. With no seed, nobody can pose the same problems again.
    """
    before = _so_far(folder, runs, seed)
    newcomers, unlisted = _compared(students, before.sheets)
    numbered = enumerate(newcomers, len(before.sheets) + 1)
    added = [_sheet(number, student, runs, before.seed) for number, student in numbered]
    homework = replace(before, sheets=[*before.sheets, *added])
    for name in KEY, STUDENTS:
        (folder / name).mkdir(parents=True, exist_ok=True)
    write_key(folder, homework)
    write_file(folder / KEY / "key.html", pages.key_page(homework).encode())
    for sheet in homework.sheets:
        page = pages.student_page(homework, sheet)
        write_file(folder / STUDENTS / f"{sheet.stem}.html", page.encode())
    return homework, _notes(homework, len(before.sheets), unlisted)


def _so_far(folder: Path, runs: Sequence[Discovery], seed: int | None) -> Homework:
    """The homework that the folder holds, or an empty one. Any other work there is refused."""
    systems = [run.system for run in runs]
    domains = [Domain(each.name, each.digest, introduction(each)) for each in systems]
    shown, given = quoted(str(folder)), None if seed is None else str(seed)
    if not key_path(folder).exists():
        if folder.exists() and not folder.is_dir():
            raise InputError(f"{shown} is a file. With --roster, the output is a folder.")
        if any(any((folder / name).glob("*.html")) for name in (KEY, STUDENTS)):
            raise InputError(
                f"{shown} has pages but no {KEY}/{key_path(folder).name}. Put the key back, or "
                "give another folder."
            )
        return Homework(folder.resolve().name.encode(errors="replace").decode(), given, domains, [])
    homework = read_key(folder)
    if [each.digest for each in homework.domains] != [each.digest for each in domains]:
        difference = f"on other models: {listed(each.name for each in homework.domains)}"
    elif given not in (None, homework.seed):
        difference = "with another seed"
    else:
        return homework
    raise InputError(
        f"{shown} already holds homework {difference}. Its key is needed to mark what was handed "
        "out, so give another folder."
    )


def _compared(
    students: Sequence[Student], sheets: Sequence[Sheet]
) -> tuple[list[Student], list[Sheet]]:
    """The students who have no sheet, and the sheets whose student is not among them."""

    def is_same(student: Student, sheet: Sheet) -> bool:
        return (student.name, student.identifiers) == (sheet.name, sheet.identifiers)

    def is_alike(student: Student, sheet: Sheet) -> bool:
        """A later roster may correct a name, or add IDs. It cannot change the ID as well."""
        headings = student.identifiers.keys() & sheet.identifiers.keys()
        agree = [student.identifiers[each] == sheet.identifiers[each] for each in headings]
        return (
            (any(agree) or not agree) if student.name == sheet.name else bool(agree) and all(agree)
        )

    newcomers, unlisted = list(students), list(sheets)
    for matches in is_same, is_alike:
        for student in newcomers.copy():
            if own := next((sheet for sheet in unlisted if matches(student, sheet)), None):
                newcomers.remove(student)
                unlisted.remove(own)
    return newcomers, unlisted


def _sheet(number: int, student: Student, runs: Sequence[Discovery], seed: str | None) -> Sheet:
    rng = np.random.default_rng(None if seed is None else [int(seed), number])
    problems = [
        _problem(domain, run, task, int(rng.integers(SEEDS)))
        for domain, run in enumerate(runs)
        for task in TASKS
    ]
    on_page = [number, student.name, [(each.question, each.table) for each in problems]]
    fingerprint = sha256(orjson.dumps(on_page)).hexdigest()[:20]
    return Sheet(number, student.name, student.identifiers, fingerprint, problems)


def _problem(domain: int, run: Discovery, task: str, seed: int) -> SetProblem:
    posed = pose(run, task, seed)
    table = posed.table
    if task == "update":  # Its rows are named by the core tests, which another problem asks for.
        table = replace(table, rows=[f"test {i + 1}" for i in range(len(table.rows))])
    return SetProblem(
        domain, task, seed, posed.question, table, posed.key, posed.solution, posed.accepted
    )


def _notes(homework: Homework, kept: int, unlisted: Sequence[Sheet]) -> list[str]:
    notes = []
    if kept:
        added = listed(sheet.stem for sheet in homework.sheets[kept:]) or "none"
        notes.append(
            f"Kept the problems of {counted(kept, 'student')} in this folder's key, and added "
            f"{added}. For new problems, give another folder."
        )
    if unlisted:
        names = listed(sheet.name for sheet in unlisted)
        notes.append(f"Not on this roster, but still in the key and the marks: {names}.")
    counts = Counter(sheet.name.casefold() for sheet in homework.sheets)
    if namesakes := [sheet.stem for sheet in homework.sheets if counts[sheet.name.casefold()] > 1]:
        notes.append(
            f"Some students share a name, so take care who gets which of {listed(namesakes)}. "
            f"They are in the roster's order, and {KEY}/key.html has their IDs."
        )
    if homework.seed is not None:
        notes.append("Whoever guesses the seed can write this key too. With no --seed, nobody can.")
    return notes
