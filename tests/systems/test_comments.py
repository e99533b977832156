"""The comments that psrviz reads mean the same however they are typed."""

import re
from pathlib import Path

import pytest

from psrviz.figures.worlds.pictures import own_picture
from psrviz.systems.catalogue import FOLDER, read_model
from psrviz.systems.slider import Slider, slider_of

T_MAZE = (Path(__file__).parents[2] / "examples" / "t_maze.pomdp").read_text()
TIGER = next(FOLDER.glob("tiger.[pP]*")).read_text()
KEY = r"(?m)^# (episode \w+ with|renamed \w+|slider|picture): (.*)"
TYPED = {
    "as written": r"# \1: \2",
    "indented": r"\t  # \1: \2",
    "with no spaces": r"#\1:\2",
    "with more spaces": r"#  \1 :  \2  ",
    "with a carriage return": r"# \1: \2\r",
    "with a capital": lambda match: f"# {match[1].capitalize()}: {match[2]}",
}


def retyped(text, how):
    return read_model(re.sub(KEY, how, text).encode(), "model")


@pytest.mark.parametrize("how", TYPED.values(), ids=TYPED)
def test_a_comment_counts_however_it_is_typed(how):
    alphabet = retyped(T_MAZE, how).alphabet
    assert (alphabet.actions, alphabet.reset) == (("0", "1", "2", "reset"), 3)
    assert [alphabet.observations[each] for each in alphabet.terminal] == ["arm"]
    tiger = retyped(TIGER, how)
    assert slider_of(tiger) == Slider("Accuracy of listening", 0.85, 0.5, 1)
    assert own_picture(tiger) is not None


def test_a_second_hash_switches_a_comment_off():
    alphabet = retyped(T_MAZE, r"# # \1: \2").alphabet
    assert (alphabet.actions[0], alphabet.reset, alphabet.terminal) == ("up", None, ())


def test_ends_may_be_listed_with_commas():
    alphabet = read_model(T_MAZE.replace("with: arm", "with: arm, junction").encode(), "m").alphabet
    assert {alphabet.observations[each] for each in alphabet.terminal} == {"arm", "junction"}


def test_a_mistyped_end_is_reported():
    assert not read_model(T_MAZE.encode(), "m").notes
    model = read_model(T_MAZE.replace("with: arm", "with: armm").encode(), "m")
    (note,) = model.notes
    assert model.alphabet.terminal == ()
    assert "'armm' is not an observation. Did you mean 'arm'?" in note
