"""n-th-order Markov models: what a window on the past can and cannot predict."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from psrviz.discovery.analytical import Discovery
from psrviz.errors import counted
from psrviz.figures.heatmap import Labels, Scale, heatmap
from psrviz.figures.orders import errors_by_order
from psrviz.figures.words import number, probability
from psrviz.options import Options, whole
from psrviz.pages.base.view import Download, Place, View
from psrviz.pages.shared.downloads import z_csv
from psrviz.pages.theory.common import ROUNDING, Slide, exact_psr, scene, walk
from psrviz.systems.psr import Psr
from psrviz.systems.system import System
from psrviz.theory.markov import Markov, counterexample, is_exact, markov_models
from psrviz.web.text import Node, block, node, paragraph, strong

WALK, DEFAULT_ORDER, LABELLED_ROWS, LONGEST_NAME = 5_000, 6, 22, 44
ROWS, ERRORS, RANK = "One row for each context", "Error on one random walk", "Its rank"

INVISIBLE = 1e-6
"""A mean squared error below this looks like none, so the caption says why there is so little."""


@dataclass(frozen=True)
class MarkovOptions(Options):
    order: int = whole(
        0,
        0,
        30,
        "Order",
        f"The most steps that a model remembers. With 0, up to {DEFAULT_ORDER} if that fits.",
        {0: "Order: what fits"} | {n: f"Up to order {n}" for n in range(1, 13)},
    )


def view(run: Discovery, options: MarkovOptions) -> View:
    system, psr, alphabet = run.system, exact_psr(run), run.system.alphabet
    models = markov_models(system, options.order or DEFAULT_ORDER, refuse=bool(options.order))
    steps = walk(system, 0, WALK)
    truth = system.next_step(np.array(list(system.follow(steps))))
    errors = [model.error(truth, steps) for model in models]
    columns = Labels.of("test", alphabet, [(step,) for step in alphabet.steps], "next step")
    scale = Scale(sentence="After anything that ends in {row}, the model gives {column} {value}")
    curve = errors_by_order(errors)
    slides: list[Slide] = []
    for n, model in enumerate(models):
        window = "step" if n == 1 else f"{n} steps"
        contexts = Labels.of("context", alphabet, model.contexts, f"last {window}")
        table = model.probabilities.reshape(len(model.contexts), -1)
        panels = {
            ROWS: heatmap(table, contexts, columns, scale),
            ERRORS: curve | {"cursor": n},
            RANK: _rank(model),
        }
        sees = f"only the last {window}" if n else "none"
        verdict = _verdict(system, psr, model, errors[n])
        caption = f"The best model that sees {sees} of the history. {verdict}"
        slides.append((f"Order n = {n}", caption, panels))
    areas = {"rows": [ROWS], "errors": [ERRORS], "rank": [RANK]}
    grid = '"rows errors" 2.2fr "rows rank" 1fr / 1.3fr 1fr'
    legible = max(model.order for model in models[:3] if len(model.contexts) <= LABELLED_ROWS)
    shown = scene(system, grid, areas, slides, -1 if options.order else legible)
    return View.of(shown, order=len(models) - 1, error=number(errors[-1], 2)).offering(
        Download("The model of this order, as CSV", "-markov{frame}.csv", partial(_csv, models))
    )


def _csv(models: list[Markov], place: Place) -> bytes:
    model = {str(each.order): each for each in models}.get(place.get("frame", ""), models[-1])
    alphabet, table = model.system.alphabet, model.probabilities.reshape(len(model.contexts), -1)
    return z_csv(alphabet, model.contexts, [(step,) for step in alphabet.steps], table)


def _verdict(system: System, psr: Psr, model: Markov, walk_error: float) -> str:
    found, alphabet = counterexample(system, psr.histories, model), system.alphabet
    if found.gap > ROUNDING:
        digits = max(4, 2 - int(np.log10(found.gap)))
        longest = max(len(alphabet.spell(history)) for history in found.histories)
        name = alphabet.spell if longest <= LONGEST_NAME else partial(alphabet.code, width=30)
        first, second = (
            f"{probability(p, digits)} after “{name(history)}”"
            for p, history in zip(found.probabilities, found.histories, strict=True)
        )
        # Even one step with half that gap would give the walk a larger mean squared error.
        is_missed = walk_error < (found.gap / 2) ** 2 / WALK and walk_error < INVISIBLE
        missed = " The walk hides this, since it meets no such history." if is_missed else ""
        return (
            f"It is not exact, since what came earlier still matters: "
            f"“{alphabet.spell((found.step,))}” has probability {first}, but {second}.{missed}"
        )
    if is_exact(system, psr.histories, model):
        return "Here that is exact: nothing earlier matters."
    return "It is not exact, though the differences found are too small to print."


def _rank(model: Markov) -> Node:
    rows = model.rows()
    distinct = len(np.unique(rows.round(8) + 0, axis=0))
    return block(
        paragraph(
            "The model's own Z has ",
            strong(counted(distinct, "distinct row")),
            " and ",
            strong(f"rank {rows.shape[1]}"),
            ". The bound is (|A| |O|)",
            node("sup", "", "n"),
            " = ",
            strong(f"{model.bound:,}"),
            ".",
        )
    )
