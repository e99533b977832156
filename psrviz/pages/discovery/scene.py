"""AD step by step, its verdict, and the way from its core to the PSR."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

from psrviz.arrays import Bools
from psrviz.discovery.analytical import Discovery, DiscoveryOptions, discovery_snapshots
from psrviz.discovery.factors import possible_tests
from psrviz.discovery.loop import Iteration
from psrviz.figures.matrix import Matrix, exact, matrix_axes
from psrviz.figures.spectrum import spectrum
from psrviz.figures.theme import Figure
from psrviz.pages.base.view import View, notice
from psrviz.pages.discovery import derivation, what_if
from psrviz.pages.discovery.combination import BUILD, combination_panel
from psrviz.pages.discovery.verdict import describe, verdict_row
from psrviz.pages.shared.downloads import exact_entries, psr_download, z_download
from psrviz.pages.shared.pictures import pictures
from psrviz.pages.shared.snapshots import now_and_then
from psrviz.pages.shared.stepping.cell import Parts, cell_panels, prepared_answers
from psrviz.pages.shared.stepping.frames import EXTEND, FILL, STEPS, Stepping
from psrviz.systems.system import System
from psrviz.web.scene import Content, Frame, Scene
from psrviz.web.text import Node, button, node, paragraph, row, strong

TABS = ALL, POSSIBLE, CORE = "Matrix Z", "Possible tests", "Core only"

LARGE = 100
"""Core tests, past which a run opens at its end, where its progress was."""

LONGEST_STORY = 420

WELCOME_GRID = '"z domain" 1fr / 1.4fr 1fr'
FILL_GRID = '"z domain" 1fr "foot foot" auto / 1.4fr 1fr'
BUILD_GRID = '"z build" 1fr "foot foot" auto / 1.6fr 1fr'
"""There are no singular values yet, so the domain's picture or a column has their place."""


def discovery_views(system: System, options: DiscoveryOptions) -> Iterator[tuple[Discovery, View]]:
    """The run and its view: now and then while it goes on, and at the end."""
    for run in now_and_then(discovery_snapshots(system, options), lambda run: run.verdict):
        yield run, discovery_view(run)


def discovery_view(run: Discovery) -> View:
    """The run's scene, with its facts and its downloads."""
    if not run.iterations:
        return View.of(notice(str(run.verdict)))
    stepping = Analytical.of(run)
    view = View.of(discovery_scene(stepping), stepping.answer, **facts(run))
    view = replace(view, pieces=partial(prepared_answers, run.system, run.iterations, len(STEPS)))
    view = view.offering(z_download(run.iterations, partial(exact_entries, run.system), "Z"))
    view = replace(view, downloads=(what_if.with_dragged_z(view.downloads[0], run),))
    if run.psr:
        view = view.offering(psr_download(run.psr, "The discovered PSR"))
    return view if run.verdict else replace(view, places={})  # a link's iteration may yet come


def discovery_scene(stepping: "Analytical") -> Scene:
    """The iterations, with a welcome on the first Z, and the chapters that follow them."""
    run, system = stepping.run, stepping.system
    at_end = not run.verdict or run.ranks[-1] > LARGE
    source = f"{system.name} · AD, {describe(run.options)}"
    scene = stepping.scene(f"AD {system.digest}", TABS, at_end, source)
    frames = list(scene.frames)
    frames[-1] = replace(frames[-1], panels={**frames[-1].panels, "_foot": verdict_row(run)})
    if run.psr:
        frames += derivation.derivation_frames(system, run.psr, frames[-1])
    dragging = what_if.what_if_frames(run, frames[-1]) if run.verdict else []
    welcome = _welcome(system, dragging[0] if dragging else None)
    for at, close_up in zip(run.iterations, stepping.close_ups, strict=True):
        laying_out, filling = ((at.number - 1) * len(STEPS) + step for step in (EXTEND, FILL))
        building = combination_panel(at, close_up)
        frames[filling] = replace(
            frames[filling], panels={**frames[filling].panels, BUILD: building}
        )
        if building or at.number == 1:
            for i in laying_out, filling:
                frames[i] = replace(frames[i], grid=FILL_GRID if at.number == 1 else BUILD_GRID)
    frames[FILL] = replace(frames[FILL], banner=welcome, grid=WELCOME_GRID)
    areas = {
        **scene.areas,
        "domain": ["Cell", "Factors", *scene.areas["side"][1:], BUILD],
        "build": ["Cell", "Factors", "Why", BUILD, *scene.areas["side"][2:]],
        **derivation.AREAS,
        **what_if.AREAS,
    }
    return replace(scene, areas=areas, frames=frames + dragging, opening=scene.opening or FILL)


