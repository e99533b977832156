"""A PSR's parameters for one step. Negative entries, which no POMDP has, stand out."""

import numpy as np

from psrviz.figures.heatmap import Labels, Scale, heatmap
from psrviz.figures.theme import BLUE, ORANGE, PALE_ORANGE, SIGNED, Figure
from psrviz.systems.psr import Psr
from psrviz.systems.sequences import Step

MOST_TESTS = 40


def parameters(psr: Psr, step: Step, room: tuple[int, int] = (11, 30)) -> Figure:
    """m_ao, then the columns of M_ao: each is the weights of one test over the core tests."""
    tests = psr.tests[:MOST_TESTS]
    k = len(tests)
    values = np.column_stack([psr.one_step[step][:k], psr.operators[step][:k, :k]])
    values[np.abs(values) < 1e-10] = 0
    part = f" (the first {k} of {psr.size})" * (k < psr.size)
    extended = [(step,), *((step, *test) for test in tests)]
    rows = Labels.of("core test", psr.alphabet, tests)
    columns = Labels(
        "extension",
        ["m_ao", *(f"M_ao {j + 1}" if k <= 8 else str(j + 1) for j in range(k))],
        [psr.alphabet.spell(test) for test in extended],
        title=f"ao = {psr.alphabet.code((step,))}{part}; negative weights are orange",
    )
    reach = float(np.abs(values).max()) or 1
    # The scale jumps at 0, so that a small negative weight shows as plainly as a large one.
    colours = [[0, ORANGE], [0.5 - 1e-9, PALE_ORANGE], SIGNED[1], [1, BLUE]]
    sentence = "The prediction of {column} gives {row} the weight {value}"
    return heatmap(values, rows, columns, Scale(colours, -reach, reach, sentence, 4), room)
