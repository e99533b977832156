from fractions import Fraction

import numpy as np
import orjson
import pytest

import psrviz
from psrviz.pages import menu
from psrviz.pages.base.context import File, Immediate


def operators_of(name):
    model = psrviz.load(name)
    steps = model.alphabet.steps
    return np.reshape(
        [model.operators[step] for step in steps], (*model.alphabet.shape, model.size, -1)
    )


def in_another_basis(operators):
    basis = np.random.default_rng(0).standard_normal(operators.shape[-2:])
    return np.linalg.inv(basis) @ operators @ basis


def test_rrxor_by_its_definition():
    G = np.zeros((2, 5, 5))
    for first in 0, 1:
        G[first, 0, 1 + first] = 0.5
        G[first, 3 + first, 0] = 1
        for second in 0, 1:
            G[second, 1 + first, 3 + (first ^ second)] = 0.5
    system = psrviz.from_operators(G)
    assert system.start == pytest.approx(np.array([2, 1, 1, 1, 1]) / 6)
    assert system.actions == ("tick",)
    assert system.predictions("0 1 1 0 1 0") == pytest.approx(
        psrviz.load("rrxor").predictions("0 1 1 0 1 0")
    )


@pytest.mark.parametrize("name", ["mess3", "rrxor"])
@pytest.mark.parametrize("signed", [False, True])
def test_any_basis_predicts_alike_and_is_saved_with_its_own_states(name, signed, tmp_path):
    model, G = psrviz.load(name), operators_of(name)[0]
    names = [f"#{i} <b>" for i in range(model.size)]
    psrviz.from_operators(in_another_basis(G) if signed else G, states=names).save(tmp_path / "x")
    system = psrviz.load(tmp_path / "x")
    assert system.states == tuple(names)
    assert system.state_noun == ("state" if signed else "belief")
    assert system.predictions("0 1 1 0") == pytest.approx(model.predictions("0 1 1 0"))
    assert psrviz.discover(system).ranks[-1] == model.size


def test_the_app_opens_saved_operators_and_says_state(tmp_path):
    psrviz.from_operators(in_another_basis(operators_of("mess3")[0])).save(tmp_path / "x.json")
    context = Immediate(files={"yours-1": File("x.json", (tmp_path / "x.json").read_bytes())})
    for path in "", "track":
        reply = menu.answer(path, {"domain": "yours-1"}, context)
        assert not reply.problems
        assert reply.request.model.size == 3
    tabs = reply.view.places["tabs"]
    assert "Own state w(h)" in tabs
    assert not any("belief" in tab.lower() for tab in tabs)


def test_fractions_stay_exact_through_a_file(tmp_path):
    half = Fraction(1, 2)
    G = {"a": [[0, half], [0, 0]], "b": [[half, 0], [1, 0]]}
    psrviz.from_operators(G, [Fraction(2, 3), Fraction(1, 3)]).save(tmp_path / "x.json")
    assert orjson.loads((tmp_path / "x.json").read_bytes())["start"] == ["2/3", "1/3"]
    assert psrviz.discover(tmp_path / "x.json").dimensions.exact


def test_several_actions():
    system = psrviz.from_operators(operators_of("tiger"), [0.5, 0.5])
    assert system.predict("0 0", history="0 0") == pytest.approx(0.745)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([np.eye(2)], "shape"),
        ([[[[0.5]], [[0.4]]]], "no eigenvalue 1"),
        ([[[[1.5]], [[-0.5]]]], "negative"),
        ([[np.eye(2) / 2] * 2], "Give start"),
        ([[np.eye(2) / 2] * 2, [0.5, 0.6]], "must be 1"),
        ([[np.eye(2) / 2] * 2, [1]], "2 finite numbers"),
        ([[[[np.nan]]]], "not finite"),
    ],
)
def test_what_is_no_system_is_refused(arguments, cause):
    with pytest.raises(psrviz.InputError, match=cause):
        psrviz.from_operators(*arguments)


def test_matrices_that_act_on_columns_get_a_warning():
    with pytest.warns(UserWarning, match="transpose"):
        psrviz.from_operators(operators_of("rrxor")[0].swapaxes(1, 2))
