import csv
import io
import re

import numpy as np
import pytest

import psrviz
from psrviz.learning.core import selection
from psrviz.learning.evaluation import experiments
from psrviz.learning.options import LearningOptions
from psrviz.pages import menu
from psrviz.pages.base.context import Immediate
from psrviz.pages.learning.scene import learning_views
from psrviz.pages.paper import scene as paper
from tests.pages.scenes import SYSTEMS, check_scene, frames_of, variants, words
from tests.support import sweeping

EVERY = sweeping(SYSTEMS, {"one state", "awkward", "probability-clock", "lock-6", "bridge-repair"})


def view_of(path, **query):
    return menu.answer(path, query, Immediate()).view


def saved(view, label, **place):
    (download,) = (each for each in view.downloads if each.label.startswith(label))
    return download.make(place)


def rows_of(data):
    return list(csv.reader(io.StringIO(data.decode("utf-8-sig"))))


@pytest.mark.parametrize("name", EVERY)
def test_every_system_has_a_sound_scene(name):
    *_, view = learning_views(SYSTEMS[name], LearningOptions(100, estimator="inverse"))
    check_scene(view)
    cell = view.answer({"frame": 1, "panel": "Trials", "cell": "0,0"})["panels"]["Cell"]
    assert "95% interval" in words(cell)


@pytest.mark.slow
def test_the_downloads_are_the_run_on_show():
    view = view_of("learn", domain="tiger", estimator="inverse", seed="4")
    run = psrviz.learn("tiger", estimator="inverse", seed=4)
    assert saved(view, "The learned PSR") == run.psr.to_json()
    z = [row[1:] for row in rows_of(saved(view, "The sampled Z", iteration="1"))[1:]]
    assert (np.array(z, float) == run.submatrices[0].values).all()


@pytest.mark.slow
def test_each_iteration_has_its_own_figures_and_names_the_method():
    view = view_of("learn", domain="network", samples="100000", estimator="weighted")
    feet = {
        frame["place"]["iteration"]: words(frame["panels"]["_foot"]) for frame in frames_of(view)
    }
    *earlier, last = feet.values()
    assert all("DL(100,000), noise cutoff, weighted estimator, seed 0" in f for f in feet.values())
    assert not any("finds more" in foot for foot in earlier)
    error = psrviz.learn("network", 100_000, estimator="weighted").error
    for foot in *earlier, last:
        assert float(re.search(r"error (\d\.\d\de-\d+)", foot)[1]) == pytest.approx(error, rel=5e-3)


def test_the_true_values_stay_at_every_stop_of_the_cutoff():
    view = view_of("learn", domain="network", estimator="inverse")
    stops = variants(frames_of(view)[3]["panels"]["Singular values"])
    rings = [stop["data"][-1] for stop in stops]
    assert len(stops) > 2
    assert all(each["name"] == "true" and each == rings[0] for each in rings)


def test_a_run_at_its_budget_says_that_it_stopped(monkeypatch):
    monkeypatch.setattr(selection, "MAX_RANK", 4)
    last = frames_of(view_of("learn", domain="shuttle", estimator="inverse"))[-1]
    assert "Stopped at its budget" in words(last["panels"]["_foot"])
    assert "goes on" not in words(variants(last["caption"])[0])


def test_figure_2_says_when_the_core_was_given(monkeypatch):
    monkeypatch.setattr(paper, "SEEDS", 1)
    monkeypatch.setattr(paper, "DOUBLINGS", 0)
    view = view_of("figure-2", known_core="1", estimator="inverse")
    assert "The core was given" in words(frames_of(view)[0]["caption"])
    error = psrviz.learn("tiger", 50, estimator="inverse", known_core=True).error
    assert rows_of(saved(view, "Every run"))[1] == ["50", "0", "1.0", str(error)]


@pytest.mark.slow
def test_table_1_can_be_saved_and_has_the_papers_warning(monkeypatch):
    monkeypatch.setattr(experiments, "MYOPIC_STEPS", 2000)
    monkeypatch.setattr(experiments, "DL_WALK", 500)
    view = next(paper.table_views(0))
    assert "cannot be compared directly" in words(frames_of(view)[0]["caption"])
    ours, theirs = frames_of(view)[0]["panels"]["As a figure"]["data"]
    assert (ours["text"][:2], theirs["text"][4]) == (["tiger", "2"], "3.5e-7")
    header, published, computed, _ = rows_of(saved(view, "Table 1"))
    assert published[header.index("myopic_error")] == "4.3e-06"
    assert computed[:3] == ["tiger", "computed, the paper's method", "2"]
