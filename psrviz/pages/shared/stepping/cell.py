"""Why a cell of Z holds its number, and why its row and its column were kept or dropped.

An explanation is put together from a part for the row alone and a part for the column alone.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from psrviz.arrays import Floats, Ints
from psrviz.discovery.candidates import Candidates
from psrviz.discovery.core import Dependence, dependence
from psrviz.discovery.loop import Iteration
from psrviz.figures import bars
from psrviz.figures.matrix import Matrix, exact, matrix_axes, spread
from psrviz.figures.theme import label
from psrviz.figures.words import combination, number, probability
from psrviz.systems.sequences import Alphabet, Seq
from psrviz.systems.system import System
from psrviz.web.scene import Content
from psrviz.web.text import Node, block, button, paragraph, row, span, strong

MOST_PREPARED = 250_000
"""Numbers, or their worth in text, in the parts that are prepared for a page with no Python."""

MOST_LINES = 1_500
"""A row of a larger Z is compared with the core's over only so many columns, and likewise for a
column. All of mit's would take seconds, and the core's own already decide the weights."""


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
        at, alphabet = self.at, self.system.alphabet
        history, (beliefs, outcomes) = at.histories[index], self._sides
        belief = self.system.states_after([history])[0]
        follow = row(track_button("Track this history", alphabet, history, "discovered", "primary"))
        found = beliefs.dependence(history, belief, outcomes)
        why = _why("row", alphabet, history, found, outcomes.caveat("columns"))
        return Part(alphabet.spell(history), belief, follow, why)

    def column(self, index: int) -> Part:
        """The part for one test."""
        at, alphabet = self.at, self.system.alphabet
        test, (beliefs, outcomes) = at.tests[index], self._sides
        outcome = self.system.outcome(test)
        found = outcomes.dependence(test, outcome, beliefs)
        sign = "=" if found.residual < 1e-9 else "≈"
        remark = (
            paragraph("This is a core test.", style="muted")
            if found.in_core
            else paragraph(
                span("From the core tests: ", "muted"),
                f"{sign} {combination(alphabet, found.weights)}",
            )
        )
        why = _why("column", alphabet, test, found, beliefs.caveat("rows"))
        return Part(alphabet.spell(test), outcome, remark, why)

    @cached_property
    def _sides(self) -> tuple["_Side", "_Side"]:
        at, system = self.at, self.system
        return (
            _Side.of(at.histories, at.core_rows, system.states_after),
            _Side.of(at.tests, at.core_columns, system.outcomes),
        )


@dataclass(frozen=True)
class _Side:
    """What an explanation needs of one factor of Z: the beliefs B, or the outcome vectors U."""

    core: tuple[Seq, ...]
    core_vectors: Floats
    r: Floats
    """The R of the QR decomposition of the factor's rows that are used. Multiplying by it gives a
    vector the same length as multiplying by those rows."""
    used: int
    total: int

    @classmethod
    def of(
        cls, sequences: Candidates, core: Ints, vectors_of: Callable[[Iterable[Seq]], Floats]
    ) -> "_Side":
        used = np.union1d(core, spread(np.arange(len(sequences)), MOST_LINES))
        vectors = vectors_of(sequences.subset(used))
        members, r = tuple(sequences.subset(core)), np.asarray(np.linalg.qr(vectors, mode="r"))
        return cls(members, vectors[np.searchsorted(used, core)], r, len(used), len(sequences))

    def dependence(self, own: Seq, vector: Floats, other: "_Side") -> Dependence:
        """How nearly the line of Z with this vector is a combination of the core's others."""
        return dependence(own, other.r @ vector, self.core, other.r @ self.core_vectors.T)

    def caveat(self, lines: str) -> str:
        return (
            f", over {self.used:,} of the {self.total:,} {lines}" if self.used < self.total else ""
        )


def cell_panels(system: System, history: Part, test: Part) -> dict[str, Content]:
    """The panels Factors, Cell and Why."""
    value = strong(probability(history.vector @ test.vector, 6))
    statement = paragraph(f"P({test.name} | {history.name}) = ", value)
    return {
        "Factors": bars.product(system, history.vector, test.vector),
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
        code, caption = system.alphabet.code(sequence), system.alphabet.caption(sequence)
        labels = {"code": label(code), "label": label(caption, 60)}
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
        "steps": steps,
        "iterations": list(map(sides, iterations)),
        "states": list(map(label, system.states)),
        "factors": bars.product(system, system.start, system.closing),
        "window": window,
    }


def track_button(label: str, alphabet: Alphabet, history: Seq, psr: str, style: str = "") -> Node:
    """Opens Tracking at the end of a history."""
    settings = {"history": alphabet.write(history), "walk": 0, "psr": psr}
    return button(label, {"page": "track", "set": settings, "place": {"time": len(history)}}, style)


def _why(kind: str, alphabet: Alphabet, own: Seq, found: Dependence, caveat: str) -> Node:
    spelled, distance = alphabet.spell(own), number(found.residual, 2)
    name = f"{kind.capitalize()} {spelled if len(spelled) <= 24 else alphabet.code(own)}"
    if found.in_core:
        reason = f"no combination of the core's other {kind}s comes closer than {distance}{caveat}."
        return paragraph(strong(f"{name} was kept: ", "good"), reason)
    nearest = (
        f"it is {combination(alphabet, found.weights)}, with a residual of {distance}{caveat}."
    )
    return paragraph(strong(f"{name} was dropped: "), nearest)
