import json
import subprocess
import sys

import pandas as pd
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
    assert (
        run("sample", "tiger", "--steps", "5", "--episodes", "1.1e3", "--output", log).stdout == ""
    )
    found = json.loads(run("fit", log, "--model", "tiger", "--output", saved, "--json").stdout)
    assert (found["episodes"], found["steps"], len(found["core_tests"])) == (1100, 5500, 2)
    assert found["log_loss"] == found["losses"]["2"] < found["baselines"]["markov-0"]
    assert found["error"] < 0.01
    assert psrviz.load_psr(saved).initial.tolist() == found["psr"]["initial"]
    assert 0 < found["standard_error"] < 0.02
    assert found["rank_range"][0] <= 2 <= found["rank_range"][1]

    table = tmp_path / "steps.csv"
    scored = json.loads(run("score", saved, log, "--output", table, "--json").stdout)
    assert (scored["episodes"], scored["steps"], scored["notes"]) == (1100, 5500, [])
    assert scored["log_loss"] == pytest.approx(found["log_loss"], abs=0.02)
    assert pd.read_csv(table).bits.mean() == pytest.approx(scored["log_loss"])


def test_score_reads_a_log_by_its_flags_and_reports_what_the_model_lacks(tmp_path):
    rows = (
        "a,1,x,listen,hear-left",
        "a,1,x,listen,NA",
        "a,2,x,listen,=roar",
        "b,1,y,listen,hear-left",
    )
    (log := tmp_path / "log").write_text("\n".join(["who,day,arm,action,observation", *rows]))
    flags = "--episode", "who", "--episode", "day", "--group", "arm", "--missing", "NA"
    result = run("score", "tiger", log, *flags, "--output", tmp_path / "steps.csv", "--json")
    found = json.loads(result.stdout)
    assert (found["log_loss"], found["episodes"], found["groups"]["y"]["steps"]) == (1, 3, 1)
    assert "no observation '=roar'" in found["notes"][-1]
    table = pd.read_csv(tmp_path / "steps.csv")
    assert table.observation.fillna("").tolist() == ["hear-left", "", "'=roar", "hear-left"]
    assert table["p_hear-left"].tolist() == pytest.approx([0.5, 0.745, 0.5, 0.5])
    assert "1.000 ± 0.000 bits" in run("score", "tiger", log, *flags).stdout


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
        (["fit", "LOG", "--output", "x" * 300], "Cannot write"),
        (["score", "tiger", "LOG"], "The log has no actions"),
        (["score", "tiger", "LOG", "--output", "LOG"], "is an input"),
        (["score", "missing.json", "LOG"], "Cannot read"),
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
    code = "import sys, psrviz.cli.fit, psrviz.pages.menu as p; p.entries(); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"numba", "pandas"} & set(loaded)


@pytest.mark.slow
def test_progress_is_short_and_the_chosen_row_is_marked(monkeypatch):
    monkeypatch.setattr("psrviz.cli.progress.QUIET_SECONDS", 0)
    result = run("fit", "geyser")
    assert 0 < result.stderr.count("Fitting by likelihood") < 8
    (marked,) = (line for line in result.stdout.splitlines() if line.strip().endswith("chosen"))
    assert "PSR of rank 2" in marked
