"""The Check page, without a browser."""

import json
import pickle
from itertools import product

import numpy as np
import pytest

import psrviz
from psrviz.checking.examples import EXAMPLES
from psrviz.pages import menu
from psrviz.pages.base.context import File, Immediate
from psrviz.pages.shared.own_psr import read_own_psr
from psrviz.systems import catalogue
from psrviz.systems.psr import to_json
from tests.pages.scenes import frames_of, words

CONTEXT = Immediate()
TIGER = psrviz.discover("tiger")


def view_of(context=CONTEXT, path="check", **query):
    reply = menu.answer(path, query, context)
    assert not reply.problems
    return reply.view


def uploaded(fields, **query):
    files = {"mine": File("mine.json", json.dumps(fields).encode())}
    return view_of(Immediate(files=files), work="mine", domain="tiger", **query)


def text_of(view):
    return json.dumps(json.loads(view.packed), ensure_ascii=False)


def download(view, label):
    return next(each for each in view.downloads if label in each.label).make({})


@pytest.mark.parametrize(
    "domain", ["tiger", pytest.param("probability-clock", marks=pytest.mark.slow)]
)
@pytest.mark.parametrize(
    ("example", "cause"),
    [
        *zip(
            EXAMPLES,
            ["transposed-update", "joint-not-conditional", None, "dependent-tests"],
            strict=True,
        )
    ],
)
def test_an_example_is_found_out_and_downloads_as_work(domain, example, cause):
    view = pickle.loads(pickle.dumps(view_of(domain=domain, work=example)))
    finding = json.loads(download(view, "The finding"))
    assert (finding["ok"], finding["causes"][:1]) == (not cause, [cause] if cause else [])
    assert psrviz.check(domain, json.loads(download(view, "This example"))).summary() == finding


@pytest.mark.slow
@pytest.mark.parametrize("domain", catalogue.EXAMPLES)
def test_every_built_in_has_its_examples_and_cells(domain):
    for example in EXAMPLES:
        view = view_of(domain=domain, work=example)
        assert " nan" not in text_of(view)
        assert {"Factors", "Cell", "Why"} == set(view.answer({"frame": 0, "cell": "0,0"})["panels"])


def test_the_three_matrices_zoom_together_and_a_cell_gives_both_numbers():
    view = view_of(domain="tiger", work="joint")
    zoomed = view.answer({"frame": 0, "zoom": "0,1,0,2"})["panels"]
    yours, truth, difference = (figure["data"][0]["z"] for figure in zoomed.values())
    np.testing.assert_allclose([yours, difference], [truth / 2, -truth / 2])
    cell = str(view.answer({"frame": 0, "cell": "0,0"})["panels"]["Cell"])
    assert "0.745" in cell
    assert "You have 0.3725" in cell


def test_the_psr_on_show_has_the_users_own_weights():
    saved = json.loads(TIGER.psr.to_json())
    saved["psr"]["initial"] = [0.6, 0.4]
    text = text_of(uploaded(saved, history="open-left hear-left"))
    assert "P(listen hear-left) is 0.5, but yours gives 0.6." in text
    assert "your PSR and the system agree on every next step" in text


@pytest.mark.slow
@pytest.mark.parametrize("value", [float("nan"), float("inf"), 1e300, -1, 0])
@pytest.mark.parametrize("key", ["initial", "predict", "update", "Z"])
def test_wild_numbers_are_drawn(key, value):
    fields = json.loads(to_json(TIGER.psr.parameters()))
    fields |= {"Z": [[0.5, 0.5]], "histories": [""], "tests": ["Lhl", "Lhr"]}
    wild = np.array(fields[key])
    wild.flat[0] = value
    view = uploaded(fields | {key: wild.tolist()}, history="Lhl×3")
    is_missing = key == "Z" and np.isnan(value)
    assert json.loads(download(view, "The finding"))["ok"] == is_missing


def test_a_click_adds_to_the_histories_that_stand_in():
    tests = "; ".join("float 0 " * n + "reset 1" for n in range(5))
    view = view_of(path="core", tests=tests)
    assert "the PSR that we solve from them is exact" in text_of(view)
    assert json.loads(download(view, "Your core's PSR"))["psr"]["initial"][-1] == 0.375
    added = view.answer({"frame": 0, "cell": "2,0"})["send"]["set"]["histories"]
    assert len(added.split(";")) == 6


