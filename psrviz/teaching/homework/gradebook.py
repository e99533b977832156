"""Marks as a table for a gradebook."""

from collections.abc import Iterator
from pathlib import Path

from psrviz.data.logs.writing import csv_cell
from psrviz.errors import quoted
from psrviz.teaching.homework.marks import BLANK, RIGHT, Marks, Result


def gradebook_csv(marks: Marks) -> bytes:
    """A row for each student. One who has no file that could be marked has no score, not a 0."""
    labels, sheets = marks.homework.labels, marks.homework.sheets
    headings = list(dict.fromkeys(heading for sheet in sheets for heading in sheet.identifiers))
    rows = [
        [
            "name",
            *headings,
            "status",
            "score",
            "out of",
            *labels,
            "sheet",
            "file",
            "notes",
            "feedback",
        ]
    ]
    for result in marks.results:
        sheet, attempt = result.sheet, result.attempt
        points = [str(int(bool(mark.correct))) for mark in attempt.marks] if attempt else []
        rows.append(
            [
                sheet.name,
                *(sheet.identifiers.get(heading, "") for heading in headings),
                result.status,
                str(attempt.score) if attempt else "",
                str(len(labels)),
                *(points or [""] * len(labels)),
                str(sheet.number),
                shown(attempt.hand_in.path) if attempt else "",
                " ".join(_notes(result)),
                " ".join(_feedback(result)),
            ]
        )
    text = "".join(",".join(map(csv_cell, row)) + "\r\n" for row in rows)
    return text.encode("utf-8-sig", errors="replace")  # the mark tells Excel the encoding


def shown(path: Path) -> str:
    """A file's whole name, without characters that a terminal would obey."""
    return "".join(c if c.isprintable() else "?" for c in path.as_posix())


def earlier_attempts(result: Result) -> Iterator[str]:
    for each in result.earlier:
        yield f"{shown(each.hand_in.path)} was saved earlier, and would score {each.score}."


def _notes(result: Result) -> Iterator[str]:
    yield from earlier_attempts(result)
    yield from (f"{shown(each.path)}: {each.reason}" for each in result.unreadable)


def _feedback(result: Result) -> Iterator[str]:
    """What Your turn would have said of each answer that is not right."""
    if attempt := result.attempt:
        for i, (answer, mark) in enumerate(
            zip(attempt.hand_in.answers, attempt.marks, strict=True), 1
        ):
            if mark.outcome != RIGHT:
                yield (
                    f"[{i}] Blank."
                    if mark.outcome == BLANK
                    else f"[{i}] {quoted(answer)}: {mark.feedback}"
                )
