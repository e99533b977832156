import pickle
from math import nan

import numpy as np
import pytest

from psrviz.data.reset import simulator
from psrviz.errors import InputError
from psrviz.learning.core import selection
from psrviz.learning.evaluation.published import PUBLISHED
from psrviz.learning.run import LearningOptions, learn, learn_with, learning_snapshots
from psrviz.systems.catalogue import built_in, load
from psrviz.systems.psr import load_psr
from psrviz.systems.sequences import Alphabet
from psrviz.systems.system import System
from tests.support import MODELS, needs_models


def run(system, samples=1000, walk=300, **options):
    system = built_in(system) if isinstance(system, str) else system
    return learn_with(system, LearningOptions(samples, **{"estimator": "inverse"} | options), walk)


def die(faces):
    alphabet = Alphabet(("roll",), tuple(map(str, range(faces))))
    return System(alphabet, np.ones(1), np.full((1, faces, 1, 1), 1 / faces))


@pytest.mark.slow
@pytest.mark.parametrize("cutoff", ["chebyshev", "noise"])
@pytest.mark.parametrize("domain", PUBLISHED)
def test_dl_1000_finds_the_published_core_tests(domain, cutoff):
    found = run(domain, cutoff=cutoff)
    assert PUBLISHED[domain].tests_found <= found.psr.size <= PUBLISHED[domain].core_tests
    assert all(z.trials.min() >= 1000 for z in found.submatrices)


@pytest.mark.parametrize(("domain", "samples"), [("float-reset", 10**7), ("network", 10**8)])
def test_more_samples_find_the_tests_that_the_paper_missed(domain, samples):
    assert run(domain, samples).psr.size == PUBLISHED[domain].core_tests


@pytest.mark.slow
@pytest.mark.parametrize("domain", PUBLISHED)
def test_a_known_core_beats_published_reset_learning(domain):
    found = run(domain, 10**8, known_core=True, walk=2000)
    assert found.iterations == ()
    assert found.error < PUBLISHED[domain].reset_error


@pytest.mark.parametrize("estimator", ["inverse", "weighted", "refined"])
@pytest.mark.parametrize("domain", ["cycle-5", "lock-6", "rotate-register-3"])
def test_deterministic_systems(domain, estimator):
    assert np.isfinite(run(domain, estimator=estimator).error)
    assert run(domain, estimator=estimator, known_core=True).error < 1e-9


@pytest.mark.parametrize("faces", [1, 3, 48])
def test_a_system_with_no_memory_has_one_core_test(faces):
    found = run(die(faces), estimator="refined")
    assert found.ranks == [1, 1]
    assert found.error < 1e-3


def test_there_is_a_snapshot_for_each_iteration_and_then_the_result():
    *going, last = learning_snapshots(built_in("float-reset"), LearningOptions())
    assert [len(each.submatrices) for each in going] == list(range(1, len(last.iterations) + 1))
    assert last.finished
    assert not any(each.finished for each in going)
    assert 0 < going[0].resets < going[-1].resets <= last.resets < last.steps


@pytest.mark.slow
def test_a_seed_fixes_the_run_and_it_survives_a_pickle_and_a_file(tmp_path):
    first, again, other = (learn(built_in("tiger"), seed=seed) for seed in (5, 5, 6))
    assert pickle.loads(pickle.dumps(first)).psr.to_json() == again.psr.to_json()
    assert first.error == again.error != other.error
    first.psr.save(tmp_path / "psr.json")
    loaded, history = load_psr(tmp_path / "psr.json"), "listen hear-left " * 3
    assert loaded.core_tests == first.psr.core_tests
    for test in "listen hear-left", "open-left hear-right listen hear-right":
        assert loaded.predict(test, history) == first.psr.predict(test, history)
        truth = built_in("tiger").predict(test, history)
        assert loaded.predict(test, history) == pytest.approx(truth, abs=0.05)


def test_rank_0_ends_with_a_message():
    found = run("tiger", 50, cutoff="chebyshev", certainty=0.9999)
    assert (found.ranks, found.psr, found.error) == ([0], None, None)
    assert "no core tests" in found.stopped


def test_a_singular_block_ends_with_a_message():
    """Its two states differ only in a storm that 50 trials will not see."""
    arcs = np.array([[[[0, 1], [0, 1 - 1e-6]], [[0, 0], [0, 1e-6]]]])
    system = System(Alphabet(("wait",), ("calm", "storm")), np.array([1.0, 0]), arcs)
    found = run(system, 50, known_core=True)
    assert found.psr is None
    assert "singular" in found.stopped


@pytest.mark.parametrize(
    ("module", "budget", "value", "message"),
    [
        (selection, "MAX_RANK", 4, "rank has grown to 5"),
        (simulator, "MAX_ENTRIES", 200, "too large to sample"),
        (simulator, "MAX_SEQUENCES", 50, "too large to sample"),
        (simulator, "MAX_RESETS", 10**5, "too rare"),
    ],
)
def test_a_budget_gives_the_best_psr_so_far(module, budget, value, message, monkeypatch):
    monkeypatch.setattr(module, budget, value)
    found = run("shuttle")
    assert (found.ranks, found.finished) == ([3], True)
    assert "best so far, from iteration 1" in found.stopped
    assert found.psr.tests == found.iterations[0].core_tests
    assert message in found.stopped


def test_a_model_too_large_is_refused_before_any_sampling():
    found = run(die(6000))
    assert (found.iterations, found.resets) == ((), 0)
    assert "too large to sample" in found.stopped


def test_a_known_core_has_the_same_budget_of_rank(monkeypatch):
    monkeypatch.setattr(selection, "MAX_RANK", 4)
    assert "past the budget" in run("shuttle", known_core=True).stopped


@pytest.mark.slow
def test_long_episodes_and_many_core_tests():
    found = run("cycle-70", 50, known_core=True)
    assert (found.psr.size, found.stopped) == (70, None)
    assert found.error < 1e-9


@needs_models
@pytest.mark.slow
@pytest.mark.parametrize("path", ["files/hallway.POMDP", "hard/lake.pomdp"])
def test_larger_models_end_with_a_psr(path):
    assert run(load(MODELS / path), 10**5).psr.size > 7


@pytest.mark.parametrize("system", [None, 3, "tigger"])
def test_what_is_no_system_is_refused(system):
    with pytest.raises(InputError):
        learn(system)


@pytest.mark.parametrize(
    "bad",
    [
        *({"samples": n} for n in (49, 10**9 + 1, 10**30, 100.5, nan, "many")),
        *({"certainty": c} for c in (0, 1, nan)),
        {"seed": -1},
        {"cutoff": "chebychev"},
        {"estimator": "best"},
        {"cutoff": 0.1},
        {"seed": None},
        {"known_core": "perhaps"},
    ],
)
def test_bad_options_are_refused(bad):
    with pytest.raises(InputError):
        LearningOptions(**bad)


def test_n_may_be_written_as_a_float():
    assert repr(LearningOptions(1e8).samples) == "100000000"
