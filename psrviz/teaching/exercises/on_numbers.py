"""Exercises with a numerical answer: a cutoff, and the next prediction vector."""

import numpy as np

from psrviz.discovery.analytical import Discovery
from psrviz.errors import InputError
from psrviz.figures import bars
from psrviz.figures.parameters import parameters
from psrviz.figures.spectrum import Extent, spectrum
from psrviz.figures.theme import BLUE
from psrviz.learning.run import LearningOptions, learning_snapshots
from psrviz.learning.evaluation.spectra import spectra
from psrviz.teaching.exercises.common import MAX_RANK, Exercise, read_numbers, view_of
from psrviz.views.settings import Settings
from psrviz.views.words import number, vector


def place_cutoff(run: Discovery, settings: Settings) -> Exercise:
    for sampled in learning_snapshots(run.system, LearningOptions(10_000, settings.seed)):
        if len(sampled.iterations) == 2:  # Z1 is too small to have much of a floor
            break
    if not sampled.iterations:
        raise InputError(str(sampled.stopped))
    z, truth = sampled.submatrices[-1], spectra(sampled, -1, run.system)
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
        feedback = (
            f"That keeps {kept}, but the true rank is {truth.true_rank}: the rest is noise, so "
            "raise it."
        )
    elif kept < clear:
        feedback = f"That keeps {kept}, and throws away a value far above the noise, so lower it."
    else:
        feedback = (
            f"That keeps {kept} and no noise; the rings are the true values. The noise rule says "
            f"{number(truth.noise, 2)}."
        )
    drawn = spectrum(
        values,
        Extent(min(len(values), 20), -5, 2),
        guess[0] if guess else None,
        truth=truth.true_values[: truth.true_rank] if correct else None,
    )
    return Exercise(
        "These are the singular values of a Z estimated from 10,000 trials a cell. Where would "
        "you put the cutoff?",
        view_of(run, {"Singular values": drawn}),
        (
            "Noise makes a floor of values of about one size. The true ones stand above it.",
            "A cell is off by about 1 / √10,000 = 0.01 at most, and the floor is a small "
            "multiple of that.",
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
        view_of(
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
