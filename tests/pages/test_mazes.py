"""What Edit a model says of a maze, and how it reads one from a link."""

import json

import pytest

from psrviz.pages import menu
from psrviz.pages.base.context import File, Immediate
from psrviz.pages.editor.maze import maze_view
from psrviz.systems.mazes import Maze
from tests.pages.scenes import frames_of, words


def opened(text):
    return menu.answer(
        "edit", {"domain": "text-x"}, Immediate(files={"text-x": File("m", text.encode())})
    )


def drawing(**changes):
    given = {"format": "psrviz-maze", "version": 1, "rows": ["S.G"], "slip": 0.25} | changes
    return json.dumps(given, separators=(",", ":"))


@pytest.mark.parametrize(
    ("rows", "said"),
    [
        (["...", ".#."], ["Dimension 5", "a core test for each cell"]),
        (["G..#G..", ".#...#.", ".#.#.#.", "...#..."], ["Dimension 20", "a1 from e1.", "Wall off"]),
        (["G..#G..", ".#.#.#.", ".#.#.#.", "...#..."], ["Dimension 10", "or 7 more."]),
        (["S.#.."], ["Dimension 2", "never reaches d1 or e1."]),
        (["..#.."], ["Dimension 2", "No test tells a1 from d1 or b1 from e1."]),
        (["..", ".."], ["Dimension 3", "saves 1 core test."]),
    ],
)
def test_the_view_gives_the_dimension_and_its_reason(rows, said):
    text = " ".join(
        words(frames_of(maze_view(Maze.of(rows, 0)))[0]["panels"]["_dimension"]).split()
    )
    assert [part for part in said if part not in text] == []


def test_a_link_of_the_first_version_opens_on_the_grid_and_a_wide_maze_as_text():
    request = opened(drawing()).request
    assert request.page.editor(request)["maze"] == {"rows": ("S.G",), "slip": 0.25}
    request = opened(drawing(rows=["S" + "#" * 14])).request
    assert request.page.editor(request)["maze"] is None


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        (drawing()[:-5], "damaged"),
        (drawing(version=2), "later version"),
        (drawing(rows=7), "not int"),
        (drawing(rows=["#"]), "no floor"),
        (drawing(slip=[]), "from 0 to 1"),
    ],
)
def test_a_bad_link_is_refused(text, problem):
    assert problem in opened(text).problems[0]
