import base64
import csv
import io
import json
from functools import cache

import numpy as np
import plotly.graph_objects as go
import pytest

import psrviz
from psrviz import InputError
from psrviz.figures.matrix import Matrix, edges, exact
from psrviz.learning.run import LearningOptions
from psrviz.player.packing import pack
from psrviz.systems.catalogue import EXAMPLES
from psrviz.systems.reader import read_pomdp
from psrviz.views.comparison import comparison_view
from psrviz.views.discovery import discovery_view
from psrviz.views.files import z_csv
from psrviz.views.learning import learning_views
from psrviz.views.own_core import own_core_view
from psrviz.views.settings import Settings
from psrviz.views.theory import DEMONSTRATIONS
from psrviz.views.tracking import obey, tracking_view
from tests.support import AWKWARD, needs_models, public

SYSTEMS = {name: psrviz.load(name) for name in (*EXAMPLES, "rotate-register-1", "cycle-30")}
SYSTEMS["awkward"] = read_pomdp(AWKWARD)
SYSTEMS["one state"] = read_pomdp("states: 1 actions: 1 observations: 1 T: * identity O: * uniform")


def unpack(packed):
    parts = json.loads(packed)

    @cache
    def part(i):
        return expand(parts[i])

    def expand(value):
        if isinstance(value, list):
            return list(map(expand, value))
        if not isinstance(value, dict):
            return value
        if "float32" in value:
            return np.frombuffer(base64.b64decode(value["float32"]), "<f4").reshape(
                -1, value["width"]
            )
        return part(value["$"]) if "$" in value else {k: expand(v) for k, v in value.items()}

    return part(-1)


def frames_of(view):
    return unpack(view.packed)["frames"]


@cache
def run_of(name, **options):
    return psrviz.discover(SYSTEMS[name], **options)


def every_view(name):
    system, run = SYSTEMS[name], run_of(name, repair=True)
    yield discovery_view(run)
    yield tracking_view(
        system, run_of(name).psr, system.walk(6, np.random.default_rng(0)), ((0, 0),)
    )
    yield comparison_view(run_of(name), run_of(name, tolerance=2))
    yield own_core_view(run, system.alphabet.write(run.psr.tests[0]), "")
    yield list(learning_views(system, LearningOptions(100, estimator="inverse")))[-1][1]
    for each in DEMONSTRATIONS:
        if not each.only or name in each.only:
            yield each.view(run, Settings())


@pytest.mark.parametrize("name", SYSTEMS)
def test_every_page_works_on_every_system(name):
    for view in every_view(name):
        scene = unpack(view.packed)
        placed = {panel for panels in scene["areas"].values() for panel in panels}
        for frame in scene["frames"]:
            assert {panel for panel, content in frame["panels"].items() if content} <= placed
            assert frame["caption"]
            assert "nan" not in frame["caption"].replace("[", " ").replace(",", " ").split()


@pytest.mark.parametrize("name", ["cheese", "awkward"])
def test_figures_are_valid_plotly_and_hold_no_markup_from_names(name):
    for view in every_view(name):
        for content in frames_of(view)[-1]["panels"].values():
            if isinstance(content, dict):
                layout = {k: v for k, v in content["layout"].items() if k != "meta"}
                drawn = json.dumps(json.loads(go.Figure(content["data"], layout).to_json()))
                assert not any(markup in drawn for markup in ("<img", "<b>x", "$a$", '"%{z}'))


def test_packing_sends_a_repeated_part_once():
    part = {"values": list(range(1000))}
    packed = pack([dict(part) for _ in range(50)])
    assert unpack(packed) == [part] * 50
    assert packed.count(b"999") == 1


