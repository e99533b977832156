import io
import pickle
from itertools import chain

import numpy as np
import pandas as pd
import pytest

from psrviz.data.logs.options import ColumnOptions
from psrviz.data.logs.reading import read_log
from psrviz.data.sampling import SampleOptions, sample
from psrviz.learning.logs.fit import fit
from psrviz.pages import menu
from psrviz.pages.base.context import File, Immediate
from psrviz.pages.base.controls import options_set_by
from psrviz.pages.data.columns import column_controls
from psrviz.pages.data.episode import FollowOptions
from psrviz.pages.data.preview import Preview
from psrviz.pages.data.scene import Shown, fit_view, shown_view
from psrviz.systems.psr import read_psr
from tests.fits import SUBJECT, geyser, geyser_snapshots, subject_fit, subject_table
from tests.pages.scenes import SYSTEMS, check_scene, frames_of, variants, words
from tests.pages.test_learning import rows_of, saved

pytestmark = pytest.mark.slow  # every view needs a fit

TABLE = "run,move,wall\n" + "a,fwd,no\na,turn,yes\nb,fwd,no\nb,fwd,<b>yes</b>\n" * 10


def reply_to(path, content=TABLE, **query):
    return menu.answer(path, query, Immediate(files={"f": File("mine.csv", content.encode())}))


def step_of(view, step):
    return next(frame for frame in frames_of(view) if frame["place"]["step"] == step)


def test_every_snapshot_of_a_fit_has_a_sound_scene():
    runs = geyser_snapshots()
    for run in *runs[:6], *runs[-2:]:
        check_scene(view := pickle.loads(pickle.dumps(fit_view(run))))
        assert ("not finished" in words(frames_of(view)[0]["panels"]["_foot"])) == (not run.psr)


@pytest.mark.parametrize("name", ["bridge-repair", "cycle-5", "awkward", "one state"])
def test_odd_systems_have_sound_scenes(name):
    log = sample(SYSTEMS[name], SampleOptions(30, 3))
    check_scene(fit_view(fit(log)))


def test_the_geysers_cells_are_the_published_counts_as_its_lesson_says():
    view = fit_view(geyser())
    cells = [
        words(view.answer({"frame": 8, "panel": "Estimate", "cell": cell})["panels"]["Cell"])
        for cell in ("4,0", "2,0")
    ]
    assert "35 successes in 104 trials" in cells[0]
    assert "54 successes in 89 trials" in cells[1]
    z = geyser().submatrices[1]
    assert z.interval(4, 0)[1] < z.interval(2, 0)[0]


def test_a_log_that_cannot_be_read_shows_its_rows_and_a_choice_of_columns():
    reply = reply_to("data", log="f")
    (frame,) = frames_of(reply.view)
    assert "which column is the observation" in words(frame["caption"])
    assert "<b>yes</b>" in words(frame["panels"]["First rows"])
    assert "Observationnonerunmovewall" in words(reply.note)


def test_the_chosen_columns_are_read_and_the_download_is_that_fit(tmp_path):
    view = reply_to("data", log="f", episode="run", observation="move,wall", seed="2").view
    assert "2 episodes, 40 steps, no actions and 3 obs" in words(frames_of(view)[0]["caption"])
    (tmp_path / "log").write_text(TABLE)
    run = fit(read_log(tmp_path / "log", episode="run", observation=["move", "wall"]), seed=2)
    assert saved(view, "The fitted PSR") == run.psr.to_json()


def test_an_episode_is_followed_from_any_step_and_a_rare_step_is_marked():
    symbols = "ab" * 200 + "b" + "ab" * 30
    view = reply_to("data", " ".join(symbols), log="f", start="351").view
    bars, marks, *_ = variants(step_of(view, "follow")["panels"]["Surprise"])[0]["data"]
    assert np.ravel(marks["x"]).tolist() == [401]
    psr = read_psr(saved(view, "The fitted PSR"))
    chance = psr.predict("b", " ".join(symbols[:400]))
    assert np.ravel(bars["y"])[50] == pytest.approx(-np.log2(chance), rel=1e-3)


def test_a_sampled_log_is_scored_against_its_domain_and_can_be_saved():
    reply = reply_to("sample", domain="tiger", steps="20", episodes="3", follow="4", start="101")
    assert reply.problems == ()
    assert "Episode 3 of 3" in words(step_of(reply.view, "follow")["panels"]["_foot"])
    assert "Against the model" in words(frames_of(reply.view)[0]["panels"]["_foot"])
    assert len(rows_of(saved(reply.view, "The log, as CSV"))) == 61


@pytest.mark.sweep
def test_the_error_falls_as_the_log_grows():
    _, *rows = rows_of(
        saved(reply_to("sample-curve", domain="cheese", most="3000").view, "The err")
    )
    assert [row[0] for row in rows] == ["100", "300", "1000", "3000"]
    assert float(rows[-1][2]) < float(rows[0][2]) / 5


