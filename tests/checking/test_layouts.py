"""A verdict covers exactly what was given, in every layout that docs/checking.md describes."""

import io
import json
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import psrviz
from psrviz.checking.formats import read_fields
from psrviz.systems.psr import to_json
from tests.checking.theirs import Theirs, weights

ARRAYS = "initial", "predict", "update", "closing"
CORES = ("core_tests",), ("core_tests", "core_histories")
SUBSETS = [keys for n in range(1, 5) for keys in combinations(ARRAYS, n)]
LAYOUTS = [keys for keys in SUBSETS if {"initial", "update"} <= set(keys)]
LAYOUTS += [keys + core for keys in SUBSETS for core in CORES]

SLIPS = [
    None,
    "transposed-update",
    "swapped-axes",
    "state-left",
    "wrong-start",
    "reversed-sequence",
    "transposed-block",
    "transposed-moves",
]
NEEDS = {"reversed-sequence": "core_tests", "transposed-block": "core_histories"}
"""These are slips in solving from a core, so nothing could explain them without that key."""

SENTENCES = {"transposed-block": "core block transposed", "transposed-moves": "[to, from]"}


def as_arguments(fields):
    return fields


def as_json(fields):
    return read_fields(to_json(fields))


def as_nested_json(fields):
    arrays = {key: fields[key] for key in ARRAYS if key in fields}
    return as_json({key: fields[key] for key in fields.keys() - arrays} | {"psr": arrays or None})


def as_npz(fields):
    def text(key, value):
        if "tests" not in key and "histories" not in key:
            return value
        return [" ".join(str(word) for step in one for word in step) for one in value]

    np.savez(file := io.BytesIO(), **{key: text(key, value) for key, value in fields.items()})
    return read_fields(file.getvalue())


FILES = [as_arguments, as_json, as_nested_json, as_npz]


def in_their_own_order(theirs):
    """Shuffle the model's actions and observations, so that their order is not the system's."""
    T, O, start = theirs.model
    a, o = theirs.rng.permutation(len(T)), theirs.rng.permutation(O.shape[-1])
    names = {"actions": [f"a{i}" for i in a], "observations": [f"o{i}" for i in o]}
    system = psrviz.from_arrays(T[a], O[a][..., o], start, **names)
    return system, {key: sorted(value) for key, value in names.items()}


def everything_of(theirs):
    return theirs.psr() | theirs.core() | {"closing": theirs.closing()}


@pytest.mark.parametrize(
    "seed", [0, 1, *(pytest.param(n, marks=pytest.mark.sweep) for n in range(2, 12))]
)
@pytest.mark.parametrize("slip", SLIPS)
def test_every_slip_in_a_psr_is_named_in_every_layout(slip, seed):
    sizes = [(2, 4, 3), (3, 3, 3), (2, 3, 2), (3, 5, 2)][seed % 4]
    theirs = Theirs(seed, slip, sizes)
    system, order = in_their_own_order(theirs)
    fields = everything_of(theirs)
    right = Theirs(seed, None, sizes)
    right.tests = theirs.tests
    right = everything_of(right)
    for number, keys in enumerate(LAYOUTS):
        saved = FILES[(number + seed) % len(FILES)]
        report = psrviz.check(system, saved({key: fields[key] for key in keys} | order))
        # A slip need not touch every array, and a verdict is on those that were given.
        is_right = all(
            fields[key].shape == right[key].shape and np.allclose(fields[key], right[key])
            for key in set(keys) & set(ARRAYS)
        )
        assert report.ok == is_right, f"{keys}: {report}"
        if not is_right and NEEDS.get(slip, keys[0]) in keys:
            named = (
                SENTENCES[slip] in report.message if slip in SENTENCES else slip in report.causes
            )
            assert named, f"{keys}: {report}"


def as_frame(fields):
    def labels(key):
        return [" ".join(str(word) for step in one for word in step) or "-" for one in fields[key]]

    return pd.DataFrame(fields["Z"], labels("histories"), labels("tests"))


