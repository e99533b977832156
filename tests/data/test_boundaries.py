"""First observations, termination and truncation in a log."""

import gymnasium
import numpy as np
import pytest

import psrviz
from examples.t_maze import TMaze
from psrviz.data.boundaries import with_boundaries
from psrviz.data.episodes import Episodes
from psrviz.systems.sequences import Alphabet


def log_of(*episodes):
    names = sorted({name for episode in episodes for name in episode.split()})
    seen = np.array([names.index(name) for episode in episodes for name in episode.split()])
    bounds = np.cumsum([0, *(len(episode.split()) for episode in episodes)])
    return Episodes(Alphabet(("go",), tuple(names)), np.zeros_like(seen), seen, bounds)


def ends(log):
    return [log.observations[o] for o in log.alphabet.terminal]


def test_a_first_observation_gets_a_step_only_if_it_varies():
    log = psrviz.record(TMaze(1), 200, reward=True)
    assert log.steps == 200 + len(log)
    assert {tuple(each[0]) for each in log} == {
        ("reset", f"cue-{way}/r=0") for way in ("up", "down")
    }
    for (_, cue), *_, (turn, outcome) in log[:-1]:
        assert (outcome == "arm/r=1") == ((cue == "cue-up/r=0") == (turn == "0"))
    lake = psrviz.record(gymnasium.make("FrozenLake-v1"), 200)
    assert (lake.steps, len(lake.actions)) == (200, 4)


def test_a_truncation_is_not_an_end():
    log = psrviz.record(gymnasium.wrappers.TimeLimit(TMaze(1), 2), 500, reward=True)
    assert sorted(ends(log)) == ["arm/r=-1", "arm/r=1"]
    assert not log.alphabet.assumption


@pytest.mark.parametrize(
    ("episodes", "renamed"),
    [(("a/r=0 a/r=0", "a/r=0"), ["a/r=0", "a/end/r=0", "a/r=0"]), (("a a", "a"), ["a"] * 3)],
)
def test_an_observation_that_only_sometimes_ends_is_renamed_only_with_rewards(episodes, renamed):
    log = with_boundaries(log_of(*episodes), terminated=np.array([True, False]))
    assert [o for episode in log for _, o in episode] == renamed
    assert ends(log) == [name for name in renamed if "end" in name]


def test_done_is_assumed_to_be_an_end_unless_it_looks_like_a_time_limit():
    log = log_of("a/r=0 b/r=1", *["a/r=0 a/r=0 a/r=0"] * 2)
    assumed = with_boundaries(log, done=np.ones(3, bool))
    assert (ends(assumed), assumed.notes) == (["b/r=1"], (assumed.alphabet.assumption,))
    told = with_boundaries(log, done=np.ones(3, bool), truncated=np.array([True, False, False]))
    assert (ends(told), told.alphabet.assumption) == (["a/end/r=0"], "")


@pytest.mark.parametrize(("count", "expected"), [(2, []), (6, ["b/r=1"])])
def test_with_no_flags_only_what_nothing_ever_follows_is_assumed_to_be_an_end(count, expected):
    log = with_boundaries(log_of("a/r=0 a/r=0", *["a/r=0 b/r=1"] * count))
    assert ends(log) == expected
    assert log.alphabet.assumption
