"""The comments that psrviz reads mean the same however they are typed."""

import re
from pathlib import Path

import pytest

from psrviz.figures.worlds.pictures import own_picture
from psrviz.systems.catalogue import load, read_model
from psrviz.systems.slider import Slider, slider_of

T_MAZE = (Path(__file__).parents[2] / "examples" / "t_maze.pomdp").read_text()
TIGER = load("tiger").text
KEY = r"(?m)^# (episode \w+ with|renamed \w+|slider|picture|map): (.*)"
TYPED = {
    "as written": r"# \1: \2",
    "indented": r"\t  # \1: \2",
    "with no spaces": r"#\1:\2",
    "with more spaces": r"#  \1 :  \2  ",
    "with a carriage return": r"# \1: \2\r",
}


def retyped(text, how):
    return read_model(re.sub(KEY, how, text).encode(), "model")


@pytest.mark.parametrize("how", TYPED.values(), ids=TYPED)
def test_a_comment_counts_however_it_is_typed(how):
    maze = retyped(T_MAZE, how)
    alphabet = maze.alphabet
    assert [row[3] for row in maze.map] == ["up1", "u3", "dn0"]
    assert (alphabet.actions, alphabet.reset) == (("0", "1", "2", "reset"), 3)
    assert [alphabet.observations[each] for each in alphabet.terminal] == ["arm"]
    tiger = retyped(TIGER, how)
    assert slider_of(tiger) == Slider("Accuracy of listening", 0.85, 0.5, 1)
    assert own_picture(tiger) is not None


def test_a_second_hash_switches_a_comment_off():
    alphabet = retyped(T_MAZE, r"# # \1: \2").alphabet
    assert (alphabet.actions[0], alphabet.reset, alphabet.terminal) == ("up", None, ())


def test_ends_may_be_listed_with_commas():
    alphabet = read_model(
        T_MAZE.replace("with: arm", "with: arm, junction # both").encode(), "m"
    ).alphabet
    assert {alphabet.observations[each] for each in alphabet.terminal} == {"arm", "junction"}


def test_a_mistyped_end_is_reported():
    assert not read_model(T_MAZE.encode(), "m").notes
    model = read_model(T_MAZE.replace("with: arm", "with: armm").encode(), "m")
    (note,) = model.notes
    assert model.alphabet.terminal == ()
    assert "'armm' is not an observation. Did you mean 'arm'?" in note


@pytest.mark.parametrize(
    ("comment", "cause"),
    [
        ("# Episode begins with: listen", "it has a capital"),
        ("# Episode ends with: hear-left", "it has a capital"),
        ("# episode begins with: listen, open-right", "'listen, open-right' is not an action"),
    ],
)
def test_a_comment_that_may_be_prose_changes_nothing_and_is_reported(comment, cause):
    model = read_model(f"{TIGER}\n{comment}".encode(), "m")
    assert (model.alphabet.reset, model.alphabet.terminal) == (None, ())
    assert [cause in note for note in model.notes] == [True]
