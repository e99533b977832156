"""Mazes, against a walk on the rows themselves in exact fractions."""

import re
from fractions import Fraction
from itertools import product

import numpy as np
import pytest

import psrviz
from psrviz import InputError
from psrviz.discovery.dimension import dimensions
from psrviz.systems.mazes import Maze, from_maze
from psrviz.systems.reader import read_pomdp
from tests.support import brute_dimension, sweeping

COMPASS = {"north": (-1, 0), "east": (0, 1), "south": (1, 0), "west": (0, -1)}  # clockwise


def by_hand(rows, slip, maze):
    """T, O and start, with the actions and observations in the order that `maze` has them."""
    marks = {(y, x): c for y, row in enumerate(rows) for x, c in enumerate(row) if c != "#"}
    cells, ways = list(marks), list(COMPASS.values())
    starts = [cell for cell in cells if marks[cell] == "S"] or cells
    start = np.array([Fraction(cell in starts, len(starts)) for cell in cells], object)
    T = np.full((4, len(cells), len(cells)), Fraction(0), object)
    O = np.full((4, len(cells), len(maze.observations)), Fraction(0), object)
    for (a, action), (i, (y, x)) in product(enumerate(maze.actions), enumerate(cells)):
        aimed = list(COMPASS).index(action)
        for turn, chance in (0, 1 - slip), (1, slip / 2), (-1, slip / 2):
            dy, dx = ways[(aimed + turn) % 4]
            T[a, i, cells.index((y + dy, x + dx)) if (y + dy, x + dx) in marks else i] += chance
        walls = {side[0] for side, (dy, dx) in COMPASS.items() if (y + dy, x + dx) not in marks}
        seen = "-".join(side for side in "nsew" if side in walls) or "open"
        if marks[y, x] == "G":
            T[a, i], seen = start, "goal"
        O[a, i, maze.observations.index(seen)] = Fraction(1)
    return T, O, start


@pytest.mark.parametrize("seed", sweeping(range(40), range(5)))
def test_probabilities_and_the_dimension_are_those_of_brute_force(seed):
    rng = np.random.default_rng(seed)
    marks = rng.choice(list(".#SG"), (2, 4), p=[0.5, 0.34, 0.08, 0.08])
    rows, slip = ["".join(row) for row in marks], Fraction(seed % 4, 3)
    maze = from_maze(rows, slip=float(slip))
    T, O, start = by_hand(rows, slip, maze)
    for _ in range(20):
        test, belief = maze.walk(4, rng), start
        for a, o in test:
            belief = belief @ T[a] * O[a, :, o]
        assert maze.predict(maze.alphabet.write(test)) == pytest.approx(float(sum(belief)))
    found = dimensions(maze)
    assert (found.dimension, found.exact) == (brute_dimension(T, O, start), True)


def test_the_cheese_maze_is_the_built_in_one():
    drawn, cheese = from_maze("SSSSS\nS#S#S\nS#G#S"), psrviz.load("cheese")
    order = [drawn.states.index(name.replace("cheese", "c3")) for name in cheese.states]
    for a in range(4):
        moves = drawn.transition_probabilities(a)[np.ix_(order, order)]
        assert moves == pytest.approx(cheese.transition_probabilities(a))
    assert drawn.rewards[:, order] == pytest.approx(cheese.rewards)
    assert (drawn.actions, drawn.discount) == (cheese.actions, cheese.discount)
    assert psrviz.discover(drawn).ranks == psrviz.discover(cheese).ranks


def test_rows_may_be_indented_or_come_from_a_file_and_the_map_keeps_the_walls():
    for rows in "\n    S.#\r\n    ##G\n  ", ["S.#\n", "##G\n"], iter(["S.#", "##G"]):
        assert from_maze(rows).map == (("a1", "b1", "."), (".", ".", "c2"))
    assert from_maze("." * 28).states[25:] == ("z1", "aa1", "ab1")
    assert from_maze("..").rewards is None


@pytest.mark.parametrize(
    ("rows", "slip", "message"),
    [
        ("\n...\n..", 0, "Line 3: This row has 2 cells, and the first has 3."),
        (["..", ".g"], 0, "Line 2: Cell 2 is 'g'."),
        (". .", 0, "Line 1: Cell 2 is ' '."),
        ("..\n\n..", 0, "Line 2: There is a blank line"),
        ([[0, 1]], 0, "Line 1: A row is a text"),
        (None, 0, "not NoneType"),
        ("##", 0, "no floor"),
        ("", 0, "no floor"),
        (["." * 200] * 200, 0, "40,000 states are past the limit"),
        (["#" * 1000] * 1000, 0, "Line 251: The maze is past the limit"),
        (["G" * 100] * 100, 0, "10,000 goals times 10,000 starts"),
        *(("..", slip, "from 0 to 1") for slip in (-0.1, 1.5, float("nan"), "0.1", None)),
    ],
    ids=lambda value: str(value)[:20],
)
def test_bad_mazes_are_refused(rows, slip, message):
    with pytest.raises(InputError, match=re.escape(message)):
        from_maze(rows, slip=slip)


@pytest.mark.parametrize("rows", [["S.#", "#.G", "###"], ["...", ".#."], ["SG"]])
@pytest.mark.parametrize("slip", [0, 0.15, 2 / 3])
def test_a_saved_maze_is_known_again_unless_it_was_changed(rows, slip):
    maze = Maze.of(rows, slip)
    pomdp = maze.pomdp()
    assert Maze.behind(read_pomdp(pomdp.standard_text())) == maze
    for change in "T: east : a1 uniform", "R: west : * : * : * -1":
        assert Maze.behind(read_pomdp(pomdp.text + change)) is None
