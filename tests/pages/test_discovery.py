import re
from functools import cache, partial

import numpy as np
import pytest

import psrviz
from psrviz import InputError
from psrviz.checking.formats import read_fields
from psrviz.figures.matrix import Matrix, exact, matrix_axes
from psrviz.pages.discovery.comparison import comparison_view
from psrviz.pages.discovery.scene import discovery_view
from psrviz.pages.shared.stepping import cell
from tests.pages.scenes import (
    NOT_A_NUMBER,
    SYSTEMS,
    check_scene,
    frames_of,
    run_of,
    unpack,
    variants,
    words,
)
from tests.support import needs_models, public, sweeping

EVERY = sweeping(SYSTEMS, {"tiger", "cycle-5", "probability-clock", "awkward", "one state", "lake"})


@cache
def frames(name, step=None):
    if step:
        return [frame for frame in frames(name) if frame["place"]["step"] == step]
    return frames_of(discovery_view(run_of(name)))


def opening(content):
    return content["variants"][content["opening"]]


def names(figure, side):
    return figure["layout"]["meta"][side]["names"]


def true_values(system, figure):
    rows, columns = names(figure, "rows"), names(figure, "columns")
    return np.array([[system.predict(test, history) for test in columns] for history in rows])


@pytest.mark.parametrize("text", ["is nan.", "[nan, 1]", "−inf;", "NaN%", "up to nan"])
def test_the_search_for_missing_numbers_sees_through_punctuation(text):
    assert NOT_A_NUMBER.search(text)


@pytest.mark.parametrize("name", EVERY)
@pytest.mark.parametrize("options", [{"repair": True}, {"tolerance": 0}, {"tolerance": 2}], ids=str)
def test_every_run_has_a_sound_scene(name, options):
    check_scene(discovery_view(run_of(name, **options)))
    check_scene(comparison_view(run_of(name), run_of(name, **options)))


def test_it_opens_on_the_first_filled_z_and_the_verdict_waits_for_the_end():
    scene = unpack(discovery_view(run_of("tiger")).packed)
    assert scene["opening"] == 1
    assert "predictive state representation" in words(scene["frames"][1]["banner"])
    assert np.isfinite(scene["frames"][1]["panels"]["Matrix Z"]["data"][0]["z"]).all()
    feet = [words(frame["panels"]["_foot"]) for frame in scene["frames"][:12]]
    assert ["Complete" in foot for foot in feet] == [False] * 11 + [True]


def test_frames_tell_this_runs_numbers():
    frame = frames("cheese", "compare")[1]
    assert frame["heading"] == "Iteration 2 of 4"
    assert frame["caption"] == "The rank grew from 8 to 10, so discovery goes on."
    whole, possible, core = (
        frame["panels"][tab]["data"][0]["z"] for tab in ("Whole Z", "Possible tests", "Core only")
    )
    assert core.shape == (10, 10)
    assert possible.any(axis=0).all()
    assert not whole.any(axis=0).all()
    unfilled = frames("cheese", "extend")[1]["panels"]["Matrix Z"]["data"][0]["z"]
    assert np.isfinite(unfilled[:8, :8]).sum() == np.isfinite(unfilled).sum() == 8 * 8


@pytest.mark.parametrize("name", EVERY)
def test_the_close_up_holds_both_cores_and_keeps_the_last_in_its_order(name):
    system, last = SYSTEMS[name], {"rows": [], "columns": []}
    steps = frames(name, "fill"), frames(name, "compare")
    for at, filled, frame in zip(run_of(name).iterations, *steps, strict=True):
        figure = frame["panels"]["Matrix Z"]
        np.testing.assert_allclose(figure["data"][0]["z"], true_values(system, figure), atol=1e-6)
        for side, core in ("rows", at.core_histories), ("columns", at.core_tests):
            shown, spelled = names(figure, side), set(map(system.alphabet.spell, core))
            assert names(filled["panels"]["Matrix Z"], side)[: len(last[side])] == last[side]
            assert set(shown[: len(spelled)]) == spelled  # so the core is one block
            last[side] = [each for each in shown if each in spelled]
        listed = words(frame["panels"]["Core tests"])
        assert all(system.alphabet.caption(test) in listed for test in at.core_tests)


