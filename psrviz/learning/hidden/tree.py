"""The counts as a tree of histories, laid out so that a model can be run down all of it at once."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from psrviz.arrays import Floats, Ints
from psrviz.data.reset.codes import split_keys
from psrviz.data.reset.prefixes import PrefixCounts
from psrviz.systems.psr import LearnedPsr

LEAST_CHANCE = 1e-12
"""What a model is charged for a step that it rules out."""


@dataclass(frozen=True)
class Level:
    """The histories of one length from which episodes went on, sorted by their last step."""

    parents: Ints
    """Each history without its last step, as an index into the level above."""
    steps: Ints
    """That step, as an index into `alphabet.steps`."""
    onward: Floats
    """[history, step]: the episodes that went on with each step."""

    @cached_property
    def visits(self) -> Floats:
        """[history]: the episodes that went on at all."""
        visits: Floats = self.onward.sum(axis=1)
        return visits

    @cached_property
    def runs(self) -> list[tuple[int, slice]]:
        """Each last step, and the histories that end in it."""
        distinct, starts = np.unique(self.steps, return_index=True)
        ends = pairwise([*starts.tolist(), len(self.steps)])
        return [(step, slice(*end)) for step, end in zip(distinct.tolist(), ends, strict=True)]


class _Links(NamedTuple):
    """From the sequences of one length to all those that are a step longer."""

    parents: Ints
    steps: Ints
    counts: Ints
    visits: Floats
    """For each of the shorter sequences."""


def busiest_histories(counts: PrefixCounts, most: int) -> list[Level]:
    """The tree of the histories that the most episodes went on from, up to `most` of them.

    Whether a history is in does not depend on what was observed after it, so the cut adds no bias.
    """
    links = _link(counts)
    visits = np.concatenate([link.visits for link in links])
    too_few = np.partition(visits, -most - 1)[-most - 1] if len(visits) > most else 0
    levels = []
    members, parents, steps = np.zeros((3, 1), int)
    for link, below in zip(links, [*links[1:], None], strict=True):
        place = np.full(len(link.visits), -1)
        place[members] = np.arange(len(members))
        children = np.flatnonzero(place[link.parents] >= 0)
        onward = np.zeros((len(members), len(counts.alphabet.steps)))
        onward[place[link.parents[children]], link.steps[children]] = link.counts[children]
        levels.append(Level(parents, steps, onward))
        if below is None or not len(members := children[below.visits[children] > too_few]):
            break
        members = members[np.argsort(link.steps[members], kind="stable")]
        parents, steps = place[link.parents[members]], link.steps[members]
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


def _link(counts: PrefixCounts) -> list[_Links]:
    links = []
    for length, (above, below) in enumerate(pairwise(counts.tallies), 1):
        keys, steps = split_keys(counts.alphabet, below.keys, length)
        parents = np.searchsorted(above.keys, keys)
        visits = np.bincount(parents, below.counts, len(above.keys)).astype(float)
        links.append(_Links(parents, steps, below.counts, visits))
    return links
