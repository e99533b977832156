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
"""How the histories to compare are chosen: at each length, the LIKELIEST most probable extensions
of the previous length's histories, and the prefixes of WALKS random walks."""

MOST_CALLS = (LIKELIEST + WALKS) * LENGTH
"""The limit on the number of histories that one check asks a function about."""

SINGLE = 1e-5
"""The error allowed in a probability when a function answers in single precision."""


@dataclass(frozen=True)
class FunctionCheck:
    """The result of comparing two systems, of which at least one is a function."""

    finding: Finding
    departures: Departures
    allowed: float
    """How far off the probability of a step may be."""


def check_function(truth: System, theirs: System, tolerance: float | None) -> FunctionCheck:
    """Compare the next-step predictions of the user's system, `theirs`, with those of `truth`.

    They are compared after likely histories and along random walks of `truth`. Histories that
    `theirs` calls impossible are skipped. `tolerance` is added to the error allowed in each
    probability.
    """
    alphabet = truth.alphabet
    actions, observations, matching_remark = _matched(truth, theirs)
    walks = Walks.of(truth, WALKS, np.random.default_rng(0))
    probabilities, true = _histories(truth, walks)
    histories = list(probabilities)
    renamed = [tuple((actions[a], observations[o]) for a, o in each) for each in histories]
    states = theirs.states_after(renamed)
    predicted = np.inner(states, theirs.one_step)[:, actions][:, :, observations]
    if isinstance(theirs, LearnedPsr):
        predicted = clipped_probabilities(predicted)
    # The user's system predicts nothing after a step that it calls impossible. The error has
    # already been counted at that step.
    has_state = states.any(axis=1)
    predicted[~has_state] = np.nan
    is_single = any(isinstance(x, FunctionSystem) and x.answers.is_single for x in (truth, theirs))
    allowed = (SINGLE if is_single else EXACT) + (tolerance or 0)
    gaps = np.abs(true - predicted).reshape(len(histories), -1)
    wrong = gaps.max(axis=1) > allowed
    divergences = np.where(has_state, bits(true, predicted).mean(axis=1), 0)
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
            f"{tried}. Longer or rarer ones were not tried.{matching_remark}"
        )
        return FunctionCheck(Finding(True, text), departures, allowed)
    row_of = {history: i for i, history in enumerate(histories)}
    walk_rows = [row_of[walk[:t]] for walk in walks.sequences for t in range(LENGTH)]
    text = (
        f"{whose} diverges from {truth.name} by {divergences[walk_rows].mean():.2g} bits a step. "
        f"{departures.sentence(alphabet)}{matching_remark}"
    )
    worst = departures.ranked[0]
    extent = f"It is off by up to {np.nanmax(gaps):.2g}, over {tried}."
    finding = Finding(False, text, rules=(extent,), witness=worst.history + worst.test)
    return FunctionCheck(finding, departures, allowed)


def _matched(truth: System, theirs: System) -> tuple[list[int], list[int], str]:
    """Match the actions and observations of the two systems, by name or else by order.

    Returns the index in `theirs` of each action of `truth`, the same for each observation, and a
    remark for the user if any were matched by order.
    """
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
    """Choose the histories to compare.

    Returns a dict of their probabilities under uniformly random actions, and the true next-step
    predictions after them as [history, a, o], in the same order.
    """
    steps, n_actions = truth.alphabet.steps, len(truth.actions)
    probabilities: dict[Seq, float] = {}
    level: dict[Seq, float] = {(): 1.0}
    predictions = []
    for length in range(1, LENGTH + 1):
        probabilities |= level
        predictions.append(truth.next_step(truth.states_after(histories := list(level))))
        chances = np.where(predictions[-1] > truth.floor, predictions[-1], 0) / n_actions
        next_probs = chances.reshape(len(level), -1) * np.array(list(level.values()))[:, None]
        likeliest: Ints = np.argsort(-next_probs, axis=None, kind="stable")[:LIKELIEST]
        extensions = list(zip(*np.divmod(likeliest, len(steps)), strict=True))
        rows = {history: i for i, history in enumerate(histories)}
        walk_rows = [rows[walk[: length - 1]] for walk in walks.sequences]
        extensions += zip(walk_rows, walks.steps[length - 1], strict=True)
        level = {
            (*histories[i], steps[j]): next_probs[i, j] for i, j in extensions if next_probs[i, j]
        }
    return probabilities, np.concatenate(predictions)
