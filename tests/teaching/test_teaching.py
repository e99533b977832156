from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest

import psrviz
from psrviz import InputError
from psrviz.systems.catalogue import EXAMPLES
from psrviz.teaching.exercises import TASKS, exercise
from psrviz.teaching.exercises.common import read_numbers
from psrviz.teaching.lesson import read_lesson
from psrviz.views.settings import Settings

CARD = 'title = "T"\n[[card]]\ntext = "Rank {rank}."\nview = "%s"\n'


def solved(name):
    return psrviz.discover(psrviz.load(name), repair=True)


def test_a_card_takes_a_copied_link(tmp_path):
    text = CARD % "http://localhost:8501/track?domain=paint&walk=5&time=2"
    (tmp_path / "l.toml").write_bytes(text.replace("\n", "\r\n").encode("utf-8-sig"))
    (card,) = read_lesson(tmp_path / "l.toml").cards
    assert (card.page, card.settings, card.place["time"]) == (
        "track",
        Settings(domain="paint", walk=5),
        "2",
    )
    assert card.filled({"rank": 2}) == "Rank 2."
    with pytest.raises(InputError, match="Did you mean 'ranks'"):
        card.filled({"ranks": 2})


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('title = "T"\ntext = oops', "line 2"),
        ('title = "T"', "at least one"),
        ('title = "T"\n[[card]]\ntext = "x"', "Card 1 needs"),
        (CARD % "/trak", "Card 1: .*Did you mean 'track'"),
        (CARD % "/?domain=tigr", "Card 1: .*Did you mean 'tiger'"),
        (CARD % "/?tolerence=1", "Card 1: .*Did you mean 'tolerance'"),
        (CARD % "/?seed=x", "Card 1: .*seed"),
    ],
)
def test_a_faulty_lesson_is_explained(tmp_path, text, message):
    (tmp_path / "l.toml").write_text(text)
    with pytest.raises(InputError, match=message):
        read_lesson(tmp_path / "l.toml")


@pytest.mark.parametrize("text", ["0.5 0.25", "[.5, .25]", "1/2;1/4", "50% 25%", "(5e-1,0.25)"])
def test_answers_as_students_type_them(text):
    assert read_numbers(text, 2) == [0.5, 0.25]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("0,5 0,25", "with a point"),
        ("half 1", "not a number"),
        ("1/0 1", "not a number"),
        ("1", "2 numbers, not 1"),
    ],
)
def test_unreadable_answers_are_explained(text, message):
    with pytest.raises(InputError, match=message):
        read_numbers(text, 2)


@pytest.mark.parametrize("name", EXAMPLES)
def test_every_task_can_be_set_and_solved_on_every_built_in(name):
    run = solved(name)
    for task in TASKS:
        posed = exercise(run, Settings(task=task))
        assert (posed.correct, len(posed.hints)) == (None, 3)
    at = run.iterations[1]
    rank = np.linalg.matrix_rank(run.system.matrix(at.histories, at.tests))
    assert [exercise(run, Settings(answer=str(rank + off))).correct for off in (-1, 0, 1)] == [
        False,
        True,
        False,
    ]
    assert any(
        exercise(run, Settings(task="cutoff", answer=str(c))).correct for c in (0.1, 0.05, 0.02)
    )


def test_any_independent_columns_are_accepted():
    run = solved("paint")
    at, write = run.iterations[0], run.system.alphabet.write
    for pair in combinations(at.tests, 2):
        independent = np.linalg.matrix_rank(run.system.matrix(at.histories, pair)) == 2
        posed = exercise(run, Settings(task="columns", answer=";".join(map(write, pair))))
        assert posed.correct == independent
        assert ("adds nothing" in posed.feedback) != independent


def test_a_wrong_cutoff_is_told_which_way_to_go():
    run, settings = solved("tiger"), Settings(task="cutoff")
    assert "raise it" in exercise(run, replace(settings, answer="1e-6")).feedback
    assert "lower it" in exercise(run, replace(settings, answer="2")).feedback


def test_the_next_vector_is_checked_and_a_forgotten_division_is_named():
    run, settings = solved("network"), Settings(task="update")
    posed = exercise(run, settings)
    chance = read_numbers(posed.hints[1].split(" is ")[1].rstrip("."))[0]
    above = np.array(read_numbers(posed.hints[2].split(" is ")[1].rstrip(".")))
    assert exercise(run, replace(settings, answer=str((above / chance).round(2)))).correct
    assert "Divide" in exercise(run, replace(settings, answer=str(above))).feedback
