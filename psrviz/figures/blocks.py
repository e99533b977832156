"""The two figures of the derivation: the blocks of Z that give a PSR's weights, and the weights."""

from dataclasses import replace

import numpy as np

from psrviz.arrays import Floats
from psrviz.figures.heatmap import Labels, Scale, heatmap
from psrviz.figures.parameters import MOST_TESTS, weights_scale
from psrviz.figures.theme import (
    LEGEND_BELOW,
    ORANGE,
    PURPLE,
    Figure,
    legend_entry,
    outline,
    with_layout,
)
from psrviz.systems.psr import Psr
from psrviz.systems.sequences import Step

BLOCKS, WEIGHTS = "blocks", "weights"
"""The names by which a number points at these figures."""


def blocks(psr: Psr, step: Step, z: Floats, shifted: bool, start: bool) -> Figure:
    """The core block and, if `shifted`, the columns for `step` and for `step` then a core test.

    `z` has all of those columns. Its last row is the null history's, and is drawn if `start`.
    """
    size, tests = psr.size, psr.tests[:MOST_TESTS]
    k = len(tests)
    histories = [*psr.histories[:k], ()] if start else psr.histories[:k]
    columns = [*tests, (step,), *((step, *test) for test in tests)] if shifted else tests
    cells = np.ix_([*range(k), size][: len(histories)], [*range(k), *range(size, size + k + 1)])
    drawn = heatmap(
        z[cells][:, : len(columns)],
        Labels.of("history", psr.alphabet, histories, "core histories"),
        Labels.of("column", psr.alphabet, columns),
        Scale(digits=_digits(psr)),
    )
    layout, down = drawn["layout"], (0, k - 1)
    layout["xaxis"]["range"] = [-0.5, 2 * k + 0.5]
    layout["meta"]["name"], layout["margin"]["b"] = BLOCKS, 28
    layout["shapes"] = [outline(down, down, ORANGE, width=5)]
    drawn["data"].append(legend_entry("core block", "square-open", ORANGE))
    if shifted:
        layout["shapes"] += [outline(down, s, PURPLE, width=5) for s in ((k, k), (k + 1, 2 * k))]
        drawn["data"].append(legend_entry("shifted by the step", "square-open", PURPLE))
    return with_layout(drawn, showlegend=True, legend=LEGEND_BELOW)


def solved_weights(psr: Psr, step: Step | None, solved: Floats, known: int) -> Figure:
    """The first `known` columns of m_ao and M_ao. Each points at the cells that it solves for."""
    tests = psr.tests[:MOST_TESTS]
    k = len(tests)
    values = solved[:k, : k + 1]
    steps = (step,) if step else ()
    names = [psr.alphabet.spell((*steps, *test)) for test in ((), *tests)]
    drawn = heatmap(
        np.where(np.arange(k + 1) < known, values, np.nan),
        replace(Labels.of("column", psr.alphabet, tests), title="core tests"),
        Labels(
            "solved", ["m", *(f"M{j + 1}" for j in range(k))], names, title="m, then M's columns"
        ),
        replace(weights_scale(values), digits=_digits(psr)),
    )
    trace = drawn["data"][0]
    if "text" in trace:
        trace["text"] = [[text or "?" for text in row] for row in trace["text"]]
    core = BLOCKS, 0, k - 1, 0, k - 1
    sources = [[core, (BLOCKS, 0, k - 1, k + j, k + j)] for j in range(k + 1)]
    drawn["layout"]["meta"] |= {"name": WEIGHTS, "sources": sources}
    return drawn


def _digits(psr: Psr) -> int:
    """A small block gets as many decimals as the working, so that it can be checked by hand."""
    return 4 if psr.size <= 3 else 2
