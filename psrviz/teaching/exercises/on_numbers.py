"""Exercises with a numerical answer: a cutoff, and the next prediction vector."""

from functools import lru_cache

import numpy as np

from psrviz.arrays import Floats
from psrviz.discovery.analytical import Discovery
from psrviz.errors import InputError, counted
from psrviz.figures.bars import prediction_bars
from psrviz.figures.parameters import parameters
from psrviz.figures.spectrum import Extent, spectrum
from psrviz.figures.theme import rule
from psrviz.figures.words import number, vector
from psrviz.systems.psr import Psr
from psrviz.systems.sequences import Step
from psrviz.systems.system import System
from psrviz.teaching.exercises.problem import Problem, Table, printed, read_back, with_every_digit

TRIALS = 10_000, 1_000, 100_000
"""The trials for each cell of a noisy Z. The seed picks one."""
MOST_VALUES, VALUES_IN_A_ROW = 20, 5
"""How many singular values are shown, and how many a row of the printed table holds."""
FLOOR = 3
"""Z is chosen to have at least this many singular values past its rank, if one has."""
WALKS, WALK_LENGTH, FEWEST_UPDATES = 24, 8, 6
"""The random walks, and their steps, that are searched for at least this many updates to pose."""
DIGITS = 3
"""The decimals with which the numbers of an update are printed."""
ANSWER_ROUNDING = 0.005
"""The most that an answer to two decimals differs from its value."""
TOLERANCE, MAX_TOLERANCE = 0.006, 0.05
"""The least and the most by which an entry of an answer may be off."""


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
    keeps_noise = f"That keeps a value that may be noise alone, since {reach}: raise it."
    drops_signal = "That throws away a value far above the noise, so lower it."
    bands = [
        [1e-300, None, "A cutoff is a number above 0."],
        [low, False, keeps_noise, "A cutoff that keeps noise"],
        [high, True, f"All that it keeps is real, since {reach}. The rings are the true values."],
        [None, False, drops_signal, "A cutoff that drops a real value"],
    ]
    shown = [number(round(value, 9), 3) for value in values[:MOST_VALUES]]
    extent = Extent(len(shown), -5, 2)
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
        {"Singular values": spectrum(values, extent)},
        Table(
            "Singular values, largest first",
            [f"From σ{start + 1}" for start in starts],
            [""] * min(len(shown), VALUES_IN_A_ROW),
            [shown[start : start + VALUES_IN_A_ROW] for start in starts],
        ),
        f"Any cutoff between {number(low, 3)} and {number(high, 3)} will do.",
        rule(1, "your cutoff"),
        {"Singular values": spectrum(values, extent, truth=truth[: at.rank])},
    )


def next_prediction(run: Discovery, seed: int) -> Problem:
    psr, alphabet = run.psr, run.system.alphabet
    assert psr
    if not (updates := _updates(run.system, psr)):
        reason = "needs more digits than are printed" if run.complete else "is incomplete"
        raise InputError(f"The PSR of {run.system.name} {reason}. {run.verdict}")
    before, step = updates[seed % len(updates)]
    M, m = psr.operators[step], psr.one_step[step]
    above, below = before @ M, float(before @ m)
    after = above / below
    undivided = "That is p M alone. Divide by the probability of the step, p · m."
    transposed = "You used the rows of M. Use its columns."
    known = [
        [after.tolist(), True, f"It is {vector(after, psr.size)}."],
        [above.tolist(), False, undivided, "Not dividing by p · m"],
        [(M @ before / below).tolist(), False, transposed, "Using the rows of M"],
    ]
    codes = [alphabet.code(test) for test in psr.tests]
    cells = _printed_update(psr, before, step)
    weights = with_every_digit(parameters(psr, step), [row[1:] for row in cells])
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
        {"Parameters of this step": weights, "Prediction vector p": prediction_bars(psr, before)},
        Table(
            "The prediction vector, and this step's parameters",
            codes,
            ["p", "m", *(f"M {j + 1}" for j in range(psr.size))],
            cells,
        ),
        f"p M is {vector(above, psr.size)}, and p · m is {number(below)}.",
    )


@lru_cache(maxsize=16)  # Homework poses this problem on one run for each student in turn.
def _updates(system: System, psr: Psr) -> list[tuple[Floats, Step]]:
    """Different (prediction vector, step) pairs that can be worked by hand, the best first."""
    rng = np.random.default_rng(0)
    outcomes, found = system.outcomes(psr.tests).T, {}
    for _ in range(WALKS):
        walk = system.walk(max(WALK_LENGTH, 2 * psr.size), rng)
        vectors = np.array(list(system.follow(walk))) @ outcomes
        for before, after, step in zip(vectors, vectors[1:], walk, strict=False):
            updated = psr.advance(before, step)
            if updated is None or not np.allclose(updated, after, rtol=0, atol=1e-6):
                continue
            if not _can_be_worked(psr, before, step, after):
                continue
            # Best are a step that might not have happened, and a result that is not on show.
            faults = (
                _tolerance(psr, before, step).max() >= MAX_TOLERANCE,
                np.allclose(after, before, atol=0.02) or np.allclose(after, psr.start, atol=0.02),
                before @ psr.one_step[step] > 0.95,
            )
            found[step, *before.round(2)] = tuple(map(bool, faults)), before, step
    ranked = sorted(found.values(), key=lambda each: each[0])
    best = sum(faults == ranked[0][0] for faults, _, _ in ranked)
    return [(before, step) for _, before, step in ranked[: max(best, FEWEST_UPDATES)]]


def _printed_update(psr: Psr, before: Floats, step: Step) -> list[list[str]]:
    """p, m and the columns of M, side by side."""
    numbers = np.column_stack([before, psr.one_step[step], psr.operators[step]])
    return printed(numbers.round(9), DIGITS)


def _can_be_worked(psr: Psr, before: Floats, step: Step, after: Floats) -> bool:
    """Whether exact working from the printed numbers gives an answer that is marked right."""
    p, m, *columns = read_back(_printed_update(psr, before, step)).T
    allowed = _tolerance(psr, before, step) - ANSWER_ROUNDING
    return bool(p @ m > 0 and np.all(np.abs(columns @ p / (p @ m) - after) <= allowed))


def _tolerance(psr: Psr, before: Floats, step: Step) -> Floats:
    """For each entry: two decimals, and the effect of working from the rounded numbers on show."""
    M, m = np.abs(psr.operators[step]), np.abs(psr.one_step[step])
    sizes = M.sum(axis=0) + m.sum() + before.sum()
    inherited = 0.5 * 10.0**-DIGITS * sizes / (before @ psr.one_step[step])
    return np.minimum(TOLERANCE + inherited, MAX_TOLERANCE)
