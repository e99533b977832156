"""From a roster to pages, and from what is handed in to marks."""

import csv
import json
import re
import shlex
import shutil
from html import unescape
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner

import psrviz
from psrviz.cli import main
from psrviz.teaching.exercises import pose
from psrviz.teaching.homework.key import read_key
from psrviz.web.scripts import script
from tests.support import AWKWARD
from tests.web.node import call

NAMES = [f"Student {letter}" for letter in "ABCDE"]


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("in").mkdir()


def run(command, code=0):
    result = CliRunner().invoke(main, shlex.split(command))
    assert result.exit_code == code, result.output
    return result.output


def assign(names=NAMES, folder="week", options="tiger", code=0):
    with Path("names.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(
            [["Name", "ID"], *([name, f"0{i}"] for i, name in enumerate(names))]
        )
    said = run(f"sheet {options} --roster names.csv --output {folder}", code)
    return said if code else read_key(Path(folder)).sheets


def hand_in(sheet, path, changes=None, **fields):
    """Write a file of the first version, with right answers but for the changes."""
    answers = [(changes or {}).get(i, each.solution) for i, each in enumerate(sheet.problems)]
    heading = {"format": "psrviz-answers", "version": 1, "sheet": sheet.fingerprint}
    content = heading | {
        "name": sheet.name,
        "saved": "2030-01-02T00:00:00.000Z",
        "answers": answers,
    }
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text(json.dumps(content | fields, indent=1), encoding="utf-8")
    return Path(path)


def marks(answers="in"):
    said = run(f"mark week {answers} --output marks.csv")
    with Path("marks.csv").open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file)), said


def contents(folder):
    return {path: path.read_bytes() for path in Path(folder).rglob("*.*")}


def undivided(sheet):
    """p M, from the numbers on the page."""
    cells = sheet.problems[3].table.cells
    p, _, *M = np.array([[float(c.replace("−", "-")) for c in row] for row in cells]).T
    return " ".join(f"{value:.3f}" for value in M @ p)


def test_a_page_gives_nothing_away():
    sheets = assign(options="tiger paint")
    assert len({str([each.table for each in sheet.problems]) for sheet in sheets}) == len(NAMES)
    for sheet in sheets:
        page = Path(f"week/students/{sheet.stem}.html").read_text("utf-8")
        own = unescape(page.replace(script("hosts/homework.js"), ""))
        data = json.loads(re.search('id="homework">(.*?)</script>', page)[1])
        assert {key for form in data["forms"] for key in form} == {
            "kind",
            "whole",
            "size",
            "names",
            "spellings",
        }
        assert data.keys() == {"heading", "file", "forms"}
        for each in sheet.problems:
            assert each.question in own
            assert str(each.seed) not in own
            assert each.task in ("rank", "cutoff") or each.solution not in own
            assert not each.accepted or each.accepted not in own
        assert sheet.problems[3].table.rows == ["test 1", "test 2"]
    key, tiger = Path("week/key/key.html").read_text("utf-8"), psrviz.discover("tiger")
    for each in sheets[0].problems[:4]:
        assert f"<td>{pose(tiger, each.task, each.seed).solution}</td>" in key
        assert f"<td>{each.seed}</td>" in key


def test_only_a_given_seed_poses_the_same_problems_again():
    options = {"a": "--seed 0", "b": "--seed 0", "c": "", "d": ""}
    a, b, c, d = (assign(NAMES[:1], folder, f"tiger {seed}") for folder, seed in options.items())
    assert a == b
    assert len({sheets[0].fingerprint for sheets in (a, c, d)}) == 3


def test_a_second_run_adds_students_and_destroys_nothing():
    first, before = assign(NAMES[:3]), contents("week/students")
    Path("names.csv").write_text("Name,ID\nStudent New,9\nStudent C,02\nStudent Ay,00\n")
    said = run("sheet tiger --roster names.csv --output week")
    assert re.search("added '004-Student-New'.*still in the key.*'Student B'", said, re.S)
    assert read_key(Path("week")).sheets[:3] == first
    assert before.items() < contents("week/students").items()
    before = contents("week")
    assert "other models: 'tiger'" in assign(options="paint", code=2)
    assert "another seed" in assign(options="tiger --seed 3", code=2)
    assert contents("week") == before
    Path("week/key/key.json").write_bytes(before[Path("week/key/key.json")][:500])
    assert "damaged" in assign(code=2)
    assert "damaged" in run("mark week in", 2)
    shutil.rmtree("week/key")
    assert "Put the key back" in assign(code=2)
    assert "no key/key.json" in run("mark week in", 2)
    assert "is a file" in assign(folder="names.csv", code=2)
    assert "give --roster" in run("sheet --output week", 2)


def test_names_stay_text():
    formulas = ["=1+1", "+A", "-A", "@A", '=A("x";1),2']
    names = [
        *formulas,
        "../../up",
        "a/b\\c:d",
        "CON",
        "nul.txt",
        "..",
        "É",
        "é",
        "é",
        "李",
        "ü" * 200,
    ]
    names += ["</script><img src=x>", "$name {0}"]
    Path("model.pomdp").write_text(AWKWARD)
    sheets = assign(names, options="model.pomdp")
    pages = list(Path("week/students").iterdir())
    assert len({page.name.casefold() for page in pages}) == len(names)
    for page in pages:
        assert re.fullmatch(r"\d{3}[\w-]*\.html", page.name)
        assert len(page.name.encode()) < 100
    assert not any(
        b"<img" in content for path, content in contents("week").items() if path.suffix == ".html"
    )
    for sheet in sheets:
        hand_in(sheet, f"in/{sheet.number}.json", {0: "=cmd()"})
    rows, _ = marks()
    assert [row["name"] for row in rows] == [f"'{n}" if n in formulas else n for n in names]
    assert {row["score"] for row in rows} == {"3"}
    assert not any(cell.startswith(tuple("=+-@")) for row in rows for cell in row.values())