def summary_view(run: Discovery) -> View:
    """The domain and the verdict, for beside the editor."""
    found = f"Ranks by iteration: {', '.join(map(str, run.ranks)) or 'none'}."
    panels = pictures(run.system) | {"_foot": verdict_row(run, buttons=False)}
    areas = {"about": list(pictures(run.system)), "foot": ["_foot"]}
    frames = [Frame(found, panels, "The last good model")]
    return View.of(Scene("summary", '"about" 1fr "foot" auto', areas, frames))


def facts(run: Discovery) -> dict[str, object]:
    """The numbers that a lesson's card can quote."""
    first, last = run.iterations[0], run.iterations[-1]
    spell = run.system.alphabet.spell
    return {
        "states": run.system.size,
        "dimension": run.dimension,
        "iterations": last.number,
        "ranks": ", ".join(map(str, run.ranks)),
        "rank": last.rank,
        "first_rank": first.rank,
        "first_rows": first.rows,
        "first_columns": first.columns,
        "core_tests": "; ".join(map(spell, last.core_tests[:12])),
        "witness": f"“{spell(run.witness.sequence)}”" if run.witness else "none",
    }


@dataclass(frozen=True)
class Analytical(Stepping):
    """A run of AD, whose Z is exact."""

    run: Discovery
    _possible: dict[int, Bools] = field(default_factory=dict)

    main_tab = ALL

    @classmethod
    def of(cls, run: Discovery) -> "Analytical":
        """The run, as far as it has got."""
        return cls(run.system, run.iterations, run.dimension, bool(run.verdict), run)

    def matrix(self, at: Iteration, tab: str) -> Matrix | None:
        rows, columns = matrix_axes(at)
        if tab == POSSIBLE:
            columns = columns.only(np.flatnonzero(self.possible(at)))
        elif tab == CORE and at.rank:
            rows, columns = rows.only(at.core_rows), columns.only(at.core_columns)
        elif tab != ALL:
            return None
        return Matrix(partial(exact, self.system), rows, columns, most=self.most_lines)

    def possible(self, at: Iteration) -> Bools:
        if at.number not in self._possible:
            self._possible[at.number] = possible_tests(self.system, at.histories, at.tests)
        return self._possible[at.number]

    def is_close_up(self, tab: str) -> bool:
        return tab == ALL

    def spectrum(self, at: Iteration, cut: bool) -> Figure:
        return spectrum(at.singular_values, self.extent, at.cutoff if cut else None)

    def filling(self, at: Iteration) -> str:
        if at.number == 1:
            return (
                "Analytical discovery (AD) starts from a table of predictions, Z. Each cell is the "
                "probability of a test (what might happen next), after a history (what has "
                "happened; ∅ is nothing yet). Press → to go on."
            )
        return (
            f"Analytical discovery (AD) fills in the {at.rows:,} × {at.columns:,} matrix Z from "
            "the model. A cell is the probability of seeing its test's observations, if you take "
            "its actions after its history."
        )

    def foot(self, at: Iteration) -> Node:
        if not self.run.verdict:
            return verdict_row(self.run)
        earlier = ", ".join(map(str, self.run.ranks[: at.number - 1]))
        words = (
            f"The ranks before this iteration: {earlier}."
            if earlier
            else "Press → for the next step."
        )
        ending = {"goes": {"iteration": len(self.iterations), "step": "compare"}}
        skip = button("Skip to the verdict", ending)
        return node("div", "row outcome", paragraph(words, style="muted"), skip)

    def cell(self, at: Iteration, row: int, column: int) -> dict[str, Content]:
        parts = Parts(self.system, at)
        return cell_panels(self.system, parts.row(row), parts.column(column))


def _welcome(system: System, dragging: Frame | None) -> Node:
    story = system.description.split("\n\n")[0]
    if len(story) > LONGEST_STORY:
        story = story[:LONGEST_STORY].rsplit(" ", 1)[0] + " … (more under About)"
    lesson = {
        "page": "lessons",
        "fresh": True,
        "set": {"domain": "", "lesson": "predictions", "card": 1},
    }
    return node(
        "div",
        "welcome",
        paragraph(
            "A ",
            strong("predictive state representation (PSR)", "psr"),
            " describes where a system stands by what it predicts: the probabilities of a few "
            "experiments that you could run next. Unlike a POMDP's hidden states these can be "
            "checked, so a PSR can be found from actions and observations alone.",
        ),
        paragraph(strong(f"This example, {system.name}: "), story) if story else node("span", ""),
        row(
            button("Start the first lesson", lesson, "primary"),
            button("Drag a number", {"goes": dragging.place}) if dragging else None,
        ),
    )
