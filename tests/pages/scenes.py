"""Views as the browser receives them."""

import base64
import json
import re
from functools import cache

import numpy as np

import psrviz
from psrviz.systems.catalogue import EXAMPLES
from psrviz.systems.reader import read_pomdp
from tests.pages.direct_keys import check_direct_keys
from tests.support import AWKWARD
from tests.web.node import on_scene

SYSTEMS = {name: psrviz.load(name) for name in (*EXAMPLES, "rotate-register-1", "cycle-30")}
SYSTEMS["awkward"] = read_pomdp(AWKWARD)
SYSTEMS["one state"] = read_pomdp("states: 1 actions: 1 observations: 1 T: * identity O: * uniform")

NOT_A_NUMBER = re.compile(r"(?i)(?<![a-z])(nan|inf)(?![a-z])")


@cache
def run_of(name, **options):
    return psrviz.discover(SYSTEMS[name], **options)


def unpack(packed):
    parts = json.loads(packed)

    @cache
    def part(i):
        return expand(parts[i])

    def expand(value):
        if isinstance(value, list):
            return list(map(expand, value))
        if not isinstance(value, dict):
            return value
        if "float32" in value:
            return _matrix(**value)
        return part(value["$"]) if "$" in value else {k: expand(v) for k, v in value.items()}

    return part(-1)


def _matrix(float32, height, width, places=None, fill=None):
    values = np.full(height * width, np.nan if fill is None else fill, "<f4")
    given = slice(None) if places is None else np.frombuffer(base64.b64decode(places), "<u4")
    values[given] = np.frombuffer(base64.b64decode(float32), "<f4")
    return values.reshape(height, width)


def scene_of(view, **query):
    """A live view is built as the browser builds it, for the options in `query`."""
    if not (scene := unpack(view.packed))["live"]:
        return scene
    built = "return { ...builder.scene(template, argument), live: null };"
    return on_scene(view, built, {key: str(value) for key, value in query.items()})


def frames_of(view, **query):
    return scene_of(view, **query)["frames"]


def variants(content):
    """Each variant of what a slider varies, or else the content alone."""
    return content["variants"] if isinstance(content, dict) and "variants" in content else [content]


def words(node):
    """The text of a node or a caption."""
    return node if isinstance(node, str) else "".join(map(words, node[2:]))


def check_scene(view, **query):
    """Every panel has a place, and no caption or text is empty or holds a number that is none."""
    scene = scene_of(view, **query)
    placed = {panel for panels in scene["areas"].values() for panel in panels}
    texts = {}
    for frame in scene["frames"]:
        assert {panel for panel, content in frame["panels"].items() if content} <= placed
        assert all(variants(frame["caption"]))
        for content in frame["caption"], *frame["panels"].values():
            for each in variants(content):
                check_direct_keys(each)
            texts |= {id(each): each for each in variants(content) if isinstance(each, str | list)}
    assert [text for text in map(words, texts.values()) if NOT_A_NUMBER.search(text)] == []
