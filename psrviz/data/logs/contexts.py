"""The steps just before each step of a log."""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from psrviz.arrays import Ints
from psrviz.data.episodes import Episodes
from psrviz.systems.sequences import Seq

LONGEST = 12
"""The most steps that a Markov model remembers, or that a history or test of a spectral fit has."""


def numbered(keys: Ints) -> Ints:
    """The keys renumbered from 0, with equal keys getting equal numbers, in linear time."""
    from pandas import factorize  # slow to load

    return factorize(keys)[0]


def contexts(episodes: Episodes) -> Iterator[Ints]:
    """For each n from 0, a number for each step. Two are equal if the n steps before them are."""
    context, width = np.zeros(episodes.steps, int), int(episodes.symbols.max()) + 1
    while True:
        yield context
        longer = np.roll(context * width + episodes.symbols, 1)
        context = numbered(np.where(episodes.begins, -1, longer))


def frequent(episodes: Episodes, most: int, from_start: bool) -> list[Seq]:
    """The commonest sequences with no gap in them, anywhere or at the start of an episode."""
    times = np.arange(episodes.steps)
    elapsed = times - np.repeat(episodes.bounds[:-1], episodes.lengths)
    since_gap = times - np.maximum.accumulate(np.where(np.roll(episodes.observed, 1), 0, times))
    found: list[tuple[int, int, int]] = []
    for length, context in enumerate(islice(contexts(episodes), LONGEST + 1)):
        fits = elapsed == length if from_start else elapsed >= length
        ends = np.flatnonzero(fits & (since_gap >= length))
        counts, example = np.bincount(context[ends]), np.zeros(context.max() + 1, int)
        example[context[ends]] = ends
        top = np.argsort(-counts, kind="stable")[:most]
        found += [(-counts[i], length, example[i]) for i in top if counts[i]]
        found = sorted(found)[:most]
        if all(each[1] < length for each in found):
            break
    steps = episodes.alphabet.steps
    return [tuple(steps[s] for s in episodes.symbols[end - n : end]) for _, n, end in found]
