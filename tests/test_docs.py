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
from tests.support import sweeping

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


@pytest.mark.slow
@pytest.mark.parametrize("code", blocks("python"), ids=lambda code: code.splitlines()[-1][:40])
def test_python_examples_print_what_they_say(code, capsys):
    exec(code, {})
    said = re.findall(r"(?m)^print\(.*?(?:  # (.*))?$", code)
    for line, comment in zip(capsys.readouterr().out.splitlines(), said, strict=True):
        assert comment in ("", line)


# The explorer does not end, and Table 1 and a site take minutes. Each has tests of its own.
@pytest.mark.slow
@pytest.mark.parametrize(
    "block",
    # Fitting a log with rewards takes longer than all the other commands together.
    sweeping(blocks("sh"), [block for block in blocks("sh") if "--rewards" not in block]),
    ids=lambda block: block.splitlines()[-1][:40],
)
def test_commands(block):
    """In order, since one may read what another wrote."""
    for command in re.findall(r"(?m)^psrviz (?!app|reproduce|site)(.+)", block):
        result = CliRunner().invoke(main, shlex.split(command, comments=True))
        assert result.exit_code == 0, f"{command}: {result.output}"


def test_the_example_model_and_lesson():
    (model,), (lesson,) = blocks("pomdp"), blocks("toml")
    assert psrviz.discover(read_pomdp(model)).complete
    Path("lesson.toml").write_text(lesson)
    assert len(read_lesson("lesson.toml").cards) == 2


def test_every_public_name_has_a_docstring_with_an_example():
    for name in psrviz.__all__:
        text = getattr(psrviz, name).__doc__
        assert ">>> " in text, name
        assert name[0].isupper() or ("Parameters\n" in text and "Returns\n" in text), name


def test_the_public_api_is_documented_and_links_lead_somewhere():
    text = (ROOT / "docs" / "api.md").read_text("utf-8")
    assert [
        name for name in psrviz.__all__ if f"`{name}" not in text or not getattr(psrviz, name)
    ] == []
    for page in PAGES:
        for target in re.findall(r"\]\((?!http)([^)#]+)", page.read_text("utf-8")):
            assert (page.parent / target).exists(), target
