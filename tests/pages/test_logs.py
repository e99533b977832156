import pickle

import numpy as np
import pytest

from psrviz.data.logs.reading import read_log
from psrviz.data.sampling import SampleOptions, sample
from psrviz.learning.logs.fit import FitOptions, fit, fit_snapshots
from psrviz.pages import menu
from psrviz.pages.base.context import File, Immediate
from psrviz.pages.data.scene import fit_view
from tests.pages.scenes import SYSTEMS, check_scene, frames_of, variants, words
from tests.pages.test_learning import rows_of, saved

pytestmark = pytest.mark.slow  # every view needs a fit

TABLE = "run,move,wall\n" + "a,fwd,no\na,turn,yes\nb,fwd,no\nb,fwd,<b>yes</b>\n" * 10


def reply_to(path, content=TABLE, **query):
    return menu.answer(path, query, Immediate(files={"f": File("mine.csv", content.encode())}))


def test_every_snapshot_of_a_fit_has_a_sound_scene():
    runs = list(fit_snapshots(read_log("geyser"), FitOptions()))
    for run in *runs[:6], *runs[-2:]:
        check_scene(view := pickle.loads(pickle.dumps(fit_view(run))))
        assert ("not finished" in words(frames_of(view)[0]["panels"]["_foot"])) == (not run.psr)


@pytest.mark.parametrize("name", ["bridge-repair", "cycle-5", "awkward", "one state"])
def test_odd_systems_have_sound_scenes(name):
    log = sample(SYSTEMS[name], SampleOptions(30, 3))
    check_scene(fit_view(fit(log)))


def test_the_geysers_cells_are_the_published_counts_as_its_lesson_says():
    view = reply_to("data").view
    cells = [
        words(view.answer({"frame": 8, "panel": "Estimate", "cell": cell})["panels"]["Cell"])
        for cell in ("4,0", "2,0")
    ]
    assert "35 successes in 104 trials" in cells[0]
    assert "54 successes in 89 trials" in cells[1]
    z = fit("geyser").submatrices[1]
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
    frame = frames_of(reply_to("data", " ".join(symbols), log="f", start="351").view)[-1]
    bars, marks = variants(frame["panels"]["Surprise"])[0]["data"]
    assert np.ravel(marks["x"]).tolist() == [401]
    psr = fit(list(symbols)).psr
    chance = psr.predict("b", " ".join(symbols[:400]))
    assert np.ravel(bars["y"])[50] == pytest.approx(-np.log2(chance), rel=1e-3)


def test_a_sampled_log_is_scored_against_its_domain_and_can_be_saved():
    reply = reply_to("sample", domain="tiger", steps="20", episodes="3", follow="4")
    assert reply.problems == ("The log has only 3 episodes.",)
    assert "Against the model" in words(frames_of(reply.view)[0]["panels"]["_foot"])
    assert len(rows_of(saved(reply.view, "The log, as CSV"))) == 61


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
