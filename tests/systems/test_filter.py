"""The online filter, against the batch predictions and against sums worked out by hand."""

import warnings

import numpy as np
import pytest

import psrviz
from psrviz import InputError, RoundingWarning

LEFT, RIGHT = ["listen", "hear-left"], ["listen", "hear-right"]


def kinds_of(name):
    system = psrviz.load(name)
    learned = psrviz.learn(system, 200, estimator="inverse", known_core=True).psr
    return system, psrviz.discover(system, repair=True).psr, learned


@pytest.mark.parametrize("name", ["tiger", "float-reset", "paint"])
def test_a_filter_predicts_what_its_system_does(name):
    models = kinds_of(name)
    walk = models[0].alphabet.pairs(models[0].walk(60, np.random.default_rng(0)))
    for model in models:
        online = model.filter()
        for _ in range(2):
            predicted = []
            for action, observation in walk:
                predicted.append(online.probabilities(action))
                online.update(action, observation)
            np.testing.assert_allclose(predicted, model.predictions(walk), atol=1e-9)
            online.reset()


def test_an_unknown_or_missing_observation_moves_the_state_and_teaches_nothing():
    T = np.array([[[0.9, 0.1], [0.3, 0.7]], [[0, 1], [1, 0]]])
    system = psrviz.from_arrays(T, [[0.8, 0.2], [0.1, 0.9]], [1, 0])
    for model in system, psrviz.discover(system).psr:
        for action, observation, belief in (0, "roar", T[0, 0]), (1, None, T[1, 0]):
            online = model.filter()
            online.update(action, observation)
            assert online.probabilities(1) == pytest.approx(belief @ system.one_step[1].T)
    online = system.filter()
    online.update(None, None)
    assert online.state == pytest.approx(T[:, 0].mean(axis=0))
    with pytest.raises(InputError):
        online.update("jump", 0)


def test_after_an_impossible_observation_the_filter_believes_what_it_saw():
    ring = psrviz.from_arrays(np.roll(np.eye(4), 1, axis=1), start=[1, 0, 0, 0])
    for model in ring, psrviz.discover(ring, repair=True).psr:
        online = model.filter()
        online.update(0, 3)
        assert online.probabilities(0) == pytest.approx([1, 0, 0, 0])


def test_a_belief_comes_back_from_below_the_smallest_double():
    online = psrviz.load("tiger").filter()
    for step in [LEFT] * 600 + [RIGHT] * 601:
        online.update(*step)
    assert online.state == pytest.approx([0.15, 0.85])


def test_an_exact_psr_warns_before_rounding_makes_it_wrong():
    tiger = psrviz.load("tiger")
    online, belief = psrviz.discover(tiger).psr.filter(), tiger.filter()

    def follow():
        for step in [LEFT] * 25 + [RIGHT] * 25:
            online.update(*step)
            belief.update(*step)
            assert online.probabilities(0) == pytest.approx(belief.probabilities(0), abs=1e-5)

    with warnings.catch_warnings(action="error"), pytest.raises(RoundingWarning):
        follow()


def test_the_likelihood_of_a_gap_is_the_sum_over_what_it_could_have_been():
    paint = psrviz.load("paint")
    (first, second), (inspect, paint_it) = paint.observations, ("inspect", "paint")
    ends = [inspect, second], [inspect, first]

    def chance(middle):
        return np.exp(paint.log_likelihood([[ends[0], middle, ends[1]]]))

    for action in inspect, paint_it:
        assert chance([action, None]) == pytest.approx(
            sum(chance([action, o]) for o in (first, second))
        )
    assert chance([None, None]) == pytest.approx(chance([inspect, None]))
