from itertools import product

import numpy as np
import pytest

import psrviz
from benchmarks.boxes import hidden

MESS3 = psrviz.load("mess3")


def wrong_after(faults):
    """Mess3 as a function, but for the histories in `faults`."""
    return psrviz.from_function(
        lambda history: faults.get(history) or MESS3.predictions([*history, "0"])[-1], "012"
    )


def test_histories_are_ranked_by_probability_times_divergence():
    faults = {
        ("0",): [0.6, 0.2, 0.2],
        ("0", "0"): [0.1, 0.1, 0.8],
        ("0", "1", "2"): [0.98, 0.01, 0.01],
    }
    report = psrviz.check(MESS3, wrong_after(faults))
    expected = {}
    for history, theirs in faults.items():
        true = MESS3.predictions([*history, "0"])[-1]
        bits = np.sum(true * np.log2(true / theirs))
        expected[" ".join(f"tick {o}" for o in history)] = MESS3.predict(history), bits
    ranked = sorted(expected, key=lambda history: -np.prod(expected[history]))
    assert [history for history, *_ in report.departures] == ranked
    for history, *numbers in report.departures:
        assert numbers == pytest.approx(expected[history])
    assert not report
    assert report.witness[:-1] == [["tick", "0"], ["tick", "0"]]
    assert "Your work" in psrviz.show(report).title


def test_a_right_function_passes_either_way_round():
    function = hidden("float-reset")
    assert psrviz.check("float-reset", function)
    assert psrviz.check(function, psrviz.discover("float-reset").psr)
    assert not psrviz.check(function, psrviz.discover("float-reset", extend="back").psr)


def test_other_names_are_matched_by_order_and_other_sizes_are_refused():
    lettered = psrviz.from_function(
        lambda history: MESS3.predictions([*map("abc".index, history), 0])[-1], "abc"
    )
    report = psrviz.check(MESS3, lettered)
    assert report
    assert "by their order" in report.message
    with pytest.raises(psrviz.InputError, match="observations"):
        psrviz.check("rrxor", lettered)


def test_a_sampled_z_is_ranked_by_its_rows():
    sequences = [" ".join(each) for n in (1, 2) for each in product("012", repeat=n)]
    truth = np.array([[MESS3.predict(t, h) for t in sequences] for h in sequences])
    truth[sequences.index("1 1")] = truth[sequences.index("0 0")]
    sampled = np.random.default_rng(0).binomial(10_000, truth) / 10_000
    for counts in None, 10_000:
        report = psrviz.check(MESS3, Z=sampled, histories=sequences, tests=sequences, counts=counts)
        assert report.departures[0][0] == "tick 1 tick 1"
        assert "cells" not in report.message
