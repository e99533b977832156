from functools import cache
from itertools import product

import numpy as np
import pytest
from hypothesis import given

import psrviz
from psrviz.discovery import factors
from psrviz.discovery.analytical import first_difference
from psrviz.discovery.core import Core, dependence
from psrviz.discovery.dimension import dimensions
from psrviz.discovery.selection import Points, pick
from psrviz.systems.reader import read_pomdp
from psrviz.systems.tracking import track
from tests.support import EXPECTED, models, needs_models, public, sweeping

# The last ranks are Table 1's counts of core tests (James and Singh, 2004).
RUNS = {
    "tiger": ([2, 2], (7, 6), [3.240370, 0.49]),
    "paint": ([2, 2], (6, 8), [4.584429, 0.383088]),
    "float-reset": ([2, 3, 4, 5, 5], (3, 4), [2.283027, 0.536456]),
    "cheese": ([8, 10, 11, 11], (20, 28), [4.449245, 3.831651]),
    "network": ([4, 7, 7], (8, 8), [4.552461, 2.295978]),
    "bridge-repair": ([5, 5], (37, 60), [15.889690, 5.555134]),
    "shuttle": ([3, 5, 7, 7], (4, 15), [2.738456, 1.590383]),
    "4x3": ([9, 10, 10], (24, 24), [5.205823, 3.480901]),
}


@cache
def run_of(name, **options):
    return psrviz.discover(psrviz.load(name), **options)


def worst_gap(run, steps):
    walk = run.system.walk(steps, np.random.default_rng(1))
    truth, predicted = track(run.system, run.psr, walk).next_steps()
    return np.abs(truth - predicted).max()


READABLE = [name for name in EXPECTED if "refuse" not in EXPECTED[name]] or ["none"]
COSTLY = "TagAvoid.pomdp", "aloha.10.POMDP", "machine.POMDP"
"""Of the public files that take seconds, the default run keeps mit, which is the hardest."""


@pytest.mark.slow
@pytest.mark.parametrize("name", RUNS)
def test_table_1_systems(name):
    ranks, shape, values = RUNS[name]
    run = run_of(name)
    first = run.iterations[0]
    assert (run.ranks, (first.rows, first.columns), run.complete) == (ranks, shape, True)
    np.testing.assert_allclose(first.singular_values[:2], values, atol=1e-6)
    assert worst_gap(run, 10_000) < 1e-9


@pytest.mark.parametrize("side", ["front", "back"])
def test_each_z_is_the_last_core_and_its_extensions(side):
    run = run_of("shuttle", extend=side)
    steps = [(step,) for step in run.system.alphabet.steps]
    for last, at in zip(run.iterations, run.iterations[1:], strict=False):
        longer = {s + t if side == "front" else t + s for s, t in product(steps, last.core_tests)}
        assert sorted(at.tests) == sorted(longer | set(last.core_tests))
        rows = {h + s for s, h in product(steps, last.core_histories)} | set(last.core_histories)
        assert set(at.histories) == {h for h in rows if run.system.matrix([()], [h])[0, 0] > 0}
        direct = np.linalg.svd(run.system.matrix(at.histories, at.tests), compute_uv=False)
        np.testing.assert_allclose(at.singular_values, direct, atol=1e-13)


def test_factors_give_what_the_dense_z_gives(monkeypatch):
    dense = run_of("bridge-repair")
    monkeypatch.setattr(factors, "DENSE_ENTRIES", 0)
    factored = psrviz.discover(dense.system)
    for a, b in zip(dense.iterations, factored.iterations, strict=True):
        np.testing.assert_allclose(a.singular_values[:5], b.singular_values, rtol=1e-11)
        assert (a.core_tests, a.core_histories) == (b.core_tests, b.core_histories)


