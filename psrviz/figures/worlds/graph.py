"""Any small model as a graph: its states, and arrows for the last action."""

import networkx as nx
import numpy as np
from scipy.spatial.distance import pdist

from psrviz.arrays import Floats
from psrviz.figures.theme import cell_text
from psrviz.figures.worlds.drawing import Drawing, Shape, shape
from psrviz.systems.pomdp import Pomdp

MOST_STATES, MOST_ARROWS = 24, 1_500
"""A model with more of either is too tangled to draw this way."""

RADIUS = 25
SPACING = 128
"""The distance between the two nearest states, which leaves room for a name between them."""

MARGINS = np.array([(96, 72), (96, 62)])
"""Room for loops and names: to the left and above, and to the right and below."""

LONGEST_NAME = 12
_RIGHT_HAND = np.array([[0, 1], [-1, 0]])


def graph(pomdp: Pomdp) -> Drawing | None:
    """Pointing at a state shows the probabilities of the arrows that leave it."""
    if pomdp.size > MOST_STATES or len(pomdp.actions) * pomdp.size > MOST_ARROWS:
        return None
    moves = np.array(list(map(pomdp.transition_probabilities, range(len(pomdp.actions)))))
    if np.count_nonzero(moves) > MOST_ARROWS:
        return None
    places = _layout(moves.max(axis=0))
    states = [_state(pomdp.states[i], i, places, moves) for i in range(pomdp.size)]
    names = [_name(name, *place) for name, place in zip(pomdp.states, places.tolist(), strict=True)]
    marker = shape("g", "", shape("circle", "fur lined", r=RADIUS), id="figure")
    low, high = places.min(axis=0) - MARGINS[0], places.max(axis=0) + MARGINS[1]
    # A graph of a few states would otherwise be drawn huge.
    margin = np.maximum(np.array([400, 250]) - (high - low), 0) / 2
    box = *(low - margin).tolist(), *(high - low + 2 * margin).tolist()
    title = f"The states of {pomdp.name}. Point at one for the probabilities of its moves."
    centres = [(x, y) for x, y in places.tolist()]
    return Drawing(title, box, [*states, *names, marker], centres, (0, 0), needs_action=True)


def _layout(moves: Floats) -> Floats:
    """[state, 2]. States that lead to each other lie close, and the longer side runs across."""
    size = len(moves)
    angles = np.pi + 2 * np.pi * np.arange(size) / size
    places = np.column_stack([1.4 * np.cos(angles), np.sin(angles)])
    if size == 1:
        return places * 0
    # A reset joins every state to one, so only each state's likelier moves pull on the layout.
    network = nx.from_numpy_array(np.maximum(moves, moves.T) * (1 - np.eye(size)) >= 0.2)
    if size > 6 and nx.is_connected(network):
        found = nx.kamada_kawai_layout(network, pos=dict(enumerate(places)), weight=None)
        spread = np.array([found[i] for i in range(size)])
        spread = (spread - spread.mean(axis=0)) @ np.linalg.svd(np.cov(spread.T))[0]
        if _roominess(spread) > 0.6 * _roominess(places):
            places = spread
    return (places * SPACING / pdist(places).min()).round(1)


def _roominess(places: Floats) -> float:
    """The least distance between states, once they are fitted into a wide panel."""
    return float(pdist(places).min() / (np.ptp(places, axis=0) / (1.4, 1)).max())


def _state(name: str, state: int, places: Floats, moves: Floats) -> Shape:
    x, y = places[state].tolist()
    by_action = (
        shape(
            "g",
            "",
            *(_arrow(places, state, t, row[t]) for t in np.flatnonzero(row).tolist()),
            data_action=[a],
        )
        for a, row in enumerate(moves[:, state])
    )
    disc = shape("circle", "hollow lined", shape("title", "", name), cx=x, cy=y, r=RADIUS)
    return shape("g", "state", *by_action, disc, tabindex=0)


def _name(name: str, x: float, y: float) -> Shape:
    """It stands on the side that faces away from the middle, where there are fewer arrows."""
    short = name if len(name) <= LONGEST_NAME else name[: LONGEST_NAME - 1] + "…"
    return shape(
        "text", "plain haloed", short, x=x, y=y - RADIUS - 9 if y < -1 else y + RADIUS + 21
    )


def _arrow(places: Floats, source: int, target: int, chance: float) -> Shape:
    """It bows to its own right, so that the two directions stay apart. Staying put is a loop."""
    tail, head = places[source], places[target]
    if source == target:
        outward = np.array([1 if tail[0] >= 0 else -1, 1])
        points = tail + outward * np.array([(23, -11), (62, -30), (62, 30), (26, 12)])
        middle = tail + outward * np.array([64, 0])
    else:
        ahead = (head - tail) / np.linalg.norm(head - tail)
        bow = ahead @ _RIGHT_HAND * 0.16 * np.linalg.norm(head - tail)
        ends = tail + RADIUS * ahead + 0.2 * bow, head - (RADIUS + 3) * ahead + 0.2 * bow
        thirds = [(2 * ends[0] + ends[1]) / 3 + bow, (ends[0] + 2 * ends[1]) / 3 + bow]
        points, middle = np.array([ends[0], *thirds, ends[1]]), (tail + head) / 2 + bow
    back = (points[2] - points[3]) / np.linalg.norm(points[2] - points[3])
    barbs = [points[3] + 10 * back + side * back @ _RIGHT_HAND for side in (5, -5)]
    start, *curve, one, other = (f"{x:.0f} {y:.0f}" for x, y in (*points, *barbs))
    line = f"M{start}C{' '.join(curve)}M{one}L{curve[-1]}L{other}"
    width = f"stroke-width: {1 + 2.5 * chance:.1f}px; stroke-opacity: {0.35 + 0.65 * chance:.2f}"
    number = shape(
        "text", "haloed on-demand", cell_text(chance), x=round(middle[0]), y=round(middle[1]) + 6
    )
    return ["g", {}, ["path", {"class": "arrow", "d": line, "style": width}], number]
