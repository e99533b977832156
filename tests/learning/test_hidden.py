from dataclasses import replace
from itertools import product

import numpy as np
import pytest

from psrviz.data.episodes import MISSING
from psrviz.data.sampling import SampleOptions, sample
from psrviz.learning.estimators.conversion import as_psr
from psrviz.learning.hidden.model import HiddenModel
from psrviz.learning.hidden.ties import with_ties
from psrviz.learning.hidden.training import Trainer
from psrviz.learning.logs.following import followed
from psrviz.learning.run import learn
from psrviz.systems.catalogue import built_in
from psrviz.systems.system import System
from tests.fits import with_gaps

pytestmark = pytest.mark.slow  # the first use compiles the passes


def random_model(tables):
    rng = np.random.default_rng(0)
    return HiddenModel(rng.random(3), rng.random((3, 3, 3)), rng.random((tables, 3, 2)))


@pytest.mark.parametrize("gaps", [0, 0.3])
@pytest.mark.parametrize("tables", [1, 3])
def test_a_pass_gives_the_likelihood_and_its_slopes(tables, gaps):
    log = with_gaps(sample(built_in("tiger"), SampleOptions(7, 30)), gaps, actions=gaps / 3)
    model = random_model(tables)
    trainer, here = Trainer(log), model.probabilities()
    likelihood, counts = trainer.expected(here)
    assert likelihood == pytest.approx(model.system(log.alphabet).log_likelihood(log))
    for i, table in enumerate(here):
        for cell in np.ndindex(table.shape):
            moved = [each.copy() for each in here]
            moved[i][cell] *= 1 + 1e-7
            rise = trainer.expected(moved)[0] - likelihood
            assert rise / 1e-7 == pytest.approx(counts[i][cell], abs=1e-4)


def test_a_gap_is_the_sum_over_what_it_could_have_been():
    log, model = sample(built_in("tiger"), SampleOptions(6)), random_model(3)
    system, seen, steps = model.system(log.alphabet), log.observation_indices.copy(), log[0]
    seen[[1, 2]] = MISSING
    total = sum(
        system.predict([steps[0], [steps[1][0], one], [steps[2][0], two], *steps[3:]])
        for one, two in product(log.observations, repeat=2)
    )
    log = replace(log, observation_indices=seen)
    assert Trainer(log).expected(model.probabilities())[0] == pytest.approx(np.log(total))
    assert followed(as_psr(system), log).probabilities.prod() == pytest.approx(total)


def test_the_compiled_filter_is_the_learned_psrs_own():
    psr = learn("shuttle", 50, estimator="inverse").psr
    log = sample(built_in("shuttle"), SampleOptions(200, 3))
    assert np.log(followed(psr, log).probabilities).sum() == pytest.approx(psr.log_likelihood(log))


@pytest.mark.parametrize(
    ("domain", "size"), [("paint", 2), ("shuttle", 7), ("probability-clock", 3)]
)
def test_any_linear_model_becomes_a_psr_that_predicts_the_same(domain, size):
    system = built_in(domain)
    dense = np.array(
        [system.operators[step] @ np.eye(system.size) for step in system.alphabet.steps]
    )
    operators = dense.reshape(*system.alphabet.shape, system.size, system.size)
    psr = as_psr(System(system.alphabet, system.start, operators, system.closing))
    walk = system.alphabet.pairs(system.walk(300, np.random.default_rng(0)))
    assert psr.size == len(psr.histories) == size
    assert psr.initial == pytest.approx(system.matrix([()], psr.tests)[0])
    assert psr.predictions(walk) == pytest.approx(system.predictions(walk), abs=1e-5)


def test_rows_that_are_equal_in_truth_are_tied_and_the_others_are_not():
    log = sample(built_in("tiger"), SampleOptions(50_000))
    listening = np.array([[0.8, 0.2], [0.2, 0.8]])
    tables = np.stack([listening, np.ones((2, 2)), np.ones((2, 2))]) * 100
    fitted = Trainer(log).maximised(HiddenModel(np.ones(2), tables, tables), 200)
    _, transitions, emissions = with_ties(log, fitted, 100)[0].probabilities()
    assert np.ptp(transitions[1:, :, 0]) < 0.02
    assert emissions[0].diagonal() == pytest.approx(0.85, abs=0.02)
