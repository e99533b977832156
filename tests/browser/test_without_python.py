"""The JavaScript that stands in for Python gives what Python does."""

import json
import re

import numpy as np
import pytest

from psrviz import InputError
from psrviz.pages.discovery.scene import discovery_view
from psrviz.pages.tracking.scene import tracking_view
from psrviz.pages.tracking.template import prepared_tracking
from psrviz.web.packing import pack
from tests.pages.scenes import SYSTEMS, frames_of, run_of, unpack, words

CALL = """async ([file, name, packed, given]) => {
    const [module, { unpack }] = await Promise.all([import(`./${file}`), import("./unpack.js")]);
    return given.map((each) => {
        try {
            const found = module[name](unpack(JSON.parse(packed)), ...each);
            const plain = (_, value) => (value instanceof Float32Array ? [...value] : value);
            return JSON.stringify(found.frames ?? found, plain);
        } catch (error) {
            return JSON.stringify({ refusal: error.message });
        }
    });
}"""

NUMBER = re.compile(r"−?\d*\.?\d+(?:e-\d+)?")
MOVING = ("Belief b(h)", "Prediction vector p(Q|h)", "Geometry", "Next observation", "Forecast")


@pytest.fixture(scope="module")
def call(browser, server):
    """Calls a function of a module with prepared data, once for each list of arguments."""
    page = browser.new_page()
    page.goto(f"{server}/psrviz/assets/operators.js")
    script = CALL.replace("./", f"{server}/psrviz/assets/")
    yield lambda file, name, prepared, *given: [
        json.loads(each)
        for each in page.evaluate(script, [file, name, pack(prepared).decode(), given])
    ]
    page.close()


def prepared(name):
    return prepared_tracking(SYSTEMS[name], run_of(name).psr, run_of(name).complete, {}, ())


def assert_same_words(ours, python):
    """The two languages round a half differently, so numbers may differ in their last digit."""
    ours, python = (re.sub(r"within \S+", "", words(each)) for each in (ours, python))
    assert NUMBER.sub("#", ours) == NUMBER.sub("#", python)
    numbers = [
        [float(n.replace("−", "-")) for n in NUMBER.findall(each)] for each in (ours, python)
    ]
    assert numbers[0] == pytest.approx(numbers[1], rel=0.011, abs=1.1e-3)


def assert_same_traces(ours, python):
    for one, other in zip(ours["data"], python["data"], strict=True):
        for key in other.keys() & {"x", "y"}:
            np.testing.assert_allclose(*(np.array(t[key], float) for t in (one, other)), atol=1e-5)


@pytest.mark.parametrize(
    "name", ["tiger", "paint", "cheese", "cycle-5", "lake", "probability-clock", "awkward"]
)
def test_tracking_on_random_histories(call, name):
    system, rng = SYSTEMS[name], np.random.default_rng(0)
    asked = [(system.walk(12, rng), system.walk(2, rng)) for _ in range(3)]
    forms = system.alphabet.write, system.alphabet.spell, lambda s: system.alphabet.code(s, 999)
    queries = [
        [{"history": form(h), "test": form(t)}] for (h, t), form in zip(asked, forms, strict=True)
    ]
    scenes = call("tracking.js", "scene", prepared(name), *queries)
    for frames, (history, test) in zip(scenes, asked, strict=True):
        expected = frames_of(tracking_view(system, run_of(name).psr, history, test))
        for ours, python in zip(frames, expected, strict=True):
            assert (ours["heading"], ours["brief"]) == (python["heading"], python["brief"])
            assert_same_words(ours["caption"], python["caption"])
            for panel in "Updates", "_asked":
                assert_same_words(ours["panels"][panel], python["panels"][panel])
            for panel in python["panels"].keys() & MOVING:
                assert_same_traces(ours["panels"][panel], python["panels"][panel])


def test_refusals_and_rounding(call):
    system = SYSTEMS["float-reset"]
    typed = "float 1", "float 0 float", "(float 0) ×2000", "flaot 0"
    found = call(
        "tracking.js", "scene", prepared("float-reset"), *([{"history": h}] for h in typed)
    )
    for history, ours in zip(typed[:2], found, strict=False):
        with pytest.raises(InputError) as python:
            system.state_after(system.alphabet.parse(history))
        assert ours == {"refusal": str(python.value)}
    assert "at most 1,200 steps" in found[2]["refusal"]
    assert "Unknown action 'flaot'" in found[3]["refusal"]
    (frames,) = call("tracking.js", "scene", prepared("tiger"), [{"history": "Lhl×25 Lhr×25"}])
    assert "Rounding has taken over" in frames[-1]["caption"]


def test_actions_draw_observations_with_their_probabilities(call):
    message = {"do": "act", "action": 0, "observation": "any", "from": {"time": 1}}
    given = ([{"history": "Lhl Lhr", "seed": seed}, message] for seed in range(400))
    histories = [
        each["set"]["history"] for each in call("tracking.js", "respond", prepared("tiger"), *given)
    ]
    share = histories.count("listen hear-left listen hear-left") / 400
    assert share == pytest.approx(0.745, abs=4 * np.sqrt(0.745 * 0.255 / 400))


@pytest.mark.parametrize("name", ["float-reset", "lake", "probability-clock"])
def test_cells_and_windows(call, name):
    view, at, rng = (
        discovery_view(run_of(name)),
        run_of(name).iterations[1],
        np.random.default_rng(0),
    )
    about = {"frame": 8, "panel": "Whole Z"}
    cells = [
        about | {"cell": f"{rng.integers(at.rows)},{rng.integers(at.columns)}"} for _ in range(8)
    ]
    questions = [*cells, about | {"zoom": "1,3,2,5"}]
    *found, window = call(
        "answers.js", "answer", view.prepared(), *([{}, each] for each in questions)
    )
    *expected, zoomed = (unpack(pack(view.answer(each)))["panels"] for each in questions)
    for ours, python in zip(found, expected, strict=True):
        for panel in "Cell", "Why":
            assert_same_words(ours["panels"][panel], python[panel])
        terms = (sum(each["Factors"]["data"][2]["x"]) for each in (ours["panels"], python))
        assert next(terms) == pytest.approx(next(terms), abs=1e-6)
    ours, python = window["panels"]["Whole Z"], zoomed["Whole Z"]
    np.testing.assert_allclose(ours["data"][0]["z"], python["data"][0]["z"], atol=1e-6)
    assert ours["layout"]["meta"] == python["layout"]["meta"]
