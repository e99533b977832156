"""A class's roster, as people save it: a list of names, or a gradebook's export."""

import csv
import io
import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from psrviz.data.tables.cells import text_of
from psrviz.data.tables.delimited import SPACES, WHOLE_LINE, layout_of
from psrviz.data.tables.reading import workbook_text
from psrviz.errors import InputError, counted, quoted
from psrviz.systems.files import FilePath, decoded, read_file

MAX_MEGABYTES, MAX_STUDENTS, MAX_CHARACTERS = 2, 2_000, 200
"""The limits on the file, on its students, and on one name or identifier."""
HEADER_ROWS = 10
"""The header is looked for among this many rows, since a title may stand above it."""

HEADINGS = {
    "name": r"((students?|pupil|learner|participant|full|display|sortable)( s)? ?)?names?"
    r"|(last|first) (name )?(first|last)( name)?"
    r"|nom|nombre|nome|naam|nom complet|nombre completo|nome completo|姓名|氏名",
    "person": r"students?|pupils?|learners?|participants?",
    "first": r"(student )?(first|given|fore) ?(names?)?|vorname|prenom|voornaam",
    "last": r"(student )?(last|family|sur) ?(names?)?"
    r"|nachname|familienname|nom de famille|apellidos?|cognome|sobrenome|achternaam",
    "identifier": r"(.* )?(id|e ?mail|mail)( .*)?|(student|user|net|orgdefined)id|identifier"
    r"|user ?name|login|(student|roll|candidate|matriculation) ?(number|no)|matrikelnummer",
}
"""What a column holds, by the pattern that the `words` of its heading match."""

ADVICE = "Head the names with Name, or with First name and Last name."

NO_STUDENT = "points possible"
"""Canvas puts a row with this name under the header."""

Rows = dict[int, list[str]]
"""The cells of each row that has any, by the line on which it begins."""


@dataclass(frozen=True)
class Student:
    name: str
    identifiers: dict[str, str]
    """The roster's IDs and emails by their headings, for a gradebook to match its rows by."""


def read_roster(path: FilePath) -> tuple[list[Student], list[str]]:
    """The students in the roster's order, and notes on what was assumed."""
    data, notes = read_file(path, MAX_MEGABYTES), list[str]()
    if data.startswith(b"PK\x03\x04"):
        data, notes = workbook_text(data, _is_header)
        rows = _rows(decoded(data), "\t")
    else:
        rows = _rows_of_text(data)
    by_line = _with_header(rows, notes) if _header_line(rows) else _without_header(rows, notes)
    students: list[Student] = []
    for line, student in by_line.items():
        if max(map(len, [student.name, *student.identifiers.values()])) > MAX_CHARACTERS:
            raise InputError(
                f"A name or an ID is past the limit of {MAX_CHARACTERS} characters.", line
            )
        if student.identifiers and student in students:
            notes.append(f"Line {line} repeats {quoted(student.name)}, who gets only one page.")
        elif len(students) == MAX_STUDENTS:
            raise InputError(f"The roster is past the limit of {MAX_STUDENTS:,} students.", line)
        else:
            students.append(student)
    if not students:
        raise InputError("The roster has no names.")
    return students, notes


def words(text: str) -> str:
    """A text's words in small letters and without accents, for comparing two spellings."""
    letters = (c for c in unicodedata.normalize("NFKD", text) if not unicodedata.combining(c))
    return " ".join(re.findall(r"[^\W_]+", "".join(letters).casefold()))


def _rows_of_text(data: bytes) -> Rows:
    text = decoded(data)
    if re.match(r"\s*(<!doctype|<html|<\?xml|%PDF|\{\\rtf|[{\[]\s*[\"{])", text, re.IGNORECASE):
        raise InputError("This is no table. Save the roster as CSV, or as an .xlsx workbook.")
    # Names have spaces in them, and a single column of them may have commas too.
    separator = layout_of(data).separator
    if separator != SPACES:
        rows = _rows(text, separator)
        if not (line := _header_line(rows)) or len(rows[line]) > 1:
            return rows
    return _rows(text, WHOLE_LINE)


def _rows(text: str, separator: str) -> Rows:
    lines = io.StringIO(text, newline=None).readlines()
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    rows, line = {}, 1
    try:
        for cells in reader:
            # A quote that is left open would silently swallow the students below it.
            if reader.line_num > line and "".join(lines[line - 1 : reader.line_num]).count('"') % 2:
                raise InputError("A quote is not closed.", line)
            if any(cleaned := list(map(_cleaned, cells))):
                rows[line] = cleaned
            if len(rows) > 2 * MAX_STUDENTS:
                raise InputError(
                    f"The roster is past the limit of {MAX_STUDENTS:,} students.", line
                )
            line = reader.line_num + 1
    except csv.Error:
        raise InputError("This line is far too long for a roster.", line) from None
    return rows


