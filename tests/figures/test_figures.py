import json

import numpy as np
import plotly.graph_objects as go
import pytest

from psrviz.figures.heatmap import Labels, Scale, add_colour_bar, heatmap
from psrviz.figures.spectrum import Extent
from psrviz.figures.theme import PURPLES, cell_text
from psrviz.figures.transitions import transitions
from psrviz.pages.discovery.comparison import comparison_view
from psrviz.pages.discovery.scene import discovery_view
from psrviz.pages.tracking.scene import tracking_view
from tests.pages.scenes import SYSTEMS, frames_of, run_of, variants


@pytest.mark.slow
@pytest.mark.parametrize("name", ["tiger", "awkward"])
def test_figures_are_valid_plotly_and_hold_no_markup_from_names(name):
    system, run = SYSTEMS[name], run_of(name)
    history = system.alphabet.write(system.walk(2, np.random.default_rng(0)))
    frames = [
        *frames_of(discovery_view(run))[-9:],
        frames_of(tracking_view(system, run.psr), history=history, test=history)[-1],
        frames_of(comparison_view(run, run))[-1],
    ]
    latest = {panel: each for frame in frames for panel, each in frame["panels"].items() if each}
    for figure in (variants(content)[0] for content in latest.values()):
        if "layout" in figure:
            layout = dict(figure["layout"])
            longer = layout.pop("meta", {}).get("longer")
            drawn = json.dumps([json.loads(go.Figure(figure["data"], layout).to_json()), longer])
            assert not any(markup in drawn for markup in ("<img", "<b>x", "$a$", '"%{z}'))


@pytest.mark.parametrize("name", ["tiger", "network", "cheese"])
def test_the_picture_of_an_action_has_its_transition_probabilities(name):
    system = SYSTEMS[name]
    for action in range(len(system.actions)):
        moves = system.transition_probabilities(action)
        numbers = next(t for t in transitions(system, action)["data"] if t.get("mode") == "text")
        expected = [
            f"{system.states[s]} → {system.states[t]}: {moves[s, t]:.4g}"
            for s, t in zip(*np.nonzero(moves), strict=True)
        ]
        assert numbers["hovertext"] == expected


def test_the_picture_says_what_each_state_emits():
    def emitted(name, action):
        return transitions(SYSTEMS[name], action)["layout"]["meta"]["longer"]["yaxis2"]

    assert emitted("tiger", 0) == [
        "hear-left: .85<br>hear-right: .15",
        "hear-right: .85<br>hear-left: .15",
    ]
    assert emitted("float-reset", 1) == ["1 from home<br>else 0", *"––––"]


def test_counts_are_marked_in_plain_numbers():
    labels, scale = Labels("", "a", "a"), Scale(PURPLES, 10, 1e5, logarithmic=True)
    drawn = heatmap(np.array([[9003.0]]), labels, labels, scale)
    assert drawn["layout"]["meta"]["counts"] == [[9003]]
    add_colour_bar(drawn, scale)
    assert drawn["data"][0]["colorbar"]["ticktext"] == ["10", "1e3", "1e5"]


def test_a_tiny_number_has_no_sign_in_its_cell():
    assert [cell_text(value, 4) for value in (-2e-5, 0, -0.0625)] == ["≈0", "0", "−.0625"]


def test_a_sampled_spectrum_stops_far_above_rounding():
    assert Extent.of([np.array([3, 0.5, 0.02, 0.01])], [0.1]).low >= -3
