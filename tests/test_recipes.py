"""The recipes under "Adding things" in docs/architecture.md, followed in a copy of the package.

Each touches one file and at most one list. The test runs this file as a script on the copy, which
calls `check`.
"""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

import psrviz
from psrviz.cli import main
from psrviz.pages import menu
from psrviz.pages.base.context import Immediate, Launch
from psrviz.site import course

ROOT = Path(__file__).parents[1]

DOMAIN = """\
# A coin that tends to repeat itself.
states: heads tails
actions: toss
observations: heads tails
T: toss 0.8 0.2 0.3 0.7
O: toss 0.9 0.1 0.1 0.9
"""

FAMILY = """
def die(n: int) -> str:
    return f"# A die.\\nstates: {n} actions: roll observations: {n} T: * identity O: * identity"

FAMILIES["die"] = Family(die, range(2, 9), 3)
"""

CUTOFF = """
def tenth_cutoff(z: SampledZ) -> float:
    return float(z.singular_values[0]) / 10

CUTOFFS["tenth"] = Cutoff("a tenth", tenth_cutoff)
"""

ESTIMATOR = """
from psrviz.learning.estimators.linear import inverse

def amnesic(evidence):
    psr = inverse(evidence)
    psr.start[:] = 0.25
    return psr
"""

ESTIMATOR_LISTED = """
from psrviz.learning.estimators.amnesic import amnesic

ESTIMATORS["amnesic"] = amnesic
"""

LESSON = """\
version = 2
title = "Coins"

[[card]]
text = "The coin has rank {rank}."
view = "/?domain=coin"
show = ["Matrix Z"]
"""

PAGE = """
from dataclasses import dataclass

from psrviz.pages.base.page import MenuEntry, Page
from psrviz.options import Options, whole
from psrviz.pages.base.view import View, notice

@dataclass(frozen=True)
class SizeOptions(Options):
    times: int = whole(1, 1, 9, "Times", "What to multiply the states by.")

def _view(request, context):
    return View.of(notice("Size."), size=request.system.size * request.options.times)

ENTRY = MenuEntry(110, "Size", (Page("size", "Size", SizeOptions, _view),))
"""

COMMAND = '''
import click

from psrviz.cli.common import flags, load_domain
from psrviz.pages.size.page import SizeOptions

@click.command("size")
@click.argument("domain")
@flags(SizeOptions)
def command(domain, **options):
    """Count the states."""
    click.echo(load_domain(domain).size * SizeOptions(**options).times)
'''

ADDED = {
    "domains/coin.pomdp": DOMAIN,
    "psrviz/systems/families.py": FAMILY,
    "psrviz/learning/core/cutoffs.py": CUTOFF,
    "psrviz/learning/estimators/amnesic.py": ESTIMATOR,
    "psrviz/learning/estimators/__init__.py": ESTIMATOR_LISTED,
    "psrviz/teaching/lessons/95-coins.toml": LESSON,
    "psrviz/pages/size/page.py": PAGE,
    "psrviz/site/course.py": 'PAGES.append("size")\n',
    "psrviz/cli/size.py": COMMAND,
}


def follow_recipes(folder):
    for name in "psrviz", "domains":
        shutil.copytree(ROOT / name, folder / name)
    for name, text in ADDED.items():
        (folder / name).parent.mkdir(exist_ok=True)
        with (folder / name).open("a", encoding="utf-8") as file:
            file.write(text)


@pytest.mark.slow
def test_what_is_added_by_a_recipe_shows_up_everywhere(tmp_path):
    follow_recipes(tmp_path)
    environment = os.environ | {"PYTHONPATH": str(tmp_path)}
    subprocess.run([sys.executable, "-P", __file__], env=environment, cwd=tmp_path, check=True)


def printed(command):
    result = CliRunner().invoke(main, command.split(), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


def shown(path, **query):
    """The facts of a page's view, and its menu and controls as text."""
    context = Immediate()
    reply = menu.answer(path, query, context)
    assert not reply.problems, reply.problems
    assert query.items() <= reply.query().items()
    return reply.view.facts, repr(menu.screen(path, reply, context.launch, (), ()))


def check():
    assert psrviz.discover("coin").complete
    assert psrviz.load("die-4").size == 4
    assert all(name in printed("domains") for name in ("A coin that", "die-N"))
    facts, screen = shown("", domain="die-4")
    assert facts["dimension"] == 4
    assert all(name in screen for name in ("'coin'", "'die-3'", "'die-'"))

    run = psrviz.learn("tiger", cutoff="tenth", estimator="amnesic")
    assert run.iterations[0].cutoff == run.iterations[0].singular_values[0] / 10
    found = json.loads(printed("learn tiger --cutoff tenth --estimator amnesic --json"))
    assert set(found["psr"]["initial"]) == set(run.psr.initial) == {0.25}
    shown("learn", domain="tiger", cutoff="tenth", estimator="amnesic")
    for offered in printed("learn --help"), shown("learn", domain="tiger")[1]:
        assert all(name in offered for name in ("tenth", "amnesic"))

    assert "The coin has rank 2." in shown("lessons", lesson="coins")[1]
    assert "Coins" in shown("lessons")[1]

    facts, size_screen = shown("size", times="3")
    assert facts["size"] == 6
    assert "What to multiply" in size_screen
    assert "'Size'" in screen

    assert printed("size tiger --times 3") == "6\n"
    assert "Count the states." in printed("--help")
    assert "What to multiply" in printed("size --help")

    # A whole site takes minutes, so it is made of only what is new.
    course.EXAMPLES = [name for name in course.EXAMPLES if name in ("coin", "die-3")]
    launch = Launch(lessons={"coins": Launch().lessons["coins"]})
    prepared = {name: bundle.catalogue for name, bundle in course.prepare(launch)}
    assert {name for name, views in prepared.items() if views} == {"coins", "coin", "die-3"}
    assert "size" in {view["path"] for view in prepared["coin"]}


if __name__ == "__main__":
    check()