def test_columns_found_by_name_are_shown_before_the_log_can_be_read():
    reply = reply_to("data", TABLE.replace("move", "action"), log="f")
    (frame,) = frames_of(reply.view)
    assert "Actionactionnone" in words(reply.note)
    assert words(frame["panels"]["First rows"]).count("action") == 2
    assert "the option wide" in words(frame["caption"])
    assert "Wide: an episode to a row" in words(reply.note)


def test_a_slip_in_the_cuts_leaves_their_box():
    reply = reply_to("data", log="f", observation="wall", cuts="five")
    assert "must be numbers" in words(frames_of(reply.view)[0]["caption"])
    assert "cuts" in options_set_by(reply.note)


def buttons(node):
    if isinstance(node, list):
        yield from [node] if node[0] == "button" else chain(*map(buttons, node[2:]))


def test_one_click_turns_the_task_into_the_subject_and_back():
    data = subject_table().to_csv(index=False).encode()
    task = {"action": "choice", "observation": "outcome"}

    def answers(columns):
        options = ColumnOptions(**columns)
        controls = column_controls(options, Preview.of_file(data, "log", options.columns()))
        return [{k: v for k, v in b[1]["send"]["set"].items() if v} for b in buttons(controls)]

    assert answers(task) == [{}, {"observation": "choice", "previous": "outcome"}]
    assert answers(answers(task)[1]) == [task, {}]


def test_the_pictures_of_a_subject_show_the_fits_own_numbers():
    run = subject_fit()
    check_scene(view := fit_view(run))
    table = pd.read_csv(io.BytesIO(saved(view, "Every step")))
    first = table[table.episode == "s0"]
    bars, _, unseen, strip = variants(step_of(view, "follow")["panels"]["Surprise"])[0]["data"]
    assert np.ravel(unseen["x"]).tolist() == first.step[first.bits.isna()].tolist() != []
    assert np.ravel(bars["y"]) == pytest.approx(first.bits.fillna(0), abs=1e-5)
    assert strip["z"] == pytest.approx(first.filter(like="state_").to_numpy().T, abs=1e-5)
    vector = words(variants(step_of(view, "follow")["panels"]["Prediction vector"])[7])
    assert all(f"{chance:.3f}" in vector for chance in first.filter(regex="^q").iloc[7])

    line = variants(step_of(view, "rank")["panels"]["Log-loss"])[0]["data"][0]
    reaches = np.ravel(line["y"]) - np.ravel(line["error_y"]["array"]) <= min(run.losses.values())
    assert np.ravel(line["x"])[reaches][[0, -1]].tolist() == list(run.rank_range)
    assert step_of(view, "episodes")["panels"]["Loss by episode"]["data"][-1]["text"] == ["s9"]
    episodes = pd.read_csv(io.BytesIO(saved(view, "Each episode")))
    assert np.average(episodes.log_loss, weights=episodes.steps) == pytest.approx(run.log_loss)


def test_new_data_is_scored_and_its_unseen_symbol_is_reported():
    other = read_log(subject_table().head(120).replace({"choice": {"right": "up"}}), **SUBJECT)
    view = shown_view(Shown(subject_fit(), Preview.of_episodes(other)), FollowOptions(), other)
    assert "no observation 'up'" in words(step_of(view, "episodes")["panels"]["Who differs"])
    table = pd.read_csv(io.BytesIO(saved(view, "The new data")))
    assert (table.bits.notna() == (table.observation == "left")).all()


def test_no_loss_lies_off_the_geysers_chart_unmarked():
    figure = variants(step_of(fit_view(geyser()), "rank")["panels"]["Log-loss"])[0]
    top = figure["layout"]["yaxis"]["range"][1]
    for line, arrows in zip(figure["data"][::2], figure["data"][1::2], strict=True):
        assert np.ravel(line["x"])[np.ravel(line["y"]) > top].tolist() == list(arrows["x"])
    assert figure["data"][1]["text"] == [f"{geyser().losses[1]:.2f}"]


def test_an_unfinished_fit_shows_the_psr_that_it_offers_and_marks_its_file():
    run = geyser_snapshots()[-2]
    view = fit_view(run)
    (download,) = (each for each in view.downloads if each.ending.endswith(".psr.json"))
    psr = read_psr(download.make({}))
    assert "stopped" in download.ending
    panel = step_of(view, "rank")["panels"]["At this rank"]
    shown = words(panel["variants"][panel["opening"]])
    assert shown.startswith("The best PSR so far")
    assert all(run.log.test_in_words(test) in shown for test in psr.tests)


def test_two_fits_are_saved_under_two_names():
    endings = [each.ending for run in (geyser(), subject_fit()) for each in fit_view(run).downloads]
    assert len({ending for ending in endings if ending.endswith(".psr.json")}) == 2
