"""Rosters as people and gradebooks save them."""

import io
import re

import pandas as pd
import pytest

from psrviz import InputError
from psrviz.teaching.homework.roster import read_roster

A, B = "Student A", "Student É"


@pytest.fixture
def read(tmp_path):
    def read(content):
        (path := tmp_path / "roster").write_bytes(
            content.encode() if isinstance(content, str) else content
        )
        return read_roster(path)

    return read


def workbook(rows):
    pd.DataFrame(rows).to_excel(file := io.BytesIO(), header=False, index=False)
    return file.getvalue()


@pytest.mark.parametrize(
    "text",
    [
        f"{A}\n{B}",
        f"\ufeffName\r\n{A}\r\n\r\n Student\u00a0 E\u0301 \r\n",
        f"Full name\r{A}\r{B}\r",
        f"Course ID 101\nStudents\n{A}\n{B}\n",
        f"Name,,\n{A},,\n,,\n{B},,\n",
        "First name,Last name\nStudent,A\nStudent,É\n",
        "sep=;\nSurname;Forename;Mark\nA;Student;1,5\nÉ;Student;2,0\n",
        "Name\tVorname\nA\tStudent\nÉ\tStudent\n",
        "Nombre;Apellidos\nStudent;A\nStudent;É\n",
        f"First Name,Name\nStudent,{A}\nStudent,{B}\n",
        f'Name,Comment\n{A},"two\nlines"\nName,Comment\n{B},\n',
    ],
)
def test_names_are_found(read, text):
    assert [(each.name, each.identifiers) for each in read(text)[0]] == [(A, {}), (B, {})]


@pytest.mark.parametrize("header", ["", "Name\n", '"Last name, First name"\n'])
@pytest.mark.parametrize("quote", ["", '"'])
def test_a_comma_in_a_single_column_stays_in_the_name(read, header, quote):
    names = ["A, Student", "B, Student"]
    text = header + "".join(f"{quote}{name}{quote}\n" for name in names)
    assert [each.name for each in read(text)[0]] == names


def test_a_gradebooks_export_keeps_its_ids_and_loses_its_other_rows(read):
    students, notes = read(
        "Student,ID,SIS Login ID,Section,Quiz 1 (55)\n,,,,Manual Posting\n"
        '    Points Possible,,,,10\n"A, Student",007,a@mail.example,One,9\n'
        '"A, Student",008,,One,\n"A, Student",008,,Two,\n'
    )
    assert [(each.name, each.identifiers) for each in students] == [
        ("A, Student", {"ID": "007", "SIS Login ID": "a@mail.example"}),
        ("A, Student", {"ID": "008"}),
    ]
    assert [re.search(r"ine (\d)", note)[1] for note in notes] == ["2", "6"]


def test_ids_are_told_from_names_without_a_header(read):
    students, notes = read(f"007,{A},a@mail.example\n008,{B},b@mail.example\n")
    assert [(each.name, *each.identifiers.values()) for each in students] == [
        (A, "007", "a@mail.example"),
        (B, "008", "b@mail.example"),
    ]
    assert "no header" in notes[0]
    assert [each.name for each in read("s1\ns2\ns2\n")[0]] == ["s1", "s2", "s2"]


def test_workbooks(read):
    assert [each.name for each in read(workbook([[A], [B]]))[0]] == [A, B]
    students, _ = read(workbook([["My class", ""], ["ID", "Name"], ["007", A], [8, B]]))
    assert [(each.name, each.identifiers["ID"]) for each in students] == [(A, "007"), (B, "8")]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "empty"),
        ("Name\n", "no names"),
        (f"Name\n{A}\n{B}".encode("cp1252"), "Line 3: This is not UTF-8"),
        (f'Name\n{A}\n"{B}\nStudent C\n', "Line 3: A quote is not closed"),
        (f"Name,ID\n{A},1\nB, Student,2\nC,3", "Line 3: There are more fields"),
        (f"Who,ID\n{A},1\n", "Line 1: None of these headings"),
        (f"Who,Code\n{A},1\n{B},2\n", "Line 1: None of these headings"),
        ("A,Student,Physics\nB,Student,Law\n", "which columns"),
        ("<!DOCTYPE html>\n<p>Log in", "no table"),
        ("Name\n" + "x" * 201, "Line 2: A name or an ID is past the limit"),
        ("Name\n" + "x" * 200_000, "Line 2: This line is far too long"),
        ("Name\n" + f"{A}\n" * 2001, "Line 2002: The roster is past the limit"),
        ("x\n" * 2_000_000, "2 MB"),
    ],
    ids=lambda value: repr(value[:30]),
)
def test_a_bad_roster_is_refused(read, content, message):
    with pytest.raises(InputError, match=message):
        read(content)
