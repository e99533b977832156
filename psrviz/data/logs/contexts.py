"""The steps just before each step of a log."""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from psrviz.arrays import Ints
from psrviz.data.episodes import Episodes
from psrviz.systems.sequences import Seq

LONGEST = 12


def numbered(keys: Ints) -> Ints:
    """From any integers to 0, 1, 2 and so on, in linear time."""
    from pandas import factorize  # slow to load

    return factorize(keys)[0]


def contexts(episodes: Episodes) -> Iterator[Ints]:
    """For n = 0, 1, 2, …: a number at each step, the same wherever the last n steps were."""
    context, width = np.zeros(episodes.steps, int), len(episodes.alphabet.steps)
    while True:
        yield context
        longer = np.roll(context * width + episodes.symbols, 1)
        context = numbered(np.where(episodes.begins, -1, longer))


def frequent(episodes: Episodes, most: int, from_start: bool) -> list[Seq]:
    """The sequences that occur most often, anywhere or at the start of an episode."""
    elapsed = np.arange(episodes.steps) - np.repeat(episodes.bounds[:-1], episodes.lengths)
    found: list[tuple[int, int, int]] = []
    for length, context in enumerate(islice(contexts(episodes), LONGEST + 1)):
        ends = np.flatnonzero(elapsed == length if from_start else elapsed >= length)
        counts, example = np.bincount(context[ends]), np.zeros(context.max() + 1, int)
        example[context[ends]] = ends
        top = np.argsort(-counts, kind="stable")[:most]
        found += [(-counts[i], length, example[i]) for i in top if counts[i]]
        found = sorted(found)[:most]
        if all(each[1] < length for each in found):
            break
    steps = episodes.alphabet.steps
    return [tuple(steps[s] for s in episodes.symbols[end - n : end]) for _, n, end in found]