@pytest.mark.parametrize("slack", [1, 1.5])
def test_every_pick_from_a_shortlist_is_within_slack_of_the_best(slack):
    rng = np.random.default_rng(0)
    residuals = np.linalg.qr(rng.standard_normal((5000, 30)) * rng.random((5000, 1)))[0]
    for choice in pick(Points(residuals.copy(), np.arange(5000), np.eye(30)), slack):
        lengths = np.linalg.norm(residuals, axis=1)
        assert lengths[choice] * slack >= lengths.max() * (1 - 1e-6)
        residuals -= (
            np.outer(residuals @ residuals[choice], residuals[choice]) / lengths[choice] ** 2
        )


@pytest.mark.slow
@given(models())
def test_a_random_pomdps_psr_equals_its_belief(model):
    run = psrviz.discover(psrviz.from_arrays(*model), repair=True)
    assert worst_gap(run, 100) < 1e-9


def test_the_theory_papers_float_reset_weights():
    """Singh, James and Rudary (2004), section 5."""
    run = run_of("float-reset")
    tests = [run.system.alphabet.parse("float 0 " * n + "reset 1") for n in range(5)]
    psr = Core(run.system, tests, run.psr.histories).psr()
    np.testing.assert_allclose(psr.initial, [1, 0.5, 0.5, 0.375, 0.375])
    np.testing.assert_allclose(psr.M("float", "0")[:, -1], [0.0625, -0.0625, -0.75, 0.75, 1])


def test_a_dropped_line_is_a_combination_and_a_kept_one_is_not():
    run = run_of("float-reset")
    at, system = run.iterations[2], run.system
    z = system.matrix(at.histories, at.tests)
    for column, test in enumerate(at.tests):
        found = dependence(test, z[:, column], at.core_tests, z[:, at.core_columns])
        made = system.matrix(at.histories, found.weights) @ list(found.weights.values())
        assert found.residual == pytest.approx(np.linalg.norm(z[:, column] - made), abs=1e-12)
        assert (found.residual > 1e-9) == found.in_core == (column in at.core_columns)


def test_the_first_difference_between_runs():
    front = run_of("float-reset")
    assert first_difference(front, front) is None
    assert first_difference(front, run_of("float-reset", extend="back")) == (2, "the tests in Z")
    assert first_difference(run_of("network"), run_of("network", tolerance=0.01)) == (1, "the rank")


def test_a_budget_keeps_the_finished_iterations(monkeypatch):
    monkeypatch.setattr(factors, "MAX_FACTOR", 500)
    run = psrviz.discover(psrviz.load("bridge-repair"))
    assert (run.ranks, run.psr, run.verdict.ending) == ([5], None, "stopped")
    assert "budget of 500" in run.verdict.explanation


SHORT = {"mapf_p3b.pomdp": "early", "saci-s100-a10-z31.POMDP": "precision"}


@pytest.mark.slow
@needs_models
@pytest.mark.parametrize("name", sweeping(READABLE, set(READABLE) - set(COSTLY)))
def test_public_files_reach_their_dimension(name):
    system, expected = public(name), EXPECTED[name]
    if name == "TagAvoid.pomdp":  # its run is in the benchmark
        sizes = dimensions(system)
    else:
        run = psrviz.discover(system)
        sizes = run.dimensions
        assert run.verdict.ending == SHORT.get(name, "complete")
        assert (run.ranks[-1] == expected["dimension"]) == (name not in SHORT)
        assert name in SHORT or worst_gap(run, 300) < 1e-8
    assert (sizes.dimension, sizes.rank_U) == (expected["dimension"], expected["rank_U"])


def test_the_default_cutoff_allows_for_long_sums():
    model = read_pomdp("states: 600 actions: 1 observations: 1 T: * uniform O: * uniform")
    assert psrviz.discover(model).ranks == [1, 1]


def test_too_many_steps_are_refused_at_once():
    model = read_pomdp("states: 1 actions: 400 observations: 300 T: * identity O: * uniform")
    assert "Actions × observations is 120,000" in str(psrviz.discover(model).verdict)
