from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings

import psrviz
from psrviz.discovery.dimension import dimensions
from psrviz.discovery.verdict import conditioning_warning
from psrviz.systems.tracking import track
from tests.support import brute_dimension, distributions, duplicated, models, needs_models, public


@pytest.mark.slow
@settings(max_examples=150)
@given(models(degenerate=True) | models())
def test_the_dimension_is_exact_and_repair_ends_at_it(model):
    run = psrviz.discover(psrviz.from_arrays(*model), repair=True)
    assert run.dimensions.exact
    assert run.dimension == run.ranks[-1] == brute_dimension(*model)
    assert run.complete
    assert run.witness is None


@pytest.mark.slow
@given(models(degenerate=True))
@pytest.mark.sweep
def test_rounding_a_model_does_not_change_its_numerical_dimension(model):
    rounded = psrviz.from_arrays(*(array.astype(float) for array in model))
    assert dimensions(rounded).dimension == brute_dimension(*model)


def test_computed_floats_get_a_numerical_dimension():
    rng = np.random.default_rng(3)
    model = [distributions(rng, shape) for shape in ((1, 3, 3), (1, 3, 2), (3,))]
    split = duplicated(rng, *duplicated(rng, *model))
    run = psrviz.discover(psrviz.from_arrays(*(array.astype(float) for array in split)))
    assert (run.dimension, run.dimensions.exact) == (brute_dimension(*model), False)


def test_the_papers_counterexample():
    run = psrviz.discover(psrviz.load("cycle-5"))
    assert (run.ranks, run.dimension, run.verdict.ending) == ([1, 1], 5, "early")
    assert [o for _, o in run.witness.sequence] == [0, 0, 0, 0, 1]
    assert run.witness.probabilities == (1, 0)
    assert track(run.system, run.psr, run.witness.sequence).failed_at == 5


EARLY = [
    ("cycle-7", "front", 1, 7),
    ("lock-5", "front", 1, 6),
    ("float-reset", "back", 3, 5),
    ("shuttle", "back", 6, 7),
]


@pytest.mark.parametrize(("name", "side", "short", "full"), EARLY)
def test_a_witness_is_wrong_and_nothing_shorter_is(name, side, short, full):
    run = psrviz.discover(psrviz.load(name), extend=side)
    assert (run.ranks[-1], run.dimension, run.verdict.ending) == (short, full, "early")
    witness, steps = run.witness.sequence, run.system.alphabet.steps
    shorter = [t for length in range(1, len(witness)) for t in product(steps, repeat=length)]
    truth, predicted = (
        model.matrix([()], [*shorter, witness])[0] for model in (run.system, run.psr)
    )
    np.testing.assert_allclose(predicted[:-1], truth[:-1], atol=1e-9)
    assert run.witness.probabilities == pytest.approx((truth[-1], predicted[-1]))
    assert truth[-1] > 0
    assert abs(truth[-1] - predicted[-1]) > 1e-6


@pytest.mark.parametrize(
    ("name", "side", "short", "full"),
    [*EARLY, ("cycle-120", "front", 1, 120), ("lock-40", "front", 1, 41)],
)
def test_repair_reaches_the_dimension(name, side, short, full):
    run = psrviz.discover(psrviz.load(name), extend=side, repair=True)
    assert (run.ranks[-1], run.complete) == (full, True)
    assert [at.rank for at in run.iterations if not at.repairing][-1] == short


@pytest.mark.parametrize(
    ("tolerance", "ending", "has_psr"),
    [(0.01, "cutoff", True), (2, "cutoff", False), (1e-20, "noise", False), (0, "noise", False)],
)
@pytest.mark.parametrize("repair", [False, True])
def test_a_cutoff_fails_both_ways(tolerance, ending, has_psr, repair):
    run = psrviz.discover(psrviz.load("network"), tolerance=tolerance, repair=repair)
    assert (run.verdict.ending, run.psr is not None, run.complete) == (ending, has_psr, False)


@pytest.mark.slow
@needs_models
def test_public_files_that_stop_short():
    assert psrviz.discover(public("mapf_p3b.pomdp"), repair=True).ranks[-1] == 5
    saci = psrviz.discover(public("saci-s100-a10-z31.POMDP"), repair=True)
    assert (saci.verdict.ending, saci.dimension) == ("precision", 100)
    assert "not to be trusted" in conditioning_warning(saci.iterations[-1].condition)
