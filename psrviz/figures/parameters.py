"""A PSR's parameters for one step. Negative entries, which no POMDP has, stand out."""

import numpy as np

from psrviz.arrays import Floats
from psrviz.figures.heatmap import Labels, Scale, heatmap
from psrviz.figures.theme import BLUE, NOTHING, ORANGE, PALE_ORANGE, Figure
from psrviz.systems.psr import Psr
from psrviz.systems.sequences import Step

MOST_TESTS = 40
VISIBLE = 5e-4
"""A weight nearer to 0 than this is printed as about 0, so it is not coloured as negative."""


def parameters(psr: Psr, step: Step) -> Figure:
    """m_ao, then the columns of M_ao: each is the weights of one test over the core tests."""
    tests = psr.tests[:MOST_TESTS]
    k = len(tests)
    values = np.column_stack([psr.one_step[step][:k], psr.operators[step][:k, :k]])
    values[np.abs(values) < 1e-10] = 0
    part = f" (the first {k} of {psr.size})" if k < psr.size else ""
    extended = [(step,), *((step, *test) for test in tests)]
    rows = Labels.of("core test", psr.alphabet, tests)
    columns = Labels(
        "extension",
        ["m", *(f"M{j + 1}" for j in range(k))],
        [psr.alphabet.spell(test) for test in extended],
        title=f"m and M for {psr.alphabet.spell((step,))}{part}; orange is negative",
    )
    return heatmap(values, rows, columns, weights_scale(values))


def weights_scale(values: Floats) -> Scale:
    """Blue for a positive weight, and orange for a negative one."""
    reach = max(float(np.abs(values).max()), 10 * VISIBLE)
    # The scale jumps just under 0, so that a small negative weight shows as plainly as a large one.
    jump = 0.5 - VISIBLE / (2 * reach)
    colours = [[0, ORANGE], [jump, PALE_ORANGE], [jump, NOTHING], [0.5, NOTHING], [1, BLUE]]
    sentence = "The prediction of {column} gives {row} the weight {value}"
    return Scale(colours, -reach, reach, sentence)
