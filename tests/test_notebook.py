import re
import sys

import numpy as np
import pytest

import psrviz
from psrviz import InputError
from psrviz.learning.logs.fit import FitOptions, fit_snapshots

RUN = psrviz.discover("float-reset")


def test_an_iteration_gives_its_z_as_a_data_frame():
    Z = RUN.iterations[1].to_frame()
    assert Z.shape == (RUN.iterations[1].rows, RUN.iterations[1].columns)
    for history, row in Z.iterrows():
        assert row.tolist() == [RUN.system.predict(test, history) for test in Z]


@pytest.mark.slow
def test_a_sampled_run_gives_its_own_z_and_a_spectrum_that_ends_near_its_noise():
    run = psrviz.learn("tiger", estimator="inverse")
    Z = run.iterations[0].to_frame()
    assert not psrviz.check("tiger", Z)
    assert psrviz.check("tiger", Z, counts=1000)
    np.testing.assert_array_equal(psrviz.plot_matrix(run, 1).data[0].z, Z)
    assert psrviz.plot_spectrum(run).layout.yaxis.range[0] > -9


@pytest.mark.slow
def test_every_kind_of_run_can_be_shown():
    fitted = psrviz.fit(psrviz.read_log([["a", "a", "b", "a", "b", "b", "a", "b"] * 20] * 5))
    runs = psrviz.learn("tiger", estimator="inverse"), fitted, psrviz.check(RUN.system, RUN.psr)
    titles = [psrviz.show(run).title for run in runs]
    assert titles == ["Learning on tiger", "Learning from a log", "Your work on float-reset"]
    assert psrviz.plot_matrix(fitted).data[0].z.size == fitted.iterations[-1].to_frame().size


def test_reprs_say_what_a_thing_is():
    assert repr(RUN.system) == "<Pomdp float-reset: 5 states, 2 actions, 2 observations>"
    assert repr(RUN.iterations[0]) == "<Iteration 1: Z is 3 x 4, of rank 2>"
    assert repr(RUN.psr).startswith("<Psr of 5 core tests: float 0; reset 0; ")
    assert "ranks [2, 3, 4, 5, 5]. Complete." in repr(RUN)


@pytest.mark.slow
def test_a_name_stays_text_in_the_frame():
    shown = psrviz.show(psrviz.discover(psrviz.from_arrays([[1]], name='"></iframe><b>')))
    assert shown._repr_html_().count("<") == 2


@pytest.mark.parametrize(
    "call",
    [
        lambda: psrviz.show("tiger"),
        lambda: psrviz.plot_matrix(RUN, 9),
        lambda: psrviz.plot_spectrum(RUN, "last"),
        lambda: psrviz.plot_ranks(None),
        lambda: psrviz.plot_domain("probability-clock"),
        lambda: psrviz.plot_tracking("tiger", RUN.psr, ""),
        lambda: psrviz.plot_tracking("tiger", RUN, ""),
    ],
)
def test_bad_arguments_give_an_input_error(call):
    with pytest.raises(InputError):
        call()


def test_an_entry_that_was_never_tried_is_missing_from_the_frame_and_the_figure():
    log = psrviz.read_log([[("go", "far"), ("back", "home")] * 50])
    run = next(fit_snapshots(log, FitOptions()))
    Z = run.iterations[0].to_frame()
    assert Z.loc["go far", "back home"] == 1
    assert np.isnan(Z.loc["go far", "go far"])
    np.testing.assert_array_equal(psrviz.plot_matrix(run).data[0].z, Z)


def test_a_run_with_a_known_core_says_that_it_has_nothing_to_plot():
    run = psrviz.learn("tiger", 50, estimator="inverse", known_core=True)
    with pytest.raises(InputError, match="no iterations"):
        psrviz.plot_ranks(run)


@pytest.mark.parametrize(
    ("arguments", "opening"),
    [
        ({}, "iteration=5&step=compare"),
        ({"iteration": np.int64(2)}, "iteration=2&step=compare"),
        ({"iteration": 1, "step": "Singular values"}, "iteration=1&step=singular"),
        ({"step": "solve"}, "iteration=5&step=solve"),
        ({"history": [("float", "0")]}, "/track?domain=yours&history=float+0"),
        ({"history": "", "panels": "Geometry"}, "/track?"),
    ],
)
def test_show_opens_where_it_is_asked_to(arguments, opening):
    page = psrviz.show(RUN, **arguments).page
    assert opening in re.search(r'"opening": "(.*?)"', page)[1]


@pytest.mark.parametrize(
    "arguments",
    [
        {"iteration": 6},
        {"iteration": 0},
        {"iteration": 1.5},
        {"iteration": 1, "step": "solve"},
        {"panels": ["Matrx Z"]},
        {"history": "float 1"},
        {"history": "float 0", "iteration": 1},
    ],
    ids=str,
)
def test_show_refuses_a_place_that_the_run_does_not_have(arguments):
    with pytest.raises(InputError):
        psrviz.show(RUN, **arguments)


def test_a_shown_run_is_within_marimos_limit_whatever_its_names():
    system = psrviz.from_arrays([[1]], name="老虎 ∅")
    assert sys.getsizeof(psrviz.show(psrviz.discover(system))._repr_html_()) < 3_000_000
