from collections import Counter

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from psrviz.data.reset.codes import Codes, extend_keys, split_keys
from psrviz.data.reset.prefixes import PrefixCounts, Tally
from psrviz.systems.sequences import Alphabet

ALPHABET = Alphabet(("a", "b"), ("x", "y", "z"))
STEPS = st.sampled_from(ALPHABET.steps)


def sequences(longest):
    return st.lists(st.lists(STEPS, max_size=longest).map(tuple), min_size=1, max_size=20)


def keys(*sequences):
    return Codes.of(ALPHABET, sequences).keys


def actions(sequence):
    return [a for a, _ in sequence]


@given(sequences(4), sequences(2), sequences(2))
def test_an_episode_counts_toward_every_entry_that_it_contains(episodes, histories, tests):
    counts = PrefixCounts(ALPHABET)
    for episode, times in Counter(episodes).items():
        counts.add([Tally(keys(episode[:i]), np.array([times])) for i in range(len(episode) + 1)])
    rows, columns = Codes.of(ALPHABET, histories), Codes.of(ALPHABET, tests)
    successes, trials = counts.successes(rows, columns), counts.trials(rows, columns)
    for i, h in enumerate(histories):
        for j, t in enumerate(tests):
            went_on = [e[len(h) : len(h) + len(t)] for e in episodes if e[: len(h)] == h]
            assert successes[i, j] == went_on.count(t)
            assert trials[i, j] == sum(actions(each) == actions(t) for each in went_on)
    assert (counts.resets, counts.steps) == (len(episodes), sum(map(len, episodes)))


@given(st.lists(STEPS, max_size=40).map(tuple), STEPS)
def test_keys_gain_and_lose_a_step(sequence, step):
    longer = keys((*sequence, step))
    assert extend_keys(ALPHABET, keys(sequence), len(sequence), *np.array(step)[:, None]) == longer
    shorter, last = split_keys(ALPHABET, longer, len(sequence) + 1)
    assert (shorter, last) == (keys(sequence), ALPHABET.steps.index(step))


def test_an_episode_past_62_bits_is_counted():
    episode = ((1, 2), (0, 1)) * 30
    counts = PrefixCounts(ALPHABET)
    counts.add([Tally(keys(episode[:i]), np.array([7])) for i in range(61)])
    rows = Codes.of(ALPHABET, [episode[:2], episode[:20], episode[:58]])
    columns = Codes.of(ALPHABET, [episode[:2], ((1, 2), (0, 0)), episode[:40], ((0, 0),)])
    assert counts.successes(rows, columns).tolist() == [[7, 0, 7, 0], [7, 0, 7, 0], [7, 0, 0, 0]]
    assert counts.trials(rows, columns).tolist() == [[7, 7, 7, 0], [7, 7, 7, 0], [7, 7, 0, 0]]
