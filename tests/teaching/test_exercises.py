"""The exercises' marking, against brute force on random answers."""

import re
from functools import cache
from typing import NamedTuple

import numpy as np
import pytest

import psrviz
from psrviz.pages.exercises.page import exercise_view
from psrviz.systems.catalogue import EXAMPLES
from psrviz.teaching.exercises import TASKS, pose
from psrviz.teaching.exercises.problem import read_back
from psrviz.teaching.sheet import sheet_html
from psrviz.theory.dynamics import rank
from tests.pages.scenes import frames_of, words
from tests.web.node import call, on_scene

HARDEST = "4x3", "network", "cycle-5", "probability-clock"
BUILT_INS = [
    pytest.param(name, marks=() if name in HARDEST else pytest.mark.sweep) for name in EXAMPLES
]


class Mark(NamedTuple):
    correct: bool | None
    feedback: str


def mark(key, answer):
    return Mark(*call("live/marking.js", "mark", key, answer)[:2])


def toggled(key, answer, column):
    return call("live/typed.js", "toggled", key, answer, column)


def numbers(cells):
    return np.array([[float(re.sub("≈", "", c.replace("−", "-"))) for c in row] for row in cells])


@cache
def solved(name):
    return psrviz.discover(psrviz.load(name), repair=True)


def lines_of(system, problem):
    """The histories and tests, read back from the printed table."""
    table = problem.table
    return ([system.alphabet.parse(code) for code in e] for e in (table.rows, table.columns))


@pytest.mark.parametrize("name", BUILT_INS)
@pytest.mark.slow
def test_every_task_is_solved_by_its_solution_and_gives_nonsense_no_verdict(name):
    for task in TASKS:
        for seed in range(2):
            problem = pose(solved(name), task, seed)
            assert mark(problem.key, problem.solution).correct
            assert mark(problem.key, " ") == (None, "")
            assert mark(problem.key, "abc").correct is None


@pytest.mark.parametrize("name", BUILT_INS)
@pytest.mark.slow
def test_each_problem_can_be_worked_from_its_printed_digits(name):
    for seed in range(8):
        problem = pose(solved(name), "update", seed)
        p, m, *M = numbers(problem.table.cells).T
        assert mark(problem.key, " ".join(f"{value:.2f}" for value in M @ p / (p @ m))).correct
        for task in "rank", "columns":
            problem = pose(solved(name), task, seed)
            cells, count = problem.table.cells, len(problem.solution.split(";"))
            decimals = max(len(cell.partition(".")[2]) for row in cells for cell in row)
            found = int(problem.solution) if task == "rank" else count
            # The singular values have one clear gap at the rank, well above what rounding adds.
            values = np.append(np.linalg.svd(numbers(cells), compute_uv=False), 0)
            assert values[found - 1] > 9 * values[found]
            assert values[found] <= 0.5 * 10.0**-decimals * len(cells) * len(cells[0])


@pytest.mark.parametrize("task", ["rank", "columns", "update"])
def test_the_screen_and_the_sheet_print_the_same_digits(task):
    run = solved("4x3")
    cells = pose(run, task, 1).table.cells
    figure = next(iter(frames_of(exercise_view(run, task, 1))[0]["panels"].values()))
    assert figure["data"][0]["text"] == [row[task == "update" :] for row in cells]


def test_no_row_of_a_sheet_is_wider_than_the_paper():
    rows = re.findall("<tr>.*?</tr>", sheet_html([solved("lake"), solved("4x3")], 0))
    assert max(row.count("<td>") for row in rows) <= 10


def test_a_typed_cutoff_colours_the_bars_and_the_truth_waits_for_a_right_answer():
    view, problem = (
        exercise_view(solved("network"), "cutoff", 0),
        pose(solved("network"), "cutoff", 0),
    )
    values = np.concatenate(problem.table.cells).astype(float)
    for answer, traces in ("100", 2), (problem.solution, 3):
        figure = frames_of(view, answer=answer)[0]["panels"]["Singular values"]
        assert len(figure["data"]) == traces
        assert len(figure["data"][0]["x"]) == np.sum(values > float(answer))
        assert figure["layout"]["shapes"][-1]["y0"] == float(answer)
    note = on_scene(view, "return builder.note(template, argument);", {"hints": "2"})
    assert problem.hints[1] in words(note)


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
        p, m, *M = numbers(problem.table.cells).T
        after = M @ p / (p @ m)
        assert mark(problem.key, " ".join(f"{value:.2f}" for value in after)).correct
        after[j := rng.integers(len(after))] += 0.06
        assert f"Entry {j + 1} is too high" in mark(problem.key, str(after.tolist())).feedback


def test_a_forgotten_division_is_named():
    problem = pose(solved("network"), "update", 0)
    assert "Divide" in mark(problem.key, problem.hints[2].split(" is ")[1].rstrip(".")).feedback


def test_each_seed_gives_float_reset_another_vector():
    assert len({pose(solved("float-reset"), "update", seed).question for seed in range(6)}) == 6


@pytest.mark.parametrize("task", ["rank", "columns"])
def test_a_matrix_whose_printed_digits_have_another_rank_says_that_it_is_rounded(task):
    run, raised = psrviz.discover("tiger"), 0
    for seed in range(8):
        problem = pose(run, task, seed)
        if np.linalg.matrix_rank(read_back(problem.table.cells)) > 2:
            raised += 1
            assert "rounded" in problem.question
    assert raised