def test_discovery_frames_tell_this_runs_numbers():
    frames = frames_of(discovery_view(run_of("cheese")))
    assert [frame["step"] for frame in frames[:6]] == [
        "Extend",
        "Fill",
        "Singular values",
        "Cut",
        "Select",
        "Compare ranks",
    ]
    assert (frames[11]["heading"], frames[11]["caption"]) == (
        "Iteration 2 of 4",
        "The rank grew from 8 to 10, so discovery goes on.",
    )
    whole, possible, core = (
        frames[11]["panels"][tab]["data"][0]["z"]
        for tab in ("Matrix Z", "Possible tests", "Core only")
    )
    np.testing.assert_array_equal(possible, whole[:, whole.any(axis=0)])
    assert core.shape == (10, 10)
    assert np.isfinite(frames[6]["panels"]["Matrix Z"]["data"][0]["z"]).sum() == 8 * 8


@needs_models
def test_an_overview_keeps_the_core_and_a_window_is_exact():
    run = psrviz.discover(public("hallway.POMDP"))
    at = run.iterations[-1]
    matrix = Matrix(lambda *given: exact(run.system, *given), *edges(at))
    meta = matrix.drawn["layout"]["meta"]
    assert len(meta["rows"]["ids"]) <= 320 < at.rows
    assert set(at.core_rows) <= set(meta["rows"]["ids"])
    assert set(at.core_columns) <= set(meta["columns"]["ids"])
    window = matrix.window(1000, 1002, 3000, 3001).drawn["data"][0]["z"]
    write = run.system.alphabet.write
    truth = [
        [run.system.predict(write(at.tests[j]), write(at.histories[i])) for j in (3000, 3001)]
        for i in (1000, 1001, 1002)
    ]
    np.testing.assert_allclose(window, truth)


@pytest.mark.parametrize(
    "question",
    [
        {"cell": "99,0"},
        {"cell": "-1,0"},
        {"zoom": "5,1,0,0"},
        {"zoom": "x"},
        {"cell": "0,0", "frame": 99},
    ],
)
def test_a_bad_question_gets_a_message(question):
    with pytest.raises(InputError):
        discovery_view(run_of("tiger")).answer({"frame": 0, "panel": "Matrix Z"} | question)


def test_tracking_buttons_act_on_the_history_on_show():
    system, settings = SYSTEMS["float-reset"], Settings(history="float 0 reset 0 reset 1")
    forced = {"do": "act", "action": 1, "observation": "1", "from": {"time": 1}}
    assert obey(system, settings, forced)["set"]["history"] == "float 0 reset 1"
    assert obey(system, settings, forced | {"do": "undo"})["set"]["history"] == ""
    with pytest.raises(InputError, match="impossible"):
        obey(system, settings, forced | {"action": 0})


def test_settings_survive_a_url_and_bad_values_get_messages():
    settings = Settings(domain="4x3", tolerance=0.0, repair=True, samples=10**9, history="a b")
    assert Settings().changed(settings.query()) == (settings, [])
    bad = {
        "seed": "-1",
        "tolerance": "nan",
        "extend": "up",
        "repair": "maybe",
        "samples": "inf",
        "walk": "1.5",
    }
    kept, problems = settings.changed(bad)
    assert (kept, len(problems)) == (settings, len(bad))


def test_csv_has_the_values_and_keeps_names_as_text():
    run = run_of("awkward")
    at = run.iterations[0]
    head, *rows = csv.reader(io.StringIO(z_csv(run.system, at).decode("utf-8-sig")))
    assert head[1] == "t: =SUM(A1) *bold*"
    assert all(row[0].startswith("h: ") for row in rows)
    np.testing.assert_allclose(
        np.array(rows)[:, 1:].astype(float), run.system.matrix(at.histories, at.tests)
    )


def test_a_long_delay_is_reported_by_learning_and_by_io_ooms():
    _, view = list(learning_views(SYSTEMS["cycle-5"], LearningOptions()))[-1]
    assert b"fired early: the dimension is 5" in view.packed
    (frame,) = frames_of(DEMONSTRATIONS[-1].view(run_of("cycle-5", repair=True), Settings()))
    assert "look the same to it, yet" in frame["caption"]
