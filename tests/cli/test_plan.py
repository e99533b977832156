import json

import pytest
from click.testing import CliRunner

import psrviz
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
    assert (result["witness"]["weights"], len(result["added"])) == ([1], 2)


def test_with_no_domain_the_return_is_called_an_estimate(tmp_path):
    tiger_showing_rewards().save(tmp_path / "p.json")
    assert "own estimate" in run("--psr", tmp_path / "p.json", "--discount", 0.75).stdout


@pytest.mark.parametrize("arguments", [[], ["bridge-repair"], ["tiger", "--discount", "x"]])
def test_bad_input_exits_with_2_and_says_what_to_give(arguments):
    result = run(*arguments)
    assert result.exit_code == 2
    assert "Give" in result.stderr or "must be" in result.stderr
