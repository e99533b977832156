"""Right work passes, each usual slip is named, and any other fault gets a witness."""

from itertools import product

import numpy as np
import pytest

import psrviz
from psrviz.systems.catalogue import EXAMPLES
from psrviz.systems.pomdp import DENSE_STATES
from tests.checking.theirs import SEEDS, Theirs, weights


def in_another_basis(rng, initial, predict, update):
    A = rng.standard_normal((len(initial),) * 2) * 10.0 ** rng.integers(-3, 4)
    B = np.linalg.inv(A)
    return {"initial": initial @ A, "predict": predict @ B.T, "update": B @ update @ A}


def chance(sequence, initial, predict, update):
    for step in sequence[:-1]:
        initial = initial @ update[step]
    return initial @ predict[sequence[-1]]


@pytest.mark.parametrize("seed", SEEDS)
def test_right_work_raises_no_alarm(seed):
    theirs = Theirs(seed)
    report = theirs.check(**theirs.psr(), **theirs.core(), **theirs.labelled_Z())
    assert report
    assert (report.ok, report.witness, report.causes) == (True, None, [])
    other = in_another_basis(theirs.rng, **theirs.psr())
    assert theirs.check(**other)
    other["update"] = other["update"].swapaxes(2, 3)
    assert theirs.check(**other).causes == ["transposed-update"]
    assert theirs.check(
        initial=theirs.start, update=theirs.G, closing=np.ones((len(theirs.start), 1))
    )
    assert theirs.check(initial=theirs.start, update=theirs.G.astype(np.float32))


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize(
    "slip", ["transposed-update", "swapped-axes", "state-left", "wrong-start", "reversed-sequence"]
)
def test_a_slip_in_a_psr_is_named(slip, seed):
    theirs = Theirs(seed, slip)
    report = theirs.check(**theirs.psr(), **theirs.core())
    assert (bool(report), report.causes) == (False, [slip])
    if slip not in ("reversed-sequence", "transposed-update"):
        assert theirs.check(**in_another_basis(theirs.rng, **theirs.psr())).causes == [slip]


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize(
    "slip", ["state-left", "wrong-start", "reversed-sequence", "joint-not-conditional"]
)
def test_a_slip_in_a_z_is_named(slip, seed):
    theirs = Theirs(seed, slip)
    assert theirs.check(**theirs.labelled_Z()).causes == [slip]


def test_a_z_with_actions_and_observations_swapped():
    theirs = Theirs(0, sizes=(2, 3, 2))
    theirs.G = theirs.G.swapaxes(0, 1)
    assert theirs.check(**theirs.labelled_Z()).causes == ["swapped-axes"]


@pytest.mark.parametrize("seed", SEEDS)
def test_a_core_that_is_too_small_or_dependent(seed):
    theirs = Theirs(seed)
    tests, histories = theirs.tests, theirs.histories
    assert theirs.check(core_tests=[*tests, tests[0]]).causes == ["dependent-tests"]
    twice = [histories[0], *histories[:-1]]
    assert theirs.check(core_tests=tests, core_histories=twice).causes == ["dependent-tests"]
    theirs.tests, theirs.histories = tests[:-1], histories[:-1]
    for work in theirs.core(), theirs.psr(), theirs.core() | theirs.psr():
        report = theirs.check(**work)
        assert (report.causes, bool(report.witness)) == (["missing-test"], True)


@pytest.mark.parametrize("seed", SEEDS)
def test_any_other_fault_gets_a_shortest_witness_and_no_cause(seed):
    theirs = Theirs(seed)
    right, wrong = theirs.psr(), theirs.psr()
    array = wrong[["predict", "update"][seed % 2]]
    array[*theirs.rng.integers(array.shape)] += 0.01
    report = theirs.check(**wrong)
    assert (report.ok, report.causes) == (False, [])
    assert "None of the usual slips" in report.message
    differ = [
        sequence
        for length in (1, 2, 3)
        for sequence in product(theirs.steps, repeat=length)
        if abs(chance(sequence, **right) - chance(sequence, **wrong)) > 1e-9
    ]
    witness = theirs.system.alphabet.parse(report.witness)
    assert witness in differ
    assert len(witness) == len(differ[0])


def test_a_fault_that_no_random_walk_would_reach_is_found_even_among_noise():
    run, rng = psrviz.discover("lock-20", repair=True), np.random.default_rng(0)
    work = {key: x + 1e-11 * rng.standard_normal(x.shape) for key, x in weights(run.psr).items()}
    assert psrviz.check("lock-20", **work)
    work["update"][:, 1] *= 0.5  # only after the lock has opened
    assert len(psrviz.check("lock-20", **work).witness) == 21


