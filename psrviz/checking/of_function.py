"""Checking a function against a model, or a model against a function, history by history."""

from dataclasses import dataclass

import numpy as np

from psrviz.arrays import Floats, Ints
from psrviz.checking.departures import Departures
from psrviz.checking.finding import Finding
from psrviz.checking.search import EXACT
from psrviz.errors import InputError, counted, listed
from psrviz.systems.clipping import clipped_probabilities
from psrviz.systems.divergence import LENGTH, Walks, bits
from psrviz.systems.function import FunctionSystem
from psrviz.systems.psr import LearnedPsr
from psrviz.systems.sequences import Seq
from psrviz.systems.system import System

LIKELIEST, WALKS = 100, 100
"""The likeliest histories of each length that are compared, and the random walks besides."""

MOST_CALLS = (LIKELIEST + WALKS) * LENGTH

SINGLE = 1e-5
"""A probability. A function that answers in single precision may be off by this much."""


@dataclass(frozen=True)
class FunctionCheck:
    finding: Finding
    departures: Departures
    allowed: float
    """How far off the probability of a step may be."""


def check_function(truth: System, theirs: System, tolerance: float | None) -> FunctionCheck:
    """Only histories that can happen in `truth` are tried, and none that `theirs` rules out."""
    alphabet = truth.alphabet
    actions, observations, matching = _matched(truth, theirs)
    walks = Walks.of(truth, WALKS, np.random.default_rng(0))
    probabilities, true = _histories(truth, walks)
    histories = list(probabilities)
    renamed = [tuple((actions[a], observations[o]) for a, o in each) for each in histories]
    states = theirs.states_after(renamed)
    predicted = np.inner(states, theirs.one_step)[:, actions][:, :, observations]
    if isinstance(theirs, LearnedPsr):
        predicted = clipped_probabilities(predicted)
    # After a step that the work rules out it says nothing. That step is already counted as wrong.
    followed = states.any(axis=1)
    predicted[~followed] = np.nan
    is_single = any(isinstance(x, FunctionSystem) and x.answers.is_single for x in (truth, theirs))
    allowed = (SINGLE if is_single else EXACT) + (tolerance or 0)
    gaps = np.abs(true - predicted).reshape(len(histories), -1)
    wrong = gaps.max(axis=1) > allowed
    divergences = np.where(followed, bits(true, predicted).mean(axis=1), 0)
    departures = Departures.of(
        histories,
        [(step,) for step in alphabet.steps],
        np.array(list(probabilities.values())),
        divergences * wrong,
        gaps,
        true.reshape(gaps.shape),
        predicted.reshape(gaps.shape),
    )
    whose = "Your function" if isinstance(theirs, FunctionSystem) else "Your model"
    tried = f"{counted(len(histories), 'history', 'histories')} of up to {LENGTH - 1} steps"
    if not departures.ranked:
        text = (
            f"{whose} is within {max(np.nanmax(gaps), 1e-16):.1g} of {truth.name} after each of "
            f"{tried}. Longer or rarer ones were not tried.{matching}"
        )
        return FunctionCheck(Finding(True, text), departures, allowed)
    places = {history: i for i, history in enumerate(histories)}
    walked = [places[walk[:t]] for walk in walks.sequences for t in range(LENGTH)]
    text = (
        f"{whose} diverges from {truth.name} by {divergences[walked].mean():.2g} bits a step. "
        f"{departures.sentence(alphabet)}{matching}"
    )
    worst = departures.ranked[0]
    extent = f"It is off by up to {np.nanmax(gaps):.2g}, over {tried}."
    finding = Finding(False, text, rules=(extent,), witness=worst.history + worst.test)
    return FunctionCheck(finding, departures, allowed)


def _matched(truth: System, theirs: System) -> tuple[list[int], list[int], str]:
    """Their index of each true action and observation, and a remark if names did not settle it."""
    indices, remarks = [], ""
    for kind in "actions", "observations":
        ours, given = getattr(truth, kind), getattr(theirs, kind)
        if len(ours) != len(given):
            raise InputError(
                f"{truth.name} has the {kind} {listed(ours)}, but yours are {listed(given)}."
            )
        by_name = set(ours) == set(given)
        indices.append([given.index(name) if by_name else i for i, name in enumerate(ours)])
        if not by_name and len(ours) > 1:
            remarks += f" The {kind} have other names, so they were matched by their order."
    return indices[0], indices[1], remarks


def _histories(truth: System, walks: Walks) -> tuple[dict[Seq, float], Floats]:
    """The histories to compare, with their probabilities, and the truth's [history, a, o]."""
    steps, count = truth.alphabet.steps, len(truth.actions)
    found: dict[Seq, float] = {}
    level: dict[Seq, float] = {(): 1.0}
    predictions = []
    for length in range(1, LENGTH + 1):
        found |= level
        predictions.append(truth.next_step(truth.states_after(histories := list(level))))
        chances = np.where(predictions[-1] > truth.floor, predictions[-1], 0) / count
        onward = chances.reshape(len(level), -1) * np.array(list(level.values()))[:, None]
        likeliest: Ints = np.argsort(-onward, axis=None, kind="stable")[:LIKELIEST]
        wanted = list(zip(*np.divmod(likeliest, len(steps)), strict=True))
        rows = {history: i for i, history in enumerate(histories)}
        walked = [rows[walk[: length - 1]] for walk in walks.sequences]
        wanted += zip(walked, walks.steps[length - 1], strict=True)
        level = {(*histories[i], steps[j]): onward[i, j] for i, j in wanted if onward[i, j]}
    return found, np.concatenate(predictions)
