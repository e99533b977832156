"""`psrviz mark`."""

from collections.abc import Iterable
from pathlib import Path
from statistics import mean
from typing import TYPE_CHECKING

import click

from psrviz.cli.common import check_output, expanded, output_flag, print_table
from psrviz.errors import counted, quoted
from psrviz.systems.files import write_file

if TYPE_CHECKING:
    from psrviz.teaching.homework.marks import Marks

MOST_MISTAKES = 5


@click.command("mark")
@click.argument("folder", type=expanded)
@click.argument("answers", nargs=-1, required=True, metavar="ANSWERS...", type=expanded)
@output_flag("The CSV file to write, with a row for each student.", required=False)
def command(folder: Path, answers: tuple[Path, ...], output: Path | None) -> None:
    """Mark the files that students hand in, by the key in FOLDER.

    FOLDER is the one that `psrviz sheet --roster` wrote. ANSWERS are files, or folders of them.
    """
    from psrviz.teaching.homework.gradebook import gradebook_csv
    from psrviz.teaching.homework.hand_ins import files_in
    from psrviz.teaching.homework.key import KEY, STUDENTS, key_path, read_key
    from psrviz.teaching.homework.marks import mark_files

    homework = read_key(folder)
    # The table from an earlier run may lie among the answers, and is no student's file.
    table = [output] if output and output.suffix.lower() == ".csv" else []
    files = files_in(answers, but=[folder / KEY, folder / STUDENTS, *table])
    if output:
        check_output(output, key_path(folder), *files)
    marks = mark_files(homework, files)
    if output:
        write_file(output, gradebook_csv(marks))
        click.echo(f"Wrote {output}", err=True)
    else:
        rows = (
            [each.sheet.name, each.status, str(each.attempt.score) if each.attempt else ""]
            for each in marks.results
        )
        print_table(["Student", "Status", "Score"], rows)
    _print_students(marks)
    if marks.attempts:
        _print_problems(marks)


def _print_students(marks: "Marks") -> None:
    """How many were marked, and everything that the teacher may have to follow up."""
    from psrviz.teaching.homework.gradebook import earlier_attempts, shown
    from psrviz.teaching.homework.marks import MISSING, UNREADABLE

    scores, out_of = [each.score for each in marks.attempts], len(marks.homework.labels)
    average = f", with a mean score of {mean(scores):.1f} out of {out_of}" if scores else ""
    click.echo(f"Marked {len(scores):,} of {counted(len(marks.results), 'student')}{average}.")
    _print_list(
        "Missing",
        (each.sheet.label for each in marks.results if each.status == MISSING),
    )
    _print_list(
        "Files that could not be marked",
        (
            f"{shown(each.path)}{f', from {each.sheet.label}' if each.sheet else ''}: {each.reason}"
            for each in marks.unreadable
        ),
    )
    _print_list(
        "Handed in more than once, so the file that was saved last counts",
        (
            f"{each.sheet.label}: {line}"
            for each in marks.results
            for line in earlier_attempts(each)
        ),
    )
    _print_list(
        "Answers that could not be read, and got no mark",
        (
            f"{attempt.hand_in.sheet.label}, problem {i + 1}: {quoted(attempt.hand_in.answers[i])}"
            for attempt in marks.attempts
            for i, mark in enumerate(attempt.marks)
            if mark.outcome == UNREADABLE
        ),
    )


def _print_problems(marks: "Marks") -> None:
    from psrviz.teaching.homework.marks import OUTCOMES

    labels = marks.homework.labels
    rows = (
        [label, *(str(marks.outcomes(i)[outcome]) for outcome in OUTCOMES)]
        for i, label in enumerate(labels)
    )
    _print_list(
        "Commonest mistakes",
        (
            f"{mistake}: {counted(count, 'student')}, in {labels[i]}"
            for (i, mistake), count in marks.mistakes()[:MOST_MISTAKES]
        ),
    )
    print_table(["Problem", *map(str.capitalize, OUTCOMES)], rows)


def _print_list(heading: str, items: Iterable[str]) -> None:
    if lines := [f"  {item}" for item in items]:
        click.echo("\n".join([f"{heading}:", *lines]))
