"""The frames of a discovery run, six to an iteration. AD and DL(n) both play through these."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import ClassVar

import numpy as np

from psrviz.arrays import Bools
from psrviz.discovery.loop import Iteration
from psrviz.errors import InputError
from psrviz.figures.close_up import FEWEST_COLUMNS, FEWEST_ROWS, CloseUp, close_up_order
from psrviz.figures.matrix import MOST_LINES, Matrix
from psrviz.figures.ranks import conditioning, ranks
from psrviz.figures.spectrum import Extent, spectrum
from psrviz.figures.theme import Figure
from psrviz.pages.base.view import cell_of, window_of
from psrviz.pages.shared.pictures import key_of_codes, pictures
from psrviz.pages.shared.stepping import captions
from psrviz.pages.shared.stepping.cutoff import UNEXPLAINED, CutoffSlider
from psrviz.systems.sequences import Seq
from psrviz.systems.system import System
from psrviz.web.scene import Answer, Content, Frame, Question, Scene
from psrviz.web.text import Node, block, node, paragraph, span

STEPS = ("Extend", "Fill", "Singular values", "Cut", "Select", "Compare ranks")
EXTEND, FILL, VALUES, CUT, SELECT, COMPARE = range(len(STEPS))
AT_WORK = ("z", "z", "spectrum", "spectrum", "z", "")

WHOLE, DIVERGENCE = "Whole Z", "What each rank buys"

MOST_CELLS = 70_000
"""In one tab's heatmaps, over a whole run. A larger run gets overviews, which can be zoomed."""

MOST_STOPS, MOST_VARIANTS = 12, 100
"""Of the cutoff's slider: in one iteration, and over a whole run."""

MOST_LISTED = 60

GRID = '"z spectrum" 1.1fr "z side" 1fr "foot foot" auto / 1.6fr 1fr'
SIDE = ("Cell", "Why", UNEXPLAINED, DIVERGENCE, "Core tests", "Rank", "Condition")


