from xml.etree import ElementTree

import numpy as np
import pytest
from scipy.spatial.distance import pdist

import psrviz
from psrviz.figures.worlds.pictures import own_picture
from psrviz.pages.shared.pictures import drawing_of
from psrviz.systems.catalogue import EXAMPLES, FOLDER
from psrviz.systems.reader import read_pomdp
from psrviz.teaching.lesson import built_in_lessons
from tests.support import AWKWARD


def shapes_in(shapes):
    for each in shapes:
        if not isinstance(each, str):
            yield each
            yield from shapes_in(each[2:])


def test_every_domain_of_a_lesson_has_a_picture_of_its_own():
    cards = (card for lesson in built_in_lessons().values() for card in lesson.cards)
    for name in {card.query["domain"] for card in cards if "domain" in card.query}:
        assert own_picture(psrviz.load(name)), name


def test_the_pictures_use_only_classes_that_have_a_style():
    styles = (FOLDER.parent / "psrviz/web/widgets/widgets.css").read_text()
    for path in FOLDER.glob("*.svg"):
        for element in ElementTree.parse(path).iter():
            for name in element.get("class", "").split():
                assert f".{name}" in styles, path


@pytest.mark.parametrize("name", sorted(set(EXAMPLES) - {"probability-clock"}))
def test_each_state_has_a_place_of_its_own_inside_the_drawing(name):
    system = psrviz.load(name)
    drawing = drawing_of(system)
    places, (left, top, width, height) = np.array(drawing.places), drawing.box
    assert len(places) == system.size
    assert pdist(places).min() > 60
    assert np.all((places > (left, top)) & (places < (left + width, top + height)))
    assert [each[1].get("id") for each in drawing.shapes].count("figure") == 1


def test_a_picture_is_dropped_when_the_model_no_longer_fits_it():
    text = psrviz.load("tiger").text
    assert own_picture(read_pomdp(text.replace("0.85 0.15\n0.15 0.85", "1 0\n0 1")))
    assert not own_picture(read_pomdp(text.replace("tiger-left", "lion-left")))
    assert not own_picture(read_pomdp(text.replace("listen", "wait")))
    assert not own_picture(read_pomdp(text.replace("picture: tiger", "picture: ../tiger")))


def test_a_graph_has_every_move_with_its_probability_and_names_as_text():
    system = read_pomdp(AWKWARD)
    shapes = list(shapes_in(drawing_of(system).shapes))
    numbers = [each[2] for each in shapes if "on-demand" in each[1].get("class", "")]
    assert sorted(numbers) == [".33"] * 18 + ["1"] * 3
    assert "<b>x</b>" in [each[2] for each in shapes if each[0] == "text"]
