import numpy as np
import pytest

import psrviz
from psrviz.figures.geometry import Geometry


def geometry(name, points=2000):
    return Geometry.of(psrviz.load(name), psrviz.discover(name, repair=True).psr, points)


def test_mess3_has_its_points_on_equal_axes_and_in_matching_colours():
    figure = psrviz.plot_geometry("mess3")
    beliefs, predictions = (trace for trace in figure.data if trace.type == "scattergl")
    assert len(set(zip(beliefs.x, beliefs.y, strict=True))) > 19_000
    assert len(predictions.x) == 20_000
    assert beliefs.marker.color == predictions.marker.color
    assert (figure.layout.yaxis.scaleanchor, figure.layout.yaxis2.scaleanchor) == ("x", "x2")
    left, right = (
        np.column_stack([each.x, each.y, np.ones(20_000)]) for each in (beliefs, predictions)
    )
    assert np.abs(left @ np.linalg.lstsq(left, right)[0] - right).max() < 1e-3


def test_the_points_are_all_the_beliefs_that_brute_force_reaches():
    model = psrviz.load("rrxor")
    level, found = [model.start], set()
    for _ in range(12):
        found |= {tuple(belief.round(6)) for belief in level}
        joints = (belief @ model.operators[0, o] for belief in level for o in (0, 1))
        level = list({tuple(j.round(9)): j / j.sum() for j in joints if j.any()}.values())
    assert {tuple(belief.round(6)) for belief in geometry("rrxor").states} == found


def test_a_learned_psr_is_drawn_where_it_goes_itself():
    psr = psrviz.learn("tiger", 100, estimator="inverse").psr
    drawn = Geometry.of(psrviz.load("tiger"), psr, 100)
    heard = np.abs(drawn.states[:, 0] - 0.85).argmin()
    following = psr.filter()
    following.update("listen", "hear-left")
    assert drawn.predictions[heard] == pytest.approx(following.state)


def test_a_coordinate_that_never_changes_is_dropped():
    paint = geometry("paint")  # painting always shows "clean"
    assert np.ptp(paint.predictions[:, 0]) < 1e-9
    assert not paint.planes[1].matrix[0].any()
    assert not paint.planes[1].up


def test_a_projection_that_hides_most_of_the_variance_is_known():
    assert not geometry("cheese").is_faithful
    assert geometry("mess3").is_faithful
