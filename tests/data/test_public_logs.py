"""Logs that belong to their authors, and small ones of the kinds that people bring."""

import re
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner

from psrviz.cli import main
from psrviz.data.logs.reading import read_log
from psrviz.errors import InputError
from psrviz.learning.logs.fit import fit
from tests.data.conftest import seen
from tests.support import MODELS

LOGS = MODELS.parent / "logs"
CASES = MODELS.parent / "cases" / "logs"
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
        ("faults/gap.csv", {}, [3], 2),
        ("clock.txt", {}, [10_000], 2),
        ("reversal.tsv", REVERSAL, [100] * 20, 2),
    ],
)
def test_what_is_read(name, options, lengths, observations):
    log = read_log(LOGS / name, **options)
    assert (log.lengths.tolist(), len(log.observations)) == (lengths, observations)


@pytest.mark.parametrize(
    ("name", "options", "expected"),
    [
        ("first-line.txt", {}, ["login view view buy view logout"]),
        ("with-index.csv", {}, ["sun light rain sun sun"]),
        ("one-column.csv", {"observation": "Weather today"}, ["sun light rain light rain sun"]),
        ("decimal-commas.tsv", {"observation": "level", "cuts": 1}, ["<1 >=1 >=1 <1"]),
        ("r-table.txt", {"action": "choice", "observation": "outcome"}, ["win loss win"]),
        (
            "timestamps.csv",
            {"episode": "user", "observation": "page", "order": "time"},
            ["home item cart", "home"],
        ),
        (
            "two-keys.csv",
            {"episode": ["subject", "block"], "observation": "outcome"},
            ["win loss", "win win", "loss win"],
        ),
        ("missing.csv", {"order": "day", "missing": "NA"}, ["dry ? wet ? wet dry"]),
        ("sequences.fasta", {}, ["A C G T A C G T", "T T G A C A"]),
    ],
)
def test_forms_that_people_bring(name, options, expected):
    assert seen(read_log(CASES / name, **options)) == expected


def test_the_corridor_ends_at_its_reward():
    log = read_log(CASES / "corridor.csv", reward="reward")
    assert [log.observations[o] for o in log.alphabet.terminal] == ["3/r=1"]
    assert not log.alphabet.has_reset


def test_the_built_in_geyser_is_the_public_one_cut_at_3_minutes():
    with pytest.raises(InputError, match="cuts"):
        read_log(LOGS / "geyser.csv", observation="duration")
    public = read_log(LOGS / "geyser.csv", observation="duration", cuts=3)
    assert (public.observation_indices == 1 - read_log("geyser").observation_indices).all()


@pytest.mark.slow
def test_on_the_clock_the_psr_beats_every_markov_model():
    run = fit(LOGS / "clock.txt")
    assert run.log_loss < min(score.loss for score in run.markov)


@pytest.mark.sweep
def test_the_rank_of_the_reversal_subjects_stays_in_its_range_for_every_seed():
    log = read_log(
        LOGS / "reversal.tsv", episode="subjID", observation="choice", previous="outcome"
    )
    runs = [fit(log, seed=seed) for seed in range(5)]
    assert all(a.rank_range[0] <= b.psr.size <= a.rank_range[1] for a in runs for b in runs)


@pytest.mark.sweep
def test_the_worked_example_in_the_docs_gives_what_it_shows(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(LOGS / "reversal.tsv", "prl_exampleData.txt")
    text = (Path(__file__).parents[2] / "docs" / "logs.md").read_text("utf-8")
    exec("\n".join(re.findall(r"(?m)^>>> (.*)", text)), {})
    sessions = re.findall(r"```console\n\$ psrviz (.*?)```", text, re.DOTALL)
    assert len(sessions) == 2
    for session in sessions:
        command, *shown = session.replace("\\\n", "").splitlines()
        printed = " ".join(CliRunner().invoke(main, command.split()).stdout.split())
        lines = (" ".join(line.split()) for line in shown if "Standard error" not in line)
        assert [line for line in lines if line not in printed] == []
