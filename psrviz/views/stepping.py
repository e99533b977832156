"""The frames of a discovery run, six to an iteration. AD and DL(n) both play through these."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from psrviz.discovery.loop import Iteration
from psrviz.errors import InputError
from psrviz.figures import domain
from psrviz.figures.matrix import MOST_LINES, Matrix
from psrviz.figures.ranks import conditioning, ranks
from psrviz.figures.spectrum import Extent, spectrum
from psrviz.figures.theme import Figure
from psrviz.player.scene import Answer, Content, Frame, Question, Scene
from psrviz.player.text import Node, block, paragraph
from psrviz.systems.pomdp import Pomdp
from psrviz.systems.system import System
from psrviz.views.view import cell_of, window_of
from psrviz.views.words import count, listing, number

STEPS = ("Extend", "Fill", "Singular values", "Cut", "Select", "Compare ranks")
EXTEND, _, VALUES, CUT, SELECT, COMPARE = range(len(STEPS))
AT_WORK = ("z", "z", "spectrum", "spectrum", "z", "side")

MOST_CELLS = 1_400_000
"""In one tab's heatmaps, over a whole run. A longer run gets coarser overviews."""

PREVIEW_LINES = 100
"""While a run is still going, drawing must not hold it up."""

GRID = '"z spectrum" 1.15fr "z side" 1fr "foot foot" auto / 1.75fr 1fr'


@dataclass(frozen=True)
class Stepping(ABC):
    system: System
    iterations: tuple[Iteration, ...]
    dimension: int | None
    finished: bool

    @abstractmethod
    def matrix(self, at: Iteration, tab: str) -> Matrix | None:
        """What one tab of the main picture shows."""

    @abstractmethod
    def spectrum(self, at: Iteration, cut: bool) -> Figure: ...

    @abstractmethod
    def filling(self, at: Iteration) -> str:
        """The caption of the step that fills Z."""

    @abstractmethod
    def foot(self, at: Iteration) -> Node:
        """The line under the pictures."""

    @abstractmethod
    def cell(self, at: Iteration, row: int, column: int) -> dict[str, Content]:
        """The panels that explain a selected cell."""

    @cached_property
    def extent(self) -> Extent:
        return Extent.of_run(self.iterations)

    @property
    def most_lines(self) -> int:
        most = MOST_LINES if self.finished else PREVIEW_LINES
        return int(np.clip(np.sqrt(MOST_CELLS / len(self.iterations)), 24, most))

    def scene(self, subject: str, tabs: tuple[str, ...], at_end: bool) -> Scene:
        about = pictures(self.system)
        frames = [frame for at in self.iterations for frame in self._frames(at, tabs, about)]
        areas = {
            "z": tabs,
            "spectrum": ("Factors", "Singular values"),
            "side": ("Cell", "Why", "Rank", "Condition", "Graph", "Map", "About"),
            "foot": ("_foot",),
        }
        opening = len(frames) - 1 if at_end else COMPARE
        legend = self.system.alphabet.legend()
        return Scene(
            subject, GRID, areas, frames, opening, legend, prompt="Click a cell to explain it."
        )

    def answer(self, question: Question) -> Answer:
        index, step = divmod(question["frame"], len(STEPS))
        tab = question["panel"]
        matrix = self.matrix(self.iterations[index], tab) if index < len(self.iterations) else None
        if matrix is None:
            raise InputError("There is no such matrix.")
        if "cell" in question:
            return {"panels": self.cell(self.iterations[index], *cell_of(matrix, question))}
        return {"panels": {tab: _at_step(window_of(matrix, question), step)}}

    def _frames(
        self, at: Iteration, tabs: tuple[str, ...], about: dict[str, Content]
    ) -> Iterator[Frame]:
        matrices = {tab: matrix for tab in tabs if (matrix := self.matrix(at, tab))}
        spectra = [
            spectrum(np.zeros(0), self.extent),
            *(self.spectrum(at, c) for c in (False, True)),
        ]
        so_far = [
            {
                "Rank": ranks(self.iterations, known, self.dimension),
                "Condition": conditioning(self.iterations, known),
            }
            for known in (at.number - 1, at.number)
        ]
        total = f"{len(self.iterations)}{'' if self.finished else ' so far'}"
        foot = self.foot(at)
        for step, caption in enumerate(self._captions(at)):
            yield Frame(
                caption,
                {
                    **{tab: _at_step(matrix, step) for tab, matrix in matrices.items()},
                    "Singular values": spectra[(step >= VALUES) + (step >= CUT)],
                    **so_far[step == COMPARE],
                    **about,
                    "_foot": foot,
                },
                heading=f"Iteration {at.number} of {total}{' · repair' * at.repairing}",
                place={"iteration": at.number, "step": STEPS[step].split()[0].lower()},
                chapter=at.number,
                step=STEPS[step],
                at_work=AT_WORK[step] * (step != COMPARE),
            )

    def _captions(self, at: Iteration) -> list[str]:
        alphabet, values = self.system.alphabet, at.singular_values
        size = f"{count(at.rows, 'history', 'histories')} by {count(at.columns, 'test')}"
        if at.previous_rank is None:
            extending = (
                f"Start with every possible history and every test of up to one step: {size}."
            )
        else:
            repair = (
                f"Repair: add the pieces of the witness {alphabet.code(at.fed_back, 40)}, then "
            )
            extending = (
                f"{repair + 'extend' if at.fed_back else 'Extend'} the core of {at.previous_rank} "
                f"by one step, each history at the back and each test at the {at.tests.side}: "
                f"{size}."
            )
        dropped = f"; the next is {number(values[at.rank], 2)}" if at.rank < len(values) else ""
        return [
            extending,
            self.filling(at),
            f"Take the singular values of Z: they run from {number(values[0], 3)} "
            f"down to {number(values[-1], 2)}.",
            f"The rank is {at.rank}: that many singular values are above the cutoff of "
            f"{number(at.cutoff, 2)}{dropped}.",
            f"Keep {count(at.rank, 'independent row')} and as many columns as the core: tests "
            f"{listing(alphabet, at.core_tests)} (condition number {number(at.condition, 2)})."
            if at.rank
            else "With rank 0 there is nothing to select.",
            _comparing(at),
        ]


