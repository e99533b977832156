"""Contexts in a log, and the most frequent ones. A *context* is the n steps before a step."""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from psrviz.arrays import Ints
from psrviz.data.episodes import Episodes
from psrviz.systems.sequences import Seq

LONGEST = 12
"""The longest context, in steps. It bounds the order of the Markov baselines, and the length of the
histories and tests in a spectral fit."""


def numbered(keys: Ints) -> Ints:
    """The keys renumbered from 0, with equal keys getting equal numbers, in linear time."""
    from pandas import factorize  # slow to load

    return factorize(keys)[0]


def contexts(episodes: Episodes) -> Iterator[Ints]:
    """For n = 0, 1, 2, …, yield an array [time] of labels for the n steps before each step.

    Two steps get the same label if the n steps before them are the same. A context does not reach
    back past the start of its episode, so near the start it is shorter.
    """
    context, width = np.zeros(episodes.steps, int), int(episodes.symbols.max()) + 1
    while True:
        yield context
        longer = np.roll(context * width + episodes.symbols, 1)
        context = numbered(np.where(episodes.begins, -1, longer))


def frequent(episodes: Episodes, most: int, from_start: bool) -> list[Seq]:
    """The `most` commonest sequences of up to LONGEST steps, including the empty sequence.

    An occurrence counts if all its steps were observed and another step of the episode follows it.
    With `from_start`, it must also begin at the start of the episode.
    """
    times = np.arange(episodes.steps)
    elapsed = times - np.repeat(episodes.bounds[:-1], episodes.lengths)
    since_gap = times - np.maximum.accumulate(np.where(np.roll(episodes.observed, 1), 0, times))
    best: list[tuple[int, int, int]] = []  # (-count, length, the time at which an occurrence ends)
    for length, context in enumerate(islice(contexts(episodes), LONGEST + 1)):
        fits = elapsed == length if from_start else elapsed >= length
        ends = np.flatnonzero(fits & (since_gap >= length))
        counts, example = np.bincount(context[ends]), np.zeros(context.max() + 1, int)
        example[context[ends]] = ends
        top = np.argsort(-counts, kind="stable")[:most]
        best += [(-counts[i], length, example[i]) for i in top if counts[i]]
        best = sorted(best)[:most]
        if all(each[1] < length for each in best):
            break
    steps = episodes.alphabet.steps
    return [tuple(steps[s] for s in episodes.symbols[end - n : end]) for _, n, end in best]
