"""Your turn: small problems made from any domain. Every valid answer is accepted."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from functools import partial

import numpy as np

from psrviz.discovery.analytical import Discovery
from psrviz.discovery.core import standing
from psrviz.errors import InputError, quoted
from psrviz.figures import bars
from psrviz.figures.matrix import Edge, Matrix, edges, exact
from psrviz.figures.parameters import parameters
from psrviz.figures.ranks import ranks
from psrviz.figures.spectrum import Extent, spectrum
from psrviz.figures.theme import BLUE
from psrviz.learning.run import LearningOptions, learning
from psrviz.learning.spectra import spectra
from psrviz.player.scene import Answer, Content, Frame, Question, Scene
from psrviz.systems.sequences import Seq
from psrviz.views.settings import Settings
from psrviz.views.view import Answerer, View, cell_of, window_of
from psrviz.views.words import combination, count, number, vector

MAX_RANK, MAX_STEPS = 16, 64


@dataclass(frozen=True)
class Exercise:
    question: str
    view: View
    hints: tuple[str, ...]
    correct: bool | None
    """None until there is an answer."""
    feedback: str


def exercise(run: Discovery, settings: Settings) -> Exercise:
    """The seed picks the problem; the settings hold the answer so far."""
    if not run.psr or run.psr.size > MAX_RANK or len(run.system.alphabet.steps) > MAX_STEPS:
        raise InputError(
            f"Exercises need a small domain: at most {MAX_RANK} core tests, and {MAX_STEPS} pairs "
            "of action and observation."
        )
    return TASKS[settings.task][1](run, settings)


def read_numbers(text: str, needed: int | None = None) -> list[float]:
    """Decimals or fractions, with or without brackets, commas and percent signs."""
    if (
        re.search(r"(?<![.\d])0,\d+(?![.\d])", text)
        and "." not in text
        and needed != text.count(",") + 1
    ):
        raise InputError("Write decimals with a point, such as 0.5.")
    values = []
    for word in re.findall(r"[^\s,;()\[\]]+", text.replace("−", "-")):
        if not re.fullmatch(r"[+-]?[\d./]{1,30}([eE][+-]?\d{1,2})?%?", word):
            raise InputError(f"{quoted(word)} is not a number.")
        try:
            values.append(float(Fraction(word.rstrip("%"))) / (100 if "%" in word else 1))
        except (ValueError, ZeroDivisionError):
            raise InputError(f"{quoted(word)} is not a number.") from None
    if needed is not None and values and len(values) != needed:
        raise InputError(f"The answer is {count(needed, 'number')}, not {len(values)}.")
    return values


def _view(run: Discovery, panels: dict[str, Content], answer: Answerer | None = None) -> View:
    areas = {f"a{i}": [name] for i, name in enumerate(panels)}
    grid = f'"{" ".join(areas)}" 1fr / {" ".join(["1.8fr", "1fr"][: len(areas)])}'
    return View.of(
        Scene(
            "turn", grid, areas, [Frame("", panels, "Your turn")], 0, run.system.alphabet.legend()
        ),
        answer,
    )


def next_rank(run: Discovery, settings: Settings) -> Exercise:
    at = run.iterations[(1 + settings.seed) % len(run.iterations)]
    guess = read_numbers(settings.answer, 1)
    before, correct = at.previous_rank or 0, guess == [at.rank] if guess else None
    matrix = Matrix(partial(exact, run.system), *edges(at), room=(16, 46), selectable=False)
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
        f"This is Z at iteration {at.number}{f', and the last rank was {before}' * bool(before)}. "
        "What is its rank?",
        _view(run, {"Matrix Z": matrix.drawn if correct else matrix.unselected, **side}),
        (
            "Equal rows count once, and columns of zeros not at all.",
            f"It is from {max(before, 1)} to {min(run.system.size, at.rows)}. One action's one-step tests always sum to 1.",
            "Count the singular values above the cutoff.",
        ),
        correct,
        feedback,
    )


def independent_columns(run: Discovery, settings: Settings) -> Exercise:
    at, alphabet = run.iterations[settings.seed % len(run.iterations)], run.system.alphabet
    histories, tests = list(at.histories), list(at.tests)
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
        room=(16, 60),
    )
    return Exercise(
        "Click columns to pick core tests: independent of each other, and enough to make all the rest.",
        _view(run, {"Matrix Z": matrix.drawn}, partial(_toggle, matrix, picked)),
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


def place_cutoff(run: Discovery, settings: Settings) -> Exercise:
    for sampled in learning(run.system, LearningOptions(10_000, settings.seed)):
        if len(sampled.iterations) == 2:  # Z1 is too small to have much of a floor
            break
    if not sampled.iterations:
        raise InputError(str(sampled.stopped))
    z, truth = sampled.submatrices[-1], spectra(sampled, -1)
    values = z.singular_values
    noise = max(float(np.linalg.norm(z.values - run.system.matrix(z.histories, z.tests), 2)), 1e-9)
    # Noise moves no singular value by more than its norm. Near it, either choice is fair.
    clear = int(np.count_nonzero(truth.true_values > 2 * noise))
    guess = read_numbers(settings.answer, 1)
    if guess and guess[0] <= 0:
        raise InputError("A cutoff is a number above 0.")
    kept = int(np.count_nonzero(values > guess[0])) if guess else 0
    correct = clear <= kept <= truth.true_rank if guess else None
    if kept > truth.true_rank:
        feedback = f"That keeps {kept}, but the true rank is {truth.true_rank}: the rest is noise, so raise it."
    elif kept < clear:
        feedback = f"That keeps {kept}, and throws away a value far above the noise, so lower it."
    else:
        feedback = f"That keeps {kept} and no noise; the rings are the true values. The noise rule says {number(truth.noise, 2)}."
    drawn = spectrum(
        values,
        Extent(min(len(values), 20), -5, 2),
        guess[0] if guess else None,
        truth=truth.true_values[: truth.true_rank] if correct else None,
    )
    return Exercise(
        "These are the singular values of a Z estimated from 10,000 trials a cell. Where would you put the cutoff?",
        _view(run, {"Singular values": drawn}),
        (
            "Noise makes a floor of values of about one size. The true ones stand above it.",
            "A cell is off by about 1 / √10,000 = 0.01 at most, and the floor is a small multiple of that.",
            f"Try a little under {number(values[max(clear, 1) - 1], 2)}.",
        ),
        correct,
        feedback,
    )


def next_prediction(run: Discovery, settings: Settings) -> Exercise:
    psr, alphabet = run.psr, run.system.alphabet
    assert psr
    walk = run.system.walk(12, np.random.default_rng(settings.seed))
    states = np.array(list(psr.follow(walk)))
    if len(states) == 1:
        raise InputError("This domain's PSR fails at once, so there is no update to work out.")
    # The best exercise is a step that might not have happened, with an unfamiliar result.
    novelty = np.minimum(
        *(np.abs(states[1:] - known).sum(axis=1) for known in (states[:-1], psr.start))
    )
    unsure = [
        state @ psr.one_step[step] < 0.95 for state, step in zip(states[:-1], walk, strict=False)
    ]
    t = int(((novelty + 1e-6) * np.where(unsure, 1, 1e-3)).round(12).argmax())
    before, after, step = states[t], states[t + 1], walk[t]
    above, below = before @ psr.operators[step], before @ psr.one_step[step]
    guess = np.array(read_numbers(settings.answer, psr.size))
    # Allow for working from the rounded figures on show.
    slack = (
        0.006
        + 5e-4
        * (np.abs(psr.operators[step]).sum(axis=0) + np.abs(psr.one_step[step]).sum())
        / below
    )
    correct = bool(np.all(np.abs(guess - after) <= np.minimum(slack, 0.05))) if guess.size else None
    if not guess.size or correct:
        feedback = f"It is {vector(after, MAX_RANK)}."
    elif np.allclose(guess, above, atol=0.01):
        feedback = "That is p M alone. Divide by the probability of the step, p · m."
    elif np.allclose(guess, psr.operators[step] @ before / below, atol=0.01):
        feedback = "You multiplied by the rows of M. Each new prediction uses one of its columns."
    else:
        j = int(np.abs(guess - after).argmax())
        way = "high" if guess[j] > after[j] else "low"
        feedback = f"Entry {j + 1} is too {way}. It is p times column {j + 1} of M, over p · m."
    shown = bars.vector([alphabet.code(test) for test in psr.tests], before, BLUE)
    return Exercise(
        f"The prediction vector is p = {vector(before, MAX_RANK)}. What is it after "
        f"{alphabet.spell((step,))}? Two decimals will do.",
        _view(
            run,
            {
                "Parameters of this step": parameters(psr, step, (16, 36)),
                "Prediction vector p": shown,
            },
        ),
        (
            "The update is p M divided by p · m.",
            f"p · m, the probability of this step, is {number(below)}.",
            f"p M is {vector(above, MAX_RANK)}.",
        ),
        correct,
        feedback,
    )


TASKS: dict[str, tuple[str, Callable[[Discovery, Settings], Exercise]]] = {
    "rank": ("Predict the next rank", next_rank),
    "columns": ("Pick independent columns", independent_columns),
    "cutoff": ("Place the cutoff", place_cutoff),
    "update": ("Work out the next prediction vector", next_prediction),
}
