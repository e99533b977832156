"""What was written or saved for the first release, commit 730a02c, works as it did."""

import json
import subprocess
import sys
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

import numpy as np
import pytest
from click.testing import CliRunner

import psrviz
from psrviz.cli import main
from psrviz.pages import menu
from psrviz.pages.base.context import Immediate, Launch
from psrviz.pages.lessons.checks import lessons_with
from tests.released.links import LESSONS, LINKS

HERE = Path(__file__).parent
COMMANDS = json.loads((HERE / "commands.json").read_text())
CONTEXT = Immediate(Launch(lessons=lessons_with([HERE / "lesson.toml"])))


def rounded(text):
    return json.loads(text, parse_float=lambda number: round(float(number), 9) + 0.0)


@pytest.mark.slow
def test_a_script_finds_what_it_found():
    printed = subprocess.check_output([sys.executable, HERE / "script.py"])
    assert rounded(printed) == rounded((HERE / "script.json").read_text())


@pytest.mark.parametrize(
    ("name", "steps", "expected"), [("tiger", 2, 0.82885906), ("learned", 1, 0.74551464)]
)
def test_a_saved_psr_opens_whole(name, steps, expected):
    saved = json.loads((path := HERE / f"{name}.psr.json").read_text())
    psr = psrviz.load_psr(path)
    assert saved["version"] == 1
    assert (psr.core_tests, psr.core_histories) == (saved["core_tests"], saved["core_histories"])
    np.testing.assert_array_equal(psr.M("open-left", "hear-right"), saved["psr"]["update"][1][1])
    history = "listen hear-left " * steps
    assert psr.predict("listen hear-left", history) == pytest.approx(expected)


@pytest.mark.slow
@pytest.mark.parametrize("command", COMMANDS)
def test_a_command_keeps_its_flags_and_keys(command):
    result = CliRunner().invoke(main, [*command.split(), "--json"], catch_exceptions=False)
    kinds = {key: type(value).__name__ for key, value in json.loads(result.stdout).items()}
    assert COMMANDS[command].items() <= kinds.items()


@pytest.mark.slow
@pytest.mark.parametrize("link", LINKS)
def test_a_link_keeps_its_options_and_its_place(link):
    address = urlsplit(link)
    query = dict(parse_qsl(address.query))
    reply = menu.answer(address.path.strip("/"), query, CONTEXT)
    assert reply.problems == ()
    assert reply.view.problems_with(query) == []
    declared = reply.request.options.declared()
    assert {key for key in query if key in declared} >= reply.request.options.query().keys()
    assert reply.request.domain == query.get("domain", reply.request.page.example)


@pytest.mark.slow
def test_a_lesson_file_keeps_its_cards_and_numbers():
    cards = CONTEXT.launch.lessons["lesson"].cards
    texts = []
    for number, card in enumerate(cards, 1):
        reply = menu.answer("lessons", {"lesson": "lesson", "card": str(number)}, CONTEXT)
        assert reply.problems == (), number
        assert reply.view.problems_with(reply.place) == []
        texts.append(card.filled(reply.view.facts))
    assert texts[0].startswith("5 5 5 | 2, 3, 4, 5, 5 | 5 2 3 4 |")
    assert "[0.85, 0.15] [0.745, 0.255] 0.745" in texts[2]
    assert texts[4:8] == ["2 5 3", "1", "3 5 8 20", "2 4 2"]
    assert texts[10:13] == ["8 4", "3 3", "3 4"]


@pytest.mark.parametrize("name", LESSONS)
def test_a_lesson_keeps_its_name_and_every_card_number(name):
    assert len(CONTEXT.launch.lessons[name].cards) >= LESSONS[name]
