"""Exercises on a submatrix of Z: its rank, and its independent columns."""

from functools import partial

import numpy as np

from psrviz.discovery.analytical import Discovery
from psrviz.discovery.core import standing
from psrviz.discovery.factors import possible_tests
from psrviz.discovery.loop import Iteration
from psrviz.errors import InputError, quoted
from psrviz.figures.matrix import Edge, Matrix, edges, exact
from psrviz.figures.ranks import ranks
from psrviz.figures.spectrum import Extent, spectrum
from psrviz.player.scene import Answer, Question
from psrviz.systems.sequences import Seq
from psrviz.systems.system import System
from psrviz.teaching.exercises.common import Exercise, read_numbers, view_of
from psrviz.views.settings import Settings
from psrviz.views.view import cell_of, window_of
from psrviz.views.words import combination, count, number


def _readable(system: System, at: Iteration) -> tuple[Edge, Edge]:
    """As much of Z as can show its values. That includes the core, so the rank is the same."""
    rows, columns = edges(at)
    most = max(15, at.rank * 5 // 4 + 1)
    if at.columns > most:
        columns = columns.only(np.flatnonzero(possible_tests(system, at.histories, at.tests)))
    return rows.thinned(most), columns.thinned(most)


def next_rank(run: Discovery, settings: Settings) -> Exercise:
    at = run.iterations[(1 + settings.seed) % len(run.iterations)]
    guess = read_numbers(settings.answer, 1)
    before, correct = at.previous_rank or 0, guess == [at.rank] if guess else None
    rows, columns = _readable(run.system, at)
    matrix = Matrix(partial(exact, run.system), rows, columns, room=(22, 46), selectable=False)
    whole = (len(rows.shown), len(columns.shown)) == (at.rows, at.columns)
    part = "Z" if whole else "a telling part of Z"
    last = f", and the last rank was {before}" * bool(before)
    shown = run.iterations[: at.number]
    side = (
        {
            "Singular values": spectrum(
                at.singular_values, Extent.of([at.singular_values], [at.cutoff]), at.cutoff
            )
        }
        if correct or settings.hints >= 3
        else {"Ranks so far": ranks(shown, at.number - 1, None, top=run.system.size)}
    )
    if not guess or correct:
        feedback = f"{count(at.rank, 'singular value is', 'singular values are')} above the cutoff."
    elif guess[0] < before:
        feedback = f"The last core is still in Z, so the rank cannot fall below {before}."
    elif guess[0] > run.system.size:
        feedback = f"Z = B U, so its rank cannot pass the number of states, {run.system.size}."
    elif guess[0] > at.rank:
        feedback = (
            "That is too many: more of these columns are combinations of others than you think."
        )
    else:
        feedback = (
            f"That is too few: no {number(guess[0])} columns can be combined into all the rest."
        )
    return Exercise(
        f"This is {part} at iteration {at.number}{last}. What is its rank?",
        view_of(run, {"Matrix Z": matrix.drawn if correct else matrix.unselected, **side}),
        (
            "Equal rows count once, and columns of zeros not at all.",
            f"It is from {max(before, 1)} to {min(run.system.size, at.rows)}. One action's "
            "one-step tests always sum to 1.",
            "Count the singular values above the cutoff.",
        ),
        correct,
        feedback,
    )


def independent_columns(run: Discovery, settings: Settings) -> Exercise:
    at, alphabet = run.iterations[settings.seed % len(run.iterations)], run.system.alphabet
    histories, tests = (list(e.candidates.subset(e.shown)) for e in _readable(run.system, at))
    picked = list(
        dict.fromkeys(alphabet.parse(part) for part in settings.answer.split(";") if part.strip())
    )
    if stray := [test for test in picked if test not in tests]:
        raise InputError(f"{quoted(alphabet.spell(stray[0]))} is not a column of this matrix.")
    z = run.system.matrix(histories, picked)
    correct = True if len(picked) == at.rank else None
    feedback = "These are independent, and every other column is a combination of them."
    if len(picked) < at.rank:
        feedback = "Independent so far, but some column is not yet a combination of these." * bool(
            picked
        )
    for j, test in enumerate(picked):
        found = standing(test, z[:, j], tuple(picked[:j]), z[:, :j])
        if found.residual <= 10 * at.cutoff:
            correct = False
            sum_ = combination(alphabet, found.weights)
            feedback = (
                f"Column {alphabet.code(test)} adds nothing: it is {sum_}. Click it to take it out."
            )
            break
    matrix = Matrix(
        partial(exact, run.system),
        Edge.of(alphabet, histories),
        Edge.of(alphabet, tests, picked),
        room=(22, 60),
    )
    return Exercise(
        "Click columns to pick core tests: independent of each other, and enough to make all the "
        "rest.",
        view_of(run, {"Matrix Z": matrix.drawn}, partial(_toggle, matrix, picked)),
        (
            "Start with any column that is not all 0. Then add one that is not a multiple of it.",
            f"The rank is {at.rank}, so you need just that many.",
            f"One answer among many includes {alphabet.code(at.core_tests[-1])}.",
        ),
        correct,
        feedback,
    )


def _toggle(matrix: Matrix, picked: list[Seq], question: Question) -> Answer:
    if "cell" not in question:
        return {"panels": {"Matrix Z": window_of(matrix, question).drawn}}
    tests = matrix.columns.candidates
    test = tests[cell_of(matrix, question)[1]]
    toggled = [t for t in picked if t != test] if test in picked else [*picked, test]
    return {"send": {"set": {"answer": "; ".join(map(tests.alphabet.write, toggled))}}}
