"""How `check` reads its arguments, and which it refuses."""

import numpy as np
import pytest

import psrviz
from psrviz import InputError
from tests.checking.theirs import weights


def test_arrays_and_indices_follow_the_order_that_the_user_gives():
    psr = psrviz.discover("shuttle").psr
    a, o = [2, 0, 1], [1, 2, 3, 4, 0]
    work = {key: x if key == "initial" else x[a][:, o] for key, x in weights(psr).items()}
    work["core_tests"] = [[(a.index(i), o.index(j)) for i, j in test] for test in psr.tests]
    order = {
        "actions": [psr.actions[i] for i in a],
        "observations": [psr.observations[i] for i in o],
    }
    assert psrviz.check("shuttle", **work, **order)
    assert not psrviz.check("shuttle", **work)


@pytest.mark.parametrize(
    ("work", "message"),
    [
        ({}, "nothing to check"),
        ({"work": np.eye(2)}, "Pass arrays by name"),
        ({"work": {"core_tests": ["Lhl"], "updates": []}}, "Did you mean 'update'"),
        (
            {"core_tests": ["listen hear-lefd"]},
            "core_tests, at number 1: .*Did you mean 'hear-left'",
        ),
        ({"work": {"core_tests": ["Lhl"], "psr": {"M": np.eye(2)}}}, "psr must hold"),
        ({"work": {"initial": [1], "psr": {"initial": [2]}}}, "'initial' is given twice"),
        ({"work": {"p0": [1], "update": np.ones((3, 2, 1, 1))}}, "no initial.*'p0'"),
        ({"core_tests": ["Lhl"] * 1501}, "at number 1501:"),
        ({"core_tests": 3}, "list of sequences"),
        ({"initial": [0.5, 0.5]}, "no predict and no update"),
        (
            {"initial": [1, 0], "update": np.ones((3, 2, 2))},
            r"Expected \(3, 2, 2, 2\): \[action, obs",
        ),
        ({"initial": [1, 0], "update": np.ones((2, 3, 2, 2))}, r"Expected \(3, 2, …\), by action"),
        ({"initial": [[1], [2, 3]]}, "rectangular"),
        ({"core_tests": [np.array(3)]}, "A sequence is text"),
        ({"initial": [1j]}, "real numbers"),
        ({"Z": [[1]]}, "needs its labels"),
        ({"Z": [[1, 0]], "histories": [""], "tests": ["Lhl"]}, r"Expected \(1, 1\)"),
        ({"core_tests": ["Lhl"], "actions": ["listen"]}, "each of the model's 3 once"),
        ({"core_tests": ["Lhl"], "tolerance": -1}, "from 0 to 1"),
        ({"core_tests": ["Lhl"], "counts": [1, 2]}, "positive number of trials"),
        ({"iterations": [["Lhl"]]}, "needs its core_tests"),
    ],
)
def test_bad_work_is_refused_with_what_was_expected(work, message):
    with pytest.raises(InputError, match=message):
        psrviz.check("tiger", **work)
