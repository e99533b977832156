import re
from html import unescape

import pytest
from click.testing import CliRunner

import psrviz
from psrviz.cli import main
from psrviz.teaching.exercises import TASKS, pose
from tests.support import AWKWARD
from tests.web.node import call


def sheet(tmp_path, *arguments):
    result = CliRunner().invoke(main, ["sheet", "--output", f"{tmp_path}/s.html", *arguments])
    assert result.exit_code == 0, result.stderr
    return (tmp_path / "s.html").read_text(encoding="utf-8").split('id="key"')


def test_the_key_answers_the_problems_on_the_sheet(tmp_path):
    problems, key = sheet(tmp_path, "paint", "--seed", "7")
    run = psrviz.discover("paint", repair=True)
    answers = re.findall(r"seed (\d+)\)</h3><p><strong>(.*?)</strong>", key)
    for task, (seed, answer) in zip(TASKS, answers, strict=True):
        problem = pose(run, task, int(seed))
        assert problem.question in unescape(problems)
        assert call("live/marking.js", "mark", problem.key, answer)[0] is True


@pytest.mark.slow
def test_a_seed_fixes_the_problems_and_another_changes_them(tmp_path):
    tables = [re.findall("<table>.*", sheet(tmp_path, "--seed", seed)[0]) for seed in "001"]
    assert tables[0] == tables[1]
    assert sum(a != b for a, b in zip(tables[0], tables[2], strict=True)) > len(tables[0]) / 2


def test_names_stay_text_and_the_model_is_never_overwritten(tmp_path):
    (model := tmp_path / "m.pomdp").write_text(AWKWARD)
    assert "<img" not in "".join(sheet(tmp_path, str(model)))
    assert CliRunner().invoke(main, ["sheet", str(model), "--output", str(model)]).exit_code == 2
    assert model.read_text() == AWKWARD
