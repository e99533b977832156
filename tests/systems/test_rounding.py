"""A PSR is accurate, or says that it is not, on histories however unlikely."""

import json
import warnings
from fractions import Fraction

import numpy as np
import pytest
from click.testing import CliRunner

import psrviz
from psrviz import InputError, RoundingWarning
from psrviz.cli import main
from psrviz.systems.catalogue import TABLE_1
from psrviz.systems.comments import ROUNDED
from psrviz.systems.psr import read_psr
from psrviz.systems.tracking import track
from tests.support import distributions, needs_models, public

TIGER = psrviz.discover("tiger")
LOADED = read_psr(TIGER.psr.to_json())


@pytest.mark.parametrize("n", [20, 22, 500])
def test_the_tiger_heard_as_often_on_each_side(n):
    history = f"Lhl×{n} Lhr×{n}"
    assert TIGER.system.predict("Lhl", history) == pytest.approx(0.5, abs=1e-11)
    assert TIGER.psr.predict("Lhl", history) == 0.5


def test_without_its_model_a_psr_says_from_which_step_it_is_unreliable():
    with pytest.warns(RoundingWarning) as caught:
        LOADED.predict("Lhl", "Lhl×20 Lhr×20")
    step = caught[0].message.step
    assert 20 < step < 40
    safe = f"Lhl×20 Lhr×{step - 21}"
    assert LOADED.predict("Lhl", safe) == pytest.approx(TIGER.system.predict("Lhl", safe), abs=1e-6)
    with pytest.warns(RoundingWarning):
        LOADED.predictions("Lhl×20 Lhr×20")
    with pytest.raises(InputError, match="Rounding has taken over from step"):
        LOADED.predict("Lhl", "Lhl×40 Lhr×40 Lhl×40 Lhr×80")
    history = LOADED.alphabet.parse("Lhl×20 Lhr×20")
    assert track(TIGER.system, LOADED, history).rounded_at == step
    exact = track(TIGER.system, TIGER.psr, history)
    assert (exact.rounded_at, exact.predictions[-1].tolist()) == (None, [0.5, 0.5])
    assert 20 < exact.exact_from < 40


@needs_models
@pytest.mark.parametrize(
    ("name", "history", "test", "expected"),
    [
        ("flip", "x x w x w x w x w", "w", 6 / 11),
        ("complete-negative", "a y c w b x b z a z a w", "c y", 2 / 11),
    ],
)
def test_reported_histories(name, history, test, expected):
    psr = psrviz.discover(public(f"../hard/{name}.pomdp")).psr
    assert psr.predict(test, history) == pytest.approx(expected, abs=1e-7)


def any_history(system, length, rng):
    """Each possible observation is as likely as any other, and actions come in runs."""
    state, steps, action = system.start, [], 0
    for _ in range(length):
        action = action if rng.random() < 0.8 else int(rng.integers(len(system.actions)))
        steps.append((action, int(rng.choice(np.flatnonzero(system.one_step[action] @ state)))))
        state = system.advance(state, steps[-1])
    return tuple(steps)


def with_rare_events(seed):
    rng = np.random.default_rng(seed)
    size, rare = int(rng.integers(2, 6)), Fraction(1, 10 ** int(rng.integers(1, 9)))
    T = (
        rare * distributions(rng, (2, size, size))
        + (1 - rare) * np.eye(size, dtype=int)[rng.permutation(size)]
    )
    O = rare * distributions(rng, (2, size, 3)) + (1 - rare) * distributions(rng, (2, size, 3))
    return psrviz.from_arrays(T, O, distributions(rng, (size,)))


@pytest.mark.parametrize(
    "domain", [*TABLE_1, *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(100))]
)
def test_every_prediction_before_the_warning_is_accurate(domain):
    system = with_rare_events(domain) if isinstance(domain, int) else psrviz.load(domain)
    run, rng = psrviz.discover(system, repair=True), np.random.default_rng(1)
    if not run.complete:
        assert run.verdict.ending == "precision"
        return
    for psr in run.psr, read_psr(run.psr.to_json()):
        followed = track(system, psr, any_history(system, 60, rng))
        truth, predicted = (steps[: followed.rounded_at] for steps in followed.next_steps())
        np.testing.assert_allclose(predicted, truth, atol=1e-5)


@pytest.mark.slow
@pytest.mark.parametrize("name", TABLE_1)
def test_an_ordinary_walk_raises_no_warning(name):
    run = psrviz.discover(name)
    walk = run.system.alphabet.pairs(run.system.walk(300, np.random.default_rng(0)))
    with warnings.catch_warnings(action="error"):
        predictions = read_psr(run.psr.to_json()).predictions(walk)
    np.testing.assert_allclose(predictions, run.system.predictions(walk), atol=1e-8)


def test_an_incomplete_psr_never_gives_a_number_outside_the_unit_interval():
    psr = read_psr(TIGER.psr.to_json().replace(b'"initial":[0.5', b'"initial":[1.5'))
    with pytest.warns(UserWarning, match="clipped"):
        assert psr.predict("Lhl") == 1


def test_the_command_says_when_rounding_has_taken_over(tmp_path):
    def predict(domain):
        flags = ["--history", "(listen hear-left) ×20 Lhr×20", "--test", "L hl", "--json"]
        result = CliRunner().invoke(main, ["predict", domain, *flags])
        return json.loads(result.stdout), result.stderr

    found, notes = predict("tiger")
    assert found == {"system": pytest.approx(0.5), "psr": 0.5}
    assert "exact fractions" in notes
    floats = TIGER.system.text + "\n" + ROUNDED
    (tmp_path / "floats.pomdp").write_text(floats)
    found, notes = predict(str(tmp_path / "floats.pomdp"))
    assert found["psr"] is None
    assert f"Rounding has taken over from step {found['rounded_at']}" in notes
