"""The Compare page: two runs of AD, iteration by iteration."""

from dataclasses import dataclass
from functools import partial

from psrviz.discovery.analytical import Discovery, first_difference
from psrviz.discovery.loop import Iteration
from psrviz.errors import InputError, counted
from psrviz.figures.matrix import Matrix
from psrviz.figures.spectrum import Extent, spectrum
from psrviz.figures.words import listing
from psrviz.pages.base.view import View, window_of
from psrviz.pages.discovery.scene import ALL, Analytical
from psrviz.pages.discovery.verdict import describe, verdict_row
from psrviz.pages.shared.downloads import exact_entries, psr_download, z_download
from psrviz.pages.shared.pictures import key_of_codes
from psrviz.systems.sequences import Alphabet, Seq
from psrviz.web.scene import Answer, Content, Frame, Question, Scene
from psrviz.web.text import Node, block, paragraph, strong

SIDES = "AB"
GRID = '"zA zB" 2fr "sideA sideB" 1fr "footA footB" auto / 1fr 1fr'


def comparison_view(one: Discovery, other: Discovery) -> View:
    """The runs side by side, opening where they first differ."""
    for run in one, other:
        if not run.iterations:
            raise InputError(str(run.verdict))
    system, runs = one.system, (one, other)
    sides = [Side(letter, Analytical.of(run)) for letter, run in zip(SIDES, runs, strict=True)]
    extent = Extent.of_run(one.iterations + other.iterations)
    first, what = first_difference(one, other) or (None, "")
    finding = (
        f"The runs first differ at iteration {first}, in {what}." if first else "They never differ."
    )
    total = max(len(run.iterations) for run in runs)
    close_ups = [side.stepping.close_ups for side in sides]

    def frame(number: int) -> Frame:
        panels: dict[str, Content] = {}
        for side, rival, drawn in zip(sides, sides[::-1], close_ups, strict=True):
            at = side.at(number)
            panels[side.title] = drawn[at.number - 1].drawn
            panels[f"Whole Z of {side.letter}"] = side.matrix(number).drawn
            panels[f"Only in {side.letter}"] = _only_in(system.alphabet, at, rival.at(number))
            panels[f"Singular values of {side.letter}"] = spectrum(
                at.singular_values, extent, at.cutoff
            )
            panels[f"_verdict {side.letter}"] = verdict_row(side.stepping.run, buttons=False)
        states = " and ".join(side.state(number) for side in sides)
        heading = f"Iteration {number} of {total}{' · first difference' if number == first else ''}"
        return Frame(f"{finding} Here {states}.", panels, heading, {"iteration": number}, number)

    areas: dict[str, list[str]] = {}
    for side in sides:
        letter = side.letter
        areas[f"z{letter}"] = [side.title, f"Whole Z of {letter}"]
        areas[f"side{letter}"] = [f"Only in {letter}", f"Singular values of {letter}"]
        areas[f"foot{letter}"] = [f"_verdict {letter}"]
    scene = Scene(
        f"compare {system.digest} {[side.title for side in sides]}",
        GRID,
        areas,
        [frame(number) for number in range(1, total + 1)],
        (first or 1) - 1,
        key_of_codes(system),
        prompt="Drag over a matrix to zoom in.",
        source=f"{system.name} · AD",
    )
    facts = {"first_difference": first or "none", "rank": one.ranks[-1], "rank_b": other.ranks[-1]}
    view = View.of(scene, partial(_zoomed, sides), **facts)
    for letter, run in zip(SIDES, runs, strict=True):
        entries = partial(exact_entries, system)
        view = view.offering(z_download(run.iterations, entries, f"{letter}'s Z", f"-{letter}"))
        if run.psr:
            view = view.offering(psr_download(run.psr, f"{letter}'s PSR", f"-{letter}.psr.json"))
    return view


@dataclass(frozen=True)
class Side:
    """One of the two runs."""

    letter: str
    stepping: Analytical

    @property
    def title(self) -> str:
        """The name of its main panel."""
        return f"{self.letter}: {describe(self.stepping.run.options)}"

    def at(self, number: int) -> Iteration:
        """That iteration or, if the run stopped before it, the last."""
        return self.stepping.iterations[:number][-1]

    def matrix(self, number: int) -> Matrix:
        """The whole Z of `at(number)`."""
        whole = self.stepping.matrix(self.at(number), ALL)
        assert whole
        return whole

    def state(self, number: int) -> str:
        """Its rank at that iteration, in words."""
        at = self.at(number)
        return f"{self.letter} {'has' if at.number == number else 'stopped at'} rank {at.rank}"


def _zoomed(sides: list[Side], question: Question) -> Answer:
    """The same window of both matrices, with its labels. A cell needs no more than its sentence."""
    panels: dict[str, Content] = {}
    if "cell" in question:
        return {"panels": panels}
    for side in sides:
        names = side.title, f"Whole Z of {side.letter}"
        try:
            window = window_of(side.matrix(question["frame"] + 1), question)
        except InputError:
            if question["panel"] in names:
                raise
            continue
        panels |= dict.fromkeys(names, window.drawn)
    return {"panels": panels}


def _only_in(alphabet: Alphabet, own: Iteration, rival: Iteration) -> Node:
    """Names what one run has and the other lacks."""

    def line(noun: str, plural: str, mine: list[Seq], theirs: list[Seq]) -> Node | None:
        known = set(theirs)
        extra = tuple(sequence for sequence in mine if sequence not in known)
        if not extra:
            return None
        return paragraph(
            strong(f"{counted(len(extra), noun, plural)}: "), listing(alphabet, extra, 8)
        )

    lines = [
        line("core test", "", list(own.core_tests), list(rival.core_tests)),
        line(
            "core history", "core histories", list(own.core_histories), list(rival.core_histories)
        ),
        line("test in Z", "tests in Z", list(own.tests), list(rival.tests)),
    ]
    nothing = paragraph("No test, and no core history.", style="muted")
    return block(*lines) if any(lines) else block(nothing)
