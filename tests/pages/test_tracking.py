import re

import numpy as np
import pytest

import psrviz
from psrviz.pages import menu
from psrviz.pages.base.context import Immediate
from psrviz.pages.tracking.scene import tracking_view
from tests.pages.scenes import SYSTEMS, check_scene, frames_of, run_of, words
from tests.support import needs_models, public

CONTEXT = Immediate()


def tracked(name, history, test="", psr=None):
    view = tracking_view(SYSTEMS[name], psr or run_of(name).psr)
    return frames_of(view, history=history, test=test)


def printed_probabilities(frame):
    """Every number that a frame presents as one of the PSR's probabilities."""
    panels = frame["panels"]
    vectors = re.findall(r"\[([^]]*)\]", frame["caption"] + words(panels["Updates"]))
    bars = panels["Prediction vector p(Q|h)"]["data"][0]
    texts = [*vectors, *bars["text"], words(panels["_asked"]).split("=")[1]]
    found = re.findall(r"−?[\d.]*\d(?:e-?\d+)?", " ".join(texts))
    drawn = [*bars["x"], *panels["Next observation"]["data"][0]["y"]]
    return [float(each.replace("−", "-")) for each in found] + [v for v in drawn if v is not None]


@pytest.mark.parametrize("name", SYSTEMS)
def test_every_system_has_a_sound_scene(name):
    system = SYSTEMS[name]
    view, test = tracking_view(system, run_of(name).psr), system.alphabet.write(((0, 0),))
    check_scene(view, walk=7, test=test)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["network", "float-reset", "shuttle"])
def test_a_wrong_psr_prints_nothing_outside_the_range_of_probabilities(name):
    system = SYSTEMS[name]
    psrs = [
        run_of(name, tolerance=0.1).psr,
        run_of(name, extend="back").psr,
        psrviz.learn(system, 200, cutoff="chebyshev", estimator="inverse").psr,
    ]
    history = system.walk(40, np.random.default_rng(1))
    query = {"history": system.alphabet.write(history), "test": system.alphabet.write(history[:3])}
    for psr in psrs:
        view = tracking_view(system, psr)
        check_scene(view, **query)
        for frame in frames_of(view, **query):
            assert all(0 <= value <= 1 for value in printed_probabilities(frame))
            if "agree to within" in frame["caption"]:
                by_system, by_psr = re.findall(
                    r"([\d.e-]+) by the", words(frame["panels"]["_asked"])
                )
                assert float(by_psr) == pytest.approx(float(by_system), abs=2e-8)


def test_it_says_when_rounding_has_taken_over(tmp_path):
    history = "Lhl×25 Lhr×25"
    run_of("tiger").psr.save(tmp_path / "psr.json")
    frames = tracked("tiger", history, "Lhl", psrviz.load_psr(tmp_path / "psr.json"))
    first = next(
        t for t, frame in enumerate(frames) if "Rounding has taken over" in frame["caption"]
    )
    assert f"from step {first} on" in frames[-1]["caption"]
    assert frames[-1]["panels"]["Prediction vector p(Q|h)"]["data"][0]["x"] == [None, None]
    assert "no valid probability by the PSR" in words(frames[-1]["panels"]["_asked"])
    last = tracked("tiger", history)[-1]["caption"]
    assert re.search(r"is \[0.5, 0.5\].* uses fractions", last)


def marked(frame):
    """The twins, the current belief and the current prediction vector, as points of the page."""
    return [
        np.array([trace["x"], trace["y"]]).T for trace in frame["panels"]["Geometry"]["data"][-3:]
    ]


def test_the_current_point_moves_in_both_pictures():
    twins, belief, prediction = marked(tracked("tiger", "listen hear-left")[-1])
    assert not twins.size
    np.testing.assert_allclose([belief[0], prediction[0]], [[0.15, 0], [0.745, 0.255]])


def test_on_paint_different_beliefs_fall_on_one_prediction():
    frame = tracked("paint", "inspect clean")[-1]
    twins, belief, _ = marked(frame)
    outline = frame["panels"]["Geometry"]["data"][2]
    corners = dict(zip(outline["text"], np.array([outline["x"], outline["y"]]).T, strict=True))
    same = [
        0.75 * corners[state] + 0.25 * corners["blemished"]
        for state in ("sound", "painted", "covered")
    ]
    np.testing.assert_allclose(twins, same, atol=1e-5)
    np.testing.assert_allclose(belief[0], same[0], atol=1e-5)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["cheese", "bridge-repair", "lake"])
def test_the_scene_is_small_and_the_same_for_every_history(name):
    views = [
        menu.answer("track", {"domain": name, "walk": walk}, CONTEXT).view for walk in ("0", "200")
    ]
    assert views[0].token == views[1].token
    assert len(views[0].packed) < 3_000_000


@needs_models
@pytest.mark.slow
@pytest.mark.sweep
def test_a_walk_on_a_large_model_has_a_small_scene():
    system = public("mit.POMDP")
    psr, history = psrviz.discover(system).psr, system.walk(1_200, np.random.default_rng(1))
    assert len(tracking_view(system, psr, "", history).compressed) < 3_000_000
