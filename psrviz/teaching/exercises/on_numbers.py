"""Exercises with a numerical answer: a cutoff, and the next prediction vector."""

from functools import partial

import numpy as np

from psrviz.arrays import Floats
from psrviz.discovery.analytical import Discovery
from psrviz.errors import InputError, counted
from psrviz.figures.bars import prediction_bars
from psrviz.figures.parameters import parameters
from psrviz.figures.spectrum import Extent, spectrum
from psrviz.figures.theme import cell_text, rule
from psrviz.figures.words import number, vector
from psrviz.systems.psr import Psr
from psrviz.systems.sequences import Step
from psrviz.teaching.exercises.marking import read_numbers
from psrviz.teaching.exercises.problem import Picture, Problem, Table

TRIALS = 10_000, 1_000, 100_000
MOST_VALUES, VALUES_IN_A_ROW = 20, 10
FLOOR = 3
"""Z is chosen to have at least this many singular values past its rank, if one has."""
WALKS, WALK_LENGTH, FEWEST_UPDATES = 24, 8, 6
PRINTED = 5e-4
"""The most that a number on show differs from the one that it stands for."""
TOLERANCE, MAX_TOLERANCE = 0.006, 0.05


def place_cutoff(run: Discovery, seed: int) -> Problem:
    roomy = (at for at in run.iterations[1:] if min(at.rows, at.columns) >= at.rank + FLOOR)
    at, rng = next(roomy, run.iterations[-1]), np.random.default_rng(seed)
    exact = run.system.matrix(at.histories, at.tests).clip(0, 1)
    trials = TRIALS[seed % len(TRIALS)]
    if np.any((exact > 1e-9) & (exact < 1 - 1e-9)):
        noisy, how = rng.binomial(trials, exact) / trials, f"from {trials:,} trials a cell"
    else:  # trials of a deterministic system have no noise
        error = 0.5 / np.sqrt(trials)
        noisy = rng.normal(exact, error)
        how = f"with an error of about {number(error, 2)} added to each cell"
    values, truth = (np.linalg.svd(z, compute_uv=False).astype(float) for z in (noisy, exact))
    # Noise moves no singular value by more than its norm, so one above it is real. One that is
    # not twice as high is hard to tell from the floor, and may be kept or dropped.
    noise = float(np.linalg.norm(noisy - exact, 2))
    real = int(np.count_nonzero(values > noise))
    clear = int(np.count_nonzero(values > 2 * noise))
    padded = np.append(np.maximum(values, 1e-12), 1e-12)
    low, high = float(padded[real]), float(padded[max(clear, 1) - 1])
    reach = f"the noise reaches {number(noise, 3)}"
    bands = [
        [1e-300, None, "A cutoff is a number above 0."],
        [low, False, f"That keeps a value that may be noise alone, since {reach}: raise it."],
        [high, True, f"All that it keeps is real, since {reach}. The rings are the true values."],
        [None, False, "That throws away a value far above the noise, so lower it."],
    ]
    shown = [number(round(value, 9), 3) for value in values[:MOST_VALUES]]
    starts = range(0, len(shown), VALUES_IN_A_ROW)
    return Problem(
        f"These are the singular values of a Z measured {how}. Where would you put the cutoff?",
        (
            "Noise makes a floor of small values. The real ones stand above it.",
            f"A cell is off by up to about {number(0.5 / np.sqrt(trials), 2)}, and the floor is a "
            "small multiple of that.",
            f"Try a little under {number(high, 3)}.",
        ),
        {"kind": "number", "whole": False, "bands": bands},
        f"{np.sqrt(max(low, noise) * high):.3g}",
        partial(_draw_cutoff, values, truth[: at.rank]),
        Table(
            "Singular values, largest first",
            [f"{start} +" if start else "" for start in starts],
            [str(i + 1) for i in range(min(len(shown), VALUES_IN_A_ROW))],
            [shown[start : start + VALUES_IN_A_ROW] for start in starts],
        ),
        f"Any cutoff between {number(low, 3)} and {number(high, 3)} will do.",
        rule(1, "your cutoff"),
    )


