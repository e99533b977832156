"""Logs that belong to their authors, and small ones of the kinds that people bring."""

import pytest

from psrviz.data.logs.reading import read_log
from psrviz.errors import InputError
from psrviz.learning.logs.fit import fit
from tests.support import MODELS

LOGS = MODELS.parent / "logs"
pytestmark = pytest.mark.skipif(not LOGS.is_dir(), reason="the public logs are not here")

REVERSAL = {"episode": "subjID", "action": "choice", "observation": "outcome"}


@pytest.mark.parametrize(
    ("name", "options", "lengths", "observations"),
    [
        ("faults/sparse-ids.csv", {}, [3, 2], 3),
        ("faults/two-columns.csv", {"episode": "run", "observation": ["wall", "light"]}, [2, 2], 3),
        ("faults/padded.csv", {"wide": True}, [4, 2, 1], 2),
        ("faults/one-hot.csv", {"observation": ["sun", "rain", "snow"]}, [4], 3),
        ("faults/none-is-a-name.csv", {}, [4], 4),
        ("faults/interleaved.csv", {}, [3, 2], 3),
        ("faults/next-observation.csv", {}, [2, 2], 3),
        ("clock.txt", {}, [10_000], 2),
        ("reversal.tsv", REVERSAL, [100] * 20, 2),
    ],
)
def test_what_is_read(name, options, lengths, observations):
    log = read_log(LOGS / name, **options)
    assert (log.lengths.tolist(), len(log.observations)) == (lengths, observations)


def test_a_gap_is_refused():
    with pytest.raises(InputError, match="Line 3: There is no observation"):
        read_log(LOGS / "faults" / "gap.csv")


def test_the_built_in_geyser_is_the_public_one_cut_at_3_minutes():
    with pytest.raises(InputError, match="cuts"):
        read_log(LOGS / "geyser.csv", observation="duration")
    public = read_log(LOGS / "geyser.csv", observation="duration", cuts=3)
    assert (public.seen == 1 - read_log("geyser").seen).all()


@pytest.mark.slow
def test_on_the_clock_the_psr_beats_every_markov_model():
    run = fit(LOGS / "clock.txt")
    assert run.log_loss < min(score.loss for score in run.markov)


@pytest.mark.slow
def test_the_choices_in_the_reversal_task_depend_on_the_past():
    assert "depend on the past" in fit(read_log(LOGS / "reversal.tsv", **REVERSAL)).message
