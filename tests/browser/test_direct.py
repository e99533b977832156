"""Matrices and spectra as the player draws them, against Plotly's drawing of the same figures."""

# ruff: noqa: E501  (the JavaScript is laid out as in the player)

import io
import json
from itertools import permutations

import numpy as np
import pytest
from PIL import Image

from psrviz.figures.heatmap import Labels, Scale, add_colour_bar, heatmap
from psrviz.figures.parameters import parameters
from psrviz.figures.spectrum import Extent, spectrum
from psrviz.pages.discovery.scene import Analytical
from psrviz.web.packing import pack
from tests.pages.scenes import run_of

NAMES = ["<b>x</b>", "a&amp;b", "100%", "$a$", "#ffffff", "%{z}"]


def figures():
    run = run_of("cheese")
    stepping, last = Analytical.of(run), run.iterations[-1]
    names = Labels("", NAMES, NAMES, title="<i>title</i>")
    values = np.random.default_rng(0).normal(size=(6, 6))
    signed = heatmap(values, names, names, scale := Scale.signed(values, "{value}"))
    add_colour_bar(signed, scale)
    sampled = np.geomspace(20, 0.003, 9)
    cuts = {"cutoff": 0.5, "other": ("rival", 0.02), "truth": 0.8 * sampled[:4]}
    return {
        "close-up": stepping.close_ups[-1].drawn,
        "core": stepping.matrix(last, "Core only").drawn,
        "whole": stepping.matrix(last, "Matrix Z").drawn,
        "weights": parameters(run_of("tiger").psr, (0, 0)),
        "signed": signed,
        "exact spectrum": stepping.spectrum(last, True),
        "sampled spectrum": spectrum(sampled, Extent.of([sampled], [0.5]), **cuts),
    }


FIGURES = figures()

SETUP = """async (packed) => {
    const modules = ["plots/direct/plot.js", "plots/plotly/plot.js", "plots/look.js", "player/unpack.js"];
    const { DirectPlot, PlotlyPlot, lookOf, unpack } = Object.assign({}, ...(await Promise.all(modules.map(load))));
    const figures = unpack(packed);
    document.body.className = "psr-player";
    window.draw = (names, { byPlotly, dark = false } = {}) => {
        const plot = byPlotly ? new PlotlyPlot(Plotly) : new DirectPlot();
        document.body.replaceChildren(plot.canvas);
        for (const name of names) plot.draw(figures[name], lookOf(dark, 1), { width: 700, height: 460 });
        return plot.canvas;
    };
    window.middleOf = ({ x, y, width, height }) => [x + width / 2, y + height / 2];
}"""


@pytest.fixture(scope="module")
def page(modules):
    modules.evaluate(SETUP, json.loads(pack(FIGURES)))
    return modules


TEXTS = """([name, byPlotly, selector]) => [...draw([name], { byPlotly }).querySelectorAll(selector)]
    .filter((text) => text.textContent)
    .map((text) => [text.textContent, ...middleOf(text.getBoundingClientRect())])"""


@pytest.mark.parametrize("name", FIGURES)
def test_every_label_and_number_is_where_plotly_puts_it(page, name):
    ours, theirs = (
        page.evaluate(TEXTS, [name, by_plotly, f".xtick text, .ytick text, {numbers} text"])
        for by_plotly, numbers in ((False, ".numbers"), (True, ".heatmap-label"))
    )
    assert len(ours) == len(theirs) > 2
    for words, *place in theirs:
        assert min(np.abs(np.subtract(at, place)).max() for w, *at in ours if w == words) < 4, words


@pytest.mark.parametrize("name", FIGURES)
def test_the_titles_keys_and_cutoffs_have_plotlys_words(page, name):
    ours, theirs = (
        {words for words, *_ in page.evaluate(TEXTS, [name, by_plotly, "text"])}
        for by_plotly in (False, True)
    )
    assert ours == theirs - {"Aa"}  # Plotly hides that sample in its legends


