"""With no Python, a cell of Z and a window of it are what the server would give."""

import re

import numpy as np
import orjson
import pytest

from psrviz.pages.discovery.scene import discovery_view
from psrviz.web.packing import pack
from tests.pages.scenes import run_of, unpack, words
from tests.web.node import run

ANSWERS = """async (load, [packed, questions]) => {
    const pieces = (await load("player/unpack.js")).unpack(packed);
    const { answer } = await load("live/answers.js");
    return questions.map((question) => answer(pieces, {}, question));
}"""

NUMBER = re.compile(r"−?\d*\.?\d+(?:e-\d+)?")


def assert_same_words(ours, python):
    """The two languages round a half differently, so numbers may differ in their last digit."""
    ours, python = (re.sub(r"within \S+", "", words(each)) for each in (ours, python))
    assert NUMBER.sub("#", ours) == NUMBER.sub("#", python)
    numbers = [
        [float(n.replace("−", "-")) for n in NUMBER.findall(each)] for each in (ours, python)
    ]
    assert numbers[0] == pytest.approx(numbers[1], rel=0.011, abs=1.1e-3)


@pytest.mark.parametrize("name", ["float-reset", "lake", "probability-clock"])
def test_cells_and_windows(name):
    view, at, rng = (
        discovery_view(run_of(name)),
        run_of(name).iterations[1],
        np.random.default_rng(0),
    )
    about = {"frame": 8, "panel": "Whole Z"}
    cells = [
        about | {"cell": f"{rng.integers(at.rows)},{rng.integers(at.columns)}"} for _ in range(8)
    ]
    questions = [*cells, about | {"zoom": "1,3,2,5"}]
    *found, window = run(ANSWERS, [orjson.Fragment(pack(view.pieces())), questions])
    *expected, zoomed = (unpack(pack(view.answer(each)))["panels"] for each in questions)
    for ours, python in zip(found, expected, strict=True):
        for panel in "Cell", "Why":
            assert_same_words(ours["panels"][panel], python[panel])
        terms = (sum(each["Factors"]["data"][2]["x"]) for each in (ours["panels"], python))
        assert next(terms) == pytest.approx(next(terms), abs=1e-6)
    ours, python = window["panels"]["Whole Z"], zoomed["Whole Z"]
    np.testing.assert_allclose(ours["data"][0]["z"], python["data"][0]["z"], atol=1e-6)
    assert ours["layout"]["meta"] == python["layout"]["meta"]
