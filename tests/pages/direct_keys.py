"""What the player reads of a matrix or a spectrum, which it draws without Plotly.

A key outside these would show in a notebook and be missing on the screen. Before you add one here,
teach it to psrviz/web/plots/direct/.
"""

import re

MARKS = {"type", "name", "x", "y", "marker", "showlegend"}
TRACES = {
    "heatmap": {"type", "z", "colorscale", "zmin", "zmax", "xgap", "ygap", "text", "texttemplate"}
    | {"showscale", "colorbar", "hoverinfo"},
    "bar": MARKS | {"width", "customdata", "hovertemplate"},
    "scatter": MARKS | {"mode", "line", "xaxis", "yaxis", "cliponaxis", "hoverinfo"},
}
AXES = {"xaxis", "yaxis", "xaxis2", "yaxis2"}
LAYOUT = AXES | {"font", "margin", "shapes", "showlegend", "legend", "meta", "dragmode", "barmode"}
LAYOUT |= {"paper_bgcolor", "plot_bgcolor"}
AXIS = {"range", "domain", "type", "side", "title", "visible", "fixedrange", "zeroline", "ticks"}
AXIS |= {"tickvals", "ticktext", "tickangle", "tick0", "dtick", "exponentformat"}
AXIS |= {"ticklabelstandoff", "showgrid", "gridcolor"}
SHAPE = {"type", "x0", "x1", "y0", "y1", "xref", "line", "fillcolor", "layer", "label"}
SYMBOLS = {"square", "diamond", "cross", "star", "circle"}


def check_direct_keys(figure):
    """Any other content passes."""
    layout = figure.get("layout", {}) if isinstance(figure, dict) else {}
    if not layout.get("meta", {}).keys() & {"sentence", "singular_values"}:
        return
    assert layout.keys() <= LAYOUT
    assert all(layout[key].keys() <= AXIS for key in layout.keys() & AXES)
    for shape in layout["shapes"]:
        assert shape.keys() <= SHAPE
        assert shape["type"] in {"rect", "line"}
        assert shape["line"].get("dash", "solid") in {"solid", "dash", "dot"}
    for trace in figure["data"]:
        assert trace.keys() <= TRACES[trace["type"]]
        if trace["type"] == "scatter":
            assert trace["mode"] in {"markers", "lines"}
            assert trace["marker"]["symbol"].removesuffix("-open") in SYMBOLS
        elif trace["type"] == "heatmap":
            assert trace["zmin"] < trace["zmax"]
            assert all(re.fullmatch("#[0-9a-f]{6}", colour) for _, colour in trace["colorscale"])
