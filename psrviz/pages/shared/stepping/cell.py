"""Why a cell of Z holds its number, and why its row and its column were kept or dropped.

An explanation is put together from a part for the row alone and a part for the column alone.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from psrviz.arrays import Floats, Ints
from psrviz.discovery.candidates import Candidates
from psrviz.discovery.core import Dependence, dependence
from psrviz.discovery.factors import ExactZ, Factor
from psrviz.discovery.loop import Iteration
from psrviz.figures import bars
from psrviz.figures.matrix import Matrix, exact, matrix_axes
from psrviz.figures.theme import label
from psrviz.figures.words import combination, number, probability
from psrviz.systems.sequences import Alphabet, Seq
from psrviz.systems.system import System
from psrviz.web.scene import Content
from psrviz.web.text import Node, block, button, paragraph, row, span, strong

MOST_PREPARED = 250_000
"""Numbers, or their worth in text, in the parts that are prepared for a page with no Python."""


@dataclass(frozen=True)
class Part:
    """All that a cell's explanation needs of its row, or of its column."""

    name: str
    vector: Floats
    """The belief after the history, or the outcome vector of the test."""
    remark: Node
    """For the Cell panel."""
    why: Node
    """For the Why panel."""


@dataclass(frozen=True)
class Parts:
    """The parts for the rows and columns of one iteration's Z."""

    system: System
    at: Iteration

    def row(self, index: int) -> Part:
        """The part for one history."""
        at, z, alphabet = self.at, self._z, self.system.alphabet
        history = at.histories[index]
        found = _dependence(self._triangles[1], z.beliefs, index, at.core_rows, at.histories)
        follow = row(track_button("Track this history", alphabet, history, "discovered", "primary"))
        why = _why("row", alphabet, history, found)
        return Part(alphabet.spell(history), z.beliefs[np.array([index])][0], follow, why)

    def column(self, index: int) -> Part:
        """The part for one test."""
        at, z, alphabet = self.at, self._z, self.system.alphabet
        test = at.tests[index]
        found = _dependence(self._triangles[0], z.outcomes, index, at.core_columns, at.tests)
        sign = "=" if found.residual < 1e-9 else "≈"
        remark = (
            paragraph("This is a core test.", style="muted")
            if found.in_core
            else paragraph(
                span("From the core tests: ", "muted"),
                f"{sign} {combination(alphabet, found.weights)}",
            )
        )
        why = _why("column", alphabet, test, found)
        return Part(alphabet.spell(test), z.outcomes[np.array([index])][0], remark, why)

    @cached_property
    def _z(self) -> ExactZ:
        return ExactZ(self.system, self.at.histories, self.at.tests)

    @cached_property
    def _triangles(self) -> tuple[Floats, Floats]:
        """R stands in for a tall factor: it gives every combination of columns the same length."""
        return self._z.beliefs.triangle(), self._z.outcomes.triangle()


def cell_panels(states: tuple[str, ...], history: Part, test: Part) -> dict[str, Content]:
    """The panels Factors, Cell and Why."""
    value = strong(probability(history.vector @ test.vector, 6))
    statement = paragraph(f"P({test.name} | {history.name}) = ", value)
    return {
        "Factors": bars.product(states, history.vector, test.vector),
        "Cell": block(statement, test.remark, history.remark),
        "Why": block(test.why, history.why),
    }


def prepared_answers(
    system: System, iterations: Sequence[Iteration], steps: int
) -> dict[str, object]:
    """Every part of a run, for answers.js to put together. Nothing if there are too many.

    Each iteration has `steps` frames.
    """
    if sum(at.rows + at.columns for at in iterations) * (system.size + 30) > MOST_PREPARED:
        return {}

    def described(part: Part, sequence: Seq) -> dict[str, object]:
        labels = {"code": label(system.alphabet.code(sequence)), "label": label(part.name, 60)}
        return {**vars(part), "vector": part.vector.tolist(), **labels}

    def sides(at: Iteration) -> dict[str, object]:
        parts = Parts(system, at)
        return {
            "rows": [described(parts.row(i), each) for i, each in enumerate(at.histories)],
            "columns": [described(parts.column(j), each) for j, each in enumerate(at.tests)],
        }

    first, one = iterations[0], np.zeros(1, int)
    rows, columns = (side.only(one) for side in matrix_axes(first))
    window = Matrix(partial(exact, system), rows, columns).cells(
        rows, columns, ["histories", "tests"]
    )
    return {
        "module": "answers.js",
        "live": [],
        "steps": steps,
        "iterations": list(map(sides, iterations)),
        "states": list(map(label, system.states)),
        "factors": bars.product(system.states, system.start, system.closing),
        "window": window,
    }


def track_button(label: str, alphabet: Alphabet, history: Seq, psr: str, style: str = "") -> Node:
    """Opens Tracking at the end of a history."""
    settings = {"history": alphabet.write(history), "walk": 0, "psr": psr}
    return button(label, {"page": "track", "set": settings, "place": {"time": len(history)}}, style)


def _dependence(
    other: Floats, factor: Factor, index: int, core: Ints, sequences: Candidates
) -> Dependence:
    """Of one row or column on the core's others. `other` is the triangle of the other factor."""
    vectors = other @ factor[np.append(core, index)].T
    members = tuple(sequences.subset(core))
    return dependence(sequences[index], vectors[:, -1], members, vectors[:, :-1])


def _why(kind: str, alphabet: Alphabet, own: Seq, found: Dependence) -> Node:
    spelled, distance = alphabet.spell(own), number(found.residual, 2)
    name = f"{kind.capitalize()} {spelled if len(spelled) <= 24 else alphabet.code(own)}"
    if found.in_core:
        reason = f"no combination of the core's other {kind}s comes closer than {distance}."
        return paragraph(strong(f"{name} was kept: ", "good"), reason)
    nearest = f"it is {combination(alphabet, found.weights)}, with a residual of {distance}."
    return paragraph(strong(f"{name} was dropped: "), nearest)