def test_answers_get_the_marks_of_your_turn():
    sheets = assign(options="tiger --seed 1")
    typed = [
        ["4/2", "listen hear-left; Lhr", "25%", "0.17 0.83"],
        ["", " ", "0,25", "0,17 0,83"],
        ["1", "Lhl", "1e-9", undivided(sheets[2])],
        ["2.5", '"); throw 1; ("', "😀", "__proto__"],
        ["3", "Lhl; Lhr; OLhl", "100", "[9, 9]"],
    ]
    for sheet, answers in zip(sheets, typed, strict=True):
        hand_in(sheet, f"in/{sheet.number}", dict(enumerate(answers)))
    rows, said = marks()
    for sheet, answers, row in zip(sheets, typed, rows, strict=True):
        pairs = zip(sheet.problems, answers, strict=True)
        expected = [call("live/marking.js", "mark", each.key, answer) for each, answer in pairs]
        points = [row[label] for label in row if label[0].isdigit()]
        assert points == ["1" if mark[0] else "0" for mark in expected]
        assert int(row["score"]) == points.count("1")
        assert all(mark[1] in row["feedback"] for mark in expected if not mark[0])
    assert [row["1. tiger rank"] for row in rows] == list("10000")
    assert "Student B (sheet 2), problem 3: '0,25'" in said
    assert re.search(r"1\. tiger rank +1 +2 +1 +1", said)


def test_whatever_is_handed_in_is_accounted_for():
    names = [f"Student {letter}" for letter in "ABCDEFGHIJ"]
    a, b, c, d, _, f, _, h, _, j = assign(names)
    hand_in(a, "in/Student J_41_assignsubmission_file_/renamed.txt")
    hand_in(b, "in/b.json", {0: "1"})
    hand_in(b, "in/b (1).json", {0: "1"})
    hand_in(b, "in/z.json", saved="2030-01-01T00:00:00.000Z")
    cut = hand_in(c, "in/cut.json")
    cut.write_bytes(cut.read_bytes()[:120])
    shutil.copy(f"week/students/{d.stem}.html", "in/page.html")
    Path("in/student_e_scan.pdf").write_bytes(b"%PDF-1.7" + bytes(2 << 20))
    hand_in(assign(names, "other")[5], "in/last-week.json")
    hand_in(a, "in/copied.json", name="Student G")
    hand_in(h, "in/short.json", answers=["2"])
    hand_in(j, "in/later.json", version=2)
    junk = {
        "empty": b"",
        "huge": b"{" * (2 << 20),
        "deep": b"[" * 9999,
        "zip": b"PK\x03\x04",
        "bytes": b"\xff\0",
    }
    for name, content in (junk | {".DS_Store": b""}).items():
        Path("in", name).write_bytes(content)
    rows, said = marks("in in/b.json")
    assert [(row["name"], row["ID"]) for row in rows] == [(n, f"0{i}") for i, n in enumerate(names)]
    assert [row["score"] for row in rows] == ["4", "3", *[""] * 8]
    assert [row["status"] for row in rows] == ["marked"] * 2 + ["unreadable"] * 6 + [
        "missing",
        "unreadable",
    ]
    notes = [
        "",
        "would score 4",
        "cut short",
        "web page",
        "PDF",
        "another homework",
        "problems of 'Student A'",
        "damaged",
        "",
        "later version",
    ]
    assert [note for note, row in zip(notes, rows, strict=True) if note not in row["notes"]] == []
    assert all(f"in/{name}: " in said for name in junk)
    assert "DS_Store" not in said
    assert f.label in said


def test_marking_writes_over_no_input_and_passes_over_its_own_files():
    path = hand_in(assign(NAMES[:1])[0], "week/a.json")
    for output in path, "week/key/key.json":
        assert "is an input" in run(f"mark week week --output {output}", 2)
    for _ in range(2):
        assert "could not" not in run("mark week week --output week/marks.csv")
    assert re.search("Student A +marked +4", run("mark week week/a.json"))
    assert "no file or folder" in run("mark week nowhere", 2)


def test_the_manual_shows_what_the_commands_print():
    manual = (Path(__file__).parents[2] / "docs" / "homework.md").read_text("utf-8")
    Path("names.csv").write_text(re.search("```csv\n(.*?)```", manual, re.S)[1])
    setting, marking = re.findall(r"```console\n\$ psrviz (.*?)\n(.*?)```", manual, re.S)
    assert run(setting[0]).split() == setting[1].split()
    a, b, c, *_ = read_key(Path("week-3")).sheets
    hand_in(a, "handed-in/a.json")
    hand_in(b, "handed-in/b.json", {1: "Lhl", 2: "0,3"})
    hand_in(c, "handed-in/c.json", {1: "Lhl", 2: "50", 3: ""})
    Path("handed-in/Student D.pdf").write_bytes(b"%PDF")
    assert run(marking[0]).split() == marking[1].split()
