"""Counts of episodes as a tree of histories, stored so that a whole level is filtered at once."""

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
    """One level of the tree: histories of the same length, sorted by their last step.

    A history is included only if some episode took a further step after it.
    """

    parents: Ints
    """[history]: the index, in the level above, of the history without its last step."""
    steps: Ints
    """[history]: the history's last step, as an index into `alphabet.steps`."""
    counts: Floats
    """[history, step]: the number of episodes in which that step came next."""

    @cached_property
    def visits(self) -> Floats:
        """[history]: the number of episodes in which any step came next."""
        visits: Floats = self.counts.sum(axis=1)
        return visits

    @cached_property
    def rows_by_step(self) -> list[tuple[int, slice]]:
        """Pairs of a step and the slice of rows whose histories end in that step."""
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
    """[shorter sequence]: the number of episodes that took a further step after it."""


def busiest_histories(counts: PrefixCounts, most: int) -> list[Level]:
    """Build the tree of the most visited histories, up to `most` of them, as a list of levels.

    Whether a history is kept does not depend on what was observed after it, so leaving out the
    other histories does not bias the fit.
    """
    links = _link(counts)
    visits = np.concatenate([link.visits for link in links])
    visit_cutoff = np.partition(visits, -most - 1)[-most - 1] if len(visits) > most else 0
    levels = []
    members, parents, steps = np.zeros((3, 1), int)
    for link, next_link in zip(links, [*links[1:], None], strict=True):
        row_of = np.full(len(link.visits), -1)
        row_of[members] = np.arange(len(members))
        children = np.flatnonzero(row_of[link.parents] >= 0)
        next_counts = np.zeros((len(members), len(counts.alphabet.steps)))
        next_counts[row_of[link.parents[children]], link.steps[children]] = link.counts[children]
        levels.append(Level(parents, steps, next_counts))
        if next_link is None:
            break
        members = children[next_link.visits[children] > visit_cutoff]
        if not len(members):
            break
        members = members[np.argsort(link.steps[members], kind="stable")]
        parents, steps = row_of[link.parents[members]], link.steps[members]
    return levels


def log_likelihood(psr: LearnedPsr, tree: list[Level]) -> float:
    """The log-likelihood of the tree's counts under the PSR, with its predictions clipped."""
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
    """For each length from 1, how the counted sequences extend those that are one step shorter."""
    links = []
    for length, (shorter, longer) in enumerate(pairwise(counts.tallies), 1):
        keys, steps = split_keys(counts.alphabet, longer.keys, length)
        parents = np.searchsorted(shorter.keys, keys)
        visits = np.bincount(parents, longer.counts, len(shorter.keys)).astype(float)
        links.append(_Links(parents, steps, longer.counts, visits))
    return links