def _draw_cutoff(values: Floats, truth: Floats, answer: str, revealed: bool) -> Picture:
    try:
        cutoff = max(0, *read_numbers(answer, 1)) or None
    except InputError:
        cutoff = None
    extent = Extent(min(len(values), MOST_VALUES), -5, 2)
    drawn = spectrum(values, extent, cutoff, truth=truth if revealed else None)
    return Picture({"Singular values": drawn})


def next_prediction(run: Discovery, seed: int) -> Problem:
    psr, alphabet = run.psr, run.system.alphabet
    assert psr
    updates = _updates(run, psr)
    before, step = updates[seed % len(updates)]
    M, m = psr.operators[step], psr.one_step[step]
    above, below = before @ M, float(before @ m)
    after = above / below
    known = [
        [after.tolist(), True, f"It is {vector(after, psr.size)}."],
        [above.tolist(), False, "That is p M alone. Divide by the probability of the step, p · m."],
        [(M @ before / below).tolist(), False, "You used the rows of M. Use its columns."],
    ]
    codes = [alphabet.code(test) for test in psr.tests]
    numbers = np.column_stack([before, m, M]).round(9)
    return Problem(
        f"The prediction vector is p = {vector(before, psr.size)}. What is it after "
        f"{alphabet.spell((step,))}? Give {counted(psr.size, 'number')}, to two decimals.",
        (
            "The update is p M divided by p · m.",
            f"p · m, the probability of this step, is {number(below)}.",
            f"p M is {vector(above, psr.size)}.",
        ),
        {
            "kind": "vector",
            "known": known,
            "tolerance": _tolerance(psr, before, step).tolist(),
            "advice": "It is p times that column of M, over p · m.",
        },
        ", ".join(f"{value:.2f}" for value in after.clip(0) + 0.0),
        partial(_draw_update, psr, before, step),
        Table(
            "The prediction vector, and this step's parameters",
            codes,
            ["p", "m", *(f"M {j + 1}" for j in range(psr.size))],
            [[cell_text(value, 4) for value in row] for row in numbers.tolist()],
        ),
        f"p M is {vector(above, psr.size)}, and p · m is {number(below)}.",
    )


def _updates(run: Discovery, psr: Psr) -> list[tuple[Floats, Step]]:
    """Different (prediction vector, step) pairs that can be worked by hand, the best first."""
    system, rng = run.system, np.random.default_rng(0)
    outcomes, found = system.outcomes(psr.tests).T, {}
    for _ in range(WALKS):
        walk = system.walk(max(WALK_LENGTH, 2 * psr.size), rng)
        vectors = np.array(list(system.follow(walk))) @ outcomes
        for before, after, step in zip(vectors, vectors[1:], walk, strict=False):
            updated = psr.advance(before, step)
            if updated is None or not np.allclose(updated, after, rtol=0, atol=1e-6):
                continue
            # Best are a step that might not have happened, and a result that is not on show.
            faults = (
                _tolerance(psr, before, step).max() >= MAX_TOLERANCE,
                np.allclose(after, before, atol=0.02) or np.allclose(after, psr.start, atol=0.02),
                before @ psr.one_step[step] > 0.95,
            )
            found[step, *before.round(2)] = tuple(map(bool, faults)), before, step
    if not found:
        raise InputError(f"The PSR of {system.name} is incomplete. {run.verdict}")
    ranked = sorted(found.values(), key=lambda each: each[0])
    best = sum(faults == ranked[0][0] for faults, _, _ in ranked)
    return [(before, step) for _, before, step in ranked[: max(best, FEWEST_UPDATES)]]


def _tolerance(psr: Psr, before: Floats, step: Step) -> Floats:
    """For each entry: two decimals, and the effect of working from the rounded numbers on show."""
    M, m = np.abs(psr.operators[step]), np.abs(psr.one_step[step])
    inherited = PRINTED * (M.sum(axis=0) + m.sum() + before.sum()) / (before @ psr.one_step[step])
    return np.minimum(TOLERANCE + inherited, MAX_TOLERANCE)


def _draw_update(psr: Psr, before: Floats, step: Step, _answer: str, _revealed: bool) -> Picture:
    return Picture(
        {
            "Parameters of this step": parameters(psr, step),
            "Prediction vector p": prediction_bars(psr, before),
        }
    )
