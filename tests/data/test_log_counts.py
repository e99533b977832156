from collections import Counter
from math import prod

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from psrviz.data.episodes import MISSING, Episodes
from psrviz.data.logs.contexts import frequent
from psrviz.data.logs.counts import LogCounts
from psrviz.systems.sequences import Alphabet

ALPHABET = Alphabet(("a", "b"), ("x", "y"))


WITH_GAPS = *ALPHABET.steps, (0, MISSING), (MISSING, MISSING)


def sequences(least, most, count, steps=ALPHABET.steps):
    sequence = st.lists(st.sampled_from(steps), min_size=least, max_size=most).map(tuple)
    return st.lists(sequence, min_size=1, max_size=count)


def log_of(episodes):
    taken, seen = np.array([step for episode in episodes for step in episode], np.int32).T
    return Episodes(ALPHABET, taken, seen, np.cumsum([0, *map(len, episodes)]))


def futures(episodes, history, reset):
    n = len(history)
    places = [(e, t) for e in episodes for t in ([n] if reset else range(n, len(e)))]
    return [e[t:] for e, t in places if e[t - n : t] == history and e[t:] and e[t][1] >= 0]


def step_by_step(futures, test):
    """NaN if an action that was needed was never taken."""
    shares = []
    for i, (a, o) in enumerate(test):
        tried = [f[i][1] for f in futures if f[:i] == test[:i] and f[i:] and f[i][0] == a]
        tried = [seen for seen in tried if seen != MISSING]
        shares.append(tried.count(o) / len(tried) if tried else np.nan)
        if not shares[-1] > 0:
            break
    return prod(shares)


@settings(max_examples=60)
@given(sequences(1, 30, 6, WITH_GAPS), sequences(0, 2, 4), sequences(1, 3, 4), st.booleans())
def test_an_entry_is_the_product_of_its_steps_shares(episodes, histories, tests, reset):
    histories = [(), *histories]
    counts, after = (
        LogCounts(log_of(episodes), reset),
        [futures(episodes, h, reset) for h in histories],
    )
    expected = [[step_by_step(each, test) for test in tests] for each in after]
    assert counts.entries(histories, tests).values == pytest.approx(np.array(expected), nan_ok=True)
    assert counts.occurrences(histories).tolist() == list(map(len, after))


def test_actions_that_react_do_not_bias_an_entry():
    """A fair coin, where only an x is followed by the action a."""
    seen = np.random.default_rng(0).integers(2, size=20_000).astype(np.int32)
    log = Episodes(ALPHABET, np.roll(seen, 1), seen, np.array([0, len(seen)]))
    entries = LogCounts(log, False).entries([()], [((0, 0), (0, 0)), ((0, 1), (0, 0))])
    assert entries.values[0, 0] == pytest.approx(0.25, abs=0.02)
    assert entries.missing[0, 1]


@settings(max_examples=30)
@given(sequences(1, 12, 4, WITH_GAPS), st.booleans())
def test_the_frequent_sequences_are_the_most_frequent(episodes, from_start):
    starts = [(e, i) for e in episodes for i in ([0] if from_start else range(len(e)))]
    stretches = (e[i:j] for e, i in starts for j in range(i, len(e)))
    counts = Counter(each for each in stretches if all(o != MISSING for _, o in each))
    found = frequent(log_of(episodes), 5, from_start)
    assert [counts[each] for each in found] == [times for _, times in counts.most_common(5)]
