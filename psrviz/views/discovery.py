"""The Discovery page: AD step by step, its verdict, and the reasons behind any cell."""

import time
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from psrviz.discovery.analytical import Discovery, DiscoveryOptions, discovering, standings
from psrviz.discovery.core import Standing
from psrviz.discovery.factors import possible_tests
from psrviz.discovery.loop import Iteration
from psrviz.discovery.verdict import HEADLINES, conditioning_warning
from psrviz.discovery.witness import Witness
from psrviz.figures import bars
from psrviz.figures.matrix import Matrix, exact, matrix_axes
from psrviz.figures.spectrum import spectrum
from psrviz.figures.theme import Figure
from psrviz.player.scene import Content, Frame, Scene
from psrviz.player.text import Child, Node, block, button, node, paragraph, row, span, strong
from psrviz.systems.sequences import Alphabet, Seq
from psrviz.systems.system import System
from psrviz.views.stepping import Stepping, pictures
from psrviz.views.view import View, notice
from psrviz.views.words import combination, count, number, probability

TABS = ALL, POSSIBLE, CORE = "Matrix Z", "Possible tests", "Core only"

LARGE = 100
"""Core tests, past which a run opens at its end, where its progress was."""


def discovery_views(system: System, options: DiscoveryOptions) -> Iterator[tuple[Discovery, View]]:
    """The run and its view: now and then while it goes on, and at the end."""
    due = time.monotonic() + 0.5
    for run in discovering(system, options):
        if run.verdict or time.monotonic() > due:
            began = time.monotonic()
            yield run, discovery_view(run)
            due = time.monotonic() + 3 * (time.monotonic() - began)  # leave most of the time to AD


def discovery_view(run: Discovery) -> View:
    if not run.iterations:
        return View.of(notice(str(run.verdict)))
    stepping = Analytical.of(run)
    last = run.iterations[-1]
    scene = stepping.scene(f"AD {run.system.digest}", TABS, not run.verdict or last.rank > LARGE)
    view = View.of(scene, stepping.answer, **facts(run))
    return view if run.verdict else replace(view, places={})  # a link's iteration may yet come


def summary_view(run: Discovery) -> View:
    """The domain and the verdict, for beside the editor."""
    found = f"Ranks by iteration: {', '.join(map(str, run.ranks)) or 'none'}."
    panels = pictures(run.system) | {"_foot": verdict_row(run, buttons=False)}
    areas = {"about": ["Map", "Graph", "About"], "foot": ["_foot"]}
    frames = [Frame(found, panels, "The last good model")]
    return View.of(Scene("summary", '"about" 1fr "foot" auto', areas, frames))


def facts(run: Discovery) -> dict[str, object]:
    first, last = run.iterations[0], run.iterations[-1]
    found: dict[str, object] = {
        "states": run.system.size,
        "dimension": run.dimension,
        "iterations": last.number,
        "ranks": ", ".join(map(str, run.ranks)),
        "rank": last.rank,
        "first_rank": first.rank,
        "first_rows": first.rows,
        "first_columns": first.columns,
        "core_tests": "; ".join(map(run.system.alphabet.spell, last.core_tests[:12])),
    }
    if run.witness:
        found["witness"] = f"“{run.system.alphabet.spell(run.witness.sequence)}”"
    return found


