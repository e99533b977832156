"""Each assumption that plotly/internals.js makes about Plotly, and what it does if one fails."""

# ruff: noqa: E501  (the JavaScript is laid out as in the player)

import pytest

SETUP = """async () => {
    document.body.innerHTML = "";
    window.internals = await load("plots/plotly/internals.js");
    window.draw = (data, layout = {}) => {
        const canvas = document.body.appendChild(document.createElement("div"));
        const margin = { l: 50, r: 50, t: 50, b: 50, autoexpand: false };
        Plotly.react(canvas, structuredClone(data), { width: 400, height: 300, margin, ...structuredClone(layout) });
        return canvas;
    };
}"""

BAR = {"type": "bar", "marker": {"color": "#00f"}}
MARKERS = {"type": "scatter", "mode": "markers", "marker": {"size": 9}}
SHADED = {"colorscale": [[0, "#ffffff"], [1, "#000000"]], "cmin": 0, "cmax": 1}
AXES = {
    "xaxis": {"range": [-0.5, 2], "domain": [0, 0.5]},
    "yaxis": {"range": [-0.5, 2]},
    "xaxis2": {"range": [0, 4], "domain": [0.6, 1]},
    "yaxis2": {"range": [0, 4], "anchor": "x2"},
}


@pytest.fixture(scope="module")
def page(modules):
    modules.evaluate(SETUP)
    return modules


def test_a_figure_is_drawn_at_once_and_its_axes_convert_pixels(page):
    found = page.evaluate("""() => {
        const canvas = draw([{ y: [1] }], { xaxis: { range: [0, 10] }, yaxis: { type: "log", range: [0, 2] } });
        const [x, y] = ["xaxis", "yaxis"].map((key) => internals.axisOf(canvas, key));
        return [x.start, x.length, x.pixelOf(5), y.valueAt(150), internals.axisOf(canvas, "xaxis2")];
    }""")
    assert found == [50, 300, 200, 1, None]


def test_labels_are_told_apart_by_their_classes(page):
    found = page.evaluate("""() => {
        const data = [
            { mode: "text", x: [0], y: [0], text: ["point"], name: "legend" },
            { type: "bar", y: [5], text: ["inside"], textposition: "inside", showlegend: false },
        ];
        const layout = {
            showlegend: true,
            xaxis: { tickvals: [0], ticktext: ["tick"], title: { text: "title" } },
            yaxis: { visible: false },
            annotations: [{ text: "note" }],
            shapes: [{ type: "line", x0: 0, x1: 1, y0: 1, y1: 1, label: { text: "shape" } }],
        };
        const { free, fixed } = internals.labelsOf(draw(data, layout));
        return [free, fixed].map((texts) => texts.map((text) => text.textContent).sort());
    }""")
    assert found == [["inside", "note", "point", "shape"], ["Aa", "legend", "tick", "title"]]


def test_retouching_finds_cell_numbers_and_labels(page):
    found = page.evaluate("""() => {
        const cells = { type: "heatmap", z: [[0]], text: [["0"]], texttemplate: "%{text}" };
        const canvas = draw([{ ...cells, colorscale: [[0, "#fff"], [1, "#eee"]] }], {
            shapes: [{ type: "line", x0: 0, x1: 1, y0: 0, y1: 0, label: { text: "shape" } }],
        });
        internals.retouch(canvas, "red");
        const [number, label] = [".heatmap-label text", ".shape-label-text"]
            .map((selector) => canvas.querySelector(selector));
        return [number.style.fill, label.style.stroke, label.closest("[clip-path]")];
    }""")
    assert found == ["rgb(0, 0, 0)", "red", None]


def test_a_snapshot_is_one_svg_whose_lines_can_be_found(page):
    found = page.evaluate("""async () => {
        const layout = { xaxis: { tickvals: [0], ticktext: ["a<br>b"] }, yaxis: { visible: false }, showlegend: true };
        const text = await internals.snapshot(Plotly, draw([{ y: [1], name: "c" }], layout));
        const svg = new DOMParser().parseFromString(text, "image/svg+xml").documentElement;
        return internals.linesOf(svg).map((line) => line.textContent).filter(Boolean);
    }""")
    assert found == ["a", "b", "c"]