def _cleaned(cell: str) -> str:
    """A cell's text on one line, without the control characters that a terminal would obey."""
    return text_of(re.sub(r"[\s\x00-\x1f\x7f-\x9f\ufeff]+", " ", cell))


def _role(heading: str) -> str | None:
    plain = words(heading[:MAX_CHARACTERS].replace("#", " number"))
    if "@" in heading:  # a student's address, such as a@mail.example
        return None
    return next((role for role, pattern in HEADINGS.items() if re.fullmatch(pattern, plain)), None)


def _is_header(cells: Sequence[str]) -> bool:
    return any(map(_role, cells))


def _header_line(rows: Rows) -> int | None:
    """The line of the early row that has the most known headings, if any has one."""
    early = dict(list(rows.items())[:HEADER_ROWS])
    # A word that different rows have in one column, such as Student, is part of their names.
    counts = Counter(cell for cells in set(map(tuple, early.values())) for cell in enumerate(cells))
    known = {
        line: {_role(cell) for at, cell in enumerate(cells) if counts[at, cell] == 1} - {None}
        for line, cells in early.items()
    }
    # A title such as "Course ID 101" counts for less than a heading for names.
    weights = {line: 2 * len(roles) - ("identifier" in roles) for line, roles in known.items()}
    return max(weights, key=weights.__getitem__) if any(weights.values()) else None


def _with_header(rows: Rows, notes: list[str]) -> dict[int, Student]:
    top = _header_line(rows)
    assert top
    header, roles = rows[top], list(map(_role, rows[top]))
    if {role for role, heading in zip(roles, header, strict=True) if heading} == {
        "identifier",
        None,
    }:
        raise InputError(f"None of these headings is known to stand for names. {ADVICE}", top)
    if above := sum(line < top for line in rows):
        notes.append(f"Skipped {counted(above, 'line')} above the header.")
    students = {}
    for line, cells in rows.items():
        if line <= top or cells == header:
            continue
        if any(cells[len(header) :]):
            raise InputError(
                "There are more fields than in the header. Put quotes around a name that has a "
                "comma in it.",
                line,
            )
        columns = list(zip(roles, header, cells, strict=False))
        identifiers = {head: cell for role, head, cell in columns if role == "identifier" and cell}
        name = _name({role: cell for role, _, cell in reversed(columns) if cell})
        if not (name := name or next(iter(identifiers.values()), "")):
            notes.append(f"Skipped line {line}, which has no name.")
        elif words(name) != NO_STUDENT:
            students[line] = Student(name, identifiers)
    return students


def _name(cells: dict[str | None, str]) -> str:
    """A whole name, from a row's cells by their roles."""
    name = cells.get("name") or cells.get("person", "")
    first, last = cells.get("first", ""), cells.get("last", "")
    if first and last and "name" not in cells:
        name = ""
    # Beside a first or a last name alone, Name is the other part, as in German and French rosters.
    if name and ((first and last) or f" {words(first or last)} " in f" {words(name)} "):
        return name
    return " ".join(filter(None, [first, name, last]))


def _without_header(rows: Rows, notes: list[str]) -> dict[int, Student]:
    """A column that looks like IDs or emails in every row is one. The others make up the name."""
    if not rows:
        return {}
    (top, first), *others = rows.items()

    def identifier_places(cells: list[str]) -> set[int]:
        return {
            at
            for at, cell in enumerate(cells)
            if re.fullmatch(r"\S*[\d@]\S*", cell[:MAX_CHARACTERS])
        }

    places = set.intersection(*(identifier_places(cells) for _, cells in others or [(top, first)]))
    if others[1:] and not places <= identifier_places(first):
        raise InputError(f"None of these headings is known. {ADVICE}", top)
    places &= identifier_places(first)
    parts = {
        line: [cell for at, cell in enumerate(cells) if cell and at not in places]
        for line, cells in rows.items()
    }
    if min(map(len, parts.values())) > 2:
        raise InputError(f"It is not clear which columns hold the names. {ADVICE}", top)
    headings = {at: f"column {at + 1}" for at in sorted(places)}
    students = {
        line: Student(
            ", ".join(parts[line]) or cells[min(places)],
            {heading: cells[at] for at, heading in headings.items() if parts[line]},
        )
        for line, cells in rows.items()
    }
    notes.append(f"The roster has no header, so {quoted(students[top].name)} is its first student.")
    return students