@pytest.mark.parametrize("name", ["tiger", "float-reset", "rrxor"])
def test_a_column_can_be_built_unless_it_adds_to_the_rank(name):
    system = SYSTEMS[name]
    for at, frame in zip(run_of(name).iterations, frames(name, "fill"), strict=True):
        panel = variants(frame["panels"]["Build a column"])[0]
        core = np.array([each["values"] for each in panel["core"]]).T
        remainders = []
        for column in panel["columns"]:
            true = [system.predict(column["name"], history) for history in panel["rows"]["names"]]
            assert column["values"] == pytest.approx(true)
            remainders.append(np.abs(core @ column["weights"] - true).max())
        assert (max(remainders) > 1e-9) == (at.number > 1 and at.grew)


@pytest.mark.parametrize("name", ["tiger", "network", "shuttle"])
def test_the_first_weights_that_are_solved_for_are_not_trivial(name):
    panel = frames(name, "predict")[0]["panels"]["Weights"]
    m = np.array(panel["variants"][panel["opening"]]["data"][0]["z"], float)[:, 0]
    assert np.count_nonzero(np.abs(m) > 1e-6) > 1


def test_each_cutoff_leaves_what_a_truncated_svd_does():
    at, frame = run_of("network").iterations[1], frames("network", "cut")[1]
    z = SYSTEMS["network"].matrix(at.histories, at.tests)
    left, values, right = np.linalg.svd(z, full_matrices=False)
    meta = frame["panels"]["Matrix Z"]["layout"]["meta"]
    cells = np.ix_(meta["rows"]["ids"], meta["columns"]["ids"])
    cutoffs = frame["panels"]["Singular values"]["heights"]
    ranks = [int(np.sum(at.singular_values > cutoff)) for cutoff in cutoffs]
    assert set(range(8)) <= set(ranks)
    for rank, caption, drawn in zip(
        ranks,
        variants(frame["caption"]),
        variants(frame["panels"]["Left unexplained"]),
        strict=True,
    ):
        rest = z - left[:, :rank] * values[:rank] @ right[:rank]
        np.testing.assert_allclose(drawn["data"][0]["z"], rest[cells], atol=1e-6)
        if 0 < rank < 7:
            share = float(re.search(r"([\d.e-]+)%", caption)[1]) / 100
            assert share == pytest.approx(np.linalg.norm(rest) / np.linalg.norm(z), rel=0.01)


@pytest.mark.parametrize("name", ["tiger", "float-reset", "cheese"])
def test_the_derivation_solves_the_blocks_on_show(name):
    (frame,), k = frames(name, "solve"), run_of(name).psr.size
    for blocks, weights in zip(
        *(variants(frame["panels"][panel]) for panel in ("Core of Z", "Weights")), strict=True
    ):
        z = blocks["data"][0]["z"]
        np.testing.assert_allclose(z, true_values(SYSTEMS[name], blocks), atol=1e-6)
        np.testing.assert_allclose(z[:, :k] @ weights["data"][0]["z"], z[:, k:], atol=1e-5)
    updates = variants(frames(name, "update")[0]["panels"]["Working"])
    assert all("gives the same" in words(each) for each in updates)


def test_tigers_weights_are_those_worked_out_by_hand():
    solving, updating = (
        opening(frames("tiger", s)[0]["panels"]["Working"]) for s in ("solve", "update")
    )
    assert "0.745 × 0.8725 + 0.255 × (−0.1275) = 0.6175" in words(solving)
    assert "[0.3725, 0.1275]/0.5=[0.745, 0.255]" in words(updating)


