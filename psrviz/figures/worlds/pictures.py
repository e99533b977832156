"""The pictures that lie beside the built-in domains, as SVG files."""

import re
from functools import cache
from xml.etree import ElementTree

from psrviz.figures.worlds.drawing import Drawing, Shape
from psrviz.systems.catalogue import FOLDER
from psrviz.systems.comments import values_of
from psrviz.systems.pomdp import Pomdp

_FILES = {path.stem: path for path in FOLDER.glob("*.svg")}


def own_picture(pomdp: Pomdp) -> Drawing | None:
    """The picture that the comment `# picture: tiger` names, if it fits the model's own names.

    The name is only looked up among the built-in pictures, so it may come from a user's file.
    """
    names = [name for name in values_of(pomdp.written[:20_000], "picture") if name in _FILES]
    if not names:
        return None
    root = _parsed(names[0])
    places = {
        each.attrib["data-state"]: _pair(each.attrib["transform"])
        for each in root.iterfind("*[@data-state]")
    }
    if places.keys() != set(pomdp.states):
        return None
    try:
        shapes = [_shape(each, pomdp) for each in root[1:] if "data-state" not in each.attrib]
    except ValueError:  # it names an action or an observation that the model no longer has
        return None
    box = tuple(map(float, root.attrib["viewBox"].split()))
    ordered = [places[state] for state in pomdp.states]
    return Drawing(root[0].text or "", box, shapes, ordered, _pair(root.attrib["data-number"]))


@cache
def _parsed(name: str) -> ElementTree.Element:
    return ElementTree.parse(_FILES[name]).getroot()


def _pair(text: str) -> tuple[float, float]:
    x, y = map(float, re.findall(r"-?[\d.]+", text))
    return x, y


def _shape(element: ElementTree.Element, pomdp: Pomdp) -> Shape:
    """The element, with indices in place of the model's names."""
    kinds = {
        "data-action": pomdp.actions,
        "data-unless": pomdp.actions,
        "data-observation": pomdp.observations,
        "data-true": pomdp.states,
    }
    attributes = {
        key: list(map(kinds[key].index, value.split())) if key in kinds else value
        for key, value in element.attrib.items()
    }
    words = filter(None, [(element.text or "").strip()])
    tag = element.tag.rpartition("}")[2]
    return [tag, attributes, *words, *(_shape(child, pomdp) for child in element)]
