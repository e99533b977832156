"""The examples in the README and the docs are run as they stand."""

import re
import shlex
from pathlib import Path

import pytest
from click.testing import CliRunner

import psrviz
from psrviz.cli import main
from psrviz.systems.reader import read_pomdp
from psrviz.teaching.lesson import read_lesson

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(language):
    return [
        block
        for page in PAGES
        for block in re.findall(rf"```{language}\n(.*?)```", page.read_text("utf-8"), re.S)
    ]


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("code", blocks("python"), ids=lambda code: code.splitlines()[-1][:40])
def test_python_examples_print_what_they_say(code, capsys):
    exec(code, {})
    assert capsys.readouterr().out.splitlines() == re.findall(r"(?m)^print\(.*\)  # (.*)", code)


# The explorer does not end, and Table 1 takes a minute. Both have tests of their own.
COMMANDS = re.findall(r"(?m)^psrviz (?!app|reproduce)(.+)", "".join(blocks("sh")))


@pytest.mark.parametrize("command", COMMANDS)
def test_commands(command):
    assert CliRunner().invoke(main, shlex.split(command, comments=True)).exit_code == 0


def test_the_example_model_and_lesson():
    (model,), (lesson,) = blocks("pomdp"), blocks("toml")
    assert psrviz.discover(read_pomdp(model)).complete
    Path("lesson.toml").write_text(lesson)
    assert len(read_lesson("lesson.toml").cards) == 2


def test_the_public_api_is_documented_and_links_lead_somewhere():
    text = (ROOT / "docs" / "api.md").read_text("utf-8")
    assert [
        name for name in psrviz.__all__ if f"`{name}" not in text or not getattr(psrviz, name)
    ] == []
    for page in PAGES:
        for target in re.findall(r"\]\((?!http)([^)#]+)", page.read_text("utf-8")):
            assert (page.parent / target).exists(), target