@dataclass(frozen=True)
class Analytical(Stepping):
    run: Discovery

    @classmethod
    def of(cls, run: Discovery) -> "Analytical":
        return cls(run.system, run.iterations, run.dimension, bool(run.verdict), run)

    def matrix(self, at: Iteration, tab: str) -> Matrix | None:
        rows, columns = matrix_axes(at)
        if tab == POSSIBLE:
            possible = possible_tests(self.system, at.histories, at.tests)
            columns = columns.only(np.flatnonzero(possible))
        elif tab == CORE and at.rank:
            rows, columns = rows.only(at.core_rows), columns.only(at.core_columns)
        elif tab != ALL:
            return None
        return Matrix(partial(exact, self.system), rows, columns, most=self.most_lines)

    def spectrum(self, at: Iteration, cut: bool) -> Figure:
        return spectrum(at.singular_values, self.extent, at.cutoff if cut else None)

    def filling(self, at: Iteration) -> str:
        return (
            f"Fill in the {at.rows:,} × {at.columns:,} matrix Z from the model: each cell is "
            "the probability that its test succeeds after its history."
        )

    def foot(self, at: Iteration) -> Node:
        return verdict_row(self.run)

    def cell(self, at: Iteration, row_: int, column: int) -> dict[str, Content]:
        system, alphabet = self.system, self.system.alphabet
        history, test = at.histories[row_], at.tests[column]
        belief, outcome = system.state_after(history), system.outcome(test)
        of_row, of_column = standings(system, at, row_, column)
        weights = {test: 1.0} if of_column.in_core else of_column.weights
        return {
            "Factors": bars.product(system.states, belief, outcome),
            "Cell": block(
                paragraph(
                    f"P({alphabet.spell(test)} | {alphabet.spell(history)}) = ",
                    strong(probability(belief @ outcome, 6)),
                ),
                paragraph(
                    span("From the core tests: ", "muted"),
                    f"[{alphabet.code(test)}] = {combination(alphabet, weights)}",
                ),
                row(track_button("Track this history", alphabet, history, "discovered", "primary")),
            ),
            "Why": block(
                _why("Column", alphabet, test, of_column), _why("Row", alphabet, history, of_row)
            ),
        }


def _why(kind: str, alphabet: Alphabet, own: Seq, standing: Standing) -> Node:
    residual = number(standing.residual, 2)
    name = f"{kind} {alphabet.code(own)}"
    if standing.in_core:
        reason = f"no combination of the core's other {kind.lower()}s comes closer than {residual}."
        return paragraph(strong(f"{name} was kept: ", "good"), reason)
    sum_ = combination(alphabet, standing.weights)
    return paragraph(
        strong(f"{name} was dropped: "), f"it is {sum_}, with a residual of {residual}."
    )


def track_button(label: str, alphabet: Alphabet, history: Seq, psr: str, style: str = "") -> Node:
    settings = {"history": alphabet.write(history), "walk": 0, "psr": psr}
    return button(label, {"page": "track", "set": settings, "place": {"time": len(history)}}, style)


def witness_sentence(alphabet: Alphabet, witness: Witness) -> str:
    truth, predicted = map(probability, witness.probabilities)
    if truth == predicted:
        predicted = f"{number(witness.before * witness.gap, 2)} more or less"
    code = alphabet.code(witness.sequence, 30)
    return f"The witness [{code}] has probability {truth}, but the PSR gives it {predicted}."


def verdict_row(run: Discovery, buttons: bool = True) -> Node:
    if not run.verdict:
        return row(paragraph("AD has not finished, so there is no verdict yet.", style="muted"))
    alphabet, witness, ending = run.system.alphabet, run.witness, run.verdict.ending
    words: list[Child] = [
        strong(
            f"{'✓' if run.complete else '✕'} {HEADLINES[ending]}. ",
            "good" if run.complete else "warning",
        ),
        run.verdict.explanation,
    ]
    if sizes := run.dimensions:
        kind = "exact" if sizes.exact else "numerical"
        measures = f"{count(sizes.states, 'state')} · rank of U {sizes.rank_U} · {kind} dimension"
        words.append(span(f" {measures} {sizes.dimension}.", "muted"))
    if run.psr and (warning := conditioning_warning(run.iterations[-1].condition)):
        words.append(span(f" {warning}", "warning"))
    actions = []
    if witness:
        words.append(f" {witness_sentence(alphabet, witness)}")
        steps = witness.sequence if witness.system > run.system.floor else witness.sequence[:-1]
        settings = {"history": alphabet.write(steps), "walk": 0, "psr": "discovered"}
        place = {"time": 0, "play": 2 if len(steps) < 20 else 30, "tabs": "Difference"}
        actions.append(
            button("Play the witness", {"page": "track", "set": settings, "place": place})
        )
    if run.options.repair:
        actions.append(button("Undo repair", {"set": {"repair": 0}}))
    elif run.psr and ending in ("early", "cutoff", "precision"):
        place = {"iteration": len(run.iterations) + 1}
        style = "primary" if ending == "early" else ""
        actions.append(button("Repair", {"set": {"repair": 1}, "place": place}, style))
    return node("div", "row outcome", paragraph(*words), *actions * buttons)
