import json

import pytest
from click.testing import CliRunner

import psrviz
from benchmarks.planning import chain
from psrviz.cli import main
from tests.planning.test_planning import tiger_showing_rewards


def run(*arguments):
    return CliRunner().invoke(main, ["plan", *map(str, arguments)])


@pytest.mark.slow
def test_json_has_the_verdict_and_every_return(tmp_path):
    psrviz.discover("paint").psr.save(tmp_path / "p.json")
    result = json.loads(run("paint", "--psr", tmp_path / "p.json", "--json").stdout)
    assert (result["discount"], result["reward_is_linear"]) == (0.95, False)
    assert list(result["returns"]) == ["belief", "psr", "reward_psr", "given", "random"]
    assert result["returns"]["reward_psr"] == pytest.approx(3.294, abs=1e-3)
    assert result["returns"]["given"] == pytest.approx(result["returns"]["psr"])
    assert 3.2935 < result["upper_bound"] < 3.294 * 1.01
    assert (result["witness"]["weights"], len(result["added"])) == ([1], 2)


def test_with_no_domain_the_return_is_called_an_estimate(tmp_path):
    tiger_showing_rewards().save(tmp_path / "p.json")
    printed = run("--psr", tmp_path / "p.json", "--discount", 0.75).stdout
    assert "own estimate" in printed
    assert "error" not in printed
    assert "sees each reward" not in printed


def test_the_policy_is_saved_and_seeing_rewards_is_pointed_out(tmp_path):
    given, saved = tmp_path / "p.json", tmp_path / "policy.json"
    tiger_showing_rewards().save(given)
    assert "also sees each reward" in run("tiger", "--psr", given, "--output", saved).stdout
    assert "hear-left/r=-1" in json.loads(saved.read_text())["observations"]
    assert "sees each reward" not in run("tiger", "--output", saved).stdout
    assert json.loads(saved.read_text())["observations"] == ["hear-left", "hear-right"]
    assert "is an input" in run("tiger", "--psr", given, "--output", given).stderr


def test_an_output_that_cannot_be_written_is_refused_before_the_work(tmp_path, monkeypatch):
    monkeypatch.setattr("psrviz.cli.plan.plan_snapshots", None)
    chain(400).save(tmp_path / "long.pomdp")
    for domain, output in ("tiger", tmp_path), (tmp_path / "long.pomdp", tmp_path / "policy.json"):
        assert run(domain, "--output", output).exit_code == 2


@pytest.mark.parametrize("arguments", [[], ["bridge-repair"], ["tiger", "--discount", "x"]])
def test_bad_input_exits_with_2_and_says_what_to_give(arguments):
    result = run(*arguments)
    assert result.exit_code == 2
    assert "Give" in result.stderr or "must be" in result.stderr


@pytest.mark.parametrize("line", ["# episode ends with: hear-lft", "init_state: tiger-left"])
def test_a_part_of_the_file_that_was_skipped_is_in_the_notes_and_is_printed_once(line, tmp_path):
    psrviz.load("tiger").save(model := tmp_path / "tiger.pomdp")
    model.write_text(f"{line}\n{model.read_text()}")
    (skipped,) = psrviz.load(model).notes
    result = run(model, "--json")
    assert json.loads(result.stdout)["notes"] == [skipped]
    assert result.stderr.count(skipped) == 1