COLOURS = """async ([name, dark]) => {
    const ours = draw([name], { dark }).querySelector(".cells");
    const { width, height } = ours;
    const theirs = new Image();
    theirs.src = draw([name], { byPlotly: true, dark }).querySelector(".hm image").href.baseVal;
    await theirs.decode();
    return [ours, theirs].map((source) => {
        const context = new OffscreenCanvas(width, height).getContext("2d");
        context.imageSmoothingEnabled = false;
        context.drawImage(source, 0, 0, width, height);
        return [...context.getImageData(0, 0, width, height).data];
    });
}"""


@pytest.mark.parametrize("dark", [False, True])
@pytest.mark.parametrize("name", ["close-up", "weights", "signed"])
def test_the_cells_have_plotlys_colours(page, name, dark):
    ours, theirs = page.evaluate(COLOURS, [name, dark])
    assert len(set(ours)) > 4
    assert np.abs(np.subtract(ours, theirs)).max() <= 1


# Plotly's bars on a log axis run far down, and are clipped at the bottom of the plot.
EXTENTS = """([name, byPlotly, selector]) => {
    const canvas = draw([name], { byPlotly });
    const floor = canvas.querySelector(".barlayer .trace") && canvas.querySelector(".nsewdrag");
    const lowest = floor?.getBoundingClientRect().bottom ?? Infinity;
    return [...canvas.querySelectorAll(selector)]
        .map((mark) => mark.getBoundingClientRect())
        .filter(({ width, height }) => width || height)
        .map(({ left, right, top, bottom }) => [left, right, top, Math.min(bottom, lowest)]);
}"""


@pytest.mark.parametrize("name", sorted(FIGURES.keys() - {"weights", "signed"}))
def test_the_bars_markers_and_outlines_cover_what_plotlys_do(page, name):
    marks = ":is(.barlayer, .scatterlayer) .trace, .layer-above .shape-group > path"
    ours = page.evaluate(EXTENTS, [name, False, ".marks > path"])
    theirs = page.evaluate(EXTENTS, [name, True, marks])
    assert len(ours) == len(theirs) > 0
    for extent in theirs:
        assert np.abs(np.subtract(ours, extent)).max(axis=1).min() < 2, extent


def test_names_stay_text_even_in_the_dark(page):
    found = page.evaluate("""() => {
        const texts = draw(["signed"], { dark: true }).querySelectorAll(".y-labels text");
        return [...texts].map((text) => text.textContent);
    }""")
    assert found == [*NAMES, "<i>title</i>"]


AS_IF_FRESH = """(names) => {
    const [after, fresh] = [draw(names), draw(names.slice(1))];
    for (const each of [after, fresh].flatMap((canvas) => [...canvas.querySelectorAll("[id], [fill^=url]")])) each.remove();
    return [0, 2].every((layer) => after.children[layer].isEqualNode(fresh.children[layer]));
}"""


def test_a_figure_keeps_nothing_of_the_one_before(page):
    assert [pair for pair in permutations(FIGURES, 2) if not page.evaluate(AS_IF_FRESH, pair)] == []


@pytest.mark.parametrize("scale", [1, 1.25, 2])
def test_no_cell_leaks_past_the_gap_beside_it(visit, scale):
    app = visit("/?domain=cheese&iteration=2&step=fill", device_scale_factor=scale)
    app.page.add_style_tag(content=".numbers, .marks { display: none }")
    cells = app.cells("Matrix Z")
    pixels = np.array(Image.open(io.BytesIO(cells.screenshot())).convert("RGB"))[3:-3, 3:-3]
    is_gap = (pixels == 255).all(axis=2)
    for axis, side in enumerate(("height", "width")):
        # Two neighbouring pixels may differ only if one of them is in a gap.
        differs = np.diff(pixels, axis=axis).any(axis=2)
        assert not (differs & ~np.diff(is_gap, axis=axis)).any()
        gaps = np.diff(is_gap.all(axis=1 - axis).astype(int)) == 1
        assert gaps.sum() == int(cells.get_attribute(side)) - 1