@pytest.mark.parametrize("name", EXAMPLES)
def test_our_own_psrs_are_right(name):
    assert psrviz.check(name, psrviz.discover(name, repair=True).psr)


def test_the_message_gives_both_numbers_and_the_broken_rules():
    work = weights(psrviz.discover("tiger").psr) | {"initial": [1.5, 0.5]}
    report = psrviz.check("tiger", core_tests="Lhl; Lhr", **work)
    assert repr(report) == (
        "<Your PSR is wrong: P(listen hear-left) is 0.5, but yours gives 1.5, which is no "
        "probability. It is right if the initial vector is [0.5, 0.5].>"
    )
    assert "predictions for listen sum to 2, not 1" in report.message
    assert "its state leaves [0, 1], with 1.5" in report.message
    work["update"][1, 0, 0, 1] = np.nan
    assert "update[1, 0, 0, 1] is nan" in psrviz.check("tiger", **work).message


def test_one_wrong_cell_is_named():
    Z = psrviz.discover("tiger").iterations[0].to_frame()
    assert psrviz.check("tiger", Z)
    Z.iloc[2, 1] = 1.25
    report = psrviz.check("tiger", Z)
    assert "row 3, column 2: P(listen hear-right | listen hear-right) is 0.745" in report.message
    assert "leaves [0, 1]" in report.message
    assert "sum to 1.505" in report.message
    assert (report.causes, report.witness) == ([], [["listen", "hear-right"]] * 2)


def test_arrays_that_are_swapped_by_their_shape_get_a_witness():
    work = weights(psrviz.discover("tiger").psr)
    work |= {key: work[key].swapaxes(0, 1) for key in ("predict", "update")}
    report = psrviz.check("tiger", **work)
    assert (report.causes, len(report.witness)) == (["swapped-axes"], 1)


def test_vectors_are_fitted_through_long_sequences():
    work = weights(psrviz.discover("lock-40", repair=True).psr)
    assert psrviz.check("lock-40", initial=work["initial"], update=work["update"])
    work["initial"] = np.roll(work["initial"], 1) / 2 + 0.1
    assert psrviz.check("lock-40", **work).causes == ["wrong-start"]


def test_a_z_with_tests_as_rows_is_recognised():
    turned = psrviz.discover("paint").iterations[-1].to_frame().T
    assert "if its rows are the tests" in psrviz.check("paint", turned).message


@pytest.mark.parametrize("seed", SEEDS)
def test_two_more_slips_are_named_in_the_message_alone(seed):
    moves, block = Theirs(seed, "transposed-moves"), Theirs(seed, "transposed-block")
    for report, sentence in (
        (moves.check(**moves.labelled_Z()), "takes T[a] as [to, from]"),
        (moves.check(**moves.psr()), "takes T[a] as [to, from]"),
        (block.check(**block.psr(), **block.core()), "with the core block transposed"),
    ):
        assert (report.ok, report.causes) == (False, [])
        assert sentence in report.message
        assert "None of the usual" not in report.message


def test_transposed_moves_are_named_in_a_sparse_model():
    rng, size = np.random.default_rng(0), DENSE_STATES + 1
    T, O = rng.dirichlet([0.1] * size, (1, size)), rng.dirichlet([1, 1], (1, size))
    start = rng.dirichlet([1] * size)
    work = {"Z": [start @ T[0].T @ O[0]], "histories": [()], "tests": [[(0, 0)], [(0, 1)]]}
    assert "[to, from]" in psrviz.check(psrviz.from_arrays(T, O, start), work).message


@pytest.mark.parametrize(("error", "is_gross"), [(0.01, False), (40, True)])
def test_only_a_small_fault_is_put_down_to_noise_and_the_solving_is_pointed_at(error, is_gross):
    theirs = Theirs(0)
    work = theirs.psr()
    work["predict"][0, 0] += error
    assert "fault is in solving" not in theirs.check(**work).message
    message = theirs.check(**work, **theirs.core(), **theirs.labelled_Z()).message
    assert "Z and the core are right, so the fault is in solving" in message
    assert ("give a tolerance" in message) != is_gross


def test_a_step_put_after_each_test_is_said_plainly():
    theirs = Theirs(0)
    block = theirs.Z(theirs.histories, theirs.tests)
    later = [theirs.Z(theirs.histories, [(*q, x) for q in theirs.tests]) for x in theirs.steps]
    work = theirs.psr()
    work["update"] = np.linalg.solve(block, np.array(later)).reshape(work["update"].shape)
    assert "puts the step a o after each core test" in theirs.check(**work, **theirs.core()).message
