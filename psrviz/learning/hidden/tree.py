"""The counts as a tree of histories, laid out so that a model can be run down all of it at once."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from psrviz.arrays import Floats, Ints
from psrviz.data.reset.codes import split_keys
from psrviz.data.reset.prefixes import PrefixCounts
from psrviz.systems.clipping import clipped_probabilities
from psrviz.systems.psr import LearnedPsr


@dataclass(frozen=True)
class Level:
    """The histories of one length that some episode continued, sorted by their last step."""

    parents: Ints
    """[history]: the same history without its last step, as an index into the level above."""
    steps: Ints
    """[history]: its last step, as an index into `alphabet.steps`."""
    counts: Floats
    """[history, step]: the number of episodes in which that step came next."""

    @cached_property
    def visits(self) -> Floats:
        """[history]: the number of episodes in which any step came next."""
        visits: Floats = self.counts.sum(axis=1)
        return visits

    @cached_property
    def rows_by_step(self) -> list[tuple[int, slice]]:
        """Each last step, with the rows of the histories that end in it."""
        distinct, starts = np.unique(self.steps, return_index=True)
        ends = pairwise([*starts.tolist(), len(self.steps)])
        return [(step, slice(*end)) for step, end in zip(distinct.tolist(), ends, strict=True)]


class _Links(NamedTuple):
    """How the sequences of one length extend those that are one step shorter."""

    parents: Ints
    """[longer sequence]: the index of the shorter one that it extends."""
    steps: Ints
    """[longer sequence]: the step that it adds."""
    counts: Ints
    """[longer sequence]: the number of episodes that began with it."""
    visits: Floats
    """[shorter sequence]: the number of episodes that continued it."""


def busiest_histories(counts: PrefixCounts, most: int) -> list[Level]:
    """The tree of the most visited histories, up to `most` of them.

    Keeping a history does not depend on what was observed after it, so leaving out the others
    does not bias the fit.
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
        next_counts = np.zeros((len(members), len(counts.alphabet.steps)))
        next_counts[place[link.parents[children]], link.steps[children]] = link.counts[children]
        levels.append(Level(parents, steps, next_counts))
        if below is None or not len(members := children[below.visits[children] > too_few]):
            break
        members = members[np.argsort(link.steps[members], kind="stable")]
        parents, steps = place[link.parents[members]], link.steps[members]
    return levels


def log_likelihood(psr: LearnedPsr, tree: list[Level]) -> float:
    """The log-likelihood of the tree's counts under the PSR's clipped filter."""
    total, states = 0.0, psr.start[None]
    for depth, level in enumerate(tree):
        if depth:
            states = states[level.parents]
            for step, rows in level.rows_by_step:
                states[rows] = psr.advance(states[rows], psr.alphabet.steps[step])
        probabilities = clipped_probabilities(psr.next_step(states))
        total += float(np.vdot(level.counts, np.log(probabilities)))
    return total


def _link(counts: PrefixCounts) -> list[_Links]:
    links = []
    for length, (above, below) in enumerate(pairwise(counts.tallies), 1):
        keys, steps = split_keys(counts.alphabet, below.keys, length)
        parents = np.searchsorted(above.keys, keys)
        visits = np.bincount(parents, below.counts, len(above.keys)).astype(float)
        links.append(_Links(parents, steps, below.counts, visits))
    return links