def test_a_list_with_commas_gets_a_hint():
    assert "semicolons" in text_of(view_of(tests="reset 1, float 0 reset 1"))


@pytest.mark.parametrize("data", [b"states: 2\nactions: 1\n", b'{"core_tests": ["run quiet"]}'])
def test_a_file_that_cannot_be_read_is_refused_with_the_model_named(data):
    reply = menu.answer("check", {"work": "mine"}, Immediate(files={"mine": File("mine", data)}))
    assert reply.refused.reference == "mine"
    assert "checked against float-reset. A model of your own goes under" in reply.problems[0]


def test_the_fault_and_its_cause_are_each_said_once_and_not_as_a_success():
    frames = frames_of(view_of(domain="float-reset", work="transposed"))
    frame = next(each for each in frames if "Your PSR is wrong" in words(each["caption"]))
    panels = [frame["panels"][name] for name in ("Finding", "_foot")]
    shown = " ".join(map(words, [frame["caption"], *panels]))
    assert shown.count("Your PSR is wrong") == shown.count("is transposed") == 1
    assert "good" not in str(panels)


def test_a_refused_file_takes_the_last_verdict_off_the_screen():
    files = {"right": TIGER.psr.to_json(), "broken": b"{", "partial": b'{"initial": [1, 0]}'}
    context = Immediate(files={name: File(name, data) for name, data in files.items()})
    before = {"domain": "tiger", "work": "right"}
    for name in "broken", "partial":
        reply = menu.answer("check", before | {"work": name}, context, before)
        assert (len(reply.problems), reply.query()) == (1, {"domain": "tiger"})
    mistyped = menu.answer("check", before | {"history": "sing"}, context, before)
    assert (len(mistyped.problems), mistyped.query()) == (1, before)


@pytest.mark.parametrize("options", [{}, {"counts": 2500}, {"tolerance": 0.002}])
def test_the_page_says_what_the_api_says(options):
    fields = {"Z": [[0.51]], "histories": [""], "tests": ["Lhl"], "counts": 700, "M": [[1]]}
    view = uploaded(fields, **{key: str(value) for key, value in options.items()})
    report = psrviz.check("tiger", fields, **options)
    assert json.loads(download(view, "The finding")) == report.summary()
    assert all(sentence in text_of(view) for sentence in report.sentences)


@pytest.mark.parametrize("cells", [np.s_[:, 100], np.s_[201, :], np.s_[257, 5]])
def test_the_overview_of_a_large_z_holds_its_error(cells):
    steps = TIGER.system.alphabet.steps
    tests = [test for n in (1, 2, 3) for test in product(steps, repeat=n)]
    Z = TIGER.system.matrix([(), *tests], tests)
    Z[cells] += 0.25
    view = uploaded({"Z": Z.tolist(), "histories": [(), *tests], "tests": tests})
    panels = view.answer({"frame": 0, "zoom": ""})["panels"]
    difference = panels["Yours minus the truth"]["data"][0]["z"]
    assert difference.shape == (150, 150)
    assert np.count_nonzero(difference > 0.2) == min(Z[cells].size, 150)
    assert all("ids" in panel["layout"]["meta"]["rows"] for panel in panels.values())


@pytest.mark.parametrize("has_tests", [True, False])
def test_a_psr_that_check_accepts_can_be_read_for_planning(has_tests):
    change = np.eye(2) if has_tests else np.array([[3.0, -1], [5, 2]])
    update = np.linalg.inv(change) @ np.array(TIGER.psr.parameters()["update"]) @ change
    fields = {"initial": TIGER.psr.initial @ change, "update": update}
    fields |= {"core_tests": TIGER.psr.core_tests} if has_tests else {}
    psr = read_own_psr(to_json(fields), TIGER.system)
    assert psr.predict("Lhl", "Lhl") == pytest.approx(0.745)
    assert psr.initial == pytest.approx(TIGER.system.matrix([()], psr.tests)[0])
