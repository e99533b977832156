"""The exercises' marking, against brute force on random answers."""

from fractions import Fraction
from functools import cache

import numpy as np
import orjson
import pytest

import psrviz
from psrviz import InputError
from psrviz.systems.catalogue import EXAMPLES
from psrviz.teaching.exercises import TASKS, ExerciseOptions, exercise, pose
from psrviz.teaching.exercises.marking import mark, read_numbers, toggled
from psrviz.theory.dynamics import rank


@cache
def solved(name):
    return psrviz.discover(psrviz.load(name), repair=True)


def lines_of(system, problem):
    """The histories and tests, read back from the printed table."""
    table = problem.table
    return ([system.alphabet.parse(code) for code in e] for e in (table.rows, table.columns))


@pytest.mark.parametrize("text", ["0.5 0.25", "[.5, .25]", "1/2;1 / 4", "50% 25 %", "(5e-1,0.25)"])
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
@pytest.mark.slow
def test_every_task_is_solved_by_its_solution_and_gives_nonsense_no_verdict(name):
    for task in TASKS:
        for seed in range(2):
            problem = pose(solved(name), task, seed)
            key = orjson.loads(orjson.dumps(problem.key))
            assert mark(key, problem.solution).correct
            assert mark(key, " ") == (None, "")
        shown = exercise(solved(name), ExerciseOptions(task=task, answer="abc"))
        assert "'abc' is not" in str(shown.note)
        assert "Right" not in str(shown.note)


@pytest.mark.parametrize("name", ["tiger", "paint", "4x3", "network", "cheese", "shuttle"])
@pytest.mark.slow
def test_ranks_and_columns_are_marked_as_exact_arithmetic_does(name):
    run, rng = solved(name), np.random.default_rng(1)
    for seed in range(3):
        problem = pose(run, "rank", seed)
        truth = rank(run.system, *lines_of(run.system, problem))
        assert [n for n in range(-1, 20) if mark(problem.key, str(n)).correct] == [truth]
        problem = pose(run, "columns", seed)
        histories, tests = lines_of(run.system, problem)
        whole = rank(run.system, histories, tests)
        for size in rng.integers(max(1, whole - 1), whole + 2, 8):
            picked = [tests[j] for j in rng.permutation(len(tests))[:size]]
            independent = rank(run.system, histories, picked) == len(picked)
            expected = (len(picked) == whole or None) if independent else False
            answer = "; ".join(map(run.system.alphabet.write, picked))
            assert mark(problem.key, answer).correct is expected


def test_ten_columns_of_rank_nine_are_not_independent():
    key = pose(solved("4x3"), "columns", 0).key
    assert mark(key, "Sop; Nop; Eop; Wri; Sle; Nbo; Nri; Ebo; Ele; Eri").correct is False


def test_columns_are_read_in_every_printed_form_and_toggled_by_clicks():
    key = pose(solved("tiger"), "columns", 0).key
    for answer in "Lhl; Lhr", "L hl;L hr;", "listen hear-left ; listen  hear-right":
        assert mark(key, answer).correct
    assert "semicolons" in mark(key, "Lhl, Lhr").feedback
    assert toggled(key, toggled(key, "Lhl", 1), 0) == "Lhr"


@pytest.mark.parametrize("name", ["network", "tiger", "cycle-5", "4x3"])
def test_a_cutoff_is_right_only_if_it_keeps_no_noise_and_is_never_trivial(name):
    run = solved(name)
    for seed in range(3):
        problem = pose(run, "cutoff", seed)
        values = np.concatenate(problem.table.cells).astype(float)
        right = [c for c in np.geomspace(1e-6, 100, 200) if mark(problem.key, f"{c:.5g}").correct]
        assert np.sum(values > 1.01 * min(right)) <= run.psr.size < len(values)
        assert max(right) < 1.01 * values[0]
        assert "raise it" in mark(problem.key, "1e-6").feedback
        assert "lower it" in mark(problem.key, "100").feedback


def test_a_cutoff_inside_networks_noise_is_too_low():
    assert "raise it" in mark(pose(solved("network"), "cutoff", 0).key, "0.011").feedback


@pytest.mark.parametrize("name", ["tiger", "network", "float-reset", "cheese", "bridge-repair"])
@pytest.mark.slow
def test_the_next_vector_is_what_the_printed_numbers_give(name):
    rng = np.random.default_rng(0)
    for seed in range(3):
        problem = pose(solved(name), "update", seed)
        table = [[Fraction(cell.replace("−", "-")) for cell in row] for row in problem.table.cells]
        p, m, *M = np.array(table, float).T
        after = M @ p / (p @ m)
        assert mark(problem.key, " ".join(f"{value:.2f}" for value in after)).correct
        after[j := rng.integers(len(after))] += 0.06
        assert f"Entry {j + 1} is too high" in mark(problem.key, str(after.tolist())).feedback


def test_a_forgotten_division_is_named():
    problem = pose(solved("network"), "update", 0)
    assert "Divide" in mark(problem.key, problem.hints[2].split(" is ")[1].rstrip(".")).feedback


def test_each_seed_gives_float_reset_another_vector():
    assert len({pose(solved("float-reset"), "update", seed).question for seed in range(6)}) == 6