@dataclass(frozen=True)
class Stepping(ABC):
    """Builds a run's scene. A subclass says where Z's entries come from, and how to word them."""

    system: System
    iterations: tuple[Iteration, ...]
    dimension: int | None
    finished: bool

    main_tab: ClassVar[str] = "Estimate"
    """The matrix that discovery works on. The tab Whole Z shows all of it."""

    @abstractmethod
    def matrix(self, at: Iteration, tab: str) -> Matrix | None:
        """What one tab of the main picture shows, with all its rows and columns."""

    @abstractmethod
    def spectrum(self, at: Iteration, cut: bool) -> Figure:
        """The singular values, before or after the cutoff is applied."""

    @abstractmethod
    def filling(self, at: Iteration) -> str:
        """The caption of the step that fills Z."""

    @abstractmethod
    def foot(self, at: Iteration) -> Node:
        """The line under the pictures."""

    @abstractmethod
    def cell(self, at: Iteration, row: int, column: int) -> dict[str, Content]:
        """The panels that explain a selected cell."""

    def spectrum_at(self, at: Iteration, cutoff: float) -> Figure:
        """The singular values with another cutoff than the run's, for the slider."""
        return spectrum(at.singular_values, self.extent, cutoff)

    def slider(self, at: Iteration, stops: int) -> CutoffSlider:
        """The variants of the Cut step."""
        return CutoffSlider.of(at, self.extent, stops)

    def extending(self, at: Iteration) -> str:
        """The caption of the step that lays out Z."""
        return captions.extending(at)

    def comparing(self, at: Iteration) -> str:
        """The caption of the step that decides whether to go on."""
        return captions.comparing(at, at is self.iterations[-1] and self.finished)

    def outcome(self) -> dict[str, Content]:
        """Panels on the finished run, for the last iteration from its Cut step on."""
        return {}

    def about(self) -> dict[str, Content]:
        """The panels on the domain."""
        return pictures(self.system)

    def possible(self, at: Iteration) -> Bools | None:
        """Which tests can succeed after some history, if that is known."""
        return None

    def is_close_up(self, tab: str) -> bool:
        """Whether a tab shows only the part of its matrix that matters."""
        return tab != WHOLE

    @cached_property
    def extent(self) -> Extent:
        """The axes of every spectrum of the run."""
        return Extent.of_run(self.iterations)

    @cached_property
    def most_lines(self) -> int:
        """The most rows, or columns, that keep the run's matrices within MOST_CELLS."""
        sizes = np.array([(at.rows, at.columns) for at in self.iterations])
        budget = MOST_CELLS if self.finished else MOST_CELLS // 4
        limits = range(MOST_LINES, 16, -8)
        return next((n for n in limits if np.minimum(sizes, n).prod(axis=1).sum() <= budget), 16)

    def scene(self, subject: str, tabs: tuple[str, ...], at_end: bool, source: str = "") -> Scene:
        """`tabs` name the matrices. Whole Z is added after the first."""
        tabs = (tabs[0], WHOLE, *tabs[1:])
        about = self.about()
        frames = [
            frame
            for at, close_up in zip(self.iterations, self.close_ups, strict=True)
            for frame in self._frames(at, close_up, tabs, about)
        ]
        areas = {
            "z": tabs,
            "spectrum": ("Factors", "Singular values"),
            "side": (*SIDE, *dict.fromkeys([*about, "Graph", "Map"])),  # a link may name either
            "foot": ("_foot",),
        }
        return Scene(
            subject,
            GRID,
            areas,
            frames,
            opening=len(frames) - 1 if at_end else 0,
            footnote=key_of_codes(self.system),
            prompt="Click a cell to explain it.",
            source=source or self.system.name,
        )

    def answer(self, question: Question) -> Answer:
        """The explanation of a cell, or the part of a matrix that is zoomed to."""
        index, step = divmod(question["frame"], len(STEPS))
        tab = question["panel"]
        matrix = self._whole(self.iterations[index], tab) if index < len(self.iterations) else None
        if matrix is None:
            raise InputError("There is no such matrix.")
        if "cell" in question:
            return {"panels": self.cell(self.iterations[index], *cell_of(matrix, question))}
        return {"panels": {tab: _at_step(window_of(matrix, question), step)}}

    def _whole(self, at: Iteration, tab: str) -> Matrix | None:
        return self.matrix(at, self.main_tab if tab == WHOLE else tab)

    @cached_property
    def close_ups(self) -> list[CloseUp]:
        """The readable part of each iteration's Z."""
        found: list[CloseUp] = []
        before: tuple[list[Seq], ...] = [], []
        for at in self.iterations:
            whole, possible = self.matrix(at, self.main_tab), self.possible(at)
            assert whole
            rows = whole.rows.only(close_up_order(whole.rows, before[0], FEWEST_ROWS))
            columns = whole.columns.only(
                close_up_order(whole.columns, before[1], FEWEST_COLUMNS, possible)
            )
            impossible = 0 if possible is None else int(np.sum(~possible))
            found.append(CloseUp(whole, rows, columns, impossible))
            sides = found[-1].selected.rows, found[-1].selected.columns
            before = tuple(list(side.candidates.subset(side.shown)) for side in sides)
        return found

    def _frames(
        self, at: Iteration, close_up: CloseUp, tabs: tuple[str, ...], about: dict[str, Content]
    ) -> Iterator[Frame]:
        matrices = {
            tab: replace(close_up, whole=matrix) if self.is_close_up(tab) else matrix
            for tab in tabs
            if (matrix := self._whole(at, tab))
        }
        stops = min(MOST_STOPS, MOST_VARIANTS // len(self.iterations)) if self.finished else 0
        cutoff = self.slider(at, stops)
        empty, cut = spectrum(np.zeros(0), self.extent), self.spectrum(at, True)
        sliding = cutoff.spectrum(cut, partial(self.spectrum_at, at))
        # The slider's row is kept in every step, so that the bars do not jump.
        still = [
            each | {"controls": node("div", "slider")}
            for each in (empty, self.spectrum(at, False), cut)
        ]
        spectra = still[0], still[0], still[1], sliding, still[2], still[2]
        before, after = self._progress(at.number - 1), self._progress(at.number)
        total = f"{len(self.iterations)}{'' if self.finished else ' so far'}"
        foot = self.foot(at)
        for step, caption in enumerate(self._captions(at, cutoff)):
            yield Frame(
                caption,
                {
                    **{tab: _at_step(matrix, step) for tab, matrix in matrices.items()},
                    "Singular values": spectra[step],
                    UNEXPLAINED: cutoff.unexplained(close_up) if step == CUT and stops else None,
                    **(after if step == COMPARE else before),
                    "Core tests": (after if step >= SELECT else before)["Core tests"],
                    **(self.outcome() if at is self.iterations[-1] and step >= CUT else {}),
                    **about,
                    "_foot": foot,
                },
                heading=f"Iteration {at.number} of {total}{' · repair' if at.repairing else ''}",
                place={"iteration": at.number, "step": STEPS[step].split()[0].lower()},
                chapter=at.number,
                step=STEPS[step],
                at_work=AT_WORK[step],
            )

    def _progress(self, known: int) -> dict[str, Content | None]:
        """What the first `known` iterations have found. The dimension waits for the last."""
        if not known:
            return {"Core tests": None}
        dimension = self.dimension if known == len(self.iterations) else None
        return {
            "Core tests": self._core_tests(self.iterations[known - 1]),
            "Rank": ranks(self.iterations, known, dimension, self.dimension or 1),
            "Condition": conditioning(self.iterations, known),
        }

    def _core_tests(self, at: Iteration) -> Node:
        alphabet, tests = self.system.alphabet, at.core_tests
        needs_codes = len(tests) > 2 and len(alphabet.actions) > 1
        items = (
            node(
                "li",
                "",
                alphabet.caption(test),
                span(alphabet.code(test), "muted") if needs_codes else None,
                points={"test": alphabet.spell(test)},
            )
            for test in tests[:MOST_LISTED]
        )
        more = f"And {len(tests) - MOST_LISTED} more." if len(tests) > MOST_LISTED else ""
        return block(
            node("ol", "listed" if len(tests) <= 6 else "listed long", *items),
            paragraph(more if tests else "None.", style="muted"),
        )

    def _captions(self, at: Iteration, cutoff: CutoffSlider) -> list[str | Content]:
        return [
            self.extending(at),
            self.filling(at),
            captions.measuring(at),
            cutoff.caption(),
            captions.selecting(at),
            self.comparing(at),
        ]


def _at_step(matrix: Matrix | CloseUp, step: int) -> Figure:
    if step == EXTEND:
        return matrix.unfilled
    return matrix.drawn if step >= SELECT else matrix.unselected
