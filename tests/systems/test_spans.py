from math import inf

import numpy as np
import pytest
from hypothesis import given, settings

import psrviz
from psrviz.systems.clipping import clipped_probabilities, clipped_update
from psrviz.systems.files import decoded
from psrviz.systems.spans import Span, reachable_states, spanning_beliefs
from tests.support import independent, models, operators


@pytest.mark.parametrize(("slack", "order"), [(1, "cb"), (10, "bc"), (inf, "ac")])
def test_the_slack_decides_between_the_earliest_vector_and_the_farthest(slack, order):
    span = Span(3, 1e-9, slack)
    span.offer("abc", np.array([[0.01, 0, 0], [0.5, 0, 0], [0, 1, 0]]))
    assert "".join(span) == order


def test_a_direction_far_below_the_others_is_found_and_rounding_is_not():
    rng = np.random.default_rng(0)
    axes = np.linalg.qr(rng.standard_normal((30, 30)))[0][:12]
    vectors = rng.standard_normal((200, 12)) * np.logspace(0, -10, 12) @ axes
    span = Span(30, 1e-13)
    span.offer(range(200), vectors)
    assert len(list(span)) == 12
    assert span.basis @ span.basis.T == pytest.approx(np.eye(12), abs=1e-12)


@settings(max_examples=25)
@given(models(degenerate=True))
def test_the_spanning_beliefs_are_as_many_as_elimination_in_fractions_finds(model):
    T, O, start = model
    rows = [start]
    for _ in start:
        rows = independent(rows + [row @ G for row in rows for G in operators(T, O).values()])
    assert len(spanning_beliefs(psrviz.from_arrays(T, O, start))) == len(rows)


def test_reachable_states_come_with_their_shortest_histories():
    histories, beliefs = zip(*reachable_states(psrviz.load("tiger"), 5, digits=6), strict=True)
    assert list(map(len, histories)) == [0, 1, 1, 2, 2]
    twice = 0.85**2 / (0.85**2 + 0.15**2)
    assert [belief[0] for belief in beliefs] == pytest.approx([0.5, 0.85, 0.15, twice, 1 - twice])


def test_the_clipped_filter_is_the_same_for_one_state_and_for_rows():
    states, start = np.array([[0.5, 0.25], [0.0, 1.0], [1.0, 1.0]]), np.array([0.3, 0.4])
    weights = np.array([1.0, -1.0]), np.array([[0.2, 2.0], [0.0, -1.0]]), start
    expected = np.array([[0.4, 1], start, [1, 1]])
    assert clipped_update(states, *weights) == pytest.approx(expected)
    assert np.array([clipped_update(each, *weights) for each in states]) == pytest.approx(expected)
    assert clipped_probabilities(np.array([-1.0, 3.0])) == pytest.approx([1e-6, 1], rel=1e-5)


@pytest.mark.parametrize(
    ("data", "line"),
    [(b"a\r\nb\r\n\xe9", 3), (b"\xef\xbb\xbfa\n\n\xe9\n", 3), ("a\n".encode("utf-16-le"), 1)],
)
def test_text_that_is_not_utf_8_is_refused_with_its_line(data, line):
    with pytest.raises(psrviz.InputError) as refusal:
        decoded(data)
    assert refusal.value.line == line