def _comparing(at: Iteration) -> str:
    if not at.invertible:
        fault = "its core block is singular" if at.rank else "nothing is above the cutoff"
        return f"The rank is {at.rank}, but {fault}, so discovery ends here with no PSR."
    if at.previous_rank is None:
        return (
            f"Each cell of Z is the probability of a test after a history. This first Z has rank "
            f"{at.rank}, so {count(at.rank, 'core test')} can predict all of it; "
            "discovery goes on, to see if longer ones add more."
        )
    if at.grew:
        return f"The rank grew from {at.previous_rank} to {at.rank}, so discovery goes on."
    change = "stayed at" if at.rank == at.previous_rank else f"fell from {at.previous_rank} to"
    return (
        f"The rank {change} {at.rank}, so the stopping rule ends with "
        f"{count(at.rank, 'core test')}."
    )


def _at_step(matrix: Matrix, step: int) -> Figure:
    if step == EXTEND:
        return matrix.unfilled
    return matrix.drawn if step >= SELECT else matrix.unselected


def pictures(system: System) -> dict[str, Content]:
    """The domain's map and graph, if it has them, and what its author says of it."""
    sizes = (
        (system.size, "state"),
        *zip(system.alphabet.shape, ("action", "observation"), strict=True),
    )
    words = [
        *(paragraph(text) for text in system.description.split("\n\n") if text),
        paragraph(f"{system.name}: {', '.join(count(*size) for size in sizes)}.", style="muted"),
        paragraph(system.alphabet.legend()[:3000], style="muted"),
    ]
    if not isinstance(system, Pomdp):
        return {"About": block(*words)}
    maze = {"Map": domain.maze(system)} if system.source.map else {}
    notes = (paragraph(note, style="warning") for note in system.source.notes)
    return {**maze, "Graph": domain.graph(system), "About": block(*notes, *words)}
