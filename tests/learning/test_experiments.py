from dataclasses import replace
from math import isnan

import numpy as np
import pytest

from psrviz.data.sampling import SampleOptions, sample
from psrviz.discovery.run import discover
from psrviz.errors import InputError
from psrviz.learning.estimators.myopic import FIRST_RATE, HALVINGS, myopic
from psrviz.learning.evaluation import experiments
from psrviz.learning.evaluation.experiments import cells, curve, table_1
from psrviz.learning.evaluation.published import PUBLISHED
from psrviz.learning.run import LearningOptions, learn_with
from psrviz.systems.catalogue import built_in

QUICK = LearningOptions(estimator="inverse", seed=7)


@pytest.mark.slow
def test_a_curve_doubles_n_and_has_a_run_for_each_seed():
    system = built_in("float-reset")
    points = list(curve(system, QUICK, seeds=2, doublings=3))
    assert [point.samples for point in points] == [50, 100, 200, 400]
    alone = learn_with(system, replace(QUICK, samples=200, seed=8))
    assert (points[2].fractions[1], points[2].errors[1]) == (alone.psr.size / 5, alone.error)


def test_a_run_with_no_psr_is_a_gap_in_the_curve():
    options = replace(QUICK, cutoff="chebyshev", certainty=0.9999)
    (point,) = curve(built_in("tiger"), options, seeds=1, doublings=0)
    assert point.fractions == (0,)
    assert isnan(point.errors[0])


@pytest.mark.parametrize("size", [{"seeds": 0}, {"doublings": -1}, {"doublings": 25}])
def test_a_curve_of_no_size_or_past_the_largest_n_is_refused(size):
    with pytest.raises(InputError):
        next(curve(built_in("tiger"), QUICK, **size))


@pytest.mark.slow
def test_a_row_of_table_1_is_computed_beside_the_published_one(monkeypatch):
    monkeypatch.setattr(experiments, "MYOPIC_STEPS", 2000)
    monkeypatch.setattr(experiments, "DL_WALK", 500)
    row = next(table_1(seed=2))
    paper = LearningOptions(seed=2, cutoff="chebyshev", estimator="inverse")
    alone = learn_with(built_in("tiger"), paper, 500)
    assert (row.domain, row.computed.error, row.resets) == ("tiger", alone.error, alone.resets)
    texts = cells(row)
    assert texts["Core tests"] == texts["DL tests"] == ("2", "2")
    assert texts["AD complete"] == ("yes", "yes")
    assert (texts["Reset learning"][0], texts["Refined error"][0]) == ("3.5e-7", "")
    assert float(texts["Refined error"][1]) == pytest.approx(row.refined.error, rel=0.05)


@pytest.mark.slow
def test_the_myopic_learner_follows_its_rule():
    system = built_in("float-reset")
    tests, log = discover(system).psr.tests, sample(system, SampleOptions(300))
    walk = log.sequence(0)
    m = {(step, q): np.full(5, 0.1) for step in system.alphabet.steps for q in ((), *tests)}
    p = np.full(5, 0.5)
    for time, step in enumerate(walk):
        rate = FIRST_RATE / 2 ** (time * (HALVINGS + 1) // len(walk))
        for (first, q), weights in m.items():
            x, ahead = (first, *q), walk[time : time + 1 + len(q)]
            if [a for a, _ in x] == [a for a, _ in ahead]:
                weights += rate * ((x == ahead) - p @ weights) * p
        p = np.clip([p @ m[step, q] / max(p @ m[step, ()], 1e-6) for q in tests], 1e-4, 1)
    psr = myopic(tests, log)
    for step in system.alphabet.steps:
        assert psr.one_step[step] == pytest.approx(m[step, ()])
        assert psr.operators[step] == pytest.approx(np.transpose([m[step, q] for q in tests]))


@pytest.mark.parametrize(
    ("domain", "seeds"),
    [
        ("tiger", 3),
        *(
            pytest.param(name, 7, marks=pytest.mark.sweep)
            for name in ("tiger", "paint", "float-reset")
        ),
    ],
)
def test_the_myopic_learner_is_typically_within_ten_times_of_the_published_one(domain, seeds):
    """It is the median that is judged, since one run in eight on paint is 13 times as far off."""
    errors = [experiments.myopic_error(built_in(domain), seed) for seed in range(seeds)]
    assert np.median(errors) < 10 * PUBLISHED[domain].myopic_error
