import json
import subprocess
import sys

import numpy as np
import pytest
from click.testing import CliRunner

from psrviz import cli
from psrviz.cli import discover, fit, learn
from psrviz.learning.evaluation import experiments


def run(*arguments):
    return CliRunner().invoke(cli.main, arguments, catch_exceptions=False)


def answer(*arguments):
    result = run(*arguments, "--json")
    assert result.exit_code == 0
    return json.loads(result.stdout)


def test_discover_gives_a_psr_that_a_script_can_run():
    found = answer("discover", "tiger")
    assert (found["dimension"], found["complete"], found["witness"]) == (2, True, None)
    assert found["core_tests"][0] == [["listen", "hear-left"]]
    assert set(found["iterations"][0]) == {"rows", "columns", "rank", "cutoff", "singular_values"}
    p, m, M = (np.array(found["psr"][key]) for key in ("initial", "predict", "update"))
    for _ in range(2):
        p = p @ M[0, 0] / (p @ m[0, 0])
    assert p @ m[0, 0] == pytest.approx(0.82885906)


def test_discover_reports_a_witness_and_repairs():
    short, repaired = answer("discover", "cycle-5"), answer("discover", "cycle-5", "--repair")
    assert (short["complete"], [o for _, o in short["witness"]]) == (False, list("00001"))
    assert (repaired["complete"], len(repaired["core_tests"])) == (True, 5)
    assert "fired early" in run("discover", "cycle-5").stdout
    assert answer("discover", "tiger", "--tolerance", "2")["psr"] is None


def test_predict():
    found = answer(
        "predict", "tiger", "--history", "listen hear-left " * 2, "--test", "listen hear-left"
    )
    assert found == pytest.approx({"system": 0.82885906, "psr": 0.82885906})
    assert answer("predict", "cycle-5", "--history", "0 0 0 0 1", "--test", "0") == {
        "system": 1,
        "psr": None,
    }


@pytest.mark.slow
def test_learn_is_seeded():
    one, same, other = (answer("learn", "tiger", "--samples", "1e3", "--seed", s) for s in "112")
    assert one == same != other
    assert len(one["core_tests"]) == 2
    assert one["error"] < 1e-3
    assert one["steps"] > one["resets"] > 1000


@pytest.mark.slow
def test_domains_and_reproduce(monkeypatch):
    assert all(
        name in run("domains").stdout for name in ("4x3", "cycle-N", "rotate-register-K", "io-oom")
    )
    monkeypatch.setattr(experiments, "PUBLISHED", {"tiger": experiments.PUBLISHED["tiger"]})
    monkeypatch.setattr(experiments, "MYOPIC_STEPS", 2000)
    result = run("reproduce")
    assert "3.5e-7" in next(
        line for line in result.stdout.splitlines() if line.strip().startswith("published")
    )
    assert "1 of 8: tiger" in result.stderr


def test_an_interrupt_keeps_the_finished_iterations(monkeypatch):
    def interrupted(system, options, whole=discover.discovery_snapshots):
        yield next(whole(system, options))
        raise KeyboardInterrupt

    monkeypatch.setattr(discover, "discovery_snapshots", interrupted)
    result = run("discover", "cheese", "--json")
    assert result.exit_code == 130
    assert [at["rank"] for at in json.loads(result.stdout)["iterations"]] == [8]


@pytest.mark.parametrize(
    ("module", "function", "command", "message"),
    [
        (learn, "learning_snapshots", "learn tiger", "Interrupted."),
        (fit, "fit_snapshots", "fit geyser", "Stopped before any PSR"),
    ],
)
def test_an_interrupt_of_learning_keeps_them_too(module, function, command, message, monkeypatch):
    whole = getattr(module, function)

    def interrupted(*arguments):
        yield next(whole(*arguments))
        raise KeyboardInterrupt

    monkeypatch.setattr(module, function, interrupted)
    result = run(*command.split(), "--json")
    found = json.loads(result.stdout)
    assert (result.exit_code, len(found["iterations"]), found["psr"]) == (130, 1, None)
    assert message in found["message"]


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("discover tigr", "Did you mean 'tiger'"),
        ("discover missing.pomdp", "Cannot read"),
        ("discover .", "Cannot read"),
        ("discover cycle-0", "from 2 to 1000"),
        ("discover tiger --tolerance nan", "tolerance"),
        ("discover tiger --tolerance -1", "tolerance"),
        ("predict tiger --test listen", "no observation"),
        ("predict cycle-5 --history 1 --test 0", "impossible"),
        ("learn tiger --samples 3", "from 50"),
        ("learn tiger --samples inf", "from 50"),
        ("export tiger --output no/such/folder.html", "Cannot write"),
        ("app tigr", "Did you mean"),
        ("app --lesson missing.toml", "Cannot use the lesson"),
    ],
)
def test_bad_input_exits_with_2(command, message):
    result = run(*command.split())
    assert (result.exit_code, result.stdout) == (2, "")
    assert message in result.stderr


@pytest.mark.slow
def test_commands_that_draw_nothing_import_no_drawing():
    code = """
import sys
from psrviz.cli import main
for command in "domains", "discover tiger", "predict cycle-5 --test 0", "learn tiger --samples 50":
    main(command.split(), standalone_mode=False)
sys.exit(len({"streamlit", "plotly"} & set(sys.modules)))
"""
    assert subprocess.run([sys.executable, "-c", code], capture_output=True).returncode == 0


def test_an_output_may_begin_with_a_tilde_and_still_never_replaces_an_input(tmp_path, monkeypatch):
    for name in "HOME", "USERPROFILE":
        monkeypatch.setenv(name, str(tmp_path))
    assert run("sheet", "tiger", "--output=~/sheet.html").exit_code == 0
    assert (tmp_path / "sheet.html").exists()
    (log := tmp_path / "log.txt").write_text("a b a b")
    assert "is an input" in run("fit", "~/log.txt", "--output", str(log)).stderr
