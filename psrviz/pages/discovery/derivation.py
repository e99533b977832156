"""From Z to the PSR: the core block, the block shifted by a step, the weights, and one update."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from psrviz.arrays import Floats
from psrviz.errors import counted
from psrviz.figures.blocks import BLOCKS, WEIGHTS, blocks, solved_weights
from psrviz.figures.parameters import MOST_TESTS
from psrviz.figures.words import is_probability, number
from psrviz.pages.discovery.arithmetic import (
    Region,
    Sourced,
    equation,
    row_vector,
    sum_of_products,
    table,
)
from psrviz.systems.psr import Psr
from psrviz.systems.sequences import Step
from psrviz.systems.system import System
from psrviz.web.scene import Content, Frame, varied
from psrviz.web.text import Node, chooser, node, paragraph, span, strong, subscripted

STEPS = {
    "block": "Core block",
    "shift": "Shift by a step",
    "predict": "Solve for m",
    "solve": "Solve for M",
    "update": "Update",
}
BLOCK, SHIFT, PREDICT, SOLVE, UPDATE = range(len(STEPS))

CORE_OF_Z, SOLVED, WORKING = "Core of Z", "Weights", "Working"
AREAS = {"blocks": [CORE_OF_Z], "weights": [SOLVED], "working": [WORKING]}
GRID = '"blocks weights" 1fr "working working" auto "foot foot" auto / 1.7fr 1fr'

WRITTEN_OUT = 5
"""Core tests, up to which whole matrices are written out. Past that, one equation is."""

MOST_NUMBERS = 7_000
"""In the update matrices of all the steps that can be chosen."""

STILL = 1e-9
"""A weight, or a movement of the prediction vector, that is smaller than this is none."""

_m, _M = subscripted("m", "ao"), subscripted("M", "ao")


def derivation_frames(system: System, psr: Psr, last: Frame) -> list[Frame]:
    """The chapter that follows `last`, the final frame of the discovery that gave `psr`."""
    beliefs = system.states_after((*psr.histories, ()))
    chances = system.next_step(beliefs).reshape(len(beliefs), -1).max(axis=0)
    possible = [system.alphabet.steps[i] for i in np.flatnonzero(chances > system.floor)]
    steps = possible[: np.clip(MOST_NUMBERS // max(psr.size, 10) ** 2, 1, 60)]
    outcomes = system.outcomes(psr.tests).T
    each = [Derivation(system, psr, step, beliefs, outcomes) for step in steps]
    # A step that is itself a core test has a trivial m, so the first to be solved is another.
    first = max(range(len(each)), key=lambda i: (each[i].mixes, round(each[i].movement, 6)))
    moving = first if each[first].movement > STILL else _most_moving(each)

    def frame(stage: int, place: str, name: str) -> Frame:
        opening = first if stage <= PREDICT else moving
        choice = chooser("shift", "Step a o", [system.alphabet.spell((s,)) for s in steps], opening)
        chosen = each if stage > BLOCK else [each[opening]]

        def content(variants: list[Content]) -> Content:
            return varied("shift", variants, opening) if stage > BLOCK else variants[0]

        figure = content([d.blocks(stage) for d in chosen])
        panels = {
            CORE_OF_Z: {**figure, "controls": choice}
            if isinstance(figure, dict) and stage
            else figure,
            SOLVED: content([d.weights(stage) for d in chosen]),
            WORKING: content([d.working(stage) for d in chosen]),
            "_foot": last.panels["_foot"],
        }
        return replace(
            last,
            caption=content([d.caption(stage) for d in chosen]),
            panels=panels,
            heading="From Z to the PSR",
            place={**last.place, "step": place},
            chapter=last.chapter + 1,
            step=name,
            grid=GRID,
        )

    return [frame(stage, *named) for stage, named in enumerate(STEPS.items())]


def _most_moving(each: list["Derivation"]) -> int:
    return int(np.argmax([round(derivation.movement, 6) for derivation in each]))


@dataclass(frozen=True)
class Derivation:
    """The weights of one step `a o`, worked out from the rows of Z for the core histories."""

    system: System
    psr: Psr
    step: Step
    beliefs: Floats
    """After each core history and, last, at the start."""
    outcomes: Floats
    """U(Q)."""

    @cached_property
    def z(self) -> Floats:
        """Rows as in `beliefs`. Columns: the core tests, the step, the step then each core test."""
        system = self.system
        shifted = system.operators[self.step] @ self.outcomes
        return self.beliefs @ np.column_stack([self.outcomes, system.one_step[self.step], shifted])

    @cached_property
    def solved(self) -> Floats:
        """m_ao, then the columns of M_ao."""
        return np.column_stack([self.psr.one_step[self.step], self.psr.operators[self.step]])

    @cached_property
    def start(self) -> int:
        """The row whose prediction vector is updated: the start's, if the step can happen there."""
        k = self.psr.size
        if self.z[k, k] <= self.system.floor:
            return int(self.z[:, k].argmax())
        return self.psr.histories.index(()) if () in self.psr.histories else k

    @property
    def mixes(self) -> bool:
        """Whether the step's m has more than one weight."""
        return bool(np.count_nonzero(np.abs(self.solved[:, 0]) > STILL) > 1)

    @property
    def movement(self) -> float:
        """How instructive the step is: how far it moves a prediction vector, if it is uncertain."""
        k, row = self.psr.size, self.z[self.start]
        return float(np.abs(row[k + 1 :] / row[k] - row[:k]).max() * (1.1 - abs(2 * row[k] - 1)))

    def blocks(self, stage: int) -> Content:
        """The part of Z that the derivation has used so far."""
        return blocks(
            self.psr,
            self.step,
            self.z,
            stage >= SHIFT,
            stage == UPDATE and self.start == self.psr.size,
        )

    def weights(self, stage: int) -> Content:
        """The weights that are known so far."""
        known = (0, 0, 1, self.psr.size + 1, self.psr.size + 1)[stage]
        return solved_weights(self.psr, self.step if stage else None, self.solved, known)

    def caption(self, stage: int) -> str:
        """What this stage does, in words."""
        k, step = self.psr.size, f"“{self.system.alphabet.spell((self.step,))}”"
        part = f" The first {MOST_TESTS} are drawn." if k > MOST_TESTS else ""
        return (
            f"The {counted(k, 'core test')} and as many core histories cross in the core block. "
            f"Each of its rows is a prediction vector, and it can be inverted.{part}",
            f"A PSR has to follow a step a o, such as {step}. Take more columns of Z for the same "
            "histories: the step alone, and the step followed by each core test.",
            f"Find the weights m that turn each row of the core block into the probability of "
            f"{step}: {counted(k, 'equation')} in {counted(k, 'unknown')}.",
            "Solve the same equations for each column of the shifted block. The solutions are the "
            "columns of M. With an m and an M for every step, the PSR is built.",
            f"Carry a prediction vector through {step}: multiply it by M, and divide by the "
            "probability of the step. No hidden state is used.",
        )[stage]

    def working(self, stage: int) -> Node:
        """The stage's arithmetic, with the real numbers."""
        lines = (self._block, self._shift, self._predict, self._solve, self._update)[stage]()
        return node("div", "prose working", *lines)

    def _cell(self, row: int, column: int) -> Sourced:
        k = self.psr.size
        style = "core" if column < k else "shifted"
        return Sourced(self.z[row, column], [self._region(row, row, column, column)], style)

    def _weight(self, row: int, column: int) -> Sourced:
        k = self.psr.size
        used = self._region(0, k - 1, 0, k - 1), self._region(0, k - 1, k + column, k + column)
        own = WEIGHTS, row, row, column, column
        return Sourced(self.solved[row, column], [own, *used], "psr")

    def _region(self, top: int, bottom: int, left: int, right: int) -> Region:
        """In the figure, which has at most MOST_TESTS core tests and histories."""
        k, drawn = self.psr.size, min(self.psr.size, MOST_TESTS)

        def place(index: int) -> int:
            return min(index, drawn - 1) if index < k else min(index - k, drawn) + drawn

        return BLOCKS, place(top), place(bottom), place(left), place(right)

    def _row(self, row: int) -> list[Sourced]:
        return [self._cell(row, j) for j in range(self.psr.size)]

    def _column(self, column: int) -> list[Sourced]:
        return [self._weight(i, column) for i in range(self.psr.size)]

    def _table(self, first: int, width: int) -> Node:
        values = self.z[: self.psr.size, first : first + width]
        style = self._cell(0, first).style
        return table(values, lambda i, j: self._cell(i, first + j).regions, style)

    def _history(self, row: int) -> str:
        history = (*self.psr.histories, ())[row]
        return f"after “{self.system.alphabet.spell(history)}”" if history else "at the start"

    def _block(self) -> list[Node]:
        name = strong("P(Q | H)", "core")
        if self.psr.size <= WRITTEN_OUT:
            words = span("Q is the core tests, and H the core histories.", "muted")
            return [equation(name, "=", self._table(0, self.psr.size), words)]
        return [equation(f"The prediction vector {self._history(0)} is", row_vector(self._row(0)))]

    def _shift(self) -> list[Node]:
        k = self.psr.size
        alone, shifted = strong("P(ao | H)", "shifted"), strong("P(aoQ | H)", "shifted")
        if k <= WRITTEN_OUT:
            parts = alone, "=", self._table(k, 1), span("and", "muted"), shifted, "="
            return [equation(*parts, self._table(k + 1, k))]
        return [equation("The step alone is", alone, "and the shifted block is", shifted)]

    def _predict(self) -> list[Node]:
        return self._solution(_m, "P(ao | H)", 0, 1)

    def _solve(self) -> list[Node]:
        return self._solution(_M, "P(aoQ | H)", 1, self.psr.size)

    def _solution(self, unknown: Node, target: str, first: int, width: int) -> list[Node]:
        """The equations for `width` columns of the weights, and a check of one of them."""
        k, unknown = self.psr.size, node("strong", "psr", unknown)
        parts: list[Node | str] = [strong("P(Q | H)", "core"), unknown, "="]
        parts += [strong(target, "shifted"), ", so", unknown, "="]
        if k <= WRITTEN_OUT:
            values = self.solved[:, first : first + width]
            solution = table(values, lambda i, j: self._weight(i, first + j).regions, "psr")
            inverse = self._table(0, k), node("sup", "inverse", "−1")
            parts += [*inverse, self._table(k + first, width), "=", solution]
        else:
            parts += [
                node("strong", "core", "P(Q | H)", node("sup", "", "−1")),
                strong(target, "shifted"),
            ]
        targets = self.z[:k, k + first : k + first + width]
        row, column = map(int, np.unravel_index(targets.round(9).argmax(), targets.shape))
        total = self._cell(row, k + first + column)
        check = sum_of_products(self._row(row), self._column(first + column), total)
        return [equation(*parts), equation(span(f"Check, {self._history(row)}:", "muted"), check)]

    def _update(self) -> list[Node]:
        k, row = self.psr.size, self.start
        whole_row = self._region(row, row, 0, k - 1)

        def product(value: float, column: int, style: str = "") -> Sourced:
            return Sourced(value, [whole_row, (WEIGHTS, 0, k - 1, column, column)], style)

        products = self.z[row, :k] @ self.solved
        chance = product(products[0], 0)
        first = equation(
            f"The prediction vector {self._history(row)} is p =",
            row_vector(self._row(row)),
            "and the step's probability is",
            node("span", "", "p ", _m, " ="),
            sum_of_products(self._row(row), self._column(0), chance),
        )
        after = products[1:] / products[0] if products[0] > 1e-12 else np.full(k, np.nan)
        if not (is_probability(after) and is_probability(chance.value)):
            fault = "Here this PSR's update gives no valid probabilities for the next vector."
            return [paragraph(fault, style="warning")]
        gap = float(np.abs(after - self.z[row, k + 1 :] / self.z[row, k]).max())
        agreement = (
            span("✓ Updating the model itself gives the same.", "good")
            if gap < 1e-9
            else span(f"Updating the model itself differs by up to {number(gap, 2)}.", "warning")
        )
        second = equation(
            node("span", "", "The next vector is p ", _M, " / p ", _m, " ="),
            row_vector([product(value, j) for j, value in enumerate(products[1:], 1)]),
            "/",
            chance.written(),
            "=",
            row_vector([product(value, j, "psr") for j, value in enumerate(after, 1)]),
            agreement,
        )
        return [first, second]
