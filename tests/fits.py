"""Fits that several test files look at. Each is made once."""

from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd

from psrviz.data.episodes import MISSING
from psrviz.data.logs.reading import read_log
from psrviz.learning.logs.fit import FitOptions, fit, fit_snapshots

SUBJECT = {"episode": "who", "observation": "choice", "previous": "outcome", "group": "arm"}


@cache
def geyser_snapshots():
    return list(fit_snapshots(read_log("geyser"), FitOptions()))


def geyser():
    return geyser_snapshots()[-1]


def subject_table():
    """Nine subjects who stay after a win and shift after a loss, and one who guesses."""
    rng, rows = np.random.default_rng(0), []
    for who in range(10):
        choice = 0
        for _ in range(80):
            won, missed = rng.random() < 0.5, rng.random() < 0.05
            trial = (None, None) if missed else (("left", "right")[choice], ("loss", "win")[won])
            rows.append((f"s{who}", "ab"[who // 5], *trial))
            choice ^= (not won) ^ (rng.random() < (0.5 if who == 9 else 0.1))
    return pd.DataFrame(rows, columns=["who", "arm", "choice", "outcome"])


@cache
def subject_fit():
    return fit(read_log(subject_table(), **SUBJECT))


def with_gaps(log, observations, actions=0):
    """The log with these shares of its observations, and of its whole steps, missing at random."""
    draws = np.random.default_rng(1).random(log.steps)
    taken = np.where(draws < actions, MISSING, log.action_indices).astype(np.int32)
    seen = np.where(draws < observations, MISSING, log.observation_indices).astype(np.int32)
    return replace(log, action_indices=taken, observation_indices=seen)