@settings(max_examples=60)
@given(
    st.sampled_from(
        [
            None,
            "state-left",
            "wrong-start",
            "reversed-sequence",
            "joint-not-conditional",
            "swapped-axes",
            "transposed-update",
        ]
    ),
    st.integers(0, 10**6),
    st.sampled_from([*FILES, "frame", "csv"]),
)
def test_every_slip_in_a_z_is_named_in_every_layout(slip, seed, saved):
    theirs = Theirs(seed, slip, (3, 3, 3))
    if slip in ("swapped-axes", "transposed-update"):
        theirs.G = theirs.G.swapaxes(*((0, 1) if slip == "swapped-axes" else (2, 3)))
    system, order = in_their_own_order(theirs)
    fields = theirs.labelled_Z()
    if saved == "frame":
        work = {"Z": as_frame(fields)}
    else:
        work = read_fields(as_frame(fields).to_csv().encode()) if saved == "csv" else saved(fields)
    report = psrviz.check(system, work, **order)
    assert (report.ok, report.causes) == ((False, [slip]) if slip else (True, []))


@pytest.mark.parametrize("keys", LAYOUTS, ids=" ".join)
def test_a_fault_in_any_one_array_prevents_a_pass(keys):
    theirs = Theirs(1)
    everything = everything_of(theirs)
    for key in set(keys) & set(ARRAYS):
        spoiled = everything[key].copy()
        spoiled.flat[-1] += 1e-3
        assert not theirs.check(**{k: everything[k] for k in keys} | {key: spoiled}), key


TIGER = psrviz.discover("tiger").psr
RIGHT = {"core_tests": TIGER.core_tests} | weights(TIGER)
M = RIGHT["update"]


@pytest.mark.parametrize(
    "extra",
    [
        {"M_ao": M},
        {"M": {"listen": {"hear-left": M[0, 0].tolist()}}},
        {"p0": [0.5]},
        {"p0": {"listen hear-left": 0.5}},
        {"m": [["1/2", "1/2"]]},
        {"m": [[1], [2, 3]]},
        {"Q": ["listen hear-left"]},
        {"Q": [[["listen", "hear-left"]]]},
        {"tests": ["Lhl"]},
        {"table": pd.DataFrame([[0.5]])},
        {"iterations": [{"rank": 7}]},
        {"iterations": [{"core_tests": "Lhl; Lhr", "core_histories": "-; Lhl", "Z": [[1]]}]},
    ],
    ids=str,
)
def test_an_array_that_was_not_read_prevents_a_pass_and_is_named(extra):
    report = psrviz.check("tiger", RIGHT | extra)
    assert not report.ok
    assert f"Not checked: '{next(iter(extra))}" in repr(report)


def test_remarks_beside_the_work_do_not_prevent_a_pass():
    remarks = {"author": "me", "seed": 3, "run": {"seed": 1, "rate": 0.1}, "tags": ["first", "try"]}
    assert psrviz.check("tiger", RIGHT | remarks)


def test_an_argument_takes_the_place_of_the_same_array_in_a_saved_psr():
    assert not psrviz.check("tiger", json.loads(TIGER.to_json()), update=2 * M)


def test_right_sequences_do_not_excuse_a_state_that_is_not_the_core_tests():
    transposed = {"initial": RIGHT["initial"], "update": M.swapaxes(2, 3)}
    assert psrviz.check("tiger", transposed)
    report = psrviz.check("tiger", transposed, core_tests=TIGER.core_tests)
    assert (report.ok, report.causes, report.witness) == (False, ["transposed-update"], None)
    assert report.psr.state_fault[2:] == pytest.approx((0.745, 1))
    reordered = psrviz.check("tiger", RIGHT, core_tests=TIGER.core_tests[::-1])
    assert (reordered.ok, reordered.causes) == (False, [])


def test_a_pass_names_only_the_arrays_that_were_given():
    report = psrviz.check("tiger", core_tests=TIGER.core_tests, initial=RIGHT["initial"])
    assert (report.ok, report.psr.solved) == (True, ("predict", "update"))
    assert "Your PSR is right" not in report.message


def test_arrays_that_a_dependent_core_cannot_complete_do_not_pass():
    report = psrviz.check("tiger", core_tests="Lhl; Lhl", update=M)
    assert (report.ok, report.causes[0]) == (False, "dependent-tests")


@pytest.mark.parametrize(
    ("options", "ok", "figure"),
    [
        ({}, True, "1,500"),
        ({"counts": 2_500_000}, False, "2,500,000"),
        ({"tolerance": 0.03}, True, "0.03"),
    ],
)
def test_the_verdict_gives_the_count_or_the_tolerance_that_it_used(options, ok, figure):
    work = {"Z": [[0.51]], "histories": [""], "tests": ["Lhl"], "counts": 1500}
    report = psrviz.check("tiger", work, **options)
    assert report.ok == ok
    assert figure in report.sentences[-1]