MOVE = """([trace, change, layout]) => {
    const other = { type: trace.type, x: [], y: [] };
    const [before, after] = [trace, { ...trace, ...change }].map((each) => ({ data: [other, each], layout }));
    const [moved, drawn] = [draw(before.data, layout), draw(after.data, layout)];
    internals.moverOf(moved, before, after, { colour: (light) => light })();
    const pixel = Object.assign(document.createElement("canvas"), { width: 1, height: 1 }).getContext("2d");
    return [moved, drawn].map((canvas) => {
        const corner = canvas.getBoundingClientRect();
        return [...canvas.querySelectorAll(".point > path, path.point, .bartext")].flatMap((mark) => {
            const { left, top, right } = mark.getBoundingClientRect();
            pixel.fillStyle = getComputedStyle(mark).fill;
            pixel.fillRect(0, 0, 1, 1);
            const sides = [left - corner.left, top - corner.top, right - corner.left];
            return [...sides, pixel.getImageData(0, 0, 1, 1).data[0]];
        });
    });
}"""
ACROSS = {"orientation": "h", "textposition": "outside", "x": [1, 0.2], "text": ["1", ".2"]}


@pytest.mark.parametrize(
    ("trace", "change"),
    [
        (BAR | {"y": [1, 0.2]}, {"y": [0.3, 1.5]}),
        (BAR | ACROSS, {"x": [0.3, 1], "text": [".3", "1"]}),
        (MARKERS | {"x": [1], "y": [1], "xaxis": "x2", "yaxis": "y2"}, {"x": [3], "y": [2]}),
        (
            MARKERS | {"x": [0], "y": [0], "marker": SHADED | {"color": [0]}},
            {"marker": SHADED | {"color": [0.4]}},
        ),
    ],
    ids=["upright bars", "bars with numbers", "markers on a second axis", "shades"],
)
def test_marks_moved_in_place_are_where_plotly_draws_them(page, trace, change):
    moved, drawn = page.evaluate(MOVE, [trace, change, AXES])
    assert moved
    assert moved == pytest.approx(drawn, abs=2.5)


WITHOUT_INTERNALS = """async () => {
    const [{ Plots }, { lookOf }] = [await load("plots/plots.js"), await load("plots/look.js")];
    // This Plotly has renamed all that the explorer leans on.
    const changed = {
        ...Plotly,
        Snapshot: undefined,
        toImage: (canvas, options) => Plotly.toImage({ data: canvas.data, layout: canvas.layout }, options),
        react(canvas, ...rest) {
            Plotly.react(Object.assign(canvas, { _fullLayout: canvas.renamed }), ...rest);
            Object.assign(canvas, { renamed: canvas._fullLayout, _fullLayout: undefined });
            for (const each of canvas.querySelectorAll(".barlayer, .xtick")) each.removeAttribute("class");
        },
    };
    const margin = { l: 50, r: 50, t: 50, b: 50, autoexpand: false };
    const layout = { margin, font: { size: 16 }, xaxis: { range: [-0.5, 1.5] }, yaxis: { range: [0, 2] } };
    const plots = new Plots(document.body.appendChild(document.createElement("div")), changed);
    for (const y of [[1, 2], [2, 1]]) {
        plots.show({ data: [{ type: "bar", y, marker: {} }], layout }, lookOf(false, 1), { width: 400, height: 300 });
    }
    const { canvas } = plots.current;
    const heights = [...canvas.querySelectorAll(".point path")].map((bar) => bar.getBBox().height);
    const svg = await internals.snapshot(changed, canvas);
    return [heights, plots.current.axis("xaxis").pixelOf(1), plots.current.axis("yaxis").valueAt(100), svg.slice(0, 4)];
}"""


def test_without_the_internals_figures_are_redrawn_pointed_at_and_saved(page):
    assert page.evaluate(WITHOUT_INTERNALS) == [[200, 100], 275, 1.5, "<svg"]