def test_a_number_points_at_the_cell_that_holds_it():
    panels = frames("float-reset", "solve")[0]["panels"]
    figures = {"blocks": opening(panels["Core of Z"]), "weights": opening(panels["Weights"])}

    def numbers(node):
        if isinstance(node, list):
            yield from [node] if "points" in node[1] else (n for c in node[2:] for n in numbers(c))

    found = list(numbers(opening(panels["Working"])))
    assert len(found) > 75
    for node in found:
        figure, row, _, column, _ = node[1]["points"]["regions"][0]
        printed = float(words(node).strip("()").replace("−", "-"))
        assert printed == pytest.approx(figures[figure]["data"][0]["z"][row, column], 1e-3, 1e-6)


def test_tigers_second_singular_value_sinks_with_its_accuracy():
    (frame,) = frames("tiger", "drag")
    captions = variants(frame["caption"])
    assert "is 0.85. " in opening(frame["caption"])
    assert re.search(r"is 0\.5\. .* rank 1,", captions[0])
    assert all("rank 2," in caption for caption in captions[1:])
    spectra = variants(frame["panels"]["Its singular values"])[1:]
    seconds = [figure["data"][0]["y"][1] for figure in spectra]
    assert seconds == pytest.approx([(2 * p - 1) ** 2 for p in np.linspace(0.55, 1, 10)], rel=1e-5)


def test_compare_names_the_tests_that_differ_and_zooms_with_labels():
    view = comparison_view(run_of("float-reset"), run_of("float-reset", extend="back"))
    panels = frames_of(view)[1]["panels"]
    assert "“reset 1, float 0”" in words(panels["Only in A"])
    assert "“float 0, float 1”" in words(panels["Only in B"])
    zoomed = view.answer({"frame": 1, "panel": "Whole Z of A", "zoom": "0,2,1,3"})["panels"]
    assert [len(names(figure, "columns")) for figure in zoomed.values()] == [3] * 4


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


@needs_models
def test_an_overview_keeps_the_core_and_a_window_is_exact():
    run = psrviz.discover(public("hallway.POMDP"))
    at = run.iterations[-1]
    matrix = Matrix(partial(exact, run.system), *matrix_axes(at))
    meta = matrix.drawn["layout"]["meta"]
    assert len(meta["rows"]["ids"]) <= 320 < at.rows
    assert set(at.core_rows) <= set(meta["rows"]["ids"])
    assert set(at.core_columns) <= set(meta["columns"]["ids"])
    window = matrix.window(1000, 1002, 3000, 3001).drawn
    np.testing.assert_allclose(window["data"][0]["z"], true_values(run.system, window))


@needs_models
@pytest.mark.slow
@pytest.mark.parametrize(
    "name", sweeping(["hallway.POMDP", "mit.POMDP", "saci-s100-a10-z31.POMDP"], {"mit.POMDP"})
)
@pytest.mark.sweep
def test_a_large_model_has_a_small_scene(name):
    assert len(discovery_view(psrviz.discover(public(name))).packed) < 3_000_000


def test_the_z_that_is_downloaded_while_dragging_is_the_one_on_show():
    view = discovery_view(run_of("tiger"))
    frame = frames_of(view)[-1]
    for stop in 0, 3:
        place = {key: str(value) for key, value in frame["place"].items()}
        saved = read_fields(view.downloads[0].make(place | {"slide": f"cutoff1:2,drag:{stop}"}))
        shown = variants(frame["panels"]["Its Z"])[stop]["data"][0]["z"]
        np.testing.assert_allclose(saved["Z"], shown, atol=1e-6)
        assert saved["Z"][1][0] != pytest.approx(0.745)


def test_a_cell_of_a_large_z_gets_the_same_weights_from_a_part_of_it(monkeypatch):
    run = run_of("cheese")
    at = run.iterations[-1]
    whole = cell.Parts(run.system, at).column(at.columns - 1)
    monkeypatch.setattr(cell, "MOST_LINES", 5)
    partly = cell.Parts(run.system, at).column(at.columns - 1)
    assert words(partly.remark) == words(whole.remark)
    assert f"of the {at.rows} rows" in words(partly.why)
