"""What was written or saved for the second release, commit 5d8166d, works as it did.

Every file in `second/` was made by that release, or was checked against it.
"""

import json
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

import click
import numpy as np
import pytest
from click.testing import CliRunner

import psrviz
from psrviz.cli import main
from psrviz.pages import menu
from psrviz.pages.base.context import Immediate, Launch
from psrviz.pages.lessons.checks import lessons_with
from tests.released.second import script
from tests.released.second.links import LESSONS, LINKS, SLOW_LINKS

HERE = Path(__file__).parent / "second"
CONTEXT = Immediate(Launch(lessons=lessons_with([HERE / "lesson.toml"])))
PLACE = {"step", "time", "play", "tabs", "frame", "cell"}


def saved(name):
    return json.loads((HERE / name).read_text())


def rounded(value):
    return json.loads(json.dumps(value), parse_float=lambda text: round(float(text), 9) + 0.0)


def test_a_script_finds_what_it_found(tmp_path):
    assert rounded(script.findings(tmp_path)) == rounded(saved("script.json"))


@pytest.mark.parametrize(("name", "parameters"), saved("signatures.json").items())
def test_a_function_keeps_its_parameters_in_their_order(name, parameters):
    now = script.signatures()[name]
    assert parameters.keys() <= now.keys()
    positional = [parameter for parameter, by_keyword in parameters.items() if not by_keyword]
    assert list(now.items())[: len(positional)] == [(each, False) for each in positional]


@pytest.mark.parametrize(("name", "flags"), saved("flags.json").items())
def test_a_command_keeps_its_flags(name, flags):
    parameters = main.get_command(click.Context(main), name).params
    assert set(flags) <= {flag for each in parameters for flag in each.opts + each.secondary_opts}


def best_actions(policy, history):
    """A saved policy's best actions, worked out as docs/planning.md says. Ties give several."""
    state = np.array(policy["initial"])
    for action, observation in history:
        a, o = policy["actions"].index(action), policy["observations"].index(observation)
        state = state @ policy["update"][a][o] / (state @ policy["predict"][a][o])
    values = np.array(policy["vectors"]) @ state
    best = np.array(policy["vector_actions"])[values > values.max() - 1e-6]
    return {policy["actions"][a] for a in best}


def test_the_commands_keep_their_keys_and_write_the_same_policy(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for command, kinds in saved("commands.json").items():
        result = CliRunner().invoke(main, command.split(), catch_exceptions=False)
        printed = json.loads(result.stdout) if kinds else {}
        assert result.exit_code == (0 if printed.get("ok", True) else 1), command
        assert (
            kinds.items() <= {key: type(value).__name__ for key, value in printed.items()}.items()
        )
    old, new = saved("policy.json"), json.loads(Path("policy.json").read_text())
    assert old.keys() <= new.keys()
    assert (new["format"], new["version"]) == ("psrviz-policy", 1)
    world = psrviz.load("load-unload")
    history = []
    for _ in range(30):
        actions = best_actions(old, history)
        assert best_actions(new, history) == actions
        action = min(actions)
        likeliest = max(world.observations, key=lambda o: world.predict([(action, o)], history))
        history.append((action, likeliest))


@pytest.mark.parametrize("name", ["exact", "learned", "fitted"])
def test_a_saved_psr_opens_whole_and_predicts_the_same(name, tmp_path):
    psr, expected = psrviz.load_psr(HERE / f"{name}.psr.json"), saved("predictions.json")[name]
    np.testing.assert_allclose(
        psr.predictions(expected["sequence"]), expected["predictions"], atol=1e-9
    )
    psr.save(tmp_path / "again.json")
    again = json.loads((tmp_path / "again.json").read_text())
    assert saved(f"{name}.psr.json").items() <= again.items()


@pytest.mark.parametrize(
    "link", [*LINKS, *(pytest.param(link, marks=pytest.mark.sweep) for link in SLOW_LINKS)]
)
def test_a_link_keeps_its_options_and_its_place(link):
    address = urlsplit(link)
    query = dict(parse_qsl(address.query))
    reply = menu.answer(address.path.strip("/"), query, CONTEXT)
    assert reply.problems == ()
    assert reply.view.problems_with(query) == []
    assert query.keys() - {"domain"} - PLACE <= reply.request.options.declared().keys()
    assert query.keys() >= reply.request.options.query().keys()


def test_a_lesson_of_version_2_keeps_its_cards_and_numbers():
    texts = []
    for number, card in enumerate(CONTEXT.launch.lessons["lesson"].cards, 1):
        reply = menu.answer("lessons", {"lesson": "lesson", "card": str(number)}, CONTEXT)
        assert reply.problems == (), number
        assert reply.view.problems_with(reply.place) == []
        texts.append(card.filled(reply.view.facts))
    assert texts == ["8 11", "[0.97, 0.03] 0.8289", "2", "2, 3, 4, 5, 5", "2", "Your turn."]


@pytest.mark.parametrize("name", LESSONS)
def test_a_lesson_keeps_its_name_and_every_card_number(name):
    assert len(CONTEXT.launch.lessons[name].cards) >= LESSONS[name]
