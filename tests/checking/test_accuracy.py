"""Rounding and sampling noise are not called bugs, and do not hide one."""

import numpy as np
import pytest

import psrviz
from tests.checking.theirs import SEEDS, Theirs, weights
from tests.support import needs_models, public


@needs_models
@pytest.mark.parametrize(
    "name", ["../hard/complete-negative.pomdp", "aloha.10.POMDP", "hallway.POMDP"]
)
@pytest.mark.slow
def test_rounding_is_not_called_a_bug(name):
    assert psrviz.check(public(name), psrviz.discover(public(name)).psr)


@needs_models
@pytest.mark.parametrize("seed", range(5))
def test_a_weight_near_0_may_have_the_rounding_error_of_the_largest(seed):
    system = public("../hard/complete-negative.pomdp")
    work = weights(psrviz.discover(system).psr)
    work["update"] = work["update"] + np.random.default_rng(seed).normal(0, 2e-16, (3, 4, 9, 9))
    assert psrviz.check(system, **work)


def test_huge_weights_do_not_excuse_a_wrong_prediction():
    work = weights(psrviz.discover("tiger").psr)
    work["predict"] = work["predict"] + [1e15, -1e15]
    assert not psrviz.check("tiger", **work)


@pytest.mark.parametrize("seed", SEEDS)
def test_noise_is_not_called_a_bug_and_does_not_hide_one(seed):
    for slip, causes in (None, []), ("joint-not-conditional", ["joint-not-conditional"]):
        theirs = Theirs(seed, slip)
        work = theirs.labelled_Z()
        counts = theirs.rng.integers(0, 3000, work["Z"].shape)
        work["Z"] = theirs.rng.binomial(counts, work["Z"]) / np.maximum(counts, 1)
        assert not theirs.check(**work)
        report = theirs.check(**work, counts=counts)
        assert (report.ok, report.causes) == (not slip, causes)


@pytest.mark.slow
def test_a_learned_psr_is_judged_by_a_tolerance_or_its_counts():
    work = weights(psrviz.learn("paint", 10**6, estimator="inverse").psr)
    assert "give a tolerance" in psrviz.check("paint", **work).message
    assert psrviz.check("paint", **work, tolerance=0.01)
    assert psrviz.check("paint", **work, counts=10**6)
    work["update"] = work["update"].swapaxes(2, 3)
    assert psrviz.check("paint", **work, counts=10**6).causes == ["transposed-update"]


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize(
    "shorten", [lambda x: x.round(6), np.vectorize(lambda x: float(f"{x:.8g}"))]
)
def test_dropped_digits_are_not_called_a_bug_and_do_not_hide_one(shorten, seed):
    theirs = Theirs(seed)
    work = theirs.labelled_Z()
    Z = shorten(work["Z"])
    assert theirs.check(**work | {"Z": Z})
    Z[1, 1] = round(Z[1, 1] + 3e-6, 6)
    assert not theirs.check(**work | {"Z": Z})

    A = np.linalg.qr(theirs.rng.standard_normal((len(theirs.start),) * 2))[0]
    exact = theirs.start @ A, theirs.G.sum(axis=3) @ A, A.T @ theirs.G @ A
    work = dict(zip(("initial", "predict", "update"), map(shorten, exact), strict=True))
    assert theirs.check(**work)
    assert theirs.check(**work | {"update": work["update"].swapaxes(2, 3)}).causes == [
        "transposed-update"
    ]
    work["update"][0, 0] = shorten(work["update"][0, 0] * 1.01)
    assert not theirs.check(**work)


def test_short_numbers_are_taken_as_exact():
    assert not psrviz.check("tiger", Z=[[0.7451]], histories=["L hl"], tests=["L hl"])


@pytest.mark.parametrize("seed", SEEDS)
def test_the_noise_allowed_depends_on_the_core(seed):
    """These histories lead to nearly the same belief, so inverting their block amplifies noise."""
    theirs, trials = Theirs(seed, sizes=(1, 2, 2)), 10**10
    T, O = np.eye(2)[None], np.array([[[0.85, 0.15], [0.15, 0.85]]])
    theirs.system, theirs.start = psrviz.from_arrays(T, O), np.array([0.5, 0.5])
    theirs.G, exact = np.einsum("ast,ato->aost", T, O), theirs.Z
    theirs.tests, theirs.histories = [((0, 0),), ((0, 1),)], [((0, 0),) * 4, ((0, 0),) * 5]
    theirs.Z = lambda *labels: theirs.rng.binomial(trials, exact(*labels)) / trials
    work = theirs.psr()
    assert theirs.check(**work, **theirs.core(), counts=trials)
    assert "Give yours" in theirs.check(**work, counts=trials).message


def test_a_near_miss_is_not_put_down_to_a_slip():
    work = weights(psrviz.discover("tiger").psr)
    work["predict"][0] *= 1.03
    report = psrviz.check("tiger", **work, tolerance=0.012)
    assert (report.ok, report.causes) == (False, [])


def test_sampled_histories_need_not_tell_the_tests_apart_if_the_psr_is_right():
    work = weights(psrviz.discover("tiger").psr) | {"core_histories": ["", "open-left hear-left"]}
    assert not psrviz.check("tiger", **work, core_tests=["L hl", "L hr"])
    assert psrviz.check("tiger", **work, core_tests=["L hl", "L hr"], tolerance=0.01)
    report = psrviz.check("tiger", **work, core_tests=["L hl", "L hl"], tolerance=0.01)
    assert "dependent-tests" in report.causes
