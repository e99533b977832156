"""A saved model is standard, and is the same system."""

import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import psrviz
from psrviz import InputError
from psrviz.systems.catalogue import EXAMPLES
from psrviz.systems.reader import read_pomdp
from tests.support import AWKWARD, EXPECTED, distributions, needs_models, public, sweeping

KEYWORD = "discount|values|states|actions|observations|T|O|R|uniform|identity|reward|cost|start|include|exclude|reset"  # noqa: E501
NAME = rf"(?!(?:{KEYWORD})(?![\w-]))[A-Za-z][\w-]*"
MEMBER, NUMBER = rf"(?:{NAME}|\d+|\*)", r"\d+\.\d+"
LIST = rf"(?:\d+|{NAME}(?: {NAME})*)"
GRAMMAR = re.compile(
    rf"discount: {NUMBER} values: reward states: {LIST} actions: {LIST} observations: {LIST} "
    rf"start:(?: {NUMBER})+(?: [TO]: {MEMBER} : {MEMBER} : {MEMBER} {NUMBER})+"
    rf"(?: R: {MEMBER}(?: : {MEMBER}){{3}} -?{NUMBER})+",
    re.ASCII,
)
"""A part of Cassandra's grammar."""


def assert_standard_and_the_same(model):
    text = model.standard_text()
    assert GRAMMAR.fullmatch(" ".join(re.sub("#.*", "", text).split()))
    walk = model.walk(25, np.random.default_rng(0))
    for again in read_pomdp(text), read_pomdp(model.text):
        assert (again.alphabet, again.states[: model.size]) == (model.alphabet, model.states)
        ours, theirs = model.trace(walk), again.trace(walk)
        np.testing.assert_allclose(theirs.predictions, ours.predictions, atol=1e-12)
        if model.rewards is not None:
            expected = ours.states @ model.rewards.T
            np.testing.assert_allclose(theirs.states @ again.rewards.T, expected, atol=1e-9)
        assert model.discount in (None, again.discount)
    return read_pomdp(text)


@pytest.mark.parametrize("name", [name for name in EXAMPLES if name != "probability-clock"])
def test_built_ins(name):
    model = psrviz.load(name)
    again = assert_standard_and_the_same(model)
    assert not again.notes
    assert again.map == model.map or again.size > model.size
    assert psrviz.discover(again).dimension == psrviz.discover(model).dimension


READABLE = [name for name in EXPECTED if "refuse" not in EXPECTED[name]] or ["none"]


@pytest.mark.slow
@needs_models
@pytest.mark.parametrize(
    "name", sweeping(READABLE, set(READABLE) - {"TagAvoid.pomdp", "mit.POMDP"})
)
def test_public_files(name):
    assert_standard_and_the_same(public(name))


def test_a_comment_says_what_was_renamed_or_copied():
    text = psrviz.load("float-reset").standard_text()
    assert '# renamed action: reset-1 is "reset"' in text
    assert "are copies" in text.replace("\n#", "")
    assert_standard_and_the_same(read_pomdp(AWKWARD))


TRICKY = st.sampled_from(
    ["T", "0", "1", "a b", "a", "b", "a-b", "*", ".", "#", '"', "∅", "a;", "×2", "-", "(", '"a"']
)
names = st.lists(TRICKY | st.text(min_size=1, max_size=5), min_size=2, max_size=2, unique=True)


@pytest.mark.slow
@given(names, names, names, st.integers(0, 99), st.booleans())
def test_names_may_hold_any_text(states, actions, observations, seed, one_action):
    rng, count = np.random.default_rng(seed), 1 if one_action else 2
    T, O = distributions(rng, (count, 2, 2)), distributions(rng, (count, 2, 2, 2))
    labels = {"states": states, "actions": actions[:count], "observations": observations}
    model = psrviz.from_arrays(T, O, **labels, rewards=rng.random((count, 2)), discount=0.9)
    assert_standard_and_the_same(model)
    alphabet, walk = model.alphabet, model.walk(3, rng) + ((0, 1),) * 5
    for written in alphabet.write(walk), alphabet.spell(walk), alphabet.pairs(walk):
        assert alphabet.parse(written) == walk
    assert alphabet.parse_list(f"{alphabet.write(walk)}; {alphabet.spell(walk[:1])}") == (
        walk,
        walk[:1],
    )


def test_what_cannot_be_saved_is_refused(tmp_path):
    with pytest.raises(InputError, match="no POMDP"):
        psrviz.load("probability-clock").save(tmp_path / "clock.pomdp")
    with pytest.raises(InputError, match="Cannot write"):
        psrviz.load("tiger").save(tmp_path / "no folder" / "tiger.pomdp")
