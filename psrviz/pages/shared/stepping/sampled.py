"""Stepping through a Z that is estimated from counts, whether a simulator's or a log's."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from psrviz.arrays import Floats, Ints
from psrviz.discovery.loop import Iteration
from psrviz.errors import counted
from psrviz.figures.heatmap import PROBABILITY, Scale
from psrviz.figures.matrix import Matrix, matrix_axes, stored
from psrviz.figures.theme import PURPLES
from psrviz.figures.words import number
from psrviz.learning.core.submatrix import SampledZ
from psrviz.pages.base.view import Download
from psrviz.pages.shared.downloads import z_download
from psrviz.pages.shared.stepping.frames import Stepping
from psrviz.web.text import Node, paragraph, strong

ESTIMATE, TRIALS = "Estimate", "Trials"
WEIGHTED = "It is the product of each step's share, which holds even if actions react."


@dataclass(frozen=True)
class Sampled(Stepping):
    submatrices: Sequence[SampledZ]

    def z(self, at: Iteration) -> SampledZ:
        return self.submatrices[at.number - 1]

    def matrix(self, at: Iteration, tab: str) -> Matrix | None:
        z = self.z(at)
        if tab == ESTIMATE:
            sentence = "P({column} | {row}) is estimated as {value}"
            return self.drawn(at, z.values, replace(PROBABILITY, sentence=sentence))
        if tab != TRIALS:
            return None
        most = 10 ** np.ceil(np.log10(max(*(each.trials.max() for each in self.submatrices), 10)))
        sentence = "{column} after {row} had {value} trials"
        scale = Scale(PURPLES, 1, most, sentence, 0, logarithmic=True)
        return self.drawn(at, np.ceil(z.trials, dtype=float), scale)

    def drawn(self, at: Iteration, values: Floats, scale: Scale) -> Matrix:
        return Matrix(partial(stored, values), *matrix_axes(at), scale, self.most_lines)

    def counted(self, at: Iteration, row: int, column: int) -> list[Node | None]:
        """A cell's name, its counts and its interval."""
        z, spell = self.z(at), self.system.alphabet.spell
        name = paragraph(f"P({spell(at.tests[column])} | {spell(at.histories[row])})")
        if z.missing[row, column]:
            return [name, paragraph("Missing: these actions never came after this history.")]
        successes, trials = int(z.successes[row, column]), z.trials[row, column]
        tried = f"{trials:,.1f} weighted trials" if trials % 1 else counted(int(trials), "trial")
        low, high = z.interval(row, column)
        return [
            name,
            paragraph(
                f"{counted(successes, 'success', 'successes')} in {tried}: ",
                strong(number(successes / trials)),
            ),
            paragraph(f"95% interval: {number(low)} to {number(high)}."),
            paragraph(WEIGHTED, style="muted") if trials % 1 else None,
        ]

    def download(self, label: str, ending: str) -> Download:
        return z_download(self.iterations, self._estimates, label, ending)

    def _estimates(self, at: Iteration, rows: Ints, columns: Ints) -> Floats:
        return self.z(at).values[np.ix_(rows, columns)]
