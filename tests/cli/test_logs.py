import json
import subprocess
import sys

import pytest
from click.testing import CliRunner

import psrviz
from psrviz.cli import main
from psrviz.data.logs.reading import read_log


def run(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)))


@pytest.mark.slow
def test_a_sampled_log_is_fitted_saved_and_checked(tmp_path):
    log, saved = tmp_path / "log.csv.gz", tmp_path / "psr.json"
    assert run("sample", "tiger", "--steps", "5", "--episodes", "1e3", "--output", log).stdout == ""
    found = json.loads(run("fit", log, "--model", "tiger", "--output", saved, "--json").stdout)
    assert (found["episodes"], found["steps"], len(found["core_tests"])) == (1000, 5000, 2)
    assert found["log_loss"] == found["losses"]["2"] < found["baselines"]["markov-0"]
    assert found["error"] < 0.01
    assert psrviz.load_psr(saved).initial.tolist() == found["psr"]["initial"]


@pytest.mark.slow
def test_columns_are_named_by_flags_and_the_report_says_what_was_read(tmp_path):
    (tmp_path / "log").write_text("run,move,x,y,day\n" + "a,go,0,p,1\nb,go,1,p,1\nb,go,1,q,2\n")
    flags = "--episode", "run", "--action", "move", "--observation", "x", "--observation", "y"
    result = run("fit", tmp_path / "log", *flags)
    assert "Read 2 episodes, 3 steps, 1 action and 3 observations." in result.stdout
    assert "Not read: 'day'" in result.stderr


@pytest.mark.slow
def test_rewards_can_be_sampled_as_part_of_the_observation(tmp_path):
    run("sample", "tiger", "--rewards", "--steps", 200, "--output", tmp_path / "log.csv")
    assert "hear-left/r=-1" in read_log(tmp_path / "log.csv").observations


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["fit", "LOG", "--output", "LOG"], "is an input"),
        (["fit", "LOG", "--rank", "many"], "rank must be"),
        (["fit", "LOG", "--model", "tiger"], "The model has no"),
        (["fit", "missing.csv"], "Cannot read"),
        (["sample", "tiger", "--steps", "1e6", "--episodes", "1e6", "--output", "LOG"], "at most"),
    ],
)
def test_bad_input_exits_with_2_and_loses_nothing(arguments, message, tmp_path):
    (log := tmp_path / "log").write_text("a b a")
    result = run(*(log if each == "LOG" else each for each in arguments))
    assert (result.exit_code, result.stdout, log.read_text()) == (2, "", "a b a")
    assert message in result.stderr


@pytest.mark.slow
def test_start_up_loads_neither_numba_nor_pandas():
    code = "import sys, psrviz.cli.fit, psrviz.pages as p; p.menu(); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"numba", "pandas"} & set(loaded)


@pytest.mark.slow
def test_progress_is_short_and_the_chosen_row_is_marked(monkeypatch):
    monkeypatch.setattr("psrviz.cli.progress.QUIET_SECONDS", 0)
    result = run("fit", "geyser")
    assert 0 < result.stderr.count("Fitting by likelihood") < 8
    (marked,) = (line for line in result.stdout.splitlines() if line.strip().endswith("chosen"))
    assert "PSR of rank 2" in marked
