"""The counts as a tree of histories, laid out so that a model can be run down all of it at once."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from psrviz.arrays import Floats, Ints
from psrviz.learning.codes import split_keys
from psrviz.learning.counts import Counts
from psrviz.learning.model import LearnedPsr

LEAST_CHANCE = 1e-12
"""What a model is charged for a step that it rules out."""


@dataclass(frozen=True)
class Level:
    """The histories of one length from which episodes went on, sorted by their last step."""

    parents: Ints
    """Each history without its last step, as an index into the level above."""
    steps: Ints
    """That step, as an index into `alphabet.steps`."""
    runs: list[tuple[int, slice]]
    """Each last step, and the histories that end in it."""
    onward: Floats
    """[history, step]: the episodes that went on with each step."""


def grow(counts: Counts, most: int) -> list[Level]:
    """The tree of the `most` histories that the most episodes went on from.

    Whether a history is in does not depend on what was observed after it, so the cut adds no bias.
    """
    alphabet, tallies = counts.alphabet, counts.tallies
    links = []
    for length, (above, below) in enumerate(pairwise(tallies), 1):
        keys, steps = split_keys(alphabet, below.keys, length)
        parents = np.searchsorted(above.keys, keys)
        links.append((parents, steps, np.bincount(parents, below.counts, len(above.keys))))
    traffic = np.concatenate([going_on for _, _, going_on in links])
    least = np.partition(traffic, -most - 1)[-most - 1] if len(traffic) > most else 0

    levels: list[Level] = []
    members, above_parents, last = np.zeros((3, 1), int)
    for length, (parents, steps, going_on) in enumerate(links):
        place = np.full(len(going_on), -1)
        place[members] = np.arange(len(members))
        children = np.flatnonzero(place[parents] >= 0)
        onward = np.zeros((len(members), len(alphabet.steps)))
        onward[place[parents[children]], steps[children]] = tallies[length + 1].counts[children]
        levels.append(Level(above_parents, last, _runs(last), onward))
        if length + 1 == len(links):
            break
        members = children[links[length + 1][2][children] > least]
        if not len(members):
            break
        members = members[np.argsort(steps[members], kind="stable")]
        above_parents, last = place[parents[members]], steps[members]
    return levels


def log_likelihood(psr: LearnedPsr, tree: list[Level]) -> float:
    """Of the counts, by the PSR's clipped filter with its predictions scaled to sum to 1."""
    total, states = 0.0, psr.start[None]
    for depth, level in enumerate(tree):
        if depth:
            states = states[level.parents]
            for step, run in level.runs:
                states[run] = psr.advance_all(states[run], psr.alphabet.steps[step])
        chances = np.maximum(psr.next_step(states), LEAST_CHANCE)
        chances /= chances.sum(axis=2, keepdims=True)
        total += float(np.vdot(level.onward, np.log(chances)))
    return total


def _runs(steps: Ints) -> list[tuple[int, slice]]:
    distinct, starts = np.unique(steps, return_index=True)
    ends = pairwise([*starts.tolist(), len(steps)])
    return [(step, slice(*end)) for step, end in zip(distinct.tolist(), ends, strict=True)]
