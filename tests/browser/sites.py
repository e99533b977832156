"""One small static site, which the tests share."""

from functools import cache

import pytest
from click.testing import CliRunner

from psrviz.cli import main
from psrviz.pages.lessons import checks
from psrviz.site import course
from psrviz.teaching.lesson import built_in_lessons
from tests.support import AWKWARD

SMALL = {"discovery": built_in_lessons()["discovery"]}

LESSON = """
version = 2
title = "Mine <b>"

[[card]]
text = "My model has rank {rank}."
view = "/?domain=yours&iteration=2"

[[card]]
text = "Now you."
view = "/your-turn?domain=float-reset&task=rank"

[[card]]
text = "The belief is {belief}."
view = "/track?domain=tiger&history=listen+hear-left"
"""


def command(*arguments):
    result = CliRunner().invoke(main, list(map(str, arguments)))
    assert result.exit_code == 0, result.output


@cache
def small_site(temporary):
    """It has a lecturer's model and lesson, one built-in lesson and three built-in domains."""
    (folder := temporary / "host").mkdir()
    (folder / "odd.pomdp").write_text(AWKWARD)
    (folder / "mine.toml").write_text(LESSON)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(course, "EXAMPLES", ("tiger", "float-reset", "cycle-5"))
        patch.setattr(checks, "built_in_lessons", lambda: SMALL)
        command("site", folder / "a course", folder / "odd.pomdp", "--lesson", folder / "mine.toml")
    return folder / "a course"
