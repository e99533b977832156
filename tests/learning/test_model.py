import numpy as np
import pytest

from psrviz.discovery.run import discover
from psrviz.learning.evaluation.error import error_walk, prediction_error
from psrviz.learning.run import LearningOptions, learn_with
from psrviz.systems.catalogue import built_in
from psrviz.systems.psr import LearnedPsr
from psrviz.systems.sequences import Alphabet
from psrviz.systems.tracking import track


def one_test(divisor, numerator):
    """A PSR at state 0.5, whose one step has this divisor and numerator."""
    m, M = np.full((1, 1, 1), 2.0 * divisor), np.full((1, 1, 1, 1), 2.0 * numerator)
    return LearnedPsr(Alphabet(("a",), ("o",)), (((0, 0),),), ((),), np.array([0.5]), m, M)


@pytest.mark.parametrize(
    ("divisor", "numerator", "state", "clipped"),
    [
        (0.5, 0.1, 0.2, False),
        (0.5, 0.5 + 1e-14, 1, False),
        (0.5, 0.6, 1, True),
        (-0.1, 1e-7, 0.1, True),
        (0.5, -0.1, 0.5, True),
    ],
)
def test_an_update_is_clipped_into_range(divisor, numerator, state, clipped):
    psr = one_test(divisor, numerator)
    assert psr.advance(psr.start, (0, 0)) == pytest.approx([state])
    assert psr.advance(psr.start[None], (0, 0))[0] == pytest.approx([state])
    assert psr.clips(psr.start, (0, 0)) == clipped


@pytest.mark.parametrize(("raw", "clipped"), [(-0.1, 0), (1.2, 1)])
def test_predictions_are_clipped(raw, clipped):
    psr = one_test(raw, 0.1)
    assert psr.next_step(psr.start).item() == psr.predict("a o") == clipped


def test_exact_parameters_have_no_error_and_are_never_clipped():
    system = built_in("cheese")
    exact = discover(system).psr
    M = np.array(exact.parameters()["update"])
    psr = LearnedPsr(system.alphabet, exact.tests, exact.histories, exact.start, exact.one_step, M)
    assert prediction_error(system, psr, 500, 0) < 1e-20
    assert not track(system, psr, error_walk(system, 500, 0)).clipped.any()


def test_a_rough_model_is_tracked_to_the_end():
    system = built_in("shuttle")
    psr = learn_with(system, LearningOptions(50, estimator="inverse"), 1).psr
    followed = track(system, psr, error_walk(system, 500, 0))
    assert followed.failed_at is None
    assert followed.clipped.any()


def test_the_error_is_that_of_a_literal_loop():
    system, length = built_in("network"), 2500
    run = learn_with(system, LearningOptions(200, seed=3, estimator="inverse"), length)
    initial, m, M = (np.array(part) for part in run.psr.parameters().values())
    belief, p, total = system.start, initial, 0
    for a, o in error_walk(system, length, 3):
        for other in range(len(system.observations)):
            true = (belief @ system.operators[a, other]).sum()
            total += (true - np.clip(p @ m[a, other], 0, 1)) ** 2
        belief = belief @ system.operators[a, o]
        belief /= belief.sum()
        p = np.clip(p @ M[a, o] / max(p @ m[a, o], 1e-6), 0, 1)
        p = p if p.any() else initial
    assert run.error == pytest.approx(total / length)
